// The transport controls, caption and findings around the canvas. Text from Python only ever
// reaches the page through textContent.

const STEPS_PER_SECOND = [1, 2, 4, 10, 30];
const SYNC_DELAY_MS = 120;

function make(tag, className, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.className = className;
  element.append(...children);
  // Without this, JupyterLab takes the arrow keys to move between cells.
  element.dataset.lmSuppressShortcuts = "true";
  return element;
}

function button(text, name, onclick) {
  const className = `bx-${name.split(" ")[0].toLowerCase()}`;
  return make("button", className, { textContent: text, title: name, ariaLabel: name, onclick });
}

function menu(className, entries, value, onchange) {
  const options = entries.map(([value, text]) => new Option(text, value));
  return Object.assign(make("select", className, { onchange }, ...options), { value });
}

class Player {
  constructor(model, el) {
    this.model = model;
    this.playing = false;
    this.build(el);
    this.painter = new Painter(this.canvas, model.get("_paints"));
    this.load();
    [this.canvas.width, this.canvas.height] = this.reel.scene.size;
    this.step = Math.min(model.get("step"), this.reel.steps - 1);
    this.show();
  }

  build(el) {
    this.canvas = make("canvas", "bx-canvas", { tabIndex: 0, role: "img" });
    this.canvas.onpointermove = (event) => this.hover([event.offsetX, event.offsetY]);
    this.canvas.onpointerleave = () => this.hover(null);
    this.canvas.onclick = (event) => this.click([event.offsetX, event.offsetY]);
    this.origin = new OriginList((step) => this.seek(step));
    this.tip = make("div", "bx-tip", { hidden: true });
    this.playButton = button("Play", "Play or pause (space)", () => this.toggle());
    this.slider = make("input", "bx-slider", { type: "range", min: 0, ariaLabel: "Step" });
    this.slider.oninput = () => this.seek(Number(this.slider.value));
    this.counter = make("span", "bx-counter");
    const grains = this.model.get("_grains").map((grain) => [grain, grain]);
    this.grain = menu("bx-by", grains, this.model.get("by"), () => this.regrain());
    const speeds = STEPS_PER_SECOND.map((rate) => [rate, `${rate} / s`]);
    this.speed = menu("bx-speed", speeds, 2, () => (this.due = 0));
    this.caption = make("div", "bx-caption", { role: "status" });
    this.findings = make("div", "bx-findings");
    const transport = make(
      "div", "bx-transport", {},
      button("|◂", "First step (Home)", () => this.seek(0)),
      button("◂", "Back (left arrow)", () => this.seek(this.step - 1)),
      this.playButton,
      button("▸", "Forward (right arrow)", () => this.seek(this.step + 1)),
      button("▸|", "Last step (End)", () => this.seek(Infinity)),
      this.slider,
      this.counter,
      make("label", "", {}, "step by ", this.grain),
      make("label", "", {}, "speed ", this.speed),
    );
    const picture = make("div", "bx-picture", {}, this.canvas, this.origin.element, this.tip);
    // The last two classes stop MathJax from reading a name such as $x$ as a formula.
    this.root = make(
      "div", "bx-player tex2jax_ignore mathjax_ignore", { onkeydown: (event) => this.key(event) },
      picture, transport, this.caption, this.findings,
    );
    // A control outside the player may be about to act on the step.
    this.root.addEventListener("focusout", () => this.sync());
    el.append(this.root);
  }

  // Takes up the reel that Python has just published.
  load() {
    this.pause();
    clearTimeout(this.syncTimer);
    clearTimeout(this.fetchTimer);
    this.origin.hide();
    this.reel = new Reel(this.model);
    const { steps, findings } = this.reel;
    this.fetchTimer = setTimeout(() => this.reel.fetch(this.step), FETCH_AHEAD_DELAY_MS + 5);
    this.step = this.reel.step;
    this.slider.max = steps - 1;
    this.grain.value = this.reel.by;
    this.counter.style.minWidth = `${2 * String(steps).length + 3}ch`;
    this.findings.replaceChildren(...findings.map((finding) => this.findingRow(finding)));
  }

  findingRow({ severity, label, text, step }) {
    const badge = make("span", "bx-badge", { textContent: label });
    const properties = { title: "Go to its step", onclick: () => this.seek(step) };
    return make("button", `bx-finding bx-${severity}`, properties, badge, " ", text);
  }

  show() {
    const scene = this.reel.sceneAt(this.step);
    this.slider.value = this.step;
    this.counter.textContent = `${this.step + 1} / ${this.reel.steps}`;
    this.root.classList.toggle("bx-waiting", !scene);
    this.reel.fetch(this.step);
    if (!scene) return;
    this.painter.paint(scene, this.step);
    this.caption.textContent = this.canvas.ariaLabel = scene.captions[this.step - scene.first];
    this.root.dataset.step = this.step;
    if (this.pointer) this.hover(this.pointer);
  }

  // Follows the page's theme, and the screen's pixels so that the picture is sharp on any.
  adapt() {
    const [red, green, blue] = getComputedStyle(this.root).color.match(/[\d.]+/g) ?? [0, 0, 0];
    this.painter.theme = +red + +green + +blue > 384 ? "dark" : "light";
    for (const paint of ["error", "warning", "note"]) {
      this.root.style.setProperty(`--bx-${paint}`, this.painter.colour(paint));
    }
    const [width, height] = this.reel.scene.size;
    if (this.canvas.clientWidth) {
      const cssHeight = Math.round((this.canvas.clientWidth * height) / width);
      this.canvas.style.height = `${cssHeight}px`;
      this.canvas.width = Math.round(this.canvas.clientWidth * devicePixelRatio);
      this.canvas.height = Math.round(cssHeight * devicePixelRatio);
    }
    this.show();
  }

  boxUnder(pointer) {
    const scene = this.reel.sceneAt(this.step);
    const scale = this.reel.scene.size[0] / this.canvas.clientWidth;
    return scene && boxAt(scene, this.step, pointer.map((value) => value * scale));
  }

  // A link is a step to go to, or something that only Python understands.
  click(pointer) {
    const { link = [], across } = this.boxUnder(pointer) ?? {};
    if (link.length === 1) this.seek(link[0]);
    if (link.length <= 1) return;
    this.seek(this.step);
    this.model.send({ take: this.reel.take, step: this.step, link, across });
  }

  hover(pointer) {
    this.pointer = pointer;
    const { clientWidth, clientHeight } = this.canvas;
    const box = pointer && this.boxUnder(pointer);
    this.canvas.style.cursor = box?.link.length ? "pointer" : "";
    this.tip.textContent = box?.tip ?? "";
    this.tip.hidden = !this.tip.textContent;
    if (this.tip.hidden) return;
    const [x, y] = pointer;
    const below = y + 18 + this.tip.offsetHeight < clientHeight;
    this.tip.style.left = `${Math.min(x + 12, clientWidth - this.tip.offsetWidth - 2)}px`;
    this.tip.style.top = `${below ? y + 18 : y - 8 - this.tip.offsetHeight}px`;
  }

  key(event) {
    const { target, key } = event;
    const ownKeys = target.tagName === "SELECT" || (target.tagName === "BUTTON" && key === " ");
    if (ownKeys || event.ctrlKey || event.metaKey || event.altKey) return;
    const step = { ArrowLeft: this.step - 1, ArrowRight: this.step + 1, Home: 0, End: Infinity }[key];
    if (key === "Escape" && !this.origin.element.hidden) this.origin.hide();
    else if (key === " ") this.toggle();
    else if (step !== undefined) this.seek(step);
    else return;
    event.preventDefault();
    event.stopPropagation();
  }

  seek(step) {
    this.pause();
    this.step = Math.max(0, Math.min(step, this.reel.steps - 1));
    this.show();
    clearTimeout(this.syncTimer);
    this.syncTimer = setTimeout(() => this.sync(), SYNC_DELAY_MS);
  }

  // Python hears of the step once it has come to rest.
  sync() {
    clearTimeout(this.syncTimer);
    this.model.set("step", this.step);
    this.model.set("_sent", [this.reel.take, this.step, this.grain.value]);
    this.model.save_changes();
  }

  regrain() {
    this.pause();
    this.model.set("by", this.grain.value);
    this.sync();
  }

  toggle() {
    if (this.playing) return this.seek(this.step);
    if (this.step === this.reel.steps - 1) this.seek(0);
    this.playing = true;
    this.playButton.textContent = "Pause";
    this.caption.ariaLive = "off";
    this.due = performance.now() + Math.min(1000 / this.speed.value, 300);
    this.frame = requestAnimationFrame((now) => this.tick(now));
  }

  pause() {
    cancelAnimationFrame(this.frame);
    this.playing = false;
    this.playButton.textContent = "Play";
    this.caption.ariaLive = "polite";
  }

  // One step a frame at most, and only once its scene is here: play slows down but never skips.
  tick(now) {
    const interval = 1000 / this.speed.value;
    if (now >= this.due - 4 && this.reel.sceneAt(this.step + 1)) {
      this.due = (now - this.due > 4 * interval ? now : this.due) + interval;
      this.step += 1;
      this.show();
    }
    if (this.step === this.reel.steps - 1) this.seek(this.step);
    else this.frame = requestAnimationFrame((later) => this.tick(later));
  }
}

function render({ model, el }) {
  const player = new Player(model, el);
  model.on("change:_reel", () => {
    player.load();
    player.adapt();
  });
  model.on("change:step", () => {
    // A step that comes with a new reel belongs to that reel, and load() takes it up.
    const step = model.get("step");
    if (step === player.step || step >= player.reel.steps) return;
    player.pause();
    clearTimeout(player.syncTimer);
    player.step = step;
    player.show();
  });
  model.on("msg:custom", (message) => {
    if (message.origin) {
      if (message.take === player.reel.take) player.origin.show(message.origin);
      return;
    }
    const waiting = !player.reel.sceneAt(player.step);
    player.reel.receive(message, player.step);
    if (waiting) player.show();
    else player.reel.fetch(player.step);
  });

  const resized = new ResizeObserver(() => requestAnimationFrame(() => player.adapt()));
  resized.observe(player.canvas);
  const themed = new MutationObserver(() => player.adapt());
  themed.observe(document.body, { attributeFilter: ["data-jp-theme-light", "data-jp-theme-name"] });
  // JupyterLab names the new theme before its style sheet has loaded. Zoom resizes the window.
  const adapt = () => player.adapt();
  const restyled = (event) => event.target.tagName === "LINK" && adapt();
  document.addEventListener("load", restyled, true);
  window.addEventListener("resize", adapt);
  return () => {
    player.pause();
    resized.disconnect();
    themed.disconnect();
    document.removeEventListener("load", restyled, true);
    window.removeEventListener("resize", adapt);
  };
}

export default { render };

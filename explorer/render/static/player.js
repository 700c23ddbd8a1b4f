// The canvas, with the transport controls, caption and findings around it.

const STEPS_PER_SECOND = [1, 2, 4, 10, 30];
const SYNC_DELAY_MS = 120;
const KEYS_HINT = "← → step, space plays, Shift and an arrow point at a cell, Enter follows it";

class Player {
  constructor(model, el) {
    this.model = model;
    this.playing = false;
    this.build(el);
    this.painter = new Painter(this.canvas, model.get("_paints"));
    this.load();
    [this.canvas.width, this.canvas.height] = this.reel.scene.size;
    this.step = Math.min(model.get("step"), this.reel.last);
    this.show();
  }

  // The panel that holds the player, with all its controls.
  get frame() {
    return this.root.closest(".bx-panel") ?? this.root;
  }

  build(el) {
    this.canvas = make("canvas", "bx-canvas", { tabIndex: 0, role: "img" });
    this.canvas.ariaDescription = KEYS_HINT;
    this.pointer = new Pointer(this);
    this.origin = new OriginList((step) => this.seek(step), this.canvas);
    this.guide = new Guide(this.model);
    this.exporter = new Exporter(this);
    this.exporter.button.hidden = !this.model.get("_formats").length;
    this.projector = new Projector(this);
    this.caption = make("div", "bx-caption", { role: "status" });
    this.findings = make("div", "bx-findings");
    const picture = make(
      "div", "bx-picture", {},
      this.canvas, this.origin.element, this.exporter.element, this.pointer.ring, this.pointer.tip,
    );
    const hint = make("div", "bx-hint", { ariaHidden: true }, KEYS_HINT);
    // The last two classes stop MathJax from reading a name such as $x$ as a formula.
    this.root = make(
      "div", "bx-player tex2jax_ignore mathjax_ignore", {},
      this.guide.element, make("div", "bx-stage", {}, picture), this.buildTransport(),
      make("div", "bx-words", {}, this.caption, hint), this.findings,
    );
    // A control outside the player may be about to act on the step.
    this.root.addEventListener("focusout", () => this.sync());
    el.append(this.root);
  }

  buildTransport() {
    this.playButton = button("Play", "Play or pause (space)", () => this.toggle());
    this.slider = make("input", "bx-slider", { type: "range", ariaLabel: "Step" });
    this.slider.oninput = () => this.seek(Number(this.slider.value));
    this.counter = make("span", "bx-counter");
    this.grain = make("select", "bx-by", { onchange: () => this.regrain() });
    const speeds = STEPS_PER_SECOND.map((rate) => [rate, `${rate} / s`]);
    this.speed = menu("bx-speed", speeds, 2, () => (this.due = 0));
    const { settings, zoom, fullScreen } = this.projector;
    return make(
      "div", "bx-transport", {},
      button("|◂", "First step (Home)", () => this.seek(0)),
      button("◂", "Back (left arrow)", () => this.seek(this.step - 1)),
      this.playButton,
      button("▸", "Forward (right arrow)", () => this.seek(this.step + 1)),
      button("▸|", "Last step (End)", () => this.seek(Infinity)),
      this.slider,
      this.counter,
      make("label", "", {}, make("span", "", {}, "step by "), this.grain),
      make("label", "", {}, make("span", "", {}, "speed "), this.speed),
      this.exporter.button, settings, zoom, fullScreen, this.projector.button,
    );
  }

  // Takes up the reel that Python has just published.
  load() {
    this.pause();
    clearTimeout(this.syncTimer);
    clearTimeout(this.fetchTimer);
    this.origin.hide();
    this.reel = new Reel(this.model);
    const { steps, first, last, findings } = this.reel;
    this.fetchTimer = setTimeout(() => this.reel.fetch(this.step), FETCH_AHEAD_DELAY_MS + 5);
    this.step = this.reel.step;
    Object.assign(this.slider, { min: first, max: last });
    const grains = this.model.get("_grains");
    this.grain.replaceChildren(...grains.map((grain) => new Option(grain)));
    Object.assign(this.grain, { value: this.reel.by, disabled: grains.length === 1 });
    this.root.classList.toggle("bx-slides", !this.reel.hasGrains);
    this.guide.show(this.reel);
    this.exporter.reset(this.reel);
    this.counter.style.minWidth = `${2 * String(steps).length + 3}ch`;
    this.findings.replaceChildren(...findings.map((finding) => this.findingRow(finding)));
  }

  findingRow({ severity, label, text, step }) {
    const badge = make("span", "bx-badge", { textContent: label });
    const words = make("span", "bx-advice", { textContent: text });
    const properties = { title: "Go to its step", onclick: () => this.seek(step) };
    if (!this.reel.has(step)) Object.assign(properties, { title: "", disabled: true });
    return make("button", `bx-finding bx-${severity}`, properties, badge, " ", words);
  }

  show() {
    const scene = this.reel.sceneAt(this.step);
    this.slider.value = this.step;
    this.counter.textContent = `${this.step + 1} / ${this.reel.steps}`;
    this.slider.ariaValueText = `${this.step + 1} of ${this.reel.steps}`;
    this.projector.zoom.ariaPressed = Boolean(this.pointer.lensAt);
    this.root.classList.toggle("bx-waiting", !scene);
    this.reel.fetch(this.step);
    if (!scene) return;
    this.painter.paint(scene, this.step, this.pointer.lens);
    this.caption.textContent = this.canvas.ariaLabel = scene.captions[this.step - scene.first];
    this.root.dataset.step = this.step;
    this.pointer.show();
  }

  // Follows the page's theme, and the screen's pixels so that the picture is sharp on any.
  adapt() {
    this.projector.follow();
    this.projector.resize();
    this.painter.strong = this.projector.dialog.open;
    const [red, green, blue] = getComputedStyle(this.root).color.match(/[\d.]+/g) ?? [0, 0, 0];
    this.painter.theme = +red + +green + +blue > 384 ? "dark" : "light";
    for (const paint of ["error", "warning", "note"]) {
      this.root.style.setProperty(`--bx-${paint}`, this.painter.colour(paint));
    }
    const [width, height] = this.reel.scene.size;
    this.root.style.setProperty("--bx-aspect", width / height);
    if (this.canvas.clientWidth) {
      const cssHeight = Math.round((this.canvas.clientWidth * height) / width);
      this.canvas.style.height = `${cssHeight}px`;
      this.canvas.width = Math.round(this.canvas.clientWidth * devicePixelRatio);
      this.canvas.height = Math.round(cssHeight * devicePixelRatio);
    }
    this.show();
  }

  // A link is a step to go to, or something that only Python understands.
  follow(link, across) {
    if (link.length === 1 && this.reel.has(link[0])) this.seek(link[0]);
    if (link.length <= 1) return;
    this.seek(this.step);
    this.model.send({ take: this.reel.take, step: this.step, link, across });
  }

  receive(message, buffers) {
    if (message.download) return this.exporter.receive(message.download, buffers);
    if (message.take !== this.reel.take) return;
    if (message.origin) {
      this.exporter.hide();
      return this.origin.show(message.origin);
    }
    const waiting = !this.reel.sceneAt(this.step);
    this.reel.receive(message.scene, this.step);
    if (waiting) this.show();
    else this.reel.fetch(this.step);
  }

  seek(step) {
    this.pause();
    this.step = Math.max(this.reel.first, Math.min(step, this.reel.last));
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
    if (this.step === this.reel.last) this.seek(0);
    this.playing = true;
    this.playButton.textContent = "Pause";
    this.caption.ariaLive = "off";
    this.due = performance.now() + Math.min(1000 / this.speed.value, 300);
    this.nextTick = requestAnimationFrame((now) => this.tick(now));
  }

  pause() {
    cancelAnimationFrame(this.nextTick);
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
    if (this.step === this.reel.last) this.seek(this.step);
    else this.nextTick = requestAnimationFrame((later) => this.tick(later));
  }
}

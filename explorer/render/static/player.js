// The canvas, with the source, transport controls, caption and findings around it.

import { Chart } from "./chart.js";
import { Connection } from "./connection.js";
import { button, labelText, make, menu, spaceAfter } from "./elements.js";
import { Exporter } from "./exporter.js";
import { LanguagePicker } from "./language.js";
import { LibraryCalls } from "./library_calls.js";
import { OriginList } from "./origin.js";
import { Painter } from "./painter.js";
import { Pointer } from "./pointer.js";
import { Projector } from "./projector.js";
import { FETCH_AHEAD_DELAY_MS, SceneCache } from "./scene_cache.js";
import { SourcePane } from "./source_pane.js";
import { WalkthroughBar } from "./walkthrough.js";

const STEPS_PER_SECOND = [1, 2, 4, 10, 30];
const SYNC_DELAY_MS = 120;
// What a user would miss. Scenes fetched ahead and the step's report can wait for a busy kernel.
const URGENT_TOPICS = ["settings", "by", "link", "stop", "download", "language"];

export class Player {
  constructor(model, el) {
    this.model = model;
    this.labels = model.get("labels");
    this.playing = false;
    this.connection = new Connection(model, () => this.showSilence());
    this.projector = new Projector(this);
    this.build();
    el.append(this.root);
    this.load();
    [this.canvas.width, this.canvas.height] = this.size;
    this.step = this.reportedStep = Math.min(model.get("step"), this.cache.last);
    this.show();
  }

  // The panel that holds the player, with all its controls.
  get frame() {
    return this.root.closest(".bx-panel") ?? this.root;
  }

  // Of the picture, in the scene's pixels. Under it, the source takes the place of the listing.
  get size() {
    const { scene, sourceRows, heightAboveListing } = this.cache;
    const [width, height] = scene.size;
    return [width, sourceRows && !this.source.isBeside ? heightAboveListing : height];
  }

  build() {
    this.canvas = make("canvas", "bx-canvas", { tabIndex: 0, role: "img" });
    this.painter = new Painter(this.canvas, this.model.get("paints"));
    this.language = new LanguagePicker(this);
    this.pointer = new Pointer(this);
    this.origin = new OriginList((step) => this.seek(step), this.canvas, this.labels);
    this.walkthrough = new WalkthroughBar(this.connection, this.labels);
    this.exporter = new Exporter(this);
    this.exporter.button.hidden = !this.model.get("formats").length;
    this.source = new SourcePane(this);
    this.library = new LibraryCalls(this);
    this.chart = new Chart(this);
    this.caption = make("div", "bx-caption", { role: "status" });
    this.findings = make("div", "bx-findings");
    this.silence = make("div", "bx-silence", { role: "alert", hidden: true }, this.labels.noAnswer);
    this.lost = make("div", "bx-lost", { role: "alert", hidden: true }, this.labels.settingLost);
    const picture = make(
      "div", "bx-picture", {},
      this.canvas, this.silence, this.origin.element, this.exporter.element,
      this.pointer.ring, this.pointer.tip,
    );
    const stage = make("div", "bx-stage", {}, make("div", "bx-viewport", {}, picture), this.source.element);
    this.hint = make("div", "bx-hint", { ariaHidden: true });
    // The last two classes stop MathJax from reading a name such as $x$ as a formula.
    this.root = make(
      "div", "bx-player tex2jax_ignore mathjax_ignore", {},
      make("div", "bx-stopped", {}, this.labels.kernelStopped), this.lost,
      this.walkthrough.element, stage, this.buildTransport(),
      make("div", "bx-caption-row", {}, this.caption, this.hint), this.findings,
    );
    // A control outside the player may be about to act on the step.
    this.root.addEventListener("focusout", () => this.sync());
  }

  // Takes up contents in another language. Each part is made anew, and keeps what was chosen in it.
  reword() {
    const { root, speed, library, chart, language } = this;
    const hadFocus = document.activeElement === language.element;
    this.labels = this.model.get("labels");
    this.build();
    root.replaceWith(this.root);
    this.load();
    [this.speed.value, this.library.menu.value] = [speed.value, library.menu.value];
    if (chart.isShown) [this.chart.pageNumber, ...this.chart.window] = chart.framing;
    if (hadFocus) this.language.element.focus({ preventScroll: true });
  }

  buildTransport() {
    const { labels } = this;
    this.playButton = button("play", labels.play, labels.playTip, () => this.toggle());
    this.slider = make("input", "bx-slider", { type: "range", ariaLabel: labels.step });
    this.slider.oninput = () => this.seek(Number(this.slider.value));
    this.counter = make("span", "bx-counter");
    this.granularity = make("select", "bx-by", { onchange: () => this.changeGranularity() });
    const speeds = STEPS_PER_SECOND.map((rate) => [rate, labelText(labels.perSecond, { rate })]);
    this.speed = menu("bx-speed", speeds, 2, () => (this.due = 0));
    this.speed.title = this.speed.ariaLabel = labels.speed;
    const { settings, zoom, fullScreen } = this.projector;
    return make(
      "div", "bx-transport", {},
      button("first", "|◂", labels.firstTip, () => this.go(() => 0)),
      button("back", "◂", labels.backTip, () => this.go(() => this.neighbour(-1))),
      this.playButton,
      button("forward", "▸", labels.forwardTip, () => this.go(() => this.neighbour(1))),
      button("last", "▸|", labels.lastTip, () => this.go(() => Infinity)),
      this.slider,
      this.counter,
      make("label", "", {}, make("span", "", {}, labels.stepBy, " "), this.granularity),
      this.chart.element, this.library.element,
      make("label", "", {}, make("span", "", {}, labels.speed, " "), this.speed),
      this.exporter.button, settings, zoom, fullScreen, this.projector.button,
      this.language.element,
    );
  }

  // Shows the contents that Python has just published.
  load() {
    this.pause();
    clearTimeout(this.syncTimer);
    clearTimeout(this.fetchTimer);
    this.origin.hide();
    this.cache = new SceneCache(this.model, this.connection);
    const { steps, first, last, findings } = this.cache;
    this.fetchTimer = setTimeout(() => this.cache.fetch(this.step), FETCH_AHEAD_DELAY_MS + 5);
    this.step = this.reportedStep = this.cache.step;
    Object.assign(this.slider, { min: first, max: last });
    const granularities = this.model.get("granularities");
    this.granularity.replaceChildren(...granularities.map((by) => new Option(this.labels[by], by)));
    Object.assign(this.granularity, { value: this.cache.by, disabled: granularities.length === 1 });
    this.root.classList.toggle("bx-no-granularity", !this.cache.hasGranularity);
    this.walkthrough.show(this.cache);
    this.exporter.reset(this.cache);
    this.source.load();
    this.library.load(this.cache);
    this.chart.load();
    const keys = this.chart.isShown ? this.labels.chartKeys : this.labels.keys;
    this.canvas.ariaDescription = this.hint.textContent = keys;
    this.counter.style.minWidth = `${2 * String(steps).length + 3}ch`;
    this.findings.replaceChildren(...findings.map((finding) => this.findingRow(finding)));
  }

  // A click that ends the typing of a setting comes before the contents that it is meant for.
  onNextContentsToo(action) {
    action();
    if (this.connection.isWaitingFor("settings")) this.earlyAction = action;
  }

  async awaitSettings() {
    this.earlyAction = null;
    const wasLost = await this.connection.request("settings");
    this.earlyAction = null;
    // The control's own message went just before. ipywidgets never sends another after a lost one.
    if (wasLost) this.lost.hidden = false;
  }

  showSilence() {
    const { cache, connection, step } = this;
    const lacksScene = !cache.sceneAt(this.playing ? Math.min(step + 1, cache.last) : step);
    const isMissed = lacksScene || URGENT_TOPICS.some((topic) => connection.isWaitingFor(topic));
    this.silence.hidden = !(connection.isSilent && isMissed);
    this.exporter.showSilence(connection.isSilent);
  }

  goToFinding(finding) {
    if (this.cache.has(finding.step)) this.seek(finding.step);
    this.source.showFinding(finding);
  }

  findingRow(finding) {
    const { severity, badge, heading, text, step } = finding;
    const properties = { title: this.labels.findingTip, onclick: () => this.goToFinding(finding) };
    if (!this.cache.has(step)) Object.assign(properties, { title: "", disabled: true });
    return make(
      "button", `bx-finding bx-${severity}`, properties,
      make("span", "bx-badge", {}, badge),
      make("span", "bx-explanation", {}, make("span", "bx-heading", {}, heading), spaceAfter(heading), text),
    );
  }

  show() {
    const scene = this.cache.sceneAt(this.step);
    this.slider.value = this.step;
    this.counter.textContent = `${this.step + 1} / ${this.cache.steps}`;
    const place = { number: this.step + 1, count: this.cache.steps };
    this.slider.ariaValueText = labelText(this.labels.numberOfCount, place);
    this.projector.zoom.ariaPressed = Boolean(this.pointer.lensAt);
    this.root.classList.toggle("bx-waiting", !scene);
    this.source.follow(this.step);
    this.cache.fetch(this.step);
    // A chart needs its scene only for the caption.
    if (this.chart.isShown) this.chart.paint();
    else if (scene) this.painter.paint(scene, this.step, this.size, this.pointer.lens);
    this.pointer.show();
    if (!scene) return;
    const caption = this.library.summary(this.step) + scene.captions[this.step - scene.first];
    this.caption.textContent = this.canvas.ariaLabel = caption;
    this.root.dataset.step = this.step;
  }

  // Follows the page's theme, and the screen's pixels so that the picture is sharp on any.
  adapt() {
    this.projector.follow();
    this.projector.resize();
    this.painter.strong = this.projector.dialog.open;
    this.root.style.colorScheme = ""; // or the text would keep the colour of the last theme
    const [red, green, blue] = getComputedStyle(this.root).color.match(/[\d.]+/g) ?? [0, 0, 0];
    this.painter.theme = +red + +green + +blue > 384 ? "dark" : "light";
    this.root.style.colorScheme = this.painter.theme;
    this.source.adapt();
    const [width, height] = this.size;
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
    if (this.chart.isShown && this.chart.follow(link)) return;
    if (link.length === 1 && this.cache.has(link[0])) this.seek(link[0]);
    if (link.length <= 1) return;
    this.seek(this.step);
    this.connection.request("link", { revision: this.cache.revision, step: this.step, link, across });
  }

  receive(message, buffers) {
    if (message.download) return this.exporter.receive(message.download, buffers);
    if (message.revision !== this.cache.revision) return;
    if (message.origin) {
      this.exporter.hide();
      return this.origin.show(message.origin);
    }
    const waiting = !this.cache.sceneAt(this.step);
    this.cache.receive(message.scene, this.step);
    if (waiting) this.show();
    else this.cache.fetch(this.step);
  }

  // The step after this one (1) or before it (-1), or this one if there is no other.
  neighbour(direction) {
    const step = this.library.neighbour(this.step, direction);
    return this.cache.has(step) ? step : this.step;
  }

  go(toStep) {
    this.onNextContentsToo(() => this.seek(toStep()));
  }

  seek(step) {
    this.pause();
    this.step = Math.max(this.cache.first, Math.min(step, this.cache.last));
    this.show();
    clearTimeout(this.syncTimer);
    this.syncTimer = setTimeout(() => this.sync(), SYNC_DELAY_MS);
  }

  // Python hears of the step once it has come to rest.
  sync() {
    clearTimeout(this.syncTimer);
    const { step, cache, model } = this;
    if (step === this.reportedStep) return;
    this.reportedStep = step;
    model.set("step", step);
    model.set("sharedStep", { step, at: performance.now() });
    this.connection.request("step", { state: { step, last_sent: [cache.revision] } });
  }

  // Goes to a step that Python already knows of.
  accept(step) {
    this.reportedStep = step;
    if (step === this.step) return;
    this.pause();
    clearTimeout(this.syncTimer);
    this.step = step;
    this.show();
  }

  changeGranularity() {
    const by = this.granularity.value;
    this.pause();
    this.sync();
    this.model.set("by", by);
    this.connection.request("by", { state: { by } });
  }

  toggle() {
    this.onNextContentsToo(this.playing ? () => this.seek(this.step) : () => this.play());
  }

  play() {
    if (this.neighbour(1) === this.step) this.seek(0);
    this.playing = true;
    this.playButton.textContent = this.labels.pause;
    this.caption.ariaLive = "off";
    this.due = performance.now() + Math.min(1000 / this.speed.value, 300);
    this.nextTick = requestAnimationFrame((now) => this.tick(now));
  }

  pause() {
    cancelAnimationFrame(this.nextTick);
    this.playing = false;
    this.playButton.textContent = this.labels.play;
    this.caption.ariaLive = "polite";
  }

  // One step a frame at most, and only once its scene is here: play slows down but never skips.
  tick(now) {
    const interval = 1000 / this.speed.value;
    const next = this.neighbour(1);
    // Beyond a library call, the scene may be too far to be fetched ahead.
    if (now >= this.due - 4 && this.cache.sceneAt(next > this.step + 1 ? this.step : next)) {
      this.due = (now - this.due > 4 * interval ? now : this.due) + interval;
      this.step = next;
      this.show();
    }
    if (this.neighbour(1) === this.step) this.seek(this.step);
    else this.nextTick = requestAnimationFrame((later) => this.tick(later));
  }
}

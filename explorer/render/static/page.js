// In an exported page, this answers the player as the kernel would, from scenes kept in the file.

import { runningSums } from "./chart.js";
import { render } from "./widget.js";

class StoredModel {
  constructor({ paints, labels, stops, scenes, texts }) {
    Object.assign(this, { stops, scenes, texts, listeners: {}, answered: Promise.resolve() });
    this.state = { paints, labels, formats: [], projector: false, show_source: true };
  }

  get(name) {
    return this.state[name];
  }

  set(name, value) {
    if (this.state[name] === value) return;
    this.state[name] = value;
    this.emit(`change:${name}`);
  }

  on(event, listener) {
    (this.listeners[event] ??= []).push(listener);
  }

  emit(event, message) {
    for (const listener of this.listeners[event] ?? []) listener(message);
  }

  // It opens at its own step, or at that of the instruction at `position`.
  async open(index, position) {
    const contents = (this.contents = this.stops[index]);
    const wanted = position === undefined ? contents.step : runningSums(contents.chart.steps)[position];
    const step = Math.max(contents.first, Math.min(wanted, contents.last));
    const scene = JSON.parse(await this.sceneAt(contents, step));
    if (contents !== this.contents) return;
    Object.assign(this.state, { granularities: [contents.by], by: contents.by, step });
    [this.state.source, this.state.chart] = contents.texts.map((number) => this.texts[number]);
    this.set("contents", JSON.stringify({ ...contents, step, scene }));
  }

  // Scenes stay compressed until they are near, so a long page opens at once.
  sceneAt(contents, step) {
    const { scene } = contents.windows.find(({ stop }) => step < stop);
    const bytes = Uint8Array.from(atob(this.scenes[scene]), (letter) => letter.charCodeAt(0));
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
    return new Response(stream).text();
  }

  // Like the kernel, it deals with one request after another.
  send(request) {
    const confirm = () => this.emit("msg:custom", { confirmed: request.confirm });
    this.answered = this.answered.then(() => this.answer(request)).then(confirm);
  }

  async answer({ revision, want, link, fromStop, moveStops, run, position }) {
    const reply = (message) => this.emit("msg:custom", { revision, ...message });
    if (moveStops !== undefined) {
      await this.open(fromStop + moveStops);
    } else if (run !== undefined) {
      await this.open(this.stops[revision].runStops[run], position);
    } else if (link) {
      const labels = this.get("labels");
      const rows = [{ depth: 0, text: labels.needsPython, step: null, real: true }];
      reply({ origin: { title: labels.notInFile, rows } });
    } else if (want !== undefined) {
      reply({ scene: await this.sceneAt(this.stops[revision], want) });
    }
  }
}

const model = new StoredModel(JSON.parse(document.getElementById("bx-data").textContent));
await model.open(0);
render({ model, el: document.querySelector("main") });
document.querySelector(".bx-canvas").focus({ focusVisible: false });
// The whole page belongs to the player, so the keys go on working after a click anywhere.
document.onclick = () => {
  if (document.activeElement !== document.body) return;
  document.querySelector("main").focus({ preventScroll: true });
};

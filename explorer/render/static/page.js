// In an exported page, this answers the player as the kernel would, from scenes kept in the file.

import { render } from "./widget.js";

class StoredModel {
  constructor({ paints, labels, stops, scenes }) {
    Object.assign(this, { stops, scenes, listeners: {} });
    this.state = { paints, labels, formats: [], projector: false };
  }

  get(name) {
    return this.state[name];
  }

  set(name, value) {
    if (this.state[name] === value) return;
    this.state[name] = value;
    this.listeners[`change:${name}`]?.();
  }

  on(event, listener) {
    this.listeners[event] = listener;
  }

  save_changes() {}

  async open(index) {
    const contents = (this.contents = this.stops[index]);
    const scene = JSON.parse(await this.sceneAt(contents, contents.step));
    if (contents !== this.contents) return;
    Object.assign(this.state, { granularities: [contents.by], by: contents.by, step: contents.step });
    this.set("contents", JSON.stringify({ ...contents, scene }));
  }

  // Scenes stay compressed until they are near, so a long page opens at once.
  sceneAt(contents, step) {
    const { scene } = contents.windows.find(({ stop }) => step < stop);
    const bytes = Uint8Array.from(atob(this.scenes[scene]), (letter) => letter.charCodeAt(0));
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
    return new Response(stream).text();
  }

  async send({ revision, want, link, moveStops }) {
    const reply = (message) => this.listeners["msg:custom"]({ revision, ...message });
    if (moveStops !== undefined) {
      this.open(Math.max(0, Math.min(this.contents.revision + moveStops, this.stops.length - 1)));
    } else if (link) {
      const labels = this.get("labels");
      const rows = [{ depth: 0, text: labels.needsPython, step: null, real: true }];
      reply({ origin: { title: labels.notInFile, rows } });
    } else {
      reply({ scene: await this.sceneAt(this.stops[revision], want) });
    }
  }
}

const model = new StoredModel(JSON.parse(document.getElementById("bx-data").textContent));
await model.open(0);
render({ model, el: document.querySelector("main") });
document.querySelector(".bx-canvas").focus({ focusVisible: false });

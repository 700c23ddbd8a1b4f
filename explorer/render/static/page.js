// In an exported page, this answers the player as the kernel would, from scenes kept in the file.

const NEEDS_PYTHON = "Following a cell or a tile needs Python. Open this program with ex.explore.";

class StoredModel {
  constructor({ paints, reels, scenes }) {
    Object.assign(this, { reels, scenes, listeners: {} });
    this.state = { _paints: paints, _formats: [], projector: false };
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
    const reel = (this.reel = this.reels[index]);
    const scene = JSON.parse(await this.sceneAt(reel, reel.step));
    if (reel !== this.reel) return;
    Object.assign(this.state, { _grains: [reel.by], by: reel.by, step: reel.step });
    this.set("_reel", JSON.stringify({ ...reel, scene }));
  }

  // Scenes stay compressed until they are near, so a long film opens at once.
  sceneAt(reel, step) {
    const { scene } = reel.windows.find(({ stop }) => step < stop);
    const bytes = Uint8Array.from(atob(this.scenes[scene]), (letter) => letter.charCodeAt(0));
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
    return new Response(stream).text();
  }

  async send({ take, want, link, turn }) {
    const reply = (message) => this.listeners["msg:custom"]({ take, ...message });
    if (turn !== undefined) {
      this.open(Math.max(0, Math.min(this.reel.take + turn, this.reels.length - 1)));
    } else if (link) {
      const rows = [{ depth: 0, text: NEEDS_PYTHON, step: null, real: true }];
      reply({ origin: { title: "Not in this file", rows } });
    } else {
      reply({ scene: await this.sceneAt(this.reels[take], want) });
    }
  }
}

const model = new StoredModel(JSON.parse(document.getElementById("film").textContent));
await model.open(0);
render({ model, el: document.querySelector("main") });
document.querySelector(".bx-canvas").focus({ focusVisible: false });

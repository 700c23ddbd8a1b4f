// The scenes of one view at one granularity. Each covers a window of steps. Those near the current
// step are fetched ahead of need, so that stepping does not wait for the kernel.

const WINDOWS_EACH_WAY = 12;
// Lets a dragged slider settle before the kernel is kept busy.
export const FETCH_AHEAD_DELAY_MS = 250;

// It also holds the rest of what Python sent about them: see exports/player_data.py.
export class SceneCache {
  constructor(model, connection) {
    Object.assign(this, JSON.parse(model.get("contents")));
    this.connection = connection;
    this.scenes = [this.scene];
    this.asked = null;
    this.readyAt = performance.now() + FETCH_AHEAD_DELAY_MS;
  }

  // An exported page may hold only some of the steps.
  has(step) {
    return this.first <= step && step <= this.last;
  }

  sceneAt(step) {
    return this.scenes.find((scene) => scene.first <= step && step < scene.stop);
  }

  receive(json, step) {
    const scene = JSON.parse(json);
    if (scene.first <= this.asked && this.asked < scene.stop) this.asked = null;
    if (!this.sceneAt(scene.first)) this.scenes.push(scene);
    const wanted = new Set([...this.walk(step, 1), ...this.walk(step, -1)]);
    const spare = this.scenes.filter((each) => !wanted.has(each));
    // The oldest go first. Nothing within reach is dropped, so nothing is fetched in a circle.
    this.scenes = this.scenes.filter((each) => !spare.slice(0, -WINDOWS_EACH_WAY).includes(each));
  }

  // The scenes in reach on one side of a step, ending with the first missing step if there is one.
  *walk(step, direction) {
    for (let count = 0; count < WINDOWS_EACH_WAY && this.has(step); count++) {
      const scene = this.sceneAt(step);
      yield scene ?? step;
      if (!scene) return;
      step = direction > 0 ? scene.stop : scene.first - 1;
    }
  }

  // Asks for the nearest missing scene, one at a time.
  fetch(step) {
    if (this.asked !== null) return;
    if (this.sceneAt(step) && performance.now() < this.readyAt) return;
    const [nearest] = [[...this.walk(step, 1)], [...this.walk(step, -1)]]
      .filter((side) => typeof side.at(-1) === "number")
      .sort((a, b) => a.length - b.length);
    if (!nearest) return;
    this.asked = nearest.at(-1);
    this.connection.request("scene", { revision: this.revision, want: this.asked });
  }
}

// Pointing at the picture, with the mouse or with Shift and the arrow keys.

import { make } from "./elements.js";
import { alive } from "./painter.js";

export const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const LENS_ZOOM = 2;
const MIN_DRAG = 4; // pixels; less is a click by an unsteady hand
const WHEEL_PIXELS_TO_DOUBLE = 200;

// The boxes that have a tip or a link, topmost first.
function targets(scene, step) {
  return alive(scene, step)
    .filter(([, , kind, , , tip, link]) => kind === "Box" && (tip || link.length))
    .map(([, , , , area, tip, link]) => ({ area, tip, link }))
    .reverse();
}

function centre([x, y, width, height]) {
  return [x + width / 2, y + height / 2];
}

export class Pointer {
  constructor(player) {
    this.player = player;
    this.at = null; // in the scene's own pixels
    this.lensAt = null; // stays put when the mouse leaves for the controls
    this.heldAt = null; // where a drag of the chart has got to
    this.tip = make("div", "bx-tip", { hidden: true, role: "status" });
    this.ring = make("div", "bx-ring", { hidden: true });
    const { canvas } = player;
    canvas.onpointerdown = (event) => this.press(event);
    canvas.onpointermove = (event) => this.drag(event) || this.move(this.placeOf(event), false);
    canvas.onpointerleave = canvas.onblur = () => this.move(null, false);
    canvas.onclick = (event) => {
      this.move(this.placeOf(event), false);
      if (!this.hasDragged) this.click();
    };
    canvas.addEventListener("wheel", (event) => this.turnWheel(event), { passive: false });
  }

  placeOf({ offsetX, offsetY }) {
    return [offsetX / this.scale, offsetY / this.scale];
  }

  isOnChart(event) {
    const { chart } = this.player;
    return chart.isShown && chart.contains(this.placeOf(event));
  }

  press(event) {
    this.hasDragged = false;
    this.heldAt = this.isOnChart(event) && !event.button ? event.clientX : null;
    if (this.heldAt !== null) this.player.canvas.setPointerCapture(event.pointerId);
  }

  // Returns whether the chart is being dragged.
  drag({ buttons, clientX }) {
    if (!buttons) this.heldAt = null;
    if (this.heldAt === null) return false;
    this.hasDragged ||= Math.abs(clientX - this.heldAt) >= MIN_DRAG;
    if (!this.hasDragged) return false;
    this.player.chart.panBy((this.heldAt - clientX) / this.scale / this.lens.zoom);
    Object.assign(this, { heldAt: clientX, at: null });
    return true;
  }

  // A turn that changes nothing, as when zooming out from the whole run, scrolls the page.
  turnWheel(event) {
    if (!this.isOnChart(event)) return;
    const { chart } = this.player;
    const [dx, dy] = [event.deltaX, event.deltaY].map((delta) => (event.deltaMode ? 30 * delta : delta));
    const isSideways = event.shiftKey || Math.abs(dx) > Math.abs(dy);
    // A pinch on a touchpad comes as small turns with Ctrl.
    const factor = 2 ** ((-dy * (event.ctrlKey ? 3 : 1)) / WHEEL_PIXELS_TO_DOUBLE);
    const hasMoved = isSideways ? chart.panBy(dx || dy) : chart.zoomBy(factor, chart.timeAt(this.placeOf(event)[0]));
    if (hasMoved || isSideways || event.ctrlKey || dy < 0) event.preventDefault();
  }

  get scale() {
    return this.player.canvas.clientWidth / this.player.cache.scene.size[0];
  }

  get boxes() {
    if (this.player.chart.isShown) return targets(this.player.chart.page.scene, 0);
    const scene = this.player.cache.sceneAt(this.player.step);
    const [, height] = this.player.size;
    return scene ? targets(scene, this.player.step).filter(({ area: [, y] }) => y < height) : [];
  }

  get box() {
    if (!this.at) return undefined;
    const [px, py] = this.at;
    const { chart } = this.player;
    const box = this.boxes.find(({ area: [x, y, w, h] }) => x <= px && px < x + w && y <= py && py <= y + h);
    return box ?? (chart.isShown ? chart.boxAt(this.at) : undefined);
  }

  // The lens enlarges around the pointer, so what lies under the pointer stays there.
  get lens() {
    return this.lensAt ? { zoom: LENS_ZOOM, about: this.lensAt } : { zoom: 1, about: [0, 0] };
  }

  toggleLens() {
    this.lensAt = this.lensAt ? null : (this.at ?? [0, 0]);
    this.player.show();
  }

  move(at, byKey) {
    Object.assign(this, { at, byKey });
    if (!(at && this.lensAt)) return this.show();
    this.lensAt = at;
    this.player.show();
  }

  // To the nearest box in a direction, preferring those that are straight ahead.
  hop([dx, dy]) {
    const [x0, y0] = this.at ?? [0, 0];
    const cost = ([x, y]) => {
      if (!this.at) return x + y;
      const [ahead, aside] = [(x - x0) * dx + (y - y0) * dy, Math.abs((x - x0) * dy + (y - y0) * dx)];
      return ahead > 2 ? ahead + (dx ? 8 : 1) * aside : Infinity;
    };
    const [nearest] = this.boxes
      .map(({ area }) => centre(area))
      .filter((point) => cost(point) < Infinity)
      .sort((a, b) => cost(a) - cost(b));
    if (nearest) this.move(nearest, true);
  }

  click() {
    const { box } = this;
    if (box) this.player.follow(box.link, box.area && (this.at[0] - box.area[0]) / box.area[2]);
  }

  show() {
    const { box, tip, ring, scale } = this;
    const { canvas } = this.player;
    canvas.style.cursor = box?.link.length ? "pointer" : "";
    tip.textContent = box?.tip ?? "";
    tip.hidden = !tip.textContent;
    ring.hidden = !(this.at && this.byKey);
    if (!this.at) return;
    const [x, y] = this.at.map((value) => value * scale);
    Object.assign(ring.style, { left: `${x}px`, top: `${y}px` });
    const gap = 22 * scale * this.lens.zoom;
    const below = y + gap + tip.offsetHeight < canvas.clientHeight;
    tip.style.left = `${Math.min(x + 12, canvas.clientWidth - tip.offsetWidth - 2)}px`;
    tip.style.top = `${below ? y + gap : y - gap - tip.offsetHeight}px`;
  }
}

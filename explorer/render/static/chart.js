// A chart: its data, the part that is on show, and the controls that change that part.
// render/chart.py describes the data. Nothing here waits for Python.

import { ChartPainter, laneParts } from "./chart_painter.js";
import { button, labelText, make } from "./elements.js";
import { lastAtMost } from "./source_map.js";

const ZOOM_STEP = 2;
const PAN_STEP = 0.25; // of the window
const REACH = 3; // how many pixels a click may be from a short span

export function runningSums(differences) {
  let sum = 0;
  return differences.map((difference) => (sum += difference));
}

// Undoes render/chart_json.py.
function parseChart(json) {
  const chart = JSON.parse(json);
  const withTimes = ({ starts, lengths, ...rest }) => {
    const ticks = runningSums(starts);
    const ends = ticks.map((tick, index) => (tick + lengths[index]) / chart.ticksPerUs);
    return { ...rest, starts: ticks.map((tick) => tick / chart.ticksPerUs), ends };
  };
  chart.events = withTimes(chart.events);
  chart.lanes = chart.lanes.map(([name, paint, ...parts]) => {
    const [work, tails, stalls, critical] = parts.map((each) => ({ ...withTimes(each), events: runningSums(each.events) }));
    return { name, paint, work, tails, stalls, critical };
  });
  for (const page of chart.pages) {
    [page.sources, page.targets] = [page.sources, page.targets].map(runningSums);
    page.areas = new Map(page.areas);
  }
  return chart;
}

function microseconds(time) {
  return time.toFixed(time < 0.1 ? 4 : 3);
}

export class Chart {
  constructor(player) {
    const { labels } = player;
    Object.assign(this, { player, labels, isShown: false });
    this.pageMenu = make("select", "bx-page", { ariaLabel: labels.pageTip, title: labels.pageTip });
    this.pageMenu.onchange = () => this.turnTo(Number(this.pageMenu.value));
    this.element = make(
      "span", "bx-chart-controls", {},
      this.pageMenu,
      button("zoom-out", "−", labels.zoomOutTip, () => this.zoomBy(1 / ZOOM_STEP)),
      button("zoom-in", "+", labels.zoomInTip, () => this.zoomBy(ZOOM_STEP)),
      button("whole", labels.wholeRun, labels.wholeRunTip, () => this.showWhole()),
      button("this-step", labels.thisStep, labels.thisStepTip, () => this.showCurrent()),
    );
  }

  // Takes up the contents that Python has just published. The same chart keeps its zoom.
  load() {
    const { model, cache } = this.player;
    this.isShown = Boolean(cache.chart);
    this.element.hidden = !this.isShown;
    this.player.root.classList.toggle("bx-has-chart", this.isShown);
    if (!this.isShown) return;
    this.run = cache.chart.run;
    this.steps = runningSums(cache.chart.steps);
    this.otherSteps = new Map(cache.chart.otherSteps);
    this.step = undefined;
    if (this.json === model.get("chart")) return;
    this.json = model.get("chart");
    this.data = parseChart(this.json);
    const [page, start, end] = cache.chart.framing;
    this.window = [start, end ?? this.data.duration];
    this.step = cache.step;
    this.pageNumber = page ?? this.pageOfStep;
    this.pageMenu.replaceChildren(...this.data.pages.map(({ name }, number) => new Option(name, number)));
    this.pageMenu.hidden = this.data.pages.length === 1;
  }

  get page() {
    return this.data.pages[this.pageNumber];
  }

  // As render/chart.py has it.
  get framing() {
    return this.isShown ? [this.pageNumber, ...this.window] : null;
  }

  // The step's own event or, for a step that is no instruction, the one before on its core.
  get nearestEvent() {
    if (this.otherSteps.has(this.player.step)) return this.otherSteps.get(this.player.step)[1];
    const { firstEvents, events } = this.data;
    const within = Math.max(lastAtMost(this.steps, this.player.step), 0);
    return Math.min(firstEvents[this.run] + within, events.starts.length - 1);
  }

  get pageOfStep() {
    return this.otherSteps.get(this.player.step)?.[0] ?? this.data.events.pages[this.nearestEvent];
  }

  get showsCoreOfStep() {
    if (this.page.core !== null) return this.pageNumber === this.pageOfStep;
    return this.page.areas.has(this.data.events.lanes[this.nearestEvent]);
  }

  get timePerPixel() {
    return (this.window[1] - this.window[0]) / this.data.area[2];
  }

  timeAt(x) {
    return this.window[0] + (x - this.data.area[0]) * this.timePerPixel;
  }

  contains([x, y]) {
    const [left, top, width, height] = this.data.area;
    return left <= x && x <= left + width && top <= y && y <= top + height + 24;
  }

  paint() {
    const { painter, step, size, pointer } = this.player;
    const event = this.nearestEvent;
    if (step !== this.step) this.bringIntoView(event);
    this.step = step;
    this.pageMenu.value = this.pageNumber;
    painter.clear(size, pointer.lens);
    const isOwn = this.steps[event - this.data.firstEvents[this.run]] === step;
    new ChartPainter(painter, this.data, this.page, this.window).paint(isOwn ? event : undefined);
    this.player.root.dataset.framing = JSON.stringify(this.framing);
  }

  bringIntoView(event) {
    const { starts, ends } = this.data.events;
    const [start, end] = this.window;
    if (!this.showsCoreOfStep) this.pageNumber = this.pageOfStep;
    if (ends[event] < start || starts[event] > end) this.place(starts[event] - (end - start) / 4, end - start);
  }

  // Returns whether that changed anything.
  place(start, length) {
    const { duration } = this.data;
    const before = String(this.window);
    length = Math.min(length, duration);
    start = Math.max(Math.min(start, duration - length), 0);
    this.window = [start, start + length];
    return String(this.window) !== before;
  }

  // A mouse may send many events in a frame.
  moveTo(start, length) {
    const hasMoved = this.place(start, length);
    cancelAnimationFrame(this.nextPaint);
    this.nextPaint = requestAnimationFrame(() => this.player.show());
    return hasMoved;
  }

  // What is at the time `about` stays where it is. By default that is the step, if it is in view.
  zoomBy(factor, about) {
    const [start, end] = this.window;
    const now = this.data.events.starts[this.nearestEvent];
    about ??= start <= now && now <= end ? now : (start + end) / 2;
    const length = Math.max((end - start) / factor, this.data.limits.MIN_WINDOW_US);
    return this.moveTo(about - ((about - start) * length) / (end - start), length);
  }

  panBy(pixels) {
    const [start, end] = this.window;
    return this.moveTo(start + pixels * this.timePerPixel, end - start);
  }

  showWhole() {
    this.moveTo(0, this.data.duration);
  }

  // An instruction that takes no time, as SetFlag, is shown at the scale of the next work.
  showCurrent() {
    const { starts, ends } = this.data.events;
    const event = this.nearestEvent;
    let timed = event;
    while (timed < starts.length && ends[timed] === starts[timed]) timed++;
    const length = Math.max(3 * (ends[timed] - starts[timed]) || 0, 10 * this.data.limits.MIN_WINDOW_US);
    this.bringIntoView(event);
    this.moveTo((starts[event] + ends[event] - length) / 2, length);
  }

  turnTo(pageNumber) {
    const { player, data } = this;
    const first = data.firstEvents[this.run];
    const { lanes } = data.events;
    this.pageNumber = pageNumber;
    // The source pane goes along to that core, and the zoom stays.
    if (!this.showsCoreOfStep) {
      const own = this.steps.findIndex((_, within) => this.page.areas.has(lanes[first + within]));
      if (player.cache.has(this.steps[own])) player.seek((this.step = this.steps[own]));
    }
    player.show();
  }

  keyAction(key, shiftKey) {
    const pan = shiftKey && { ArrowLeft: -PAN_STEP, ArrowRight: PAN_STEP }[key];
    if (pan) return () => this.panBy(pan * this.data.area[2]);
    const zoom = { "+": ZOOM_STEP, "=": ZOOM_STEP, "-": 1 / ZOOM_STEP }[key];
    if (zoom) return () => this.zoomBy(zoom);
    return { 0: () => this.showWhole(), 1: () => this.showCurrent() }[key];
  }

  // What a point is on, in the form of a scene's box.
  boxAt([x, y]) {
    const found = [...this.page.areas].find(([, [, top, , height]]) => top <= y && y < top + height);
    if (!found || !this.contains([x, y])) return undefined;
    const [lane, area] = found;
    const { work, tails, stalls } = this.data.lanes[lane];
    const [time, reach] = [this.timeAt(x), REACH * this.timePerPixel];
    const [body, tail] = laneParts(area, this.data.limits);
    const hasTails = y > tail[1] && body[3] >= this.data.limits.MIN_HEIGHT_WITH_TAILS;
    // A short instruction can be hit from beside it, where there may be a stall.
    const candidates = (hasTails ? [tails, work, stalls] : [work, stalls]).flatMap((spans) => {
      const before = lastAtMost(spans.starts, time);
      return [before, before + 1].map((index) => {
        const gap = Math.max(spans.starts[index] - time, time - spans.ends[index], 0);
        const isShort = spans.ends[index] - spans.starts[index] < 2 * reach;
        return { spans, index, distance: spans === work && isShort ? gap : gap && Infinity };
      });
    });
    const nearest = candidates
      .filter(({ distance }) => distance <= reach)
      .sort((a, b) => (a.spans === stalls) - (b.spans === stalls) || a.distance - b.distance)[0];
    return nearest && this.describe(nearest.spans, nearest.index, this.data.lanes[lane], time);
  }

  describe(spans, index, { name, work, stalls }, time) {
    const { labels, data } = this;
    const event = spans.events[index];
    const [{ starts, ends }, at] = spans === stalls ? [spans, index] : [data.events, event];
    const times = { start: microseconds(starts[at]), length: microseconds(ends[at] - starts[at]) };
    const lines = [data.kinds[spans.kinds[index]].tip, labelText(labels.spanTimes, times)];
    if (data.pages.length > 1) lines.unshift(name);
    const half = (data.limits.COLUMN_WIDTH * this.timePerPixel) / 2;
    const count = lastAtMost(work.starts, time + half) - lastAtMost(work.ends, time - half);
    if (count > 2) lines.push(labelText(labels.oneOfMany, { count }));
    return { tip: lines.join("\n"), link: ["event", event] };
  }

  // Returns whether the link was one of the chart's own.
  follow([kind, number]) {
    const { player, data } = this;
    if (kind === "page") this.turnTo(number);
    if (kind !== "event") return kind === "page";
    const run = lastAtMost(data.firstEvents, number);
    const position = number - data.firstEvents[run];
    if (run === this.run) player.follow([this.steps[position]]);
    else player.connection.request("link", { revision: player.cache.revision, run, position });
    return true;
  }
}

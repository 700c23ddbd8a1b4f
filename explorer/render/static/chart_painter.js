// Paints one page of a chart at one zoom. render/chart_shapes.py makes the same shapes for matplotlib.

import { spaceAfter } from "./elements.js";
import { lastAtMost } from "./source_map.js";

// For the work, for its tails and for the critical path, which fills a thin lane.
export function laneParts(lane, { MIN_FULL_HEIGHT, CRITICAL_HEIGHT, TAIL_SHARE }) {
  const [x, y, width, whole] = lane;
  if (whole < MIN_FULL_HEIGHT) return [lane, lane, lane];
  const height = whole - CRITICAL_HEIGHT;
  const tail = [x, y + height * (1 - TAIL_SHARE), width, height * TAIL_SHARE];
  return [[x, y, width, height], tail, [x, y + height, width, CRITICAL_HEIGHT]];
}

export class ChartPainter {
  // `start` and `end` are the times at the left and right edges, in microseconds.
  constructor(painter, chart, page, [start, end]) {
    const { styles, limits, area } = chart;
    Object.assign(this, { painter, chart, page, start, end, styles, limits, area });
    this.scale = area[2] / (end - start);
    this.isCrowded = false;
  }

  x(time) {
    return this.area[0] + (time - this.start) * this.scale;
  }

  between(start, end, [x, y, width, height]) {
    const left = Math.max(this.x(start), x);
    return [left, y, Math.min(this.x(end), x + width) - left, height];
  }

  // `event` is the one to frame, if any.
  paint(event) {
    const { painter, page, styles } = this;
    this.paintAxis();
    painter.paintRows(page.scene, 0);
    for (const [lane, area] of page.areas) this.paintLane(this.chart.lanes[lane], area);
    for (const [time, top, bottom] of page.finishes) {
      if (time < this.start || time > this.end) continue;
      painter.Line(styles.finish, [[this.x(time), top], [this.x(time), bottom]]);
    }
    this.paintArrowsAndNote();
    this.paintCurrent(event);
  }

  paintLane({ paint, work, tails, stalls, critical }, area) {
    const { styles, limits } = this;
    const [body, tail, under] = laneParts(area, limits);
    const style = { ...styles.work, fill: paint };
    this.paintSpans(stalls, body, styles.stall, styles.stallText, true);
    this.paintSpans(work, body, style, styles.workText);
    if (body[3] >= limits.MIN_HEIGHT_WITH_TAILS) this.paintTails(tails, tail, style);
    this.paintSpans(critical, under, styles.critical);
  }

  paintAxis() {
    const { painter, styles, limits, start, end } = this;
    const [left, top, width, height] = this.area;
    const least = limits.MIN_TICK_PITCH / this.scale;
    const pitch = [1, 2, 5, 10].map((n) => n * 10 ** Math.floor(Math.log10(least))).find((each) => each >= least);
    const decimals = Math.max(-Math.floor(Math.log10(pitch) + 1e-9), 0);
    for (let count = Math.ceil(start / pitch); count <= end / pitch; count++) {
      const x = this.x(count * pitch);
      painter.Line(styles.grid, [[x, top], [x, top + height]]);
      painter.Label(styles.tick, [x, top + height + 10], (count * pitch).toFixed(decimals));
    }
    const { duration } = this.chart;
    if (end - start >= duration) return;
    const thumb = Math.max((width * (end - start)) / duration, limits.MIN_BOX_WIDTH);
    painter.Box(styles.scrollTrack, [left, top + height + 19, width, 3]);
    painter.Box(styles.scrollThumb, [left + (width * start) / duration, top + height + 19, thumb, 3]);
  }

  // Columns stand on the bottom of the area, unless `hangs`.
  paintSpans({ starts, ends, kinds }, area, style, textStyle, hangs = false) {
    const { painter, limits } = this;
    const [wide, strips] = [[], []];
    const first = lastAtMost(ends, this.start) + 1;
    let index = first;
    for (; starts[index] < this.end; index++) {
      if ((ends[index] - starts[index]) * this.scale >= limits.MIN_BOX_WIDTH) wide.push(index);
      else if (starts[index] - strips.at(-1)?.[1] <= limits.MIN_GAP_US) strips.at(-1)[1] = ends[index];
      else strips.push([starts[index], ends[index]]);
    }
    this.isCrowded ||= index - first - wide.length >= limits.MIN_CROWD;
    this.paintStrips(strips, area, style.fill, hangs);
    const hasText = area[3] >= limits.MIN_TEXT_HEIGHT;
    // A thin lane's outline has its own paint, which hides the seam to the next lane.
    const boxStyle = hasText ? style : { ...style, ink: style.fill, line: 0.5 };
    for (const index of wide) {
      const box = this.between(starts[index], ends[index], area);
      const [x, y, width, height] = box;
      painter.Box(boxStyle, box);
      const fitting = hasText && this.chart.kinds[kinds[index]].texts.find(([, needed]) => needed <= width);
      if (fitting) painter.Label(textStyle, [x + width / 2, y + height / 2], fitting[0]);
    }
  }

  paintStrips(strips, area, fill, hangs) {
    const widening = strips.reduce((sum, [start, end]) => sum + Math.max(1 - (end - start) * this.scale, 0), 0);
    if (widening > this.limits.MAX_WIDENING) return this.paintColumns(this.columnShares(strips), area, fill, hangs);
    for (const [start, end] of strips) {
      const [x, y, width, height] = this.between(start, end, area);
      this.painter.Box({ fill }, [x, y, Math.max(width, 1), height]);
    }
  }

  paintTails({ starts, ends }, area, style) {
    for (let index = lastAtMost(ends, this.start) + 1; starts[index] < this.end; index++) {
      if ((ends[index] - starts[index]) * this.scale < this.limits.MIN_BOX_WIDTH) continue;
      this.painter.Box(style, this.between(starts[index], ends[index], area));
    }
  }

  // How much of each column's time these strips cover.
  columnShares(strips) {
    const shares = new Float64Array(this.area[2] / this.limits.COLUMN_WIDTH);
    const perTime = this.scale / this.limits.COLUMN_WIDTH;
    for (const [start, end] of strips) {
      const from = Math.max((start - this.start) * perTime, 0);
      const to = Math.min((end - this.start) * perTime, shares.length);
      for (let column = Math.floor(from); column < to; column++) {
        shares[column] += Math.min(to, column + 1) - Math.max(from, column);
      }
    }
    return shares;
  }

  paintColumns(shares, [x, y, width, height], fill, hangs) {
    const { COLUMN_WIDTH: pitch, MIN_COLUMN_SHARE: least } = this.limits;
    const [base, reach] = hangs ? [y, height] : [y + height, -height];
    const points = [];
    let before = base;
    shares.forEach((share, column) => {
      const level = base + reach * (share > 1e-6 ? Math.min(Math.max(share, least), 1) : 0);
      if (level !== before) points.push([x + column * pitch, before], [x + column * pitch, level]);
      before = level;
    });
    this.painter.Line({ fill }, [...points, [x + width, before], [x + width, base]]);
  }

  paintArrowsAndNote() {
    const { sources, targets, isCritical } = this.page;
    const { events: { starts, ends }, notes, noteAt } = this.chart;
    const seen = [];
    for (let index = 0; index < sources.length && seen.length <= this.limits.MAX_ARROWS; index++) {
      if (starts[targets[index]] >= this.start && ends[sources[index]] <= this.end) seen.push(index);
    }
    const areTooMany = seen.length > this.limits.MAX_ARROWS;
    for (const index of areTooMany ? [] : seen) {
      this.paintArrow(this.styles[isCritical[index] ? "criticalFlag" : "flag"], sources[index], targets[index]);
    }
    const note = notes.filter((_, index) => [this.isCrowded, areTooMany][index]).join(spaceAfter(notes[0]));
    this.painter.Label(this.styles.note, noteAt, note);
  }

  // It is cut at the sides, and has no head if its end is out of view.
  paintArrow(style, source, target) {
    const { starts, ends, lanes } = this.chart.events;
    const [[, fromY, , fromHeight], [, toY, , toHeight]] = [source, target].map((event) => this.page.areas.get(lanes[event]));
    let [x0, y0] = [this.x(ends[source]), fromY + fromHeight * (toY > fromY ? 0.75 : 0.2)];
    const [x1, y1] = [this.x(starts[target]), toY > fromY ? toY : toY + toHeight];
    const [left, right] = [this.x(this.start), this.x(this.end)];
    const pointAt = (x) => [x, y0 + ((y1 - y0) * (x - x0)) / (x1 - x0)];
    if (x0 < left) [x0, y0] = pointAt(left);
    if (starts[target] > this.end) return this.painter.Line(style, [[x0, y0], pointAt(right)]);
    const head = 6 / Math.hypot(x1 - x0, y1 - y0);
    const [dx, dy] = [(x1 - x0) * head, (y1 - y0) * head];
    const [x, y] = [x1 - dx, y1 - dy];
    this.painter.Line(style, [[x0, y0], [x, y]]);
    this.painter.Line({ fill: style.ink }, [[x1, y1], [x - 0.6 * dy, y + 0.6 * dx], [x + 0.6 * dy, y - 0.6 * dx]]);
  }

  // A frame around its work, or else around the stall that it ends, or else at its time.
  paintCurrent(event) {
    const { starts, lanes } = this.chart.events;
    const area = this.page.areas.get(lanes[event]);
    if (!area) return;
    const { work, tails, stalls } = this.chart.lanes[lanes[event]];
    const [body, tail] = laneParts(area, this.limits);
    const own = (spans, part) => {
      const index = spans.events.indexOf(event);
      return index < 0 ? [] : [this.between(spans.starts[index], spans.ends[index], part)];
    };
    const atItsTime = [this.between(starts[event], starts[event], body)];
    const boxes = [[...own(work, body), ...own(tails, tail)], own(stalls, body), atItsTime].find(({ length }) => length);
    for (const style of [this.styles.halo, this.styles.current]) {
      for (const [x, y, width, height] of boxes) if (width >= 0) this.painter.Box(style, [x - 1, y, width + 2, height - 2]);
    }
  }
}

// Paints the rows of a scene that are alive at one step. It knows nothing about memory:
// render/scene.py describes the table, and render/figure.py paints the same one with matplotlib.

// Left to itself, a browser may take Chinese characters from a Japanese font.
const CHINESE = '"Noto Sans CJK SC", "PingFang SC", "Microsoft YaHei"';
const SANS = `"DejaVu Sans", Verdana, system-ui, ${CHINESE}, sans-serif`;
const MONO = `"DejaVu Sans Mono", Menlo, Consolas, ${CHINESE}, monospace`;
const HATCH_PITCH = 6;
const STRONGER = { soft: "ink", rule: "soft" }; // a projector washes out greys

export function alive(scene, step) {
  return scene.rows.filter(([first, stop]) => first <= step && step < stop);
}

export class Painter {
  constructor(canvas, paints) {
    this.canvas = canvas;
    this.paints = paints;
    this.pen = canvas.getContext("2d", { alpha: false });
    this.theme = "light";
    this.strong = false;
  }

  paint(scene, step, size, lens) {
    this.clear(size, lens);
    this.paintRows(scene, step);
  }

  // `size` is that of the part of the scene which the canvas shows.
  clear(size, { zoom, about: [x, y] }) {
    const { canvas, pen } = this;
    const [width, height] = size;
    pen.setTransform(canvas.width / width, 0, 0, canvas.height / height, 0, 0);
    pen.transform(zoom, 0, 0, zoom, x * (1 - zoom), y * (1 - zoom));
    this.fill([0, 0, width, height], "paper");
  }

  paintRows(scene, step) {
    for (const [, , kind, style, ...fields] of alive(scene, step)) {
      this[kind](scene.styles[style], ...fields);
    }
  }

  colour(paint) {
    return this.paints[(this.strong && STRONGER[paint]) || paint][this.theme];
  }

  ink(paint, width = 1, dash = []) {
    this.pen.strokeStyle = this.colour(paint);
    this.pen.lineWidth = width;
    this.pen.setLineDash(dash);
  }

  fill(area, paint) {
    this.pen.fillStyle = this.colour(paint);
    this.pen.fillRect(...area);
    if (this.paints[paint].hatch) this.hatch(area, this.paints[paint].hatch);
  }

  hatch([x, y, width, height], paint) {
    const { pen } = this;
    pen.save();
    pen.beginPath();
    pen.rect(x, y, width, height);
    pen.clip();
    pen.beginPath();
    // Lines keep to one grid, so that neighbouring areas join up.
    for (let at = x - height - ((x + y) % HATCH_PITCH); at < x + width; at += HATCH_PITCH) {
      pen.moveTo(at, y + height);
      pen.lineTo(at + height, y);
    }
    this.ink(paint);
    pen.stroke();
    pen.restore();
  }

  Box(style, area) {
    if (style.fill) this.fill(area, style.fill);
    if (!style.ink) return;
    this.ink(style.ink, style.line, style.dash);
    this.pen.strokeRect(...area);
  }

  Bands(style, [x, y, width, height], fills, texts) {
    const each = width / fills.length;
    fills.forEach((fill, index) => {
      this.Box({ fill, ink: style.fill, line: 1, dash: [] }, [x + index * each, y, each, height]);
    });
    texts.forEach((text, index) => {
      this.Label(style, [x + (index + 0.5) * each, y + height / 2], text);
    });
  }

  Label(style, [x, y], text) {
    const { pen } = this;
    const font = `${style.bold ? "bold " : ""}${style.size}px ${style.mono ? MONO : SANS}`;
    if (pen.font !== font) pen.font = font;
    pen.textAlign = style.align;
    pen.fillStyle = this.colour(style.ink);
    pen.fillText(text, x, y + 0.36 * style.size);
  }

  Line(style, points) {
    const { pen } = this;
    pen.beginPath();
    for (const [x, y] of points) pen.lineTo(x, y);
    if (style.fill) {
      pen.fillStyle = this.colour(style.fill);
      pen.fill();
    } else {
      this.ink(style.ink, style.line, style.dash);
      pen.stroke();
    }
  }
}

// The lines of one file. Numbers and marks are drawn by the style sheet, so a copy has only code.

import { make } from "./elements.js";

const MAX_HANGING_INDENT = 16;

export class SourceText {
  constructor({ lines }) {
    this.lines = new Map(lines.map(([number, ...tokens]) => [number, lineElement(number, tokens)]));
    this.element = make("div", "bx-lines", {}, ...this.lines.values());
    this.element.style.setProperty("--bx-digits", Math.max(String(lines.at(-1)[0]).length, 2));
    for (const [number, line] of this.lines) {
      if (number > 1 && !this.lines.has(number - 1)) line.classList.add("bx-after-gap");
    }
  }

  linesOf({ first, last }) {
    const numbers = Array.from({ length: last - first + 1 }, (_, index) => first + index);
    return numbers.map((number) => this.lines.get(number)).filter(Boolean);
  }

  // Shows which lines ran, and puts a mark in the margin for the first finding of each line.
  annotate(frames, findings, onFinding) {
    for (const line of this.element.querySelectorAll(".bx-ran")) line.classList.remove("bx-ran");
    for (const mark of this.element.querySelectorAll(".bx-mark")) mark.remove();
    for (const line of frames.flatMap((frame) => this.linesOf(frame))) line.classList.add("bx-ran");
    for (const finding of findings) {
      const line = this.lines.get(finding.frame.first);
      if (!line) continue;
      let mark = line.querySelector(".bx-mark");
      if (!mark) {
        // The list of findings leads to the same steps, so Tab need not stop at each mark.
        const properties = { tabIndex: -1, ariaLabel: finding.badge, onclick: () => onFinding(finding) };
        line.prepend((mark = make("button", `bx-mark bx-mark-${finding.severity}`, properties)));
      }
      mark.title = `${mark.title}\n\n${finding.heading} ${finding.text}`.trim();
    }
  }

  // The nearest line above (-1) or below (1) that ran.
  neighbour({ first, last }, direction) {
    const ran = [...this.lines].filter(([, line]) => line.classList.contains("bx-ran"));
    const numbers = ran.map(([number]) => number);
    return direction > 0 ? numbers.find((n) => n > last) : numbers.findLast((n) => n < first);
  }
}

function lineElement(number, tokens) {
  const parts = tokens.map(([kind, text]) => (kind ? make("span", `bx-token-${kind}`, {}, text) : text));
  const line = make("div", "bx-line", {}, ...parts, "\n");
  line.dataset.number = number;
  const indent = Math.min(line.textContent.search(/[^ ]/), MAX_HANGING_INDENT);
  if (indent) line.style.setProperty("--bx-indent", indent);
  return line;
}

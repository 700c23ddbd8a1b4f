// The lines of one file. Numbers and marks are drawn by the style sheet, so a copy has only code.

import { make, spaceAfter } from "./elements.js";

const MAX_PLAIN_INDENT = 8;
// The browser lays out only the groups that are in view, which keeps a long file quick.
const GROUP_LINES = 40;

export class SourceText {
  constructor({ lines }) {
    this.lines = new Map(lines.map(([number, ...tokens]) => [number, lineElement(number, tokens)]));
    this.element = make("div", "", {}, ...groupElements([...this.lines.values()]));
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
        line.prepend((mark = make("button", `bx-mark bx-${finding.severity}`, properties)));
      }
      mark.title = `${mark.title}\n\n${finding.heading}${spaceAfter(finding.heading)}${finding.text}`.trim();
    }
  }

  // The text stays still while the lines are in view. scrollIntoView would move the notebook too.
  scrollTo(lines) {
    if (!lines.length) return;
    this.layOutAround(lines[0].parentNode);
    const viewport = this.element.parentNode;
    const [top, bottom] = [topOf(lines[0]), topOf(lines.at(-1)) + lines.at(-1).offsetHeight];
    const spare = Math.max(viewport.clientHeight - (bottom - top), 0);
    const above = top - viewport.scrollTop;
    if (spare / 8 <= above && above <= spare - spare / 8) return;
    const lineHeight = parseFloat(getComputedStyle(viewport).lineHeight);
    viewport.scrollTop = top - lineHeight * Math.floor(spare / 2 / lineHeight);
  }

  // The height of any other group is a guess, since its lines may wrap.
  layOutAround(group) {
    const near = [group.previousSibling, group, group.nextSibling];
    for (const each of this.element.children) each.classList.toggle("bx-near", near.includes(each));
  }

  // The nearest line above (-1) or below (1) that ran.
  neighbour({ first, last }, direction) {
    const ran = [...this.lines].filter(([, line]) => line.classList.contains("bx-ran"));
    const numbers = ran.map(([number]) => number);
    return direction > 0 ? numbers.find((n) => n > last) : numbers.findLast((n) => n < first);
  }
}

function topOf(line) {
  return line.parentNode.offsetTop + line.offsetTop;
}

function groupElements(lines) {
  return Array.from({ length: Math.ceil(lines.length / GROUP_LINES) }, (_, index) => {
    const group = make("div", "bx-group", {}, ...lines.slice(index * GROUP_LINES, (index + 1) * GROUP_LINES));
    group.style.containIntrinsicHeight = `auto calc(${group.children.length} * var(--bx-line-height))`;
    return group;
  });
}

function lineElement(number, tokens) {
  const indent = tokens[0]?.[1].match(/^ */)[0] ?? "";
  const parts = tokens.flatMap(([kind, text], index) => tokenNodes(kind, index ? text : text.slice(indent.length)));
  // A narrow pane has no room for a deep indent, and the style sheet squeezes it.
  const start = indent.length > MAX_PLAIN_INDENT ? make("span", "bx-indent", {}, indent) : indent;
  const line = make("div", "bx-line", {}, start, ...parts, "\n");
  line.dataset.number = number;
  if (indent) line.style.setProperty("--bx-indent", indent.length);
  return line;
}

// A long line may wrap after a bracket, or before a member. The browser would split an arrow.
function tokenNodes(kind, text) {
  if (kind) return [make("span", `bx-token-${kind}`, {}, text)];
  return text.split(/(->|\.|\((?!\))|(?<!<)<(?![<=]))/).flatMap((part) => {
    if (part === "->") return [make("wbr", ""), make("span", "bx-arrow", {}, part)];
    if (part === ".") return [make("wbr", ""), part];
    return ["(", "<"].includes(part) ? [part, make("wbr", "")] : [part];
  });
}

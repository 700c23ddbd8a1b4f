// A text area with line numbers, colours and marked lines. Its own text is transparent, and the
// lines in view are painted behind it, so typing, undo and input methods stay the browser's own.

import { make } from "./elements.js";
import { highlightedLines } from "./highlight.js";

const INDENT = "    ";
const SHORT_LINES = 4;
const LINE_PIXELS = 17; // as in editor.css

export class CodeBox {
  constructor(language, onEdit) {
    Object.assign(this, { language, marks: [], lines: [], keepsTab: true });
    const plain = { spellcheck: false, autocapitalize: "off", autocomplete: "off", wrap: "off" };
    this.input = make("textarea", "", plain);
    this.input.oninput = () => {
      this.marks = []; // their lines may have moved
      this.refresh();
      onEdit();
    };
    this.input.onscroll = () => this.paint();
    this.input.onkeydown = (event) => this.onKey(event);
    this.input.onfocus = () => (this.keepsTab = true);
    this.rows = make("div", "bx-code-rows", { ariaHidden: true });
    this.element = make("div", `bx-code-box bx-code-${language}`, {}, this.rows, this.input);
    this.resized = new ResizeObserver(() => this.paint());
    this.resized.observe(this.input);
  }

  load(text) {
    this.input.value = text;
    this.input.setSelectionRange(0, 0);
    this.input.scrollTo(0, 0);
    this.refresh();
  }

  refresh() {
    this.lines = highlightedLines(this.input.value, this.language);
    this.element.style.setProperty("--bx-lines", this.lines.length);
    this.element.style.setProperty("--bx-digits", Math.max(2, String(this.lines.length).length));
    this.element.classList.toggle("bx-short", this.lines.length <= SHORT_LINES);
    this.paint();
  }

  // Each mark has a line, a severity and a text. Of those on one line, the first gives the colour.
  mark(marks) {
    this.marks = marks;
    this.paint();
  }

  paint() {
    const { scrollTop, scrollLeft, clientHeight } = this.input;
    const first = Math.floor(scrollTop / LINE_PIXELS);
    const inView = this.lines.slice(first, first + Math.ceil(clientHeight / LINE_PIXELS) + 1);
    const lastInView = Math.floor((scrollTop + clientHeight - 2) / LINE_PIXELS);
    this.element.classList.toggle("bx-filled", this.lines[lastInView]?.length > 0);
    this.rows.style.top = `${first * LINE_PIXELS - scrollTop}px`;
    this.rows.style.setProperty("--bx-scrolled", `${-scrollLeft}px`);
    this.rows.replaceChildren(...inView.map((pieces, index) => this.row(first + index + 1, pieces)));
  }

  row(number, pieces) {
    const marks = this.marks.filter(({ line }) => line === number);
    const title = marks.map(({ text }) => text).join("\n");
    const spans = pieces.map(([kind, text]) => (kind ? make("span", `bx-token-${kind}`, {}, text) : text));
    return make(
      "div", marks.length ? `bx-code-row bx-marked bx-${marks[0].severity}` : "bx-code-row", {},
      make("span", "bx-code-number", { title }, String(number)),
      make("span", "bx-code-text", {}, ...spans),
    );
  }

  reveal(line) {
    const { scrollTop, clientHeight } = this.input;
    const top = (line - 1) * LINE_PIXELS;
    if (top >= scrollTop && top + LINE_PIXELS <= scrollTop + clientHeight) return;
    this.input.scrollTo(0, top - clientHeight / 2);
  }

  goTo(line) {
    const start = this.input.value.split("\n", line - 1).reduce((sum, each) => sum + each.length + 1, 0);
    this.input.setSelectionRange(start, start);
    this.input.focus({ preventScroll: true });
    this.reveal(line);
  }

  // After Escape, Tab moves the focus as it does elsewhere, so that the keyboard is never trapped.
  onKey(event) {
    const { key, shiftKey } = event;
    if (event.isComposing || event.ctrlKey || event.metaKey || event.altKey || key === "Shift") return;
    const indents = key === "Tab" && this.keepsTab;
    this.keepsTab = key !== "Escape";
    if (indents) this.indent(shiftKey);
    else if (key === "Enter" && !shiftKey) this.breakLine();
    else return;
    event.preventDefault();
  }

  get lineStart() {
    return this.input.value.slice(0, this.input.selectionStart).lastIndexOf("\n") + 1;
  }

  breakLine() {
    const before = this.input.value.slice(this.lineStart, this.input.selectionStart);
    this.type(`\n${before.match(/^[ \t]*/)[0]}${/\{\s*$/.test(before) ? INDENT : ""}`);
  }

  indent(outwards) {
    const { input, lineStart } = this;
    const { value, selectionStart, selectionEnd } = input;
    const isCaret = selectionStart === selectionEnd;
    if (isCaret && !outwards) return this.type(INDENT);
    const end = `${value}\n`.indexOf("\n", isCaret ? selectionEnd : selectionEnd - 1);
    const lines = value.slice(lineStart, end);
    const moved = outwards ? lines.replace(/^(\t| {1,4})/gm, "") : lines.replace(/^(?=.)/gm, INDENT);
    if (moved === lines) return;
    input.setSelectionRange(lineStart, end);
    this.type(moved);
    const caret = Math.max(lineStart, selectionStart + moved.length - lines.length);
    input.setSelectionRange(...(isCaret ? [caret, caret] : [lineStart, lineStart + moved.length]));
  }

  // Unlike setRangeText, this can be undone.
  type(text) {
    document.execCommand("insertText", false, text);
  }
}

// The program's source beside or under the picture. It follows the step without asking Python.

import { button, labelText, make } from "./elements.js";
import { SourceMap, lastAtMost } from "./source_map.js";
import { SourceText } from "./source_text.js";

// With less, the picture and the code would each be too narrow to read.
const MIN_WIDTH_BESIDE = 1180;

export class SourcePane {
  constructor(player) {
    const { labels } = player;
    Object.assign(this, { player, labels, lit: [] });
    this.foldButton = button("fold", labels.source, labels.sourceTip, () => this.choose(!this.isOpen));
    this.fileMenu = make("select", "bx-file", { ariaLabel: labels.file, title: labels.file });
    this.fileMenu.onchange = () => this.browse(Number(this.fileMenu.value));
    this.coreMenu = make("select", "bx-core", { ariaLabel: labels.coreTip, title: labels.coreTip });
    this.coreMenu.onchange = () => this.goTo(this.map.counterpart(this.row, Number(this.coreMenu.value)));
    this.callers = make("nav", "bx-callers", { ariaLabel: labels.callers });
    this.runCounter = make("span", "");
    this.runs = make(
      "span", "bx-runs", {},
      button("earlier", "◂", labels.earlierRunTip, () => this.moveRuns(-1)),
      this.runCounter,
      button("later", "▸", labels.laterRunTip, () => this.moveRuns(1)),
    );
    this.code = make("div", "bx-source-code", { tabIndex: 0, role: "region", ariaLabel: labels.source });
    this.code.ariaDescription = labels.sourceKeys;
    this.listenToCode();
    const { foldButton, fileMenu, coreMenu, callers, runs, code } = this;
    this.element = make("div", "bx-source", {}, foldButton, fileMenu, coreMenu, callers, runs, code);
  }

  listenToCode() {
    const lineAt = ({ target }) => !target.matches(".bx-mark") && target.closest(".bx-ran");
    // A second click asks for the next run, and not for a word. Dragging still selects.
    this.code.onmousedown = (event) => {
      if (!lineAt(event) || event.shiftKey || event.button) return;
      if (event.detail > 1) event.preventDefault();
      getSelection().removeAllRanges();
    };
    this.code.onclick = (event) => {
      const line = lineAt(event);
      if (line && getSelection().isCollapsed) this.goToLine(Number(line.dataset.number), true);
    };
    this.code.onkeydown = (event) => {
      const direction = { ArrowUp: -1, ArrowDown: 1, Enter: 0 }[event.key];
      if (direction === undefined || event.shiftKey || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      this.moveLines(direction);
    };
  }

  get isOpen() {
    return !this.element.hidden && this.player.model.get("show_source");
  }

  get isBeside() {
    const { root, projector } = this.player;
    return this.isOpen && !projector.dialog.open && root.clientWidth >= MIN_WIDTH_BESIDE;
  }

  choose(isOpen) {
    this.player.model.set("show_source", isOpen);
    this.player.connection.request("source", { state: { show_source: isOpen } });
  }

  // Takes up the contents that Python has just published. Another view has the same source.
  load() {
    const { model, cache } = this.player;
    this.element.hidden = !cache.sourceRows;
    if (this.element.hidden) return;
    if (this.json !== model.get("source")) {
      this.json = model.get("source");
      this.source = JSON.parse(this.json);
      this.texts = [];
    }
    this.map = new SourceMap(this.source.locations, cache.sourceRows, cache.first);
    this.findings = cache.findings
      .map((finding) => ({ ...finding, frame: this.map.framesAt(finding.location)[0] }))
      .filter(({ frame }) => frame);
    this.fillMenus();
    this.annotated = new Set();
    this.row = this.file = this.location = undefined;
    this.openFile(this.map.framesAt(cache.sourceRows.locations[this.map.rowAt(cache.step)])[0]?.file);
    if (this.file === undefined) this.openFile(0);
  }

  fillMenus() {
    const { labels, map } = this;
    const names = this.source.files.map(({ name, isBuiltIn }, file) => {
      const isAtFault = this.findings.some((each) => each.frame.file === file && each.severity !== "note");
      return (isBuiltIn ? labelText(labels.builtInFile, { name }) : name) + (isAtFault ? " (!)" : "");
    });
    this.fileMenu.replaceChildren(...names.map((name, file) => new Option(name, file)));
    if (names.length === 1) this.fileMenu.options[0].text = this.source.files[0].name;
    this.fileMenu.disabled = names.length === 1;
    const coreName = (core) => labelText(this.source.cubeCores.includes(core) ? labels.cubeCore : labels.core, { core });
    this.coreMenu.replaceChildren(...map.cores.map((core) => new Option(coreName(core), core)));
    this.coreMenu.hidden = map.cores.length === 1 && map.cores[0] === 0;
  }

  // Follows the room that the player has.
  adapt() {
    this.foldButton.ariaExpanded = this.isOpen;
    this.element.classList.toggle("bx-folded", !this.isOpen);
    this.player.root.classList.toggle("bx-has-source", !this.element.hidden);
    this.player.root.classList.toggle("bx-beside", this.isBeside);
    const size = `${this.code.clientWidth} ${this.code.clientHeight}`;
    if (size !== this.size) this.scrollToCurrent();
    this.size = size;
  }

  follow(step) {
    if (this.element.hidden || this.map.rowAt(step) === this.row) return;
    this.row = this.map.rowAt(step);
    this.coreMenu.value = this.map.rows.cores[this.row];
    this.showLocation(this.map.rows.locations[this.row], 0);
  }

  // `depth` is the frame to bring into view: 0 for the line itself, and more for a caller.
  showLocation(location, depth) {
    this.frames = this.map.framesAt(location);
    if (location !== this.location) {
      this.callers.replaceChildren(...this.frames.map((frame, index) => this.callerButton(frame, index)));
    }
    this.location = location;
    this.showFrame(depth);
  }

  callerButton({ file, first, name }, depth) {
    const fileName = this.source.files[file]?.name ?? this.labels.noSource;
    const title = labelText(this.labels.callerTip, { file: fileName, line: first });
    const properties = { title: `${name}\n${title}`.trim(), disabled: file < 0 };
    const parts = [make("span", "", {}, name || fileName), `:${first}`];
    const element = make("button", "bx-caller", properties, ...parts);
    element.onclick = () => {
      if (!this.isOpen) this.choose(true);
      this.showFrame(depth);
    };
    return element;
  }

  showFrame(depth) {
    this.frame = this.frames[depth];
    [...this.callers.children].forEach((each, index) => (each.ariaCurrent = index === depth));
    if (this.frame) this.openFile(this.frame.file);
    this.highlight();
    if (!this.isPointedAt) this.scrollToCurrent();
    const runs = this.runsOfFrame();
    const place = { number: lastAtMost(runs, this.row) + 1, count: runs.length };
    this.runs.classList.toggle("bx-single", runs.length < 2 || !place.number);
    this.runCounter.textContent = labelText(this.labels.runOfCount, place);
  }

  runsOfFrame() {
    const { frame, map } = this;
    return frame ? map.runs(frame.file, frame.first, map.rows.cores[this.row]) : [];
  }

  openFile(file) {
    if (file === this.file || !this.source.files[file]) return;
    this.fileMenu.value = this.file = file;
    this.text = this.texts[file] ??= new SourceText(this.source.files[file]);
    if (this.code.firstChild !== this.text.element) this.code.replaceChildren(this.text.element);
    if (this.annotated.has(file)) return;
    this.annotated.add(file);
    const findings = this.findings.filter(({ frame }) => frame.file === file);
    this.text.annotate(this.map.framesIn(file), findings, (finding) => this.player.goToFinding(finding));
  }

  // A file that the user has chosen opens at its part in the current call, or else at a finding.
  browse(file) {
    if (!this.isOpen) this.choose(true);
    const depth = this.frames.findIndex((frame) => frame.file === file);
    if (depth >= 0) return this.showFrame(depth);
    this.openFile(file);
    this.highlight();
    const line = this.code.querySelector(".bx-line:has(.bx-mark)") ?? this.code.querySelector(".bx-ran");
    this.text.scrollTo(line ? [line] : []);
  }

  highlight() {
    for (const line of this.lit) line.classList.remove("bx-current", "bx-calling");
    this.lit = this.frames.flatMap((frame, depth) => {
      const lines = frame.file === this.file ? this.text.linesOf(frame) : [];
      for (const line of lines) line.classList.add(depth ? "bx-calling" : "bx-current");
      return lines;
    });
  }

  scrollToCurrent() {
    if (this.frame && this.frame.file === this.file) this.text.scrollTo(this.text.linesOf(this.frame));
  }

  // A note may be about a line that has no step of its own.
  showFinding({ location }) {
    if (!this.element.hidden && this.map.framesAt(location).length) this.showLocation(location, 0);
  }

  goTo(row) {
    this.row = undefined;
    this.player.seek(this.map.starts[row]);
  }

  // The line stays on show, also if it only calls another, and a clicked one stays under the mouse.
  goToLine(line, isPointedAt) {
    const row = this.map.nextRun(this.file, line, this.row);
    if (row !== undefined) this.goToRun(row, this.file, line, isPointedAt);
  }

  goToRun(row, file, line, isPointedAt) {
    this.player.pause();
    Object.assign(this, { row, isPointedAt });
    this.coreMenu.value = this.map.rows.cores[row];
    this.showLocation(this.map.rows.locations[row], this.map.depthOf(row, file, line));
    this.isPointedAt = false;
    this.player.seek(this.map.starts[row]);
  }

  moveRuns(count) {
    const runs = this.runsOfFrame();
    const row = runs.at((lastAtMost(runs, this.row) + count) % runs.length);
    this.goToRun(row, this.frame.file, this.frame.first, false);
  }

  moveLines(direction) {
    const from = this.frame?.file === this.file ? this.frame : { first: 0, last: 0 };
    const line = direction ? this.text.neighbour(from, direction) : from.first;
    if (line) this.goToLine(line, false);
  }
}

// anywidget's entry point for the AscendC lab's editor: code, arguments, and what a run said.

import { CodeBox } from "./code_box.js";
import { Connection } from "./connection.js";
import { download, make } from "./elements.js";

const EDIT_DELAY_MS = 300;

class Editor {
  constructor(model, el) {
    Object.assign(this, { model, el, revisions: {}, edited: new Set() });
    this.connection = new Connection(model, () => this.showProgress());
    this.boxes = {
      code: new CodeBox("cpp", () => this.onEdit("code")),
      arguments: new CodeBox("python", () => this.onEdit("arguments")),
    };
    this.status = make("span", "bx-run-status", { role: "status" });
    this.messages = make("div", "bx-run-messages");
    const action = (name, onclick) => make("button", `jupyter-button bx-${name}`, { onclick });
    this.actions = {
      run: action("run", () => this.run()),
      save: action("save", () => this.save()),
      hide: action("hide", () => this.setFolded(!this.columns.hidden)),
    };
    this.columns = make("div", "bx-code-columns", {}, this.boxes.code.element, this.boxes.arguments.element);
    this.title = make("span", "bx-code-title", { ariaHidden: true });
    this.boxes.arguments.element.append(this.title);
    const { run, save, hide } = this.actions;
    const bar = make("div", "bx-run-bar", {}, run, this.status, save, hide);
    // The last two classes stop MathJax from reading the user's text as a formula.
    el.classList.add("bx-editor", "tex2jax_ignore", "mathjax_ignore");
    el.append(bar, this.columns, this.messages);
    el.onkeydown = (event) => this.onKey(event);
    // JupyterLab would show its menu for cells, which has no Paste.
    el.oncontextmenu = (event) => event.stopPropagation();
    // The control that gets the focus may be about to replace the text, or to run it.
    el.addEventListener("focusout", () => this.sendEdits());
    this.resized = new ResizeObserver(() => this.followProjector());
    this.resized.observe(bar);
    this.load();
    this.showWords();
    this.showReport();
  }

  get words() {
    return this.model.get("words");
  }

  showWords() {
    const { words } = this;
    for (const [name, { input }] of Object.entries(this.boxes)) {
      Object.assign(input, { ariaLabel: words[name], placeholder: words[`${name}Placeholder`] });
    }
    for (const [name, button] of Object.entries(this.actions)) {
      Object.assign(button, { textContent: words[name], title: words[`${name}Tip`] });
    }
    this.title.textContent = words.arguments;
    this.setFolded(this.columns.hidden);
  }

  // Python repeats each edit, for a page that is reloaded. Only a new revision replaces the text.
  load() {
    for (const [name, box] of Object.entries(this.boxes)) {
      const [revision, text] = this.model.get(name);
      if (revision === this.revisions[name]) continue;
      this.sendEdits();
      this.revisions[name] = revision;
      if (text !== box.input.value) box.load(text);
    }
  }

  onEdit(name) {
    this.edited.add(name);
    this.isStale = true;
    this.showProgress();
    clearTimeout(this.editTimer);
    this.editTimer = setTimeout(() => this.sendEdits(), EDIT_DELAY_MS);
  }

  sendEdits() {
    for (const name of this.edited) {
      const edit = { name, revision: this.revisions[name], text: this.boxes[name].input.value };
      const fits = edit.text.length <= this.model.get("max_characters");
      this.connection.request(`${name} ${edit.revision}`, { edit: fits ? edit : { ...edit, text: null } });
    }
    this.edited.clear();
  }

  run() {
    this.sendEdits();
    this.connection.request("run", { run: true });
    this.showProgress();
  }

  // JupyterLab's keys for running a cell would replace this panel, and lose what was typed in it.
  onKey(event) {
    const isCommand = event.ctrlKey || event.metaKey;
    if (event.key === "Enter" && (isCommand || event.shiftKey) && !event.isComposing) {
      event.preventDefault();
      this.run();
    }
    if (!(isCommand && event.key === "s")) event.stopPropagation();
  }

  save() {
    download(new Blob([this.boxes.code.input.value], { type: "text/plain" }), this.model.get("file"));
  }

  setFolded(isFolded) {
    this.columns.hidden = isFolded;
    this.actions.hide.textContent = isFolded ? this.words.show : this.words.hide;
  }

  // On a projector, the picture needs the room that a whole kernel would take.
  followProjector() {
    const isProjected = Boolean(this.el.closest(".bx-projecting"));
    if (isProjected === Boolean(this.isProjected)) return;
    this.isProjected = isProjected;
    this.setFolded(isProjected && !this.el.matches(".bx-not-run, :has(.bx-code-cpp.bx-short)"));
  }

  showProgress() {
    const { connection, words } = this;
    const { summary, severity } = this.model.get("report");
    let progress = (this.isStale || this.model.get("is_edited")) && words.edited;
    if (connection.isWaitingFor("run")) progress = connection.isSilent ? words.stillRunning : words.running;
    this.status.textContent = this.status.title = progress || summary;
    this.status.className = `bx-run-status ${progress ? "" : `bx-${severity}`}`;
  }

  showReport() {
    const { severity, marks, finding, remark, problem, folded, printed } = this.model.get("report");
    this.isStale = this.edited.size > 0;
    this.el.classList.toggle("bx-not-run", Boolean(problem));
    for (const [name, box] of Object.entries(this.boxes)) {
      // After an edit, the lines of an earlier run may have moved.
      box.mark(marks.filter((mark) => mark.box === name && !this.model.get("is_edited")));
    }
    const [first] = marks;
    if (first) requestAnimationFrame(() => this.boxes[first.box].reveal(first.line));
    const parts = [];
    if (problem) this.setFolded(false);
    if (problem || finding) {
      const onclick = () => first && this.boxes[first.box].goTo(first.line);
      const kind = `bx-${severity} ${problem ? "bx-run-problem" : "bx-run-finding"}`;
      parts.push(make(first ? "button" : "div", kind, { onclick }, problem || finding));
    }
    if (remark) parts.push(make("div", "bx-note bx-run-remark", {}, remark));
    if (folded) parts.push(this.textBlock(this.words.compilerOutput, folded, false));
    if (printed) parts.push(this.textBlock(this.words.printed, printed, true));
    this.messages.replaceChildren(...parts);
    this.showProgress();
  }

  textBlock(title, text, open) {
    return make("details", "", { open }, make("summary", "", {}, title), make("pre", "", {}, text));
  }

  close() {
    this.sendEdits();
    this.connection.close();
    for (const part of [this, ...Object.values(this.boxes)]) part.resized.disconnect();
  }
}

function mountEditor({ model, el }) {
  const editor = new Editor(model, el);
  model.on("change:code", () => editor.load());
  model.on("change:arguments", () => editor.load());
  model.on("change:words", () => editor.showWords());
  model.on("change:report", () => editor.showReport());
  model.on("change:is_edited", () => editor.showProgress());
  return () => editor.close();
}

export default { render: mountEditor };

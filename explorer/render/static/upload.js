// anywidget's entry point for a button that sends a file to Python. Jupyter's server drops a
// message of over 10 MiB, so the file goes in parts.

import { Connection } from "./connection.js";
import { labelText, make } from "./elements.js";

const PART_BYTES = 2 ** 21;
const MAX_PASTED_LINE = 2000; // characters

class UploadButton {
  constructor(model, el) {
    this.model = model;
    this.connection = new Connection(model, () => this.show());
    this.progress = null; // the fraction sent, while a file is on its way
    const input = make("input", "", { type: "file", hidden: true });
    input.onchange = () => {
      const [file] = input.files;
      input.value = ""; // or choosing the same file again would be no change
      if (file) this.send(file);
    };
    this.button = make("button", "jupyter-button bx-upload", { onclick: () => input.click() });
    this.status = make("span", "", { role: "status" });
    el.classList.add("bx-upload-box");
    el.append(this.button, this.status, input);
    this.show();
  }

  // A file that is chosen meanwhile takes over.
  async send(file) {
    const { name, size } = (this.file = file);
    const request = (message, buffers) =>
      this.connection.request("part", { name, size, ...message }, buffers);
    // Python refuses a file that is too large by its size alone.
    const wanted = size > this.model.get("max_bytes") ? 0 : size;
    let offset = 0;
    do {
      this.show(offset / (size || 1));
      const part = file.slice(offset, Math.min(offset + PART_BYTES, wanted));
      const bytes = await part.arrayBuffer().catch(() => null);
      if (file !== this.file) return;
      await (bytes ? request({ offset }, [bytes]) : request({ unreadable: true }));
      offset = bytes ? offset + PART_BYTES : wanted;
    } while (offset < wanted);
    if (file === this.file) this.show(null);
  }

  show(progress = this.progress) {
    const { model } = this;
    const labels = model.get("labels");
    this.button.title = model.get("tip");
    this.progress = progress;
    const percent = Math.round(100 * progress);
    this.button.textContent =
      progress === null ? model.get("label") : labelText(labels.opening, { percent });
    this.status.textContent = this.connection.isSilent ? labels.waiting : "";
  }

  // A text box would join the lines of a pasted file, and a large one would freeze the tab.
  onPaste(event) {
    const box = event.target.closest?.(".bx-takes-file");
    if (!box?.parentNode.contains(this.button)) return;
    const text = event.clipboardData.getData("text");
    if (text.length <= MAX_PASTED_LINE && !text.trim().includes("\n")) return;
    event.preventDefault();
    this.send(new File([text], ""));
  }
}

function mount({ model, el }) {
  const upload = new UploadButton(model, el);
  model.on("change:labels", () => upload.show());
  const onPaste = (event) => upload.onPaste(event);
  document.addEventListener("paste", onPaste);
  return () => {
    document.removeEventListener("paste", onPaste);
    upload.connection.close();
  };
}

export default { render: mount };

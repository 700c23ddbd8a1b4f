// The list that says where a clicked element came from. It covers the side of the picture, and
// stays open while its links are followed.

import { make, sidebar } from "./elements.js";

export class OriginList {
  constructor(seek, canvas, labels) {
    Object.assign(this, { seek, canvas });
    this.title = make("b", "");
    this.rows = make("div", "bx-links");
    this.element = sidebar("bx-origin", this.title, labels.closeTip, () => this.hide(), this.rows);
  }

  show({ title, rows }) {
    this.title.textContent = title;
    this.rows.replaceChildren(...rows.map((row) => this.link(row)));
    this.element.hidden = false;
    this.rows.scrollTop = 0;
  }

  link({ depth, text, step, real }) {
    const link = make("button", real ? "bx-link" : "bx-link bx-undefined", { textContent: text });
    link.style.marginLeft = `${Math.min(7 * depth, 84)}px`;
    link.disabled = step === null;
    link.onclick = () => {
      this.rows.querySelector(".bx-chosen")?.classList.remove("bx-chosen");
      link.classList.add("bx-chosen");
      this.seek(step);
    };
    return link;
  }

  hide() {
    if (this.element.contains(document.activeElement)) this.canvas.focus();
    this.element.hidden = true;
  }
}

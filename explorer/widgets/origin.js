// The list that says where a clicked element came from. It covers the side of the picture, and
// stays open while its links are followed.

class OriginList {
  constructor(seek) {
    this.seek = seek;
    this.title = make("b", "");
    this.rows = make("div", "bx-links");
    const close = button("×", "Close (Escape)", () => this.hide());
    const header = make("div", "bx-origin-header", {}, this.title, close);
    this.element = make("div", "bx-origin", { hidden: true }, header, this.rows);
  }

  show({ title, rows }) {
    this.title.textContent = title;
    this.rows.replaceChildren(...rows.map((row) => this.link(row)));
    this.element.hidden = false;
    this.rows.scrollTop = 0;
  }

  link({ depth, text, step, real }) {
    const link = make("button", real ? "bx-link" : "bx-link bx-unreal", { textContent: text });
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
    this.element.hidden = true;
  }
}

// The Export sheet. Python makes the file, and the browser saves it as it does any download.

class Exporter {
  constructor(player) {
    this.player = player;
    this.ticket = null; // a panel may be on show twice, and only the one that asked may save
    this.button = button("Export", "Export a picture, an animation, a page or a table", () =>
      this.element.hidden ? this.show() : this.hide(),
    );
    this.button.ariaExpanded = false;
    [this.from, this.to] = ["From step", "To step"].map((ariaLabel) =>
      make("input", "", { type: "number", min: 1, required: true, ariaLabel }),
    );
    this.everyStop = make("input", "", { type: "checkbox", checked: true });
    this.tour = make("label", "", {}, this.everyStop, " HTML has the whole walkthrough");
    this.progress = make("progress", "", { hidden: true, ariaLabel: "Export's progress" });
    this.status = make("div", "bx-outcome", { role: "status" });
    const choices = (key) =>
      player.model.get("_formats")
        .filter(({ options }) => options[0] === key)
        .map((format) => this.choice(format));
    this.element = sheet(
      "bx-exporter", make("b", "", {}, "Download"), () => this.hide(),
      ...choices("step"),
      make("div", "bx-range", {}, "Steps ", this.from, " to ", this.to),
      ...choices("steps"),
      this.tour, this.progress, this.status,
    );
  }

  choice(format) {
    const name = make("b", "", {}, format.suffix.toUpperCase());
    return make("button", "bx-format", { onclick: () => this.ask(format) }, name, " ", format.purpose);
  }

  // Takes up a new reel.
  reset({ steps, narration, strayed }) {
    this.from.value = 1;
    this.from.max = this.to.max = this.to.value = steps;
    this.tour.hidden = !narration;
    this.everyStop.checked = Boolean(narration) && !strayed;
    if (!this.ticket) this.report("");
  }

  show() {
    this.player.seek(this.player.step);
    this.player.origin.hide();
    this.element.hidden = false;
    this.button.ariaExpanded = true;
    this.element.querySelector(".bx-format").focus();
  }

  hide() {
    if (this.element.contains(document.activeElement)) this.button.focus();
    this.element.hidden = true;
    this.button.ariaExpanded = false;
  }

  ask({ suffix, options, most_steps: most }) {
    if (this.ticket) return;
    const { reel, step, speed, model } = this.player;
    const [first, last] = [this.from.valueAsNumber - 1, this.to.valueAsNumber - 1];
    const everyStop = suffix === "html" && this.everyStop.checked;
    if (options[0] === "steps" && !everyStop) {
      if (!(this.from.validity.valid && this.to.validity.valid && first <= last)) {
        return this.report(`Choose steps from 1 to ${reel.steps}, the lower one first.`, true);
      }
      if (most && last - first >= most) {
        const advice = "Choose fewer, or step by repeat or instruction.";
        return this.report(`${suffix.toUpperCase()} takes up to ${most} steps. ${advice}`, true);
      }
    }
    this.ticket = String(Math.random());
    this.report("Working…");
    const request = { suffix, take: reel.take, step, first, last, everyStop, speed: +speed.value };
    model.send({ download: { ticket: this.ticket, ...request } });
  }

  receive({ ticket, progress, name, error }, buffers) {
    if (ticket !== this.ticket) return;
    if (progress !== undefined) {
      this.progress.value = progress;
      return;
    }
    this.ticket = null;
    this.report(error ?? `${name} is in your downloads.`, Boolean(error));
    if (error) return;
    const href = URL.createObjectURL(new Blob(buffers));
    make("a", "", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }

  report(text, isError = false) {
    this.status.textContent = text;
    this.status.classList.toggle("bx-failed", isError);
    this.progress.hidden = !this.ticket;
    this.progress.removeAttribute("value");
  }
}

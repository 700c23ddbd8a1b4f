// The Export sidebar. Python makes the file, and the browser saves it as it does any download.

import { button, download, labelParts, labelText, make, sidebar } from "./elements.js";

export class Exporter {
  constructor(player) {
    const { labels } = player;
    Object.assign(this, { player, labels });
    this.requestId = null; // a panel may be on show twice, and only the one that asked may save
    this.button = button("export", labels.export, labels.exportTip, () =>
      this.element.hidden ? this.show() : this.hide(),
    );
    this.button.ariaExpanded = false;
    [this.from, this.to] = [labels.fromStep, labels.toStep].map((ariaLabel) =>
      make("input", "", { type: "number", min: 1, required: true, ariaLabel }),
    );
    this.everyStop = make("input", "", { type: "checkbox", checked: true });
    this.everyStopRow = make("label", "", {}, this.everyStop, " ", labels.everyStop);
    this.progress = make("progress", "", { hidden: true, ariaLabel: labels.exportProgress });
    this.status = make("div", "bx-outcome", { role: "status" });
    const choices = (key) =>
      player.model.get("formats")
        .filter(({ options }) => options[0] === key)
        .map((format) => this.choice(format));
    const range = labelParts(labels.stepRange, { first: this.from, last: this.to });
    this.element = sidebar(
      "bx-exporter", make("b", "", {}, labels.download), labels.closeTip, () => this.hide(),
      ...choices("step"),
      make("div", "bx-range", {}, ...range),
      ...choices("steps"),
      this.everyStopRow, this.progress, this.status,
    );
  }

  choice(format) {
    const name = make("b", "", {}, format.suffix.toUpperCase());
    return make("button", "bx-format", { onclick: () => this.ask(format) }, name, " ", format.purpose);
  }

  // Called when the player has new contents.
  reset({ steps, narration, outOfDate }) {
    this.from.value = 1;
    this.from.max = this.to.max = this.to.value = steps;
    this.everyStopRow.hidden = !narration;
    this.everyStop.checked = Boolean(narration) && !outOfDate;
    if (!this.requestId) this.report("");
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

  ask({ suffix, options, max_steps: limit }) {
    if (this.requestId) return;
    const { cache, step, speed, connection, chart } = this.player;
    const [first, last] = [this.from.valueAsNumber - 1, this.to.valueAsNumber - 1];
    const everyStop = suffix === "html" && this.everyStop.checked;
    if (options[0] === "steps" && !everyStop) {
      if (!(this.from.validity.valid && this.to.validity.valid && first <= last)) {
        return this.report(labelText(this.labels.badRange, { count: cache.steps }), true);
      }
      // A chart's page takes more steps, and Python knows how many.
      if (limit && !chart.isShown && last - first >= limit) {
        const format = suffix.toUpperCase();
        return this.report(labelText(this.labels.tooManySteps, { format, limit }), true);
      }
    }
    this.requestId = String(Math.random());
    this.report(this.labels.working);
    const { requestId } = this;
    const request = { requestId, suffix, step, first, last, everyStop, speed: +speed.value, framing: chart.framing };
    connection.request("download", { download: { revision: cache.revision, ...request } });
  }

  receive({ requestId, progress, name, error }, buffers) {
    if (requestId !== this.requestId) return;
    if (progress !== undefined) {
      this.progress.value = progress;
      return;
    }
    this.requestId = null;
    this.report(error ?? labelText(this.labels.downloaded, { name }), Boolean(error));
    if (!error) download(new Blob(buffers), name);
  }

  showSilence(isSilent) {
    if (!this.requestId) return;
    this.status.textContent = isSilent ? this.labels.waiting : this.labels.working;
  }

  report(text, isError = false) {
    this.status.textContent = text;
    this.status.classList.toggle("bx-failed", isError);
    this.progress.hidden = !this.requestId;
    this.progress.removeAttribute("value");
  }
}

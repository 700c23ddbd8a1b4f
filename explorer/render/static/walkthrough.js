// A walkthrough's line of narration, between its Back and Next buttons.

import { button, labelText, make } from "./elements.js";

export class WalkthroughBar {
  constructor(connection, labels) {
    Object.assign(this, { connection, labels });
    this.back = button("previous", labels.previousStop, labels.previousStopTip, () => this.go(-1));
    this.next = button("next", labels.nextStop, labels.nextStopTip, () => this.go(1));
    this.resume = button("return", labels.returnToStop, labels.returnToStop, () => {
      this.ask(this.stop, 0);
      this.next.focus(); // since this button is about to go
    });
    this.count = make("span", "bx-stop");
    this.line = make("div", "bx-narration", { role: "status" });
    this.outOfDate = make("div", "bx-out-of-date", {}, labels.stopOutOfDate, " ", this.resume);
    this.element = make(
      "div", "bx-walkthrough", { role: "group", ariaLabel: labels.walkthrough },
      this.line, this.outOfDate, this.back, this.count, this.next,
    );
  }

  show({ narration, outOfDate = false }) {
    this.element.hidden = !narration;
    if (!narration) return;
    const { lines, stop } = narration;
    Object.assign(this, { stop, last: lines.length - 1 });
    this.line.textContent = lines[stop];
    [this.line.hidden, this.outOfDate.hidden] = [outOfDate, !outOfDate];
    const place = { number: stop + 1, count: lines.length };
    this.count.textContent = labelText(this.labels.numberOfCount, place);
    // Not `disabled`, which would drop the keyboard's focus at the last stop.
    this.back.ariaDisabled = stop === 0;
    this.next.ariaDisabled = stop === lines.length - 1;
  }

  go(moveStops) {
    // A second press may come before the first one's stop is on show.
    const fromStop = this.connection.isWaitingFor("stop") ? this.wanted : this.stop;
    if (fromStop + moveStops < 0 || fromStop + moveStops > this.last) return;
    this.ask(fromStop, moveStops);
  }

  ask(fromStop, moveStops) {
    this.wanted = fromStop + moveStops;
    this.connection.request("stop", { fromStop, moveStops });
  }
}

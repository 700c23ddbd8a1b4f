// A walkthrough's line of narration, between its Back and Next buttons.

class Guide {
  constructor(model) {
    this.turn = (turn) => model.send({ turn });
    this.back = button("Back", "Previous stop: Back (Page Up)", () => this.go(-1));
    this.next = button("Next", "Next stop (Page Down)", () => this.go(1));
    this.resume = button("Return to this stop", "Return to this stop", () => {
      this.turn(0);
      this.next.focus(); // since this button is about to go
    });
    this.count = make("span", "bx-stop");
    this.line = make("div", "bx-narration", { role: "status" });
    const strayed = "The settings have changed, so this stop's words no longer apply. ";
    this.strayed = make("div", "bx-strayed", {}, strayed, this.resume);
    this.element = make(
      "div", "bx-guide", { role: "group", ariaLabel: "Walkthrough" },
      this.line, this.strayed, this.back, this.count, this.next,
    );
  }

  show({ narration, strayed = false }) {
    this.element.hidden = !narration;
    if (!narration) return;
    const { lines, stop } = narration;
    this.line.textContent = lines[stop];
    [this.line.hidden, this.strayed.hidden] = [strayed, !strayed];
    this.count.textContent = `${stop + 1} of ${lines.length}`;
    // Not `disabled`, which would drop the keyboard's focus at the last stop.
    this.back.ariaDisabled = stop === 0;
    this.next.ariaDisabled = stop === lines.length - 1;
  }

  go(turn) {
    if ((turn < 0 ? this.back : this.next).ariaDisabled !== "true") this.turn(turn);
  }
}

// Stepping into or over the calls of AscendC's library, which each issue many instructions.
// A call is a range of steps: see views/library_calls.py.

import { make, menu } from "./elements.js";
import { lastAtMost } from "./source_map.js";

export class LibraryCalls {
  constructor(player) {
    const { labels } = player;
    this.player = player;
    const choices = [["into", labels.stepInto], ["over", labels.stepOver]];
    this.menu = menu("bx-library", choices, "into", () => this.enterOrLeave());
    this.menu.ariaLabel = labels.libraryTip;
    this.element = make("label", "", { title: labels.libraryTip }, this.menu);
  }

  load(cache) {
    this.calls = cache.libraryCalls ?? [];
    this.starts = this.calls.map((call) => call.first);
    this.element.hidden = !this.calls.length;
  }

  get stepsOver() {
    return this.menu.value === "over";
  }

  callAt(step) {
    const call = this.calls[lastAtMost(this.starts, step)];
    return call && step <= call.last ? call : undefined;
  }

  // The next step forward (1) or back (-1). A call that is stepped over has only its result.
  neighbour(step, direction) {
    const next = step + direction;
    const call = this.stepsOver && this.callAt(next);
    if (!call) return next;
    if ((call.result - step) * direction > 0) return call.result;
    const beyond = this.neighbour(direction > 0 ? call.last : call.first, direction);
    return this.player.cache.has(beyond) ? beyond : step;
  }

  // What opens the caption of a step.
  summary(step) {
    const call = this.stepsOver && this.callAt(step);
    return call?.summary && step === call.result ? `${call.summary} ` : "";
  }

  toggle() {
    this.menu.value = this.stepsOver ? "into" : "over";
    this.enterOrLeave();
  }

  // Within a call, a change of mind takes effect at once.
  enterOrLeave() {
    const { player } = this;
    const call = this.callAt(player.step);
    if (call) player.seek(this.stepsOver ? call.result : call.first);
  }
}

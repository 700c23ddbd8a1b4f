// The keyboard, anywhere in a panel.

import { DIRECTIONS } from "./pointer.js";

export function onKey(player, event) {
  if (isShortcut(event)) return;
  const action = !event.defaultPrevented && actionOf(player, event);
  // JupyterLab would take a plain key as a command: an arrow leaves the cell, and X cuts it.
  if (action || event.key !== "Escape") event.stopPropagation();
  if (!action) return;
  event.preventDefault();
  action();
}

function isShortcut({ key, ctrlKey, metaKey, altKey, shiftKey }) {
  return ctrlKey || metaKey || altKey || (shiftKey && key === "Enter");
}

// Jupyter Notebook acts on a key before the panel sees it, so stopping the event comes too late.
// It does pass over a target with this attribute, which is set for each key that is the panel's.
export function claimKeys(frame, signal) {
  const claim = (event) => {
    if (!frame.contains(event.target)) return;
    const isInEditor = Boolean(event.target.closest(".bx-editor"));
    const isOurs = isShortcut(event) ? isInEditor && event.key !== "s" : isInEditor || event.key !== "Escape";
    event.target.toggleAttribute("data-lm-suppress-shortcuts", isOurs);
  };
  window.addEventListener("keydown", claim, { capture: true, signal });
}

// Keys reach a panel only while it has the focus. So a click on its text gives it the focus, and
// it takes the focus from a control that is removed, hidden or disabled.
export function keepFocus(frame, signal) {
  frame.tabIndex = -1;
  let focused = null;
  const isUsable = (element) => element.getClientRects().length > 0 && !element.disabled;
  const rescue = () => {
    if (!focused || isUsable(focused)) return;
    if ([focused, document.body].includes(document.activeElement)) frame.focus({ preventScroll: true });
  };
  frame.addEventListener("focusin", ({ target }) => (focused = target), { signal });
  // A user who leaves does so from a control that is still there.
  const onLeave = ({ target }) =>
    setTimeout(() => {
      if (target === focused && target !== document.activeElement && isUsable(target)) focused = null;
      rescue();
    });
  frame.addEventListener("focusout", onLeave, { signal });
  const changed = new MutationObserver(rescue);
  changed.observe(frame, { subtree: true, childList: true, attributeFilter: ["hidden", "disabled"] });
  signal.addEventListener("abort", () => changed.disconnect());
}

// Firefox reports no change if a user types what they typed last, though a script has replaced it
// since. A box that had cut 999 down to 300 would then show 999, beside the picture for 300.
export function reportTyping(frame, signal) {
  const unreported = new WeakSet();
  const report = (box) => unreported.has(box) && box.dispatchEvent(new Event("change", { bubbles: true }));
  const listeners = {
    input: ({ target }) => target.matches(".bx-controls input") && unreported.add(target),
    change: ({ target }) => unreported.delete(target),
    focusout: ({ target }) => report(target),
    // The browser's own report follows the key.
    keydown: ({ target, key, isComposing }) => key === "Enter" && !isComposing && setTimeout(report, 0, target),
  };
  for (const [type, listener] of Object.entries(listeners)) {
    frame.addEventListener(type, listener, { capture: true, signal });
  }
}

// ipywidgets does not tell a screen reader which tab is chosen, nor what a slider sets.
export function describeControls(frame) {
  for (const tab of frame.querySelectorAll(".widget-toggle-buttons button")) {
    tab.ariaPressed = tab.classList.contains("mod-active");
  }
  for (const handle of frame.querySelectorAll("[role=slider]")) {
    handle.ariaLabel = handle.closest(".widget-slider").querySelector("label").title;
  }
}

function actionOf(player, { key, target, shiftKey }) {
  const { origin, exporter, walkthrough, pointer, projector, chart } = player;
  if (key === "Escape") {
    const shown = [exporter, origin].find(({ element }) => !element.hidden);
    if (shown) return () => shown.hide();
    return projector.dialog.open && (() => projector.choose(false));
  }
  // These two are what a presenter's remote control sends.
  const move = { PageUp: -1, PageDown: 1 }[key];
  if (move && player.cache.narration) return () => walkthrough.go(move);
  if (move) return () => player.seek(player.neighbour(move));
  const isField = target.matches("select, textarea, input, [role=slider]") && target !== player.slider;
  if (isField) return undefined;
  const chartAction = chart.isShown && chart.keyAction(key, shiftKey);
  if (chartAction) return chartAction;
  if (target === player.canvas) {
    if (shiftKey && key in DIRECTIONS) return () => pointer.hop(DIRECTIONS[key]);
    if (key === "Enter") return () => pointer.click();
  }
  if (key === " ") return !target.matches("button, summary") && (() => player.toggle());
  const step = { ArrowLeft: player.neighbour(-1), ArrowRight: player.neighbour(1), Home: 0, End: Infinity }[key];
  if (step !== undefined) return () => player.seek(step);
  if (key.toLowerCase() === "o" && !player.library.element.hidden) return () => player.library.toggle();
  const control = { s: projector.settings, z: projector.zoom, f: projector.fullScreen }[key.toLowerCase()];
  return projector.dialog.open && control && (() => control.click());
}

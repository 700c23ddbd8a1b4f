// anywidget's entry point. It connects a player to its model and to the page around it.

import { claimKeys, describeControls, keepFocus, onKey, reportTyping } from "./keys.js";
import { Player } from "./player.js";

export function render({ model, el }) {
  const player = new Player(model, el);
  const adapt = () => player.adapt();
  const jump = () => {
    const [revision, , step] = model.get("jump") ?? [];
    if (revision === player.cache.revision) player.accept(step);
  };
  model.on("change:contents", () => {
    if (player.language.shown === model.get("language")) player.load();
    else {
      player.reword();
      observeSizes();
    }
    adapt();
    jump();
    player.earlyAction?.();
  });
  model.on("change:wanted_language", () => player.language.follow());
  player.language.follow();
  model.on("change:projector", adapt);
  model.on("change:show_source", adapt);
  model.on("change:jump", jump);
  // Not a trait: it keeps together two players of one panel, as in "Create New View for Cell Output".
  model.on("change:sharedStep", () => player.accept(model.get("sharedStep").step));
  model.on("msg:custom", (message, buffers) => player.receive(message, buffers));

  const mounted = new AbortController();
  const { signal } = mounted;
  let frame = null;
  const resized = new ResizeObserver(() => {
    // Only now has the notebook put the player in its panel.
    if (frame !== player.frame) {
      frame = player.frame;
      listenTo(frame, player);
      keepFocus(frame, signal);
      claimKeys(frame, signal);
      reportTyping(frame, signal);
    }
    // It tells the browser which font to use, and a screen reader which voice.
    if (player.language.shown) frame.lang = player.language.shown;
    requestAnimationFrame(adapt);
  });
  const observeSizes = () => {
    resized.disconnect();
    resized.observe(player.canvas);
    resized.observe(player.source.element);
  };
  observeSizes();
  const themed = new MutationObserver(adapt);
  themed.observe(document.body, { attributeFilter: ["data-jp-theme-light", "data-jp-theme-name"] });
  // JupyterLab names the new theme before its style sheet has loaded. Zoom resizes the window.
  const restyled = (event) => event.target.tagName === "LINK" && adapt();
  document.addEventListener("load", restyled, { capture: true, signal });
  window.addEventListener("resize", adapt, { signal });
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", adapt, { signal });
  return () => {
    player.pause();
    player.projector.close();
    player.connection.close();
    resized.disconnect();
    themed.disconnect();
    mounted.abort();
  };
}

function listenTo(frame, player) {
  frame.onkeydown = (event) => onKey(player, event);
  frame.onkeyup = () => describeControls(frame);
  // By now, a control has sent its new value to Python.
  frame.onchange = frame.onclick = ({ type, target }) => {
    const control = type === "click" ? ".bx-controls .widget-toggle-button" : ".bx-controls *";
    if (target.closest(control)) player.awaitSettings();
  };
}

export default { render };

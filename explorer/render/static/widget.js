// anywidget's entry point. It connects a player to its model and to the page around it.

import { describeControls, onKey } from "./keys.js";
import { Player } from "./player.js";

export function render({ model, el }) {
  const player = new Player(model, el);
  const adapt = () => player.adapt();
  model.on("change:contents", () => {
    player.load();
    adapt();
  });
  model.on("change:projector", adapt);
  model.on("change:step", () => {
    // A step that comes with new contents belongs to them, and load() reads it.
    const step = model.get("step");
    if (step === player.step || step >= player.cache.steps) return;
    player.pause();
    clearTimeout(player.syncTimer);
    player.step = step;
    player.show();
  });
  model.on("msg:custom", (message, buffers) => player.receive(message, buffers));

  const mounted = new AbortController();
  const { signal } = mounted;
  const resized = new ResizeObserver(() => {
    // Only now has the notebook put the player in its panel.
    player.frame.onkeydown = (event) => onKey(player, event);
    player.frame.onkeyup = () => describeControls(player.frame);
    requestAnimationFrame(adapt);
  });
  resized.observe(player.canvas);
  const themed = new MutationObserver(adapt);
  themed.observe(document.body, { attributeFilter: ["data-jp-theme-light", "data-jp-theme-name"] });
  // JupyterLab names the new theme before its style sidebar has loaded. Zoom resizes the window.
  const restyled = (event) => event.target.tagName === "LINK" && adapt();
  document.addEventListener("load", restyled, { capture: true, signal });
  window.addEventListener("resize", adapt, { signal });
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", adapt, { signal });
  return () => {
    player.pause();
    player.projector.close();
    resized.disconnect();
    themed.disconnect();
    mounted.abort();
  };
}

export default { render };

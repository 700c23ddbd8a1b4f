// Projector mode. The whole panel moves into a dialog that fills the window, so that no key
// reaches the notebook behind it, and it is enlarged to suit the window.

import { button, make } from "./elements.js";

const DESIGN_SIZE = [960, 530]; // the window in which nothing would be enlarged

export class Projector {
  constructor(player) {
    const { model, labels } = player;
    Object.assign(this, { player, model, labels });
    this.dialog = make("dialog", "bx-projecting", { ariaLabel: labels.projectorMode });
    this.dialog.onclose = () => this.dialog.open || this.choose(false);
    this.place = document.createComment("");
    this.button = button("projector", labels.projector, labels.projectorTip, () => {
      this.choose(!this.dialog.open);
      if (this.dialog.open) this.fillScreen();
    });
    this.settings = button("settings", labels.settings, labels.settingsTip, () =>
      this.toggleSettings(),
    );
    this.zoom = button("zoom", labels.zoom, labels.zoomTip, () => player.pointer.toggleLens());
    this.fullScreen = button("full", labels.fullScreen, labels.fullScreenTip, () =>
      this.fillScreen(),
    );
    this.dialog.onfullscreenchange = () => document.fullscreenElement || this.choose(false);
  }

  choose(on) {
    this.model.set("projector", on);
    this.player.connection.request("projector", { state: { projector: on } });
    this.follow();
  }

  // A panel cannot move until the notebook has given it a place.
  follow() {
    const wanted = this.model.get("projector");
    if (wanted && !this.place.parentNode && this.player.canvas.clientWidth) this.open();
    if (!wanted && this.place.parentNode) this.close();
    const { button, dialog, labels } = this;
    button.textContent = dialog.open ? labels.leave : labels.projector;
    button.title = button.ariaLabel = dialog.open ? labels.leaveTip : labels.projectorTip;
  }

  open() {
    const { frame, canvas, cache, exporter } = this.player;
    exporter.hide();
    frame.replaceWith(this.place);
    this.dialog.append(frame);
    document.body.append(this.dialog);
    this.settings.hidden = !frame.querySelector(".bx-controls");
    this.toggleSettings(!cache.narration);
    this.dialog.showModal();
    this.resize();
    canvas.focus({ focusVisible: false });
  }

  close() {
    if (!this.place.parentNode) return;
    this.dialog.close();
    this.place.replaceWith(this.player.frame);
    this.dialog.remove();
    this.player.pointer.lensAt = null;
    this.button.focus();
  }

  // A browser allows this only after a click or a key. If it refuses, the window is still filled.
  fillScreen() {
    this.player.frame.requestFullscreen().catch(() => {});
  }

  toggleSettings(shown = this.settings.ariaPressed !== "true") {
    this.settings.ariaPressed = shown;
    this.dialog.classList.toggle("bx-no-settings", !shown);
  }

  resize() {
    const zoom = Math.min(innerWidth / DESIGN_SIZE[0], innerHeight / DESIGN_SIZE[1]);
    this.dialog.style.setProperty("--bx-zoom", Math.max(zoom, 1));
  }
}

// Projector mode. The whole panel moves into a dialog that fills the window, so that no key
// reaches the notebook behind it, and it is enlarged to suit the window.

import { button, make, setWords } from "./elements.js";

const DESIGN_SIZE = [960, 530]; // the window in which nothing would be enlarged

export class Projector {
  constructor(player) {
    Object.assign(this, { player, model: player.model });
    this.dialog = make("dialog", "bx-projecting");
    this.dialog.onclose = () => this.dialog.open || this.choose(false);
    this.place = document.createComment("");
    this.button = button("projector", "", "", () => {
      this.choose(!this.dialog.open);
      if (this.dialog.open) this.fillScreen();
    });
    this.settings = button("settings", "", "", () => this.toggleSettings());
    this.zoom = button("zoom", "", "", () => player.pointer.toggleLens());
    this.fullScreen = button("full", "", "", () => this.fillScreen());
    this.dialog.onfullscreenchange = () => document.fullscreenElement || this.choose(false);
    this.showWords();
  }

  showWords() {
    const { labels } = this.player;
    const { button, dialog, settings, zoom, fullScreen } = this;
    dialog.ariaLabel = labels.projectorMode;
    if (dialog.open) setWords(button, labels.leave, labels.leaveTip);
    else setWords(button, labels.projector, labels.projectorTip);
    setWords(settings, labels.settings, labels.settingsTip);
    setWords(zoom, labels.zoom, labels.zoomTip);
    setWords(fullScreen, labels.fullScreen, labels.fullScreenTip);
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
    this.showWords();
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

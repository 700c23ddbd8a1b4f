// Projector mode. The whole panel moves into a dialog that fills the window, so that no key
// reaches the notebook behind it, and it is enlarged to suit the window.

const DESIGN_SIZE = [960, 530]; // the window in which nothing would be enlarged

class Projector {
  constructor(player) {
    this.player = player;
    this.model = player.model;
    this.dialog = make("dialog", "bx-projecting", { ariaLabel: "Projector mode" });
    this.dialog.onclose = () => this.dialog.open || this.choose(false);
    this.place = document.createComment("");
    this.button = button("Projector", "Projector mode: large type on the whole screen", () => {
      this.choose(!this.dialog.open);
      if (this.dialog.open) this.fillScreen();
    });
    this.settings = button("Settings", "Settings: show or hide them (S)", () => this.toggleSettings());
    this.zoom = button("Zoom", "Zoom in around the pointer (Z)", () => player.pointer.toggleLens());
    this.fullScreen = button("Full screen", "Full screen (F)", () => this.fillScreen());
    this.dialog.onfullscreenchange = () => document.fullscreenElement || this.choose(false);
  }

  choose(on) {
    this.model.set("projector", on);
    this.model.save_changes();
    this.follow();
  }

  // A panel cannot move until the notebook has given it a place.
  follow() {
    const wanted = this.model.get("projector");
    if (wanted && !this.place.parentNode && this.player.canvas.clientWidth) this.open();
    if (!wanted && this.place.parentNode) this.close();
    this.button.textContent = this.dialog.open ? "Leave" : "Projector";
    this.button.title = this.button.ariaLabel = this.dialog.open
      ? "Leave projector mode (Escape)"
      : "Projector mode: large type on the whole screen";
  }

  open() {
    const { frame, canvas, reel, exporter } = this.player;
    exporter.hide();
    frame.replaceWith(this.place);
    this.dialog.append(frame);
    document.body.append(this.dialog);
    this.settings.hidden = !frame.querySelector(".bx-controls");
    this.toggleSettings(!reel.narration);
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
    this.dialog.classList.toggle("bx-bare", !shown);
  }

  resize() {
    const zoom = Math.min(innerWidth / DESIGN_SIZE[0], innerHeight / DESIGN_SIZE[1]);
    this.dialog.style.setProperty("--bx-zoom", Math.max(zoom, 1));
  }
}

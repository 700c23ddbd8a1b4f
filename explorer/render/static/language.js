// The menu of languages. Python has all the words, so an exported page has no such menu.

import { menu } from "./elements.js";

export class LanguagePicker {
  constructor(player) {
    const { model, labels } = player;
    Object.assign(this, { player, shown: model.get("language") });
    const languages = Object.entries(model.get("languages") ?? {});
    this.element = menu("bx-language", languages, this.shown, () => this.ask(this.element.value));
    this.element.title = this.element.ariaLabel = labels.languageTip;
    this.element.hidden = !languages.length;
  }

  // The language may have been changed in another panel, or by ex.set_language.
  follow() {
    const { model, connection } = this.player;
    const isBehind = model.get("wanted_language") !== model.get("language");
    if (isBehind && !connection.isWaitingFor("language")) this.ask(null);
  }

  // With null, Python keeps to the language that it has by the time it hears of this.
  ask(language) {
    this.player.pause();
    this.player.sync();
    this.player.connection.request("language", { language });
  }
}

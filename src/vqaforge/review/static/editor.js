// Editing a multiple-choice question in place, with what the edit does to its proof.

import { ALT, button, field, fill, h } from "./dom.js";

export const LETTERS = ["A", "B", "C", "D"];
const PROOF = {
  kept: ["good", "The proof stays. New wording is marked as edited."],
  again: ["good", "Proved again with these options."],
  lost: ["bad", "The question would lose its proof"],
};

export class Editor {
  constructor(item, revealed, app, { label, save, cancel }) {
    Object.assign(this, { app, revealed, original: { ...item, ...revealed }, asked: 0, target: null });
    this.question = field("Question", { onenter: save });
    this.explanation = field("Explanation", { onenter: save });
    this.options = LETTERS.map((letter) => field(`Option ${letter}`, { most: 300, onenter: save }).input);
    this.keys = LETTERS.map((letter) => h("input", { type: "radio", name: "key", "aria-label": `${letter} is the key` }));
    this.options.forEach((input, at) => (input.onfocus = () => (this.target = at)));
    [this.status, this.offers] = [h("p.status", { role: "status" }), h(".row.offers")];
    this.element = h(
      ".editor",
      { hidden: true, oninput: () => this.check() },
      this.question.element,
      h("span.label", {}, "Options, with the key marked"),
      LETTERS.map((letter, at) => h(".row.edited-option", {}, h("label", {}, this.keys[at], letter), this.options[at])),
      this.offers,
      this.explanation.element,
      this.status,
      h(".row", {}, button(label, "enter", save, ".primary"), button("Back", "escape", cancel)),
    );
    this.set({});
  }

  set(edit) {
    const value = (name) => edit[name] ?? this.original[name];
    this.question.input.value = value("question");
    this.explanation.input.value = value("explanation");
    this.options.forEach((input, at) => (input.value = value("options")[at]));
    this.keys[LETTERS.indexOf(value("answer"))].checked = true;
  }

  get edit() {
    return {
      question: this.question.input.value,
      options: this.options.map((input) => input.value),
      answer: LETTERS[this.keys.findIndex((radio) => radio.checked)],
      explanation: this.explanation.input.value,
    };
  }

  open(flagged = []) {
    this.element.hidden = false;
    const input = flagged.length ? this.options[LETTERS.indexOf(flagged[0])] : this.question.input;
    input.focus();
    input.setSelectionRange(flagged.length ? 0 : input.value.length, input.value.length);
    this.check();
    if (this.revealed.sql) this.offered ??= this.app.ask("options").then(({ options }) => this.offer(options), () => {});
  }

  offer(options) {
    const take = (text) => () => {
      const wrong = this.target !== null && !this.keys[this.target].checked;
      if (!wrong) return fill(this.status, "First put the cursor in the wrong option that it should replace.");
      this.options[this.target].value = text;
      return this.check();
    };
    const offers = options.map((text, at) => button(h("bdi", {}, text), String(at + 1), take(text)));
    fill(this.offers, offers.length > 0 && [h("span.label", {}, `Wrong options that keep the proof (${ALT} and a number)`), offers]);
  }

  // Only the answer to the latest state of the form is shown.
  check() {
    const turn = ++this.asked;
    setTimeout(async () => {
      if (turn !== this.asked || !this.element.isConnected) return;
      const told = await this.app.ask("try", { edit: this.edit }).catch((error) => ({ error }));
      if (turn !== this.asked) return;
      const [look, text] = told.error ? ["bad", told.error.message] : (PROOF[told.proof] ?? ["", ""]);
      this.status.className = `status ${look}`;
      fill(this.status, text, told.why && `: ${told.why}.`, told.unexplained && " The explanation goes too, unless you rewrite it.");
    }, 250);
  }
}

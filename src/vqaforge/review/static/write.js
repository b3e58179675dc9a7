// Infographics, first stage: reject an image, or write questions on it.

import { AnswerBox } from "./answer.js";
import { button, dialog, field, fill, h, press, toast } from "./dom.js";
import { Viewer } from "./viewer.js";

export const FAULTS = {
  illegible: "Illegible",
  "dummy-text": "A template with dummy text",
  "other-language": "In another language",
  "not-an-infographic": "Not an infographic",
  duplicate: "A copy of another",
  other: "Something else, as the note says",
};
const MOST_PENDING = 5;

function askWhy(app) {
  const note = field("Note", { key: "m" });
  const reject = (reason) => () => {
    if (reason === "other" && !note.input.value.trim()) return note.input.focus();
    box.close();
    return app.submit({ kind: "reject", reason, note: note.input.value }, "Saved: rejected");
  };
  const reasons = Object.entries(FAULTS).map(([reason, label], at) => button(label, String(at + 1), reject(reason), ".option"));
  const box = dialog(".reasons", "Why reject this image?", h(".options", {}, reasons), note.element);
}

export function writeScreen(shown, app) {
  const viewer = new Viewer(shown.item.image);
  const draftKey = `vqaforge-draft-${shown.item.key}`;
  const draft = JSON.parse(sessionStorage.getItem(draftKey)) ?? { question: "", spans: [] };
  const [tray, written] = [h(".row.tray"), h(".stack.tight")];
  const question = field("Question", { key: "q", value: draft.question, onenter: () => answer.parts[0].input.focus() });
  const answer = new AnswerBox(viewer, () => save());
  const typed = () => ({ kind: "write", question: question.input.value, spans: answer.spans, boxes: answer.boxes });
  const begun = () => Boolean(question.input.value.trim() || answer.spans.length);
  const put = ({ question: wording, spans, boxes }) => ((question.input.value = wording), answer.set(spans, boxes));
  const saved = () => (put({ question: "", spans: [] }), question.input.focus({ preventScroll: true }));
  const save = () => app.submit(typed(), "Saved", { stay: true, saved });
  let count = 0;
  const finish = () => app.submit([...(begun() ? [typed()] : []), { kind: "finish" }], "Saved: finished", { saved });
  const confirmFinish = () => {
    const sure = button("Finish it for everyone", "y", () => (box.close(), finish()), ".primary");
    const box = dialog(".confirm", "You have written no question on this image", sure);
  };
  answer.set(draft.spans, draft.boxes);
  // What is half typed outlasts a reload, and a look at another image.
  question.input.oninput = answer.onchange = () =>
    begun() ? sessionStorage.setItem(draftKey, JSON.stringify(typed())) : sessionStorage.removeItem(draftKey);

  function update({ item, pending, undone, progress }) {
    const tabs = pending.map(({ key, name }, at) => {
      const tab = button(h("bdi.name", {}, name.split("/").at(-1)), String(at + 1), () => app.next({ item: key }));
      press(tab, key === item.key);
      return Object.assign(tab, { title: name });
    });
    const more = button("Take another", "n", () => app.next({ more: true }), ".quiet");
    more.disabled = pending.length >= MOST_PENDING || pending.length >= progress.write.left;
    fill(tray, tabs, more);
    count = item.mine.length;
    const own = (one, at) => {
      const key = 10 + at - item.mine.length; // the last four follow the images' numbers
      const text = h("div", { dir: "auto" }, one.question, " ", h("b", {}, one.spans.join(", ")));
      const change = () => (begun() ? toast("Save or clear the question that you are writing first.", true) : app.undo(one.action));
      return h(".row.spread.written", {}, text, button("Take back", key > MOST_PENDING && String(key), change, ".quiet"));
    };
    fill(
      written,
      item.mine.length > 0 && [h("span.label", {}, "Your questions"), item.mine.map(own)],
      item.others.length > 0 && [h("span.label", {}, "Asked already"), item.others.map((one) => h(".written.muted", { dir: "auto" }, one))],
    );
    if (undone?.kind === "write" && !begun()) put(undone);
  }

  update(shown);
  const panel = h(
    "aside.panel",
    {},
    tray,
    question.element,
    answer.element,
    h(
      ".row.actions",
      {},
      button("Save", "enter", () => (begun() ? save() : question.input.focus()), ".primary"),
      button("Finish image", "ctrl+enter", () => (count || begun() ? finish() : confirmFinish()), ".good"),
      button("Reject", "r", () => askWhy(app), ".bad"),
    ),
    written,
    app.footer("Give back"),
  );
  return { element: h(".work", {}, viewer.element, panel), update, shown: () => question.input.focus({ preventScroll: true }) };
}

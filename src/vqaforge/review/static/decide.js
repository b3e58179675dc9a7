// The queue of disputes: every vote is shown, and one reviewer has the last word.

import { AnswerBox } from "./answer.js";
import { familyNote, heading, keyedOptions, wording } from "./choice.js";
import { button, field, h, press } from "./dom.js";
import { Editor, LETTERS } from "./editor.js";
import { Sources } from "./sources.js";
import { Viewer } from "./viewer.js";
import { FAULTS } from "./write.js";

const REASONS = {
  tie: "The votes have no majority.",
  "rival-edits": "The reviewers made different edits.",
  "flagged-option": "An option was flagged as implausible.",
  "other-answer": "A reviewer gave another answer.",
};
const VERDICTS = { correct: "Correct", wrong: "Wrong", edit: "Small Edit" };

function card(vote, said, ...more) {
  const note = vote.note && h("p.muted", { dir: "auto" }, vote.note);
  return h(".vote", {}, h(".row.spread", {}, h("bdi.muted", {}, vote.reviewer), h("b", { dir: "auto" }, said)), more, note);
}

// The words that an edit takes out and puts in, between what it leaves at both ends.
function difference(before, after) {
  const [old, fresh] = [before, after].map((text) => text.split(" "));
  let [start, end] = [0, 0];
  const common = Math.min(old.length, fresh.length);
  while (start < common && old[start] === fresh[start]) start++;
  while (start + end < common && old.at(-1 - end) === fresh.at(-1 - end)) end++;
  const part = (all, from, to) => all.slice(from, to).join(" ");
  const lead = (start > 4 ? "… " : "") + part(old, Math.max(0, start - 4), start);
  const tail = part(old, old.length - end, old.length - end + 4) + (end > 4 ? " …" : "");
  return [lead, " ", h("del", {}, part(old, start, old.length - end)), " ", h("ins", {}, part(fresh, start, fresh.length - end)), " ", tail];
}

function changes(item, { edit, flagged }) {
  const line = (label, ...content) => h("p", { dir: "auto" }, h("span.muted", {}, `${label}: `), content);
  return [
    edit?.question && line("Question", difference(item.question, edit.question)),
    edit?.options?.map((text, at) => text !== item.options[at] && line(LETTERS[at], difference(item.options[at], text))),
    edit?.answer && line("Key", difference(item.revealed.answer, edit.answer)),
    typeof edit?.explanation === "string" && line("Explanation", difference(item.revealed.explanation, edit.explanation)),
    flagged.length > 0 && line("Flagged", flagged.join(", ")),
  ];
}

function onChoice(item, app, decide, undone) {
  const sources = new Sources(item.sources);
  const editor = new Editor(item, item.revealed, app, {
    label: "Keep with this edit",
    save: () => decide(true, { edit: editor.edit }),
    cancel: () => ([editor.element.hidden, plain.hidden] = [true, false]),
  });
  editor.set(undone?.edit ?? {});
  const edit = (vote) => () => {
    if (vote) editor.set(vote.edit ?? {});
    plain.hidden = true;
    editor.open(vote ? vote.flagged : item.votes.flatMap((one) => one.flagged));
  };
  const votes = item.votes.map((vote, at) => {
    const use = vote.verdict === "edit" && button("Start from this", at < 9 && String(at + 1), edit(vote), ".quiet");
    return card(vote, (vote.valid ? "" : "Not valid, ") + VERDICTS[vote.verdict], changes(item, vote), use);
  });
  const choices = [button("Keep as it is", "k", () => decide(true), ".good"), button("Drop", "x", () => decide(false), ".bad")];
  const plain = h(
    ".stack",
    {},
    wording(item),
    votes,
    keyedOptions(item, item.revealed),
    familyNote(item, item.revealed),
    h(".row.even.actions", {}, choices, button("Edit", "e", edit())),
  );
  const shown = () => (sources.arrange(), sources.reveal(item.revealed.marks));
  return { evidence: sources.element, content: [heading(item, sources), plain, editor.element], shown };
}

function onOpen(item, app, decide, undone) {
  const viewer = new Viewer(item.image);
  const question = field("Question", { key: "q", value: undone?.edit?.question ?? item.question });
  const given = new Map([item.spans, ...item.votes.map((vote) => vote.spans), ...(undone?.answers ?? [])].map((spans) => [spans.join(", ").toLowerCase(), spans]));
  given.delete("");
  const counted = new Set(undone?.answers?.map((spans) => given.get(spans.join(", ").toLowerCase())));
  const answers = [...given.values()].map((spans, at) => {
    const toggle = () => (counted.delete(spans) || counted.add(spans), press(control, counted.has(spans)));
    const label = [h("bdi", {}, spans.join(", ")), !at && h("span.mark", {}, item.author ? "The writer's" : "Key")];
    const control = button(label, at < 9 && String(at + 1), toggle, ".option");
    press(control, counted.has(spans));
    return control;
  });
  const keep = () => {
    const all = [...[...given.values()].filter((spans) => counted.has(spans)), ...(own.spans.length ? [own.spans] : [])];
    decide(true, { answers: all, edit: { question: question.input.value } });
  };
  const own = new AnswerBox(viewer, keep);
  const content = [
    question.element,
    item.explanation && h("p.explanation", { dir: "auto" }, item.explanation),
    item.votes.map((vote) => card(vote, vote.spans.join(", ") || "Can't answer")),
    h("span.label", {}, "Choose every answer that counts, or give another"),
    h(".options", {}, answers),
    own.element,
    h(".row.even.actions", {}, button("Keep", "enter", keep, ".good"), button("Drop", "x", () => decide(false), ".bad")),
  ];
  return { evidence: viewer.element, content, shown: () => viewer.point(item.boxes) };
}

function onImage(item, app, decide) {
  const questions = [...item.others, ...item.mine.map((one) => one.question)];
  const content = [
    item.votes.map((vote) => card(vote, FAULTS[vote.reason])),
    questions.length > 0 && h("span.label", {}, "These questions would go with it"),
    questions.map((one) => h(".written", { dir: "auto" }, one)),
    h(".row.even.actions", {}, button("Keep", "k", () => decide(true), ".good"), button("Drop", "x", () => decide(false), ".bad")),
  ];
  return { evidence: new Viewer(item.image).element, content };
}

export function decideScreen({ item, undone }, app) {
  const note = field("Note", { key: "m", value: undone?.note, placeholder: "Optional" });
  const decide = (keep, more) => app.submit({ kind: "decide", keep, ...more, note: note.input.value }, keep ? "Saved: kept" : "Saved: dropped");
  const { evidence, content, shown } = { choice: onChoice, open: onOpen, image: onImage }[item.kind](item, app, decide, undone);
  const reason = h("p.reason", {}, item.kind === "image" ? "This image was rejected, but others have worked on it." : REASONS[item.reason]);
  return { element: h(".work", {}, evidence, h("aside.panel", {}, reason, content, note.element, app.footer())), shown };
}

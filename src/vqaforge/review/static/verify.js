// Infographics, second stage: answer another's question blind, and set its types.

import { AnswerBox } from "./answer.js";
import { button, field, h, press, toast } from "./dom.js";
import { Viewer } from "./viewer.js";

const TYPES = {
  source: ["The answer is", { "image-span": ["Printed", "1"], "multi-span": ["Several printed", "2"], "question-span": ["In the question", "3"], "non-extractive": ["Worked out", "4"] }],
  evidence: ["You looked at", { text: ["Text", "t"], figure: ["Figure", "f"], "table/list": ["Table or list", "l"], map: ["Map", "p"], "visual/layout": ["Visual or layout", "v"] }],
  operations: ["It took", { counting: ["Counting", "c"], arithmetic: ["Arithmetic", "r"], sorting: ["Sorting", "o"] }],
};

export function verifyScreen({ item, undone }, app) {
  const viewer = new Viewer(item.image);
  const chosen = Object.fromEntries(Object.keys(TYPES).map((name) => [name, new Set([undone?.[name] ?? []].flat())]));
  const note = field("Note", { key: "m", value: undone?.note, placeholder: "Optional" });
  const answer = new AnswerBox(viewer, () => (chosen.evidence.size ? save() : document.activeElement.blur()));
  let guessing = !chosen.source.size;
  const controls = [];

  function draw() {
    if (guessing) chosen.source = new Set(answer.spans.length ? [likelySource()] : []);
    for (const [name, value, control] of controls) press(control, chosen[name].has(value));
  }

  function likelySource() {
    const [wording, spans] = [item.question.toLowerCase(), answer.spans];
    if (/\bor\b/.test(wording) && spans.every((span) => wording.includes(span.toLowerCase()))) return "question-span";
    if (spans.length > 1) return "multi-span";
    const worked = chosen.operations.has("counting") || chosen.operations.has("arithmetic") || !answer.find(spans[0]).length;
    return worked && /\d/.test(spans[0]) ? "non-extractive" : "image-span";
  }

  function toggle(name, value) {
    if (name === "source") [chosen.source, guessing] = [new Set([value]), false];
    else if (!chosen[name].delete(value)) chosen[name].add(value);
    draw();
  }

  function save() {
    if (!answer.spans.length) return answer.parts[0].input.focus();
    if (!chosen.evidence.size) return toast("Choose what you looked at.", true);
    const types = { source: [...chosen.source][0], evidence: [...chosen.evidence], operations: [...chosen.operations] };
    return app.submit({ kind: "verify", spans: answer.spans, ...types, note: note.input.value }, "Saved");
  }

  const groups = Object.entries(TYPES).map(([name, [title, values]]) => {
    const own = Object.entries(values).map(([value, [label, key]]) => [name, value, button(label, key, () => toggle(name, value))]);
    controls.push(...own);
    return h(".row.types", { role: "group", "aria-label": title }, h("span.label", {}, title), own.map((one) => one[2]));
  });
  answer.onchange = draw;
  answer.set(undone?.spans ?? []);
  const cannot = () => app.submit({ kind: "verify", note: note.input.value }, "Saved: can't answer");
  const panel = h(
    "aside.panel",
    {},
    h("p.question", { dir: "auto" }, item.question),
    answer.element,
    groups,
    h(".row.actions", {}, button("Save", "enter", save, ".primary"), button("Can't answer", "x", cannot, ".bad")),
    note.element,
    app.footer(),
  );
  return { element: h(".work", {}, viewer.element, panel), shown: () => answer.parts[0].input.focus({ preventScroll: true }) };
}

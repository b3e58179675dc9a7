// The page of results.

import { count, counted, h, words } from "./dom.js";

const percent = (share) => (share === null ? "–" : `${(100 * share).toFixed(1)}%`);
const range = (interval) => (interval ? interval.map(percent).join(" to ") : "–");
const outOf = ([right, all]) => (all ? `${count(right)} of ${count(all)}` : "–");
const AGREEMENTS = {
  valid: "Valid or not",
  verdict: "Correct, Wrong or Small Edit",
  answer: "Blind answers",
  answerable: "Can be answered or not",
  answer_source: "The answer's source",
};

function table(title, header, rows, note) {
  const line = (tag, cells) => h("tr", {}, cells.map((cell) => h(tag, {}, typeof cell === "number" ? count(cell) : cell)));
  const grid = h(".scrolls", { tabIndex: 0 }, h("table", {}, line("th", header), rows.map((row) => line("td", row))));
  return rows.length > 0 && h("section.card", {}, h("h2", {}, title), grid, note && h("p.muted", {}, note));
}

function bar({ share, interval }) {
  const [band, dot] = [h(".band"), h(".dot", { hidden: share === null })];
  Object.assign(band.style, { left: `${100 * interval[0]}%`, right: `${100 - 100 * interval[1]}%` });
  dot.style.left = `${100 * share}%`;
  return h(".interval", {}, band, dot);
}

function shares(title, groups, note) {
  const rows = Object.entries(groups)
    .filter(([, one]) => one.reviewed)
    .map(([name, one]) => [name, percent(one.share), range(one.interval), bar(one), one.reviewed, one.valid, one.edited, one.dropped, one.disputed]);
  const element = table(title, ["", "Valid share", "95% interval", "", "Reviewed", "Valid", "Edited", "Dropped", "Disputed"], rows, note);
  if (element) element.classList.add("full");
  return element;
}

function figure(value, label, detail) {
  return h(".card.figure", {}, h("span.label", {}, label), h("strong", {}, value), h("span.muted", {}, detail));
}

export function resultsScreen(found) {
  const { valid, human, images } = found;
  const of = found.planned < found.population ? `a random sample of ${count(found.population)}` : "the whole release";
  const each = `${counted(found.votes_needed, "vote")} each`;
  const agreement = Object.entries(found.agreement).map(([name, { measure, value, items }]) => [
    AGREEMENTS[name],
    measure === "anls" ? "ANLS" : "Fleiss' kappa",
    value === null ? "–" : value.toFixed(2),
    items,
  ]);
  const accuracy = [["All questions", human.all], ["Valid questions", human.valid]]
    .filter(([, one]) => one.answers)
    .map(([name, one]) => [name, percent(one.accuracy), range(one.interval), ...(images ? [one.anls.toFixed(2)] : []), one.answers]);
  const tallies = (counts) => Object.entries(counts).map(([name, number]) => [words(name), number]);
  const people = found.reviewers.map((one) => [h("bdi", {}, one.name), one.votes, ...(images ? [one.written] : []), one.decisions, outOf(one.known_answers), outOf(one.known_verdicts)]);
  return h(
    ".results.pane",
    {},
    h(
      ".figures.full",
      {},
      found.planned > 0 && figure(`${count(valid.reviewed)} of ${count(found.planned)}`, "Reviewed", `${of}, ${each}`),
      found.planned > 0 && figure(percent(valid.share), "Valid as generated", valid.interval && `95% interval: ${range(valid.interval)}`),
      figure(percent(human.all.accuracy), "Human accuracy", counted(human.all.answers, "blind answer")),
      images && figure(count(found.written.all), "Questions written", `${count(images.finished)} of ${counted(images.planned, "image")} finished`),
    ),
    shares(
      "Questions",
      { "The release's": valid, "The filter's rejects": found.rejects, "Written here": found.written },
      "Only questions whose votes are all in. The interval allows for the disputes going either way.",
    ),
    Object.entries(found.by).map(([name, groups]) => shares(`By ${words(name)}`, groups)),
    table("Agreement", ["On", "Measure", "Value", "Questions"], agreement, "It takes two reviewers of a question. Kappa is undefined while all marks are the same."),
    table("Human accuracy", ["On", "Accuracy", "95% interval", ...(images ? ["ANLS"] : []), "Answers"], accuracy),
    table("Votes", ["Vote", "Count"], tallies(found.votes)),
    table("Dropped questions", ["Reason", "Count"], tallies(found.dropped)),
    images && table("Rejected images", ["Reason", "Count"], tallies(images.rejected)),
    table("Reviewers", ["Name", "Votes", ...(images ? ["Written"] : []), "Decisions", "Known answers", "Known verdicts"], people),
  );
}

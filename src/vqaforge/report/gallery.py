"""A seeded sample of the questions with their sources and proofs, or of the images, that can be filtered."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from string import ascii_uppercase
from typing import Any

from vqaforge.core.errors import VqaforgeError
from vqaforge.core.geometry import Box
from vqaforge.core.html import Html, Section, clip, h, join, link, table
from vqaforge.core.plural import counted
from vqaforge.evaluate.dataset import Sample
from vqaforge.evaluate.score import Marked, Score
from vqaforge.imaging.thumbnail import drawing_thumbnail, thumbnail
from vqaforge.proof.data import Edit, Proof
from vqaforge.release.images import Ground, ImageQuestion, ImageRecord
from vqaforge.release.question import EvidenceRef, Question
from vqaforge.release.reading import Release
from vqaforge.report.composition import Facets, image_facets, question_facets, tallies
from vqaforge.report.context import SEED, ReportContext, shuffled
from vqaforge.review.evidence import highlighted_cells, picture_of, shown_source
from vqaforge.review.items import is_reviewed

_CHART, _INFOGRAPHIC, _CLOSE_UP = (640, 640), (480, 1400), (420, 160)
_TABLE = (900, 2400)
_QUALITY, _MOST_CLOSE_UPS = 60, 4
_LOST = "It is absent or cannot be shown."
MOST_ITEMS, MOST_BYTES = 200, 4_000_000
_THUMBNAIL, _MOST_ANSWERS = (220, 300), 4


class SourceRenderer:
    """Renders the sources of questions. Each picture is in `pictures` once, however many questions show it."""

    def __init__(self, context: ReportContext) -> None:
        self.context = context
        self.pictures: list[Html] = []
        self._placed: dict[str, tuple[int, tuple[int, int]] | None] = {}
        release = context.dataset.release
        self._credits = {one.name: one for one in (release.figures() if release else ()) if one.name}

    def of(self, entry: Sample) -> Html:
        """Render a question's sources. For a file that is no release, those that cannot be had are only named."""
        record, release = entry.record, self.context.dataset.release
        if release and isinstance(record, Question):
            try:
                highlights = highlighted_cells(release, record)
            except VqaforgeError:
                highlights = {}
            sources = (
                self._source(release, one, highlights.get(one.name, {}), record.needs(one)) for one in record.shown
            )
            return h("div.sources", sources)
        if isinstance(record, ImageQuestion):
            boxes = [box for ground in record.grounds for box in ground.boxes]
            whole = self._picture(record.image, _INFOGRAPHIC, "The infographic", boxes) or h("p.note", _LOST)
            return h("div.sources", h("figure", h("div.frame", whole, tabindex=0)), self._grounds(record))
        box = _INFOGRAPHIC if self.context.of_images else _CHART
        shown = {name: self._picture(name, box, name) for name in entry.evidence or ()}
        absent = [name.rpartition("#")[2] for name, one in shown.items() if not one and name != entry.document]
        figures = [h("figure", h("div.frame", one, tabindex=0)) for one in shown.values() if one]
        named = h("p.note", f"Sources: {clip(', '.join(absent), 400)}") if absent else None
        return join(h("div.sources", figures) if figures else None, named)

    def gap(self) -> str | None:
        """Say what could not be shown of the sources rendered so far, or return None."""
        pictures = [placed for name, placed in self._placed.items() if "#table " not in name]
        lost = pictures.count(None)
        if not self.context.are_given:
            remedy = " Give --images the folder of its pictures." * bool(pictures)
            return f"Evidence in the gallery: the file holds none.{remedy}"
        return f"Pictures in the gallery: {lost:,} of {len(pictures):,} are absent or damaged." if lost else None

    def _source(self, release: Release, source: EvidenceRef, highlights: Mapping[str, Any], needed: bool) -> Html:
        body: Html | None
        if file := picture_of(source):
            box = _CHART if source.kind == "chart" else _TABLE
            body = self._picture(file, box, source.label, source.boxes, drawn=not source.picture)
        else:
            marks = dict.fromkeys(highlights.get("read", ()), ".read")
            marks |= dict.fromkeys(highlights.get("used", ()), ".used")
            try:
                body = _markup(shown_source(release, source)["table"], marks, count())
            except VqaforgeError:
                body = None
        made = "composed " if source.composed else "rendered " if source.origin == "rendered" else ""
        kind = (made or "redrawn " * source.redrawn) + source.kind
        name = h("code", source.name) if needed else h("b.flag", "Extra: not needed")
        title = h("figcaption", name, " ", h("bdi", source.label), " ", h("small", kind))
        deciding = "; ".join(", ".join(map(str, highlights["rows"][at])) for at in highlights.get("usedRows", ()))
        credit = self._credits.get(source.picture or "")
        notes = (
            source.caption != source.label and source.caption,
            source.change,
            credit and f"{credit.name}, by {credit.author or 'an unknown author'}; licence: {credit.license}",
            deciding and f"The proof rests on ({', '.join(highlights['columns'])}): {deciding}",
        )
        frame = h(f"div.frame.{source.kind}", body, tabindex=0) if body else h("p.note", _LOST)
        return h("figure", title, frame, (h("p.note", clip(one, 300)) for one in notes if one))

    def _picture(
        self, name: str, box: tuple[int, int], label: str, marks: Sequence[Box] = (), *, drawn: bool = False
    ) -> Html | None:
        if name not in self._placed:
            image = self.context.picture(name)
            self._placed[name] = (len(self.pictures), image.size) if image else None
            if image:
                address = drawing_thumbnail(image, box) if drawn else thumbnail(image, box, quality=_QUALITY)
                size = {"width": image.width, "height": image.height}
                self.pictures.append(h("image", id=f"picture-{len(self.pictures)}", href=address, **size))
        if not (placed := self._placed[name]):
            return None
        number, (width, height) = placed
        rings = (h("rect.used", x=x, y=y, width=right - x, height=bottom - y) for x, y, right, bottom in marks)
        shown = round(width * min(1, box[0] / width, box[1] / height))
        place = {"viewBox": f"0 0 {width} {height}", "width": shown}
        return h("svg", h("use", href=f"#picture-{number}"), rings, role="img", aria_label=label, **place)

    def _grounds(self, question: ImageQuestion) -> Html | None:
        """Show close-ups of where the answer is printed, since the whole image is too small to read."""
        grounds = [one for one in question.grounds if one.boxes][:_MOST_CLOSE_UPS]
        if not grounds or not (image := self.context.picture(question.image)):
            return None

        def close_up(ground: Ground) -> Html:
            part = image.crop(_around(ground.boxes, image.size))
            picture = h("img", src=thumbnail(part, _CLOSE_UP, quality=_QUALITY), alt=ground.text)
            return h("figure", h("figcaption", h("small", "Found in the OCR: "), h("bdi", ground.text)), picture)

        return h("div.stack", map(close_up, grounds))


def _around(boxes: Sequence[Box], size: tuple[int, int]) -> Box:
    """Return a box around the boxes with some lines' room on each side, which is inside the image and not empty."""
    line = max(8, boxes[0][3] - boxes[0][1])
    left, top = (max(0, min(size[at] - 1, *(box[at] - line * (4, 1)[at] for box in boxes))) for at in (0, 1))
    right, bottom = (min(size[at], max(box[at + 2] + line * (4, 1)[at] for box in boxes)) for at in (0, 1))
    return left, top, max(left + 1, right), max(top + 1, bottom)


def _markup(node: Any, marks: Mapping[int, str], cells: Iterator[int]) -> Html:
    """Render a cleaned table's tree. `marks` has a CSS class for some cells, by their number."""
    if isinstance(node, str):
        return join(node)
    tag, attributes, children = node
    mark = marks.get(next(cells), "") if tag in ("td", "th") else ""
    return h(tag + mark, [_markup(child, marks, cells) for child in children], **attributes)


def proof_of(entry: Sample, release: Release | None) -> Iterator[Html]:
    """Render the reasons to trust a question's key: its explanation, proof, checks and review, where it has them."""
    if entry.explanation:
        yield h("p", clip(entry.explanation, 2000), dir="auto")
    record = entry.record
    if not release:
        return
    if isinstance(record, ImageQuestion) and record.arithmetic:
        yield h("pre", record.arithmetic)
    if isinstance(record, Question) and record.proof:
        yield h("pre", record.proof.sql)
        yield _witnesses(release, record, record.proof)
    if record.checks:
        trials = (f"{one.name} {'passed' if one.passed else 'failed'}" for one in record.checks)
        yield h("p.note", f"Judged by {record.checks[0].model}: {', '.join(trials)}.")
    if record.review and record.review.outcome == "edited" and not is_reviewed(record):
        yield h("p.note", "Review: reworded with its family.")
    elif record.review:
        yield h("p.note", f"Review: {record.review.outcome}, with {counted(record.review.votes, 'vote')}.")


def _witnesses(release: Release, question: Question, proof: Proof) -> Html:
    sources = {one.name: one for one in question.evidence}

    def describe(source: str, edit: Edit) -> Html:
        row, column, value = edit
        try:
            before = f"{release.data(sources[source]).column(column)[row]} "
        except (VqaforgeError, LookupError, ValueError, TypeError):  # `verify` says what is wrong with it
            before = ""
        return h("div.example", h("small", f"row {row}, {column}: "), f"{before}→ {value}")

    rows = ((one.source, [describe(one.source, edit) for edit in one.edits], one.option) for one in proof.witnesses)
    title = h("summary", f"Witnesses ({len(proof.witnesses)}): edits to one source that make another option right")
    return h("details", title, table(("Source", "Edits, with rows counted from 0", "Gives"), rows, (0, 1, 2)))


def gallery(context: ReportContext, scores: Sequence[Score]) -> tuple[Section | None, int]:
    """Return the gallery, or None if it would be empty, and the number of items in it."""
    sources, asked = SourceRenderer(context), bool(context.dataset.entries)
    items: list[tuple[Facets, Html]] = []
    size = 0
    for facets, body in _questions(context, scores, sources) if asked else _images(context):
        items.append((facets, h("article.card", body, data_facets=json.dumps(facets))))
        size += len(body)
        if len(items) == MOST_ITEMS or size + sum(map(len, sources.pictures)) > MOST_BYTES:
            break
    if not items:
        return None, 0
    if gap := sources.gap():
        context.gaps.append(gap)
    total = len(context.dataset.entries or context.records)
    every = counted(total, "question" if asked else "image")
    if len(items) == total:
        note = f"All {every}, in random order."
    else:
        note = f"A random sample of {len(items)} of the {every} (seed {SEED}). "
        note += "The filters search only these; all else on this page counts every one."
    if any(isinstance(one.record, Question) and one.record.proof for one in context.dataset.entries):
        note += " The cells or marks that decide an answer are ringed."
    body = join(
        h("p.note", note),
        _filters([facets for facets, _ in items]),
        h("svg.hoard", h("defs", sources.pictures), aria_hidden="true"),
        h("div" if asked else "div.wall", (one for _, one in items), id="items", data_step=10 if asked else 40),
        h("button", "Show more", id="more", type="button", hidden=True),
    )
    return Section("Gallery", body), len(items)


def _filters(items: Sequence[Facets]) -> Html:
    def menu(name: str, counts: dict[str, int]) -> Html:
        values = sorted(counts)
        options = (h("option", f"{clip(one, 50)} ({counts[one]})", value=json.dumps(one)) for one in values)
        return h("label", h("span", name), h("select", h("option", "any", value=""), options, name=json.dumps(name)))

    menus = (menu(name, counts) for name, counts in tallies(items).items() if min(counts.values()) < len(items))
    search = h("label", h("span", "search"), h("input", type="search"))
    return h("div.card.filters", search, menus, h("output", aria_live="polite"), id="filters", hidden=True)


def _questions(
    context: ReportContext, scores: Sequence[Score], sources: SourceRenderer
) -> Iterator[tuple[Facets, Html]]:
    replies: defaultdict[str, dict[str, Marked]] = defaultdict(dict)
    for run in scores:
        for marked in run.marked:
            replies[marked.entry.id][run.name] = marked
    for entry in shuffled(context.dataset.entries, lambda one: one.id):
        facets, own = question_facets(entry), replies[entry.id]
        types = {one: name for name, values in facets.items() for one in values if one != "none"}
        chips = [h("span", clip(one, 60), title=name) for one, name in types.items()]
        body = join(
            h("div.chips", chips),
            h("h3", clip(entry.question, 2000), dir="auto"),
            _answers(entry),
            _twin_note(entry.record),
            sources.of(entry),
            proof_of(entry, context.dataset.release),
            h("ul.replies", (_reply(name, one) for name, one in own.items())) if own else None,
            h("p.note", _credit(context, entry), " ", h("code", f"#{clip(entry.id, 60)}")),
        )
        yield facets | {f"run: {name}": [mark.outcome for mark in one.marks] for name, one in own.items()}, body


def _twin_note(record: Any) -> Html | None:
    if not isinstance(record, Question) or not record.altered:
        return None
    original = h("bdi", clip(record.original_answer or "", 200))
    about = (
        "Its figures were changed. On the page's own, question ",
        h("code", record.family),
        " has the key ",
        original,
    )
    return h("p", h("b.flag", "Twin"), " ", about, ".")


def _answers(entry: Sample) -> Html:
    if entry.options:
        options = (
            h("li" + ".key" * (at == entry.key), h("b", ascii_uppercase[at]), h("bdi", clip(option, 600)))
            for at, option in enumerate(entry.options)
        )
        return h("ul.options", options)
    more = len(entry.answers) - _MOST_ANSWERS
    answers = (h("li.key", h("bdi", clip(one, 600))) for one in entry.answers[:_MOST_ANSWERS])
    return h("ul.options", answers, more > 0 and h("li", f"and {more:,} more"))


def _reply(run: str, marked: Marked) -> Html:
    answer = marked.marks[0].parsed or (marked.replies[0].reply if marked.replies else "")
    outcomes = (h("b.good" if one.outcome == "right" else "b.bad", one.outcome, " ") for one in marked.marks)
    return h("li", h("small", run), " ", h("bdi", clip(answer, 200)), " ", outcomes)


def _credit(context: ReportContext, entry: Sample) -> Html:
    record = entry.record
    if isinstance(record, Question):
        return _credit_line(entry.document, record.document.url, record.document.license)
    if image := context.records.get(entry.document):
        return _image_credit(image)
    return _credit_line(entry.document, record.get("url") if isinstance(record, dict) else None)


def _image_credit(image: ImageRecord) -> Html:
    return _credit_line(image.title or image.name, image.page or image.url, image.author, image.license)


def _credit_line(name: str, url: object, *terms: str | None) -> Html:
    parts = [link(clip(name, 120), url), *(clip(one, 120) for one in terms if one)]
    return join((" · " * bool(at), h("bdi", part)) for at, part in enumerate(parts))


def _images(context: ReportContext) -> Iterator[tuple[Facets, Html]]:
    for image in shuffled(context.records.values(), lambda one: one.id):
        picture = context.picture(image.file)
        shown = picture and h("img", src=thumbnail(picture, _THUMBNAIL, top=True, quality=60), alt="")
        size = h("span.size", f"{image.width} × {image.height}, {counted(image.words, 'word')}")
        yield (
            image_facets(image),
            join(h("div", shown or "It is absent or cannot be shown."), h("p.note", _image_credit(image), size)),
        )

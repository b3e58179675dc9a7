"""A seeded sample of the questions, or of the images where there are none, that can be filtered."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from string import ascii_uppercase

from vqaforge.core.html import Html, Section, clip, counted, h, join, link
from vqaforge.evaluate.dataset import Entry
from vqaforge.evaluate.score import Marked, Score
from vqaforge.imaging.thumbnail import thumbnail
from vqaforge.release.images import ImageRecord
from vqaforge.release.question import Question
from vqaforge.report.composition import Facets, image_facets, question_facets, tallies
from vqaforge.report.evidence import SourceRenderer, proof_of
from vqaforge.report.subject import SEED, ReportContext, shuffled

MOST_ITEMS, MOST_BYTES = 200, 4_000_000
_THUMBNAIL, _MOST_ANSWERS = (220, 300), 4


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
        note += " The cells that a proof reads are tinted, and those that decide it are ringed."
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
            sources.of(entry),
            proof_of(entry, context.dataset.release),
            h("ul.replies", (_reply(name, one) for name, one in own.items())) if own else None,
            h("p.note", _credit(context, entry), " ", h("code", f"#{clip(entry.id, 60)}")),
        )
        yield facets | {f"run: {name}": [mark.outcome for mark in one.marks] for name, one in own.items()}, body


def _answers(entry: Entry) -> Html:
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


def _credit(context: ReportContext, entry: Entry) -> Html:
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

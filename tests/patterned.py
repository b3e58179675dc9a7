"""Questions of each pairing, made from records, on an article whose climate table lies on its side."""

import json
from functools import cache

from PIL import Image

from helpers import section, table
from vqaforge.core.digest import digest_bytes
from vqaforge.core.document import Document, Page
from vqaforge.imaging.decode import to_png
from vqaforge.proof.data import Data
from vqaforge.proof.prover import prove
from vqaforge.questions.contents import WikiContents
from vqaforge.questions.finish import FinishedQuestion
from vqaforge.recipe import load_recipe
from vqaforge.release.manifest import Origins, content_hash, version_of
from vqaforge.release.publish import Provenance, publish
from vqaforge.release.question import Credit, EvidenceRef, Question
from vqaforge.store.blobs import Blobs
from vqaforge.store.opening import open_store
from vqaforge.tables.evidence import evidence_html
from vqaforge.wiki.pages.extract import extract_article

MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug")
HIGHS = (14, 9, 17, 12, 26, 21, 19, 23)
RAIN = (81, 64, 97, 55, 72, 108, 46, 89)
SHIPS = (310, 455, 280, 520, 395, 610, 240, 345)
CHANGE = "Some columns of the article's table, with the rows sorted by name."
CLIMATE = table(
    ["Month", *MONTHS],
    ["High", *(f"{high} ({high * 1.8 + 32:.1f})" for high in HIGHS)],
    ["Rain", *RAIN],
    ["Sunshine", *range(4711, 4719)],
)
TRAFFIC = [table(["Month", "Ships"], *zip(MONTHS[at : at + 4], SHIPS[at : at + 4], strict=True)) for at in (0, 4)]
PAGE = Page(
    Document("Orlavik", "en"),
    section("Climate", "<p>It is mild.</p>", CLIMATE) + section("Port", *TRAFFIC, "<p>It never freezes.</p>"),
)
ARTICLE = extract_article(PAGE)
CHART = to_png(Image.new("RGB", (400, 200), "blue"))
FILES = {}


def _file(content, suffix):
    FILES[path := f"evidence/{digest_bytes(content)[:20]}.{suffix}"] = content
    return path


def source(name, column, values, shown, number=1, **fields):
    """A source of the months and one column, which is shown as a `chart`, a `composed` table or the `page` has it."""
    rows = tuple(zip(MONTHS, values, strict=True))
    data = Data(("month", column.lower()), tuple(sorted(rows)) if shown == "composed" else rows)
    if shown == "chart":
        file = _file(CHART + column.encode(), "png")
    else:
        markup = table(["Month", column], *data.rows) if shown == "composed" else CLIMATE
        page = Page(PAGE.document, section("Climate", markup))
        file = _file(evidence_html(extract_article(page).tables[0], PAGE.document).encode(), "html")
    return data, EvidenceRef(
        name=name,
        kind="chart" if shown == "chart" else "table",
        origin="page" if shown == "page" else "rendered",
        label=f"{column} by month",
        file=file,
        data=_file(json.dumps(data.to_json()).encode(), "json"),
        table=number,
        change=CHANGE if shown == "composed" else "",
        **fields,
    )


def asked(wording, sql, pairing, pair_type, *sources, pattern="at-extreme"):
    proved = prove(sql, {ref.name: data for data, ref in sources}, single=pairing == "single")
    question = Question(
        id="",
        split="test",
        pair_type=pair_type,
        skill="bridge",
        relation="same-periods",
        pattern=pattern,
        pairing=pairing,
        topic="Geography",
        subtopic="City",
        check="exact",
        difficulty=None,
        question=wording,
        options=tuple(map(str, proved.proof.values)),
        answer=proved.answer,
        explanation="",
        document=Credit.of(PAGE.document),
        evidence=tuple(ref for _, ref in sources),
        proof=proved.proof,
    )
    return FinishedQuestion(question, FILES).changed()


@cache
def divided():
    """The highs as a chart, and the rain as a composed table, in which May is the last row."""
    return asked(
        "How much rain falls in the warmest month?",
        "SELECT rain FROM b WHERE month = (SELECT month FROM a ORDER BY high DESC LIMIT 1)",
        "divided",
        "table-chart",
        source("a", "High", HIGHS, "chart", cells=((4, "high"),)),
        source("b", "Rain", RAIN, "composed", cells=((7, "rain"),)),
    )


@cache
def separate():
    """The page's own climate table, and the two tables of the port composed into one. It has no pattern."""
    return asked(
        "How warm is the busiest month?",
        "SELECT high FROM a WHERE month = (SELECT month FROM b ORDER BY ships DESC LIMIT 1)",
        "separate",
        "table-table",
        source("a", "High", HIGHS, "page"),
        source("b", "Ships", SHIPS, "composed", 2, continued=(3,)),
        pattern=None,
    )


@cache
def single():
    rain = source("a", "Rain", RAIN, "page")
    return asked(
        "Which month is the wettest?",
        "SELECT month FROM a ORDER BY rain DESC LIMIT 1",
        "single",
        "table",
        rain,
        pattern="extreme",
    )


def with_source(finished, at, **fields):
    evidence = list(finished.question.evidence)
    evidence[at] = evidence[at].model_copy(update=fields)
    return finished.changed(evidence=tuple(evidence))


def elsewhere(finished, title="Velmo"):
    return finished.changed(document=finished.question.document.model_copy(update={"title": title}))


def release_of(folder, *finished, overrides=()):
    """A release of some questions, or of one of each pairing."""
    finished, store = finished or (divided(), separate(), single()), open_store(folder)
    recipe = load_recipe("default", overrides).for_kind("wiki")
    provenance = Provenance(recipe, Origins((), (), (), None), {}, (), {}, [])
    version = version_of(content_hash(one.question) for one in finished)
    return publish(store / "releases" / "set", version, provenance, WikiContents(finished, [], ()), Blobs(store))[0]

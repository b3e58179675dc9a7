"""Made-up pages, and running the command."""

import json
import os
import subprocess
import sys
from contextlib import suppress
from importlib.resources import files
from pathlib import Path

import psutil
import pyarrow.parquet as pq
import pytest

from services import prefect_url
from vqaforge.core.document import Document, Page
from vqaforge.core.errors import Rejected
from vqaforge.questions.draft import prove_draft
from vqaforge.questions.generate import Drafter
from vqaforge.questions.levels import Leveller
from vqaforge.questions.pairs import find_pairs, sources_with_pictures
from vqaforge.questions.patterns import PATTERNS
from vqaforge.questions.sources import describe_tables, sources_of
from vqaforge.recipe import load_recipe
from vqaforge.recipe.vocabulary import load_vocabulary
from vqaforge.wiki.pages.extract import extract_article

ROOT = Path(__file__).parent.parent
SAMPLE = Path(str(files("vqaforge") / "data" / "sample"))
INFOGRAPHICS = SAMPLE.with_name("infographics")
COMMAND = str(Path(sys.executable).with_name("vqaforge"))
CONTACT = ("--contact", "builds@example.org")
NO_RERANKER = ("--set", "pairs.reranker=none")
FEW_QUESTIONS = ("--set", "questions.per_article=4")
DOCUMENT = Document("Harbour League", "en")


def table(header, *rows, caption=""):
    """A wikitable. A cell that starts with `<td` or `<th` is taken as it is."""

    def line(cells, tag):
        return (
            "<tr>" + "".join(c if str(c).startswith(("<td", "<th")) else f"<{tag}>{c}</{tag}>" for c in cells) + "</tr>"
        )

    caption = caption and f"<caption>{caption}</caption>"
    return f'<table class="wikitable">{caption}{line(header, "th")}{"".join(line(row, "td") for row in rows)}</table>'


def section(heading, *parts, level=2):
    return f"<h{level}>{heading}</h{level}>" + "".join(parts)


def article(*parts, language="en", title="Harbour League"):
    return extract_article(Page(Document(title, language), "".join(parts)))


def grid(html, language="en"):
    [only] = article(html, language=language).tables
    return only


def texts(one):
    return [[cell.text for cell in row] for row in one.rows]


def column(*cells, header="Value", language="en"):
    """A column's description and values, read beside a column of names."""
    one = grid(table(["Name", header], *([f"Row {chr(97 + n)}", cell] for n, cell in enumerate(cells))), language)
    return one.columns[1], [row[1].value for row in one.rows]


def ignore(*_):
    pass


def sources(made, *overrides):
    """The tables of an article that are fit to be asked about, by their indexes."""
    recipe = load_recipe("default", overrides)
    vocabulary = load_vocabulary(recipe.questions.vocabulary)
    return sources_of(made, describe_tables(made, recipe.pairs, vocabulary, ignore), vocabulary)


def drafts(made, *overrides, patterns=PATTERNS, on_reject=ignore, pictures=()):
    """What the patterns write for all of an article's pairs, with no reranker and hardly a cap."""
    recipe = load_recipe("default", ["questions.per_article=200", *overrides])
    vocabulary = load_vocabulary(recipe.questions.vocabulary)
    descriptions = describe_tables(made, recipe.pairs, vocabulary, on_reject)
    pairs = find_pairs(made, descriptions, recipe, vocabulary, on_reject, pictures)
    return Drafter(made, sources_with_pictures(made, descriptions, pairs, vocabulary), recipe, patterns).write(
        pairs, on_reject
    )


def sources_in(made):
    vocabulary = load_vocabulary()
    descriptions = describe_tables(made, load_recipe("default").pairs, vocabulary, ignore)
    return list(sources_of(made, descriptions, vocabulary).values())


def at_level(made, level, *overrides, on_reject=ignore):
    """An article's proved questions, as the level stage leaves them."""
    recipe = load_recipe("default", [f"questions.level={level}", *overrides])
    leveller = Leveller(made.document.title, {one.table.index: one for one in sources_in(made)}, recipe)
    shown = []
    for one in proved(drafts(made, *overrides)):
        try:
            shown.append(leveller.at_its_level(one.keyed()))
        except Rejected as rejected:
            on_reject(rejected)
    return shown


def proved(some_drafts):
    """Those of the drafts that the prover accepts."""
    for draft in some_drafts:
        with suppress(Rejected):
            yield prove_draft(draft, 0)


def record(title, html, revision=1, **more):
    fields = {"name": title, "url": f"https://example.org/wiki/{title}", "version": {"identifier": revision}}
    return json.dumps({**fields, "article_body": {"html": html}, **more}, ensure_ascii=False)


def sample_body(name):
    """The content of one of the shipped articles, as a wiki's API gives it."""
    html = (SAMPLE / f"{name}.html").read_text("utf-8")
    return html[html.index('<div id="mw-content-text"') : html.index("</main>")]


def rejects_of(report, stage):
    rows = pq.read_table(Path(report["release"]) / "rejects.parquet").to_pylist()
    return {row["item"]: row["reason"] for row in rows if row["stage"] == stage}


def recomputed(report):
    return {stage["name"]: stage["in"] - stage["cached"] for stage in report["stages"]}


def environment_for(arguments, own_server=False, **more):
    clean = {name: value for name, value in os.environ.items() if not name.startswith(("PREFECT_", "VQAFORGE_STORE"))}
    shared = arguments[:1] in (("build",), ("train",)) and not own_server and "PREFECT_API_URL" not in more
    return clean | ({"PREFECT_API_URL": prefect_url()} if shared else {}) | more


def start(*arguments, **options):
    """A command whose standard error is read while it runs."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8", "start_new_session": True}
    return psutil.Popen([COMMAND, *map(str, arguments)], env=environment_for(arguments, **options), **pipes)


def run(*arguments, status=0, command=COMMAND, cwd=None, **options):
    environment = environment_for(arguments, **options)
    done = subprocess.run(
        [command, *map(str, arguments)], capture_output=True, encoding="utf-8", env=environment, cwd=cwd
    )
    assert "Traceback" not in done.stderr, done.stderr
    assert done.returncode == status, done.stderr
    return done


def build(store, *arguments, **options):
    return json.loads(run("build", "wiki", *arguments, "--store", store, "--json", **options).stdout)


def build_images(store, *arguments, **options):
    command = ("build", "infographics", *arguments, "--store", store, "--json")
    return json.loads(run(*command, *(() if "--workers" in arguments else ("--workers", 1)), **options).stdout)


def needs(found, what):
    """Skip for want of something, except in CI, which must have it."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")
    return found

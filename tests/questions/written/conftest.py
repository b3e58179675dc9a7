import pytest
from scripted import Scripted, until_answered

from helpers import article, section, sources, table
from standin.openai_api import ChatServer
from vqaforge.llm.prompts import load_prompts
from vqaforge.questions.pairs import Pair
from vqaforge.questions.patterns import PATTERNS
from vqaforge.questions.written.request import WriterContext
from vqaforge.questions.written.write import write_questions
from vqaforge.recipe import load_recipe
from vqaforge.store.blobs import Blobs
from vqaforge.store.opening import open_store

CLUBS = ("Tarn", "Velmo", "Orla", "Kelp", "Dunmere", "Askerud", "Brisk", "Holm")
POINTS = (61, 48, 55, 39, 72, 44, 58, 33)
CROWDS = (4210, 9130, 3170, 5640, 6120, 2890, 7480, 5020)


class Office:
    """An article of two tables, and a server whose model the test scripts."""

    def __init__(self, store, server, model):
        self.store, self.server, self.model = store, server, model
        self.parts = [
            section("Standings", table(["Club", "Points"], *zip(CLUBS, POINTS, strict=True))),
            section("Grounds", table(["Club", "Attendance"], *sorted(zip(CLUBS, CROWDS, strict=True)))),
        ]
        self.language = "en"
        self.pair = Pair(0, 1, ("", ""), "", 1)

    @property
    def article(self):
        return article(*self.parts, language=self.language)

    def recipe(self, *overrides):
        models = ("models.name=gpt-4o", f"models.base_url={self.server.url}", "questions.chart_share=0")
        return load_recipe("default", [*models, *overrides])

    def write(self, *overrides):
        """The questions, and the rejects."""
        recipe = self.recipe(*overrides)

        def job(asker):
            rejects = []
            blobs = Blobs(open_store(self.store))
            desk = WriterContext(self.article, recipe, asker, load_prompts(recipe.prompts), blobs, PATTERNS)
            tables = sources(self.article)
            return write_questions(desk, [self.pair], tables, lambda _, why: rejects.append(why)), rejects

        return until_answered(self.store, recipe, job)


@pytest.fixture
def office(tmp_path):
    model = Scripted()
    with ChatServer(model) as server:
        yield Office(tmp_path, server, model)

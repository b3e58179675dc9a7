import os
import subprocess
import sys
import threading
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest

from vqaforge.core.errors import Damaged, Rejected, UsageError, VqaforgeError
from vqaforge.tasks.shared.user_filters import UserFilter, load_filters

QUESTION = SimpleNamespace(id="0123", question="Who won in 2031?")
FILE = """
from words import BANNED

def is_polite(question):
    return not BANNED & set(question.question.split()) and question.id not in {"a", "b", "c", "d"}
"""


def refusal(function):
    refused = UserFilter.of(function).refusal(QUESTION, lambda path: path.encode())
    return refused and (refused.reason, refused.detail)


def version_in_new_process(folder, hash_seed):
    code = "from vqaforge.tasks.shared.user_filters import *; print(load_filters(['mine.py:is_polite'])[0].version)"
    environment = os.environ | {"PYTHONHASHSEED": str(hash_seed), "PYTHONDONTWRITEBYTECODE": "1"}
    return subprocess.check_output([sys.executable, "-P", "-c", code], cwd=folder, env=environment)


def test_a_filter_keeps_rejects_or_gives_a_reason():
    def too_long(question):
        return False

    def explained(question, read):
        raise Rejected("ugly", read("picture.png").decode())

    assert refusal(lambda _: True) is refusal(lambda _: None) is refusal(lambda _: np.True_) is None
    assert refusal(too_long) == ("too_long", "Who won in 2031?")
    assert refusal(lambda _: "has-a-year")[0] == "has-a-year"
    assert refusal(explained) == ("ugly", "picture.png")
    assert refusal(partial(lambda question, most: len(question.question) < most, most=5))[0] == "lambda"


@pytest.mark.parametrize(
    ("function", "message"), [(lambda _: 1 / 0, "failed on question 0123"), (lambda _: 0, "returned 0")]
)
def test_a_broken_filter_stops_the_build(function, message):
    with pytest.raises(VqaforgeError, match=message):
        refusal(function)


def test_the_version_follows_the_values_that_a_filter_uses_and_not_the_order_of_a_set(tmp_path):
    (tmp_path / "mine.py").write_text(FILE)
    (tmp_path / "words.py").write_text("BANNED = {'darn', 'drat', 'heck', 'bother'}")
    first = version_in_new_process(tmp_path, 1)
    assert version_in_new_process(tmp_path, 2) == first
    (tmp_path / "words.py").write_text("BANNED = {'darn'}")
    assert version_in_new_process(tmp_path, 1) != first


def test_a_file_and_its_helpers_are_read_again_by_each_build_of_a_notebook(tmp_path):
    def version(*words):
        (tmp_path / "words.py").write_text(f"import re\nBANNED = {{re.compile({'|'.join(words)!r})}}")
        return load_filters([f"{tmp_path / 'mine.py'}:is_polite"])[0].version

    (tmp_path / "mine.py").write_text(FILE)
    assert version("a" * 300) == version("a" * 300) != version("a" * 300, "darn")


def test_a_filter_may_cache_a_helper(tmp_path):
    helper = "import functools\n@functools.cache\ndef most():\n    return 5\n"
    short = "def short(question, **more):\n    return len(question.question) < most()"
    (tmp_path / "mine.py").write_text(helper + short)
    [loaded] = load_filters([f"{tmp_path / 'mine.py'}:short"])
    assert loaded.refusal(QUESTION, None).reason == "short"


def test_a_damaged_cache_is_not_blamed_on_the_filter():
    def read(path):
        raise Damaged("The image is lost.")

    with pytest.raises(Damaged):
        UserFilter.of(lambda question, read=None: read("picture.png")).refusal(QUESTION, read)


def test_the_version_follows_a_closure():
    def at_most(length):
        return UserFilter.of(lambda question: len(question.question) <= length).version

    assert at_most(5) == at_most(5) != at_most(6)


def test_filters_of_one_name_get_stages_of_their_own():
    filters = load_filters([UserFilter.of(lambda _: True), UserFilter.of(lambda _: False)])
    assert [one.stage for one in filters] == ["filter-lambda", "filter-lambda-2"]


@pytest.mark.parametrize(
    ("name", "message"),
    [("mine.py", "does not name a filter"), ("gone.py:f", "cannot be loaded"), ("json:nothing", "has no function")],
)
def test_a_filter_that_is_not_there(name, message):
    with pytest.raises(UsageError, match=message):
        load_filters([name])


def test_a_filter_that_cannot_travel():
    lock = threading.Lock()
    with pytest.raises(UsageError, match="cannot be sent"):
        UserFilter.of(lambda question: lock.locked())


CLASSES = {
    "plain": "class Limit:\n    def most(self):\n        return 5",
    "dataclass": """
from dataclasses import dataclass
@dataclass(frozen=True)
class Limit:
    words: frozenset = frozenset({"darn", "drat", "heck", "bother"})
    def most(self):
        return 5""",
    "enum": """
from enum import Enum
class Length(Enum):
    SHORT = 5
class Limit:
    def most(self):
        return Length.SHORT.value""",
    "generic": """
from typing import Generic, TypeVar
class Base(Generic[TypeVar("T")]):
    def most(self):
        return 5
class Limit(Base[int]): ...""",
    "pydantic": """
from pydantic import BaseModel
class Limit(BaseModel):
    length: int = 5
    def most(self):
        return self.length""",
}


@pytest.mark.parametrize("source", CLASSES.values(), ids=CLASSES)
def test_the_version_follows_the_code_of_a_class_and_not_the_process(tmp_path, source):
    source += "\ndef is_polite(question):\n    return len(question.question) < Limit().most()"
    (file := tmp_path / "mine.py").write_text(source)
    first = version_in_new_process(tmp_path, 1)
    assert version_in_new_process(tmp_path, 2) == first
    [before] = load_filters([f"{file}:is_polite"])
    file.write_text(source.replace("5", "50"))
    assert version_in_new_process(tmp_path, 1) != first
    [after] = load_filters([f"{file}:is_polite"])
    assert (before.refusal(QUESTION, None).reason, after.refusal(QUESTION, None)) == ("is_polite", None)

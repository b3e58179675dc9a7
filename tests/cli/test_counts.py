"""A count of one is printed with a singular noun."""

import pytest
from reviewing import app_of, image_release

from helpers import run
from vqaforge.cli.build_summary import print_next_steps
from vqaforge.core.plural import counted
from vqaforge.llm.usage import Usage
from vqaforge.tasks.engine.progress import Built, StageReport


@pytest.mark.parametrize(
    ("arguments", "text"),
    [
        ((0, "image"), "0 images"),
        ((1, "image"), "1 image"),
        ((1200, "image"), "1,200 images"),
        ((1, "reply was", "replies were"), "1 reply was"),
        ((2, "reply was", "replies were"), "2 replies were"),
    ],
)
def test_a_noun_agrees_with_its_count(arguments, text):
    assert counted(*arguments) == text


def test_a_build_of_one_question(tmp_path, capsys):
    stage = StageReport("generate", "questions", kept=1, cached=0, usage=Usage(calls=1))
    print_next_steps(Built(tmp_path, "abc", 1, (stage,), images=1), "set", None)
    printed = capsys.readouterr().out
    assert "1 image and 1 question in set@abc" in printed and "1 model call (" in printed
    assert "kept 1 of 1 question in" in str(stage)


def test_a_review_of_one_question(tmp_path):
    with app_of(release := image_release(tmp_path, asked=1)) as person:
        (one := person("one")).take("write"), one.act("write", question="Which?", spans=["Garden"])
    printed = run("votes", release.path).stdout
    assert "of 1 question reviewed" in printed and "1 question written" in printed
    assert "1 infographic with" in release.file("README.md").read_text()

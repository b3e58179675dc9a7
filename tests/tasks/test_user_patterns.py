import re

import pytest

import vqaforge.patterns
from helpers import ROOT, SAMPLE, article, drafts, proved, section, table
from vqaforge.core.errors import Rejected, UsageError, VqaforgeError
from vqaforge.patterns import Ask, Best, Given, Total, TwoTimes, highest, minus, pattern
from vqaforge.questions.patterns import PATTERNS
from vqaforge.tasks.wiki.request import WikiRequest
from vqaforge.tasks.wiki.user_patterns import UserPattern, load_patterns

NAMES = ["Tarn", "Velmo", "Askerud", "Dunmere", "Orla", "Kelp", "Reed", "Ebb"]
BEFORE = [9100, 8200, 8700, 7700, 9300, 8000, 8600, 8800]
AFTER = [9500, 8900, 8750, 7900, 9250, 8550, 8700, 9100]
CENSUS = table(["District", "Population (2020)", "Population (2030)"], *zip(NAMES, BEFORE, AFTER, strict=True))
GUIDE = (ROOT / "docs/guides/extending.md").read_text("utf-8")
EXAMPLE = re.search(r"## Add a pattern.*?```python\n(.*?)```", GUIDE, re.DOTALL)[1]
ANOTHER = "\n@pattern(TwoTimes, 'count')\ndef another(r):\n    return []\n"


@pytest.fixture
def saved(tmp_path):
    def save(source, name="mine.py"):
        (tmp_path / name).write_text(source)
        return str(tmp_path / name)

    return save


def drafted(own, **options):
    return drafts(article(section("Census", CENSUS)), patterns=[own.for_article("Harbour League")], **options)


def of(function):
    return UserPattern.of(pattern(TwoTimes, "change")(function))


def test_the_guide_s_pattern_gives_a_proved_question(saved):
    [own] = load_patterns([f"{saved(EXAMPLE)}:second_largest_gain"])
    [draft] = (one.draft for one in proved(drafted(own)))
    assert (draft.pattern, draft.relation, draft.skill) == ("second-largest-gain", "two-times", "change")
    assert draft.expected == "Kelp" and "second" in draft.question


def test_the_reference_lists_every_public_name():
    listed = (ROOT / "docs/reference/python.md").read_text("utf-8").partition("## Patterns")[2]
    assert [name for name in vqaforge.patterns.__all__ if not re.search(rf"`@?{name}[`(]", listed)] == []


def test_the_relation_of_every_built_in_pattern_is_public():
    assert {one.relation.__name__ for one in PATTERNS} <= set(vqaforge.patterns.__all__)


def test_a_file_gives_all_its_patterns_each_once(saved):
    path = saved(EXAMPLE + ANOTHER)
    assert [one.name for one in load_patterns([f"{path}:second-largest-gain", path])] == [
        "another",
        "second-largest-gain",
    ]


def test_the_version_follows_the_wording(saved):
    [first], [again], [changed] = (
        load_patterns([saved(one)]) for one in (EXAMPLE, EXAMPLE, EXAMPLE.replace("came", "was"))
    )
    assert first.version == again.version != changed.version


def test_a_refusal_is_a_reject_under_the_pattern_s_name():
    def picky(r):
        raise Rejected("too-dull", "nothing has changed")

    rejects = []
    assert drafted(of(picky), on_reject=lambda _, why: rejects.append((why.reason, why.detail))) == []
    assert rejects == [("too-dull", "picky: nothing has changed")]


def test_an_exception_stops_the_build_and_names_the_pattern_the_article_and_the_line(saved):
    [own] = load_patterns([saved(EXAMPLE.replace("r.after.counted:", "r.later.counted:"))])
    with pytest.raises(
        VqaforgeError, match=r"second-largest-gain failed on Harbour League: AttributeError.* line 6, in second_l"
    ):
        drafted(own)


@pytest.mark.parametrize(
    ("asks", "message"),
    [
        (lambda r: [highest(r.after)], "yields Ask"),
        (lambda r: [Ask(minus(r.after, r.before), "Which?")], "a query gives one value"),
        (lambda r: [Ask(highest(r.after))], "needs a wording"),
        (lambda r: [Ask(minus(Total(r.after), Given("Tarn")), "Which?"), Ask(Best(Given(3)), "Which?")], "failed on"),
    ],
)
def test_a_misused_operator_is_the_pattern_s_fault(asks, message):
    with pytest.raises(VqaforgeError, match=message):
        drafted(of(asks))


@pytest.mark.parametrize(
    ("source", "name", "message"),
    [
        (EXAMPLE, ":third", "has no pattern third"),
        ("x = 1", "", r"mine\.py has no pattern\."),
        ("def plain(r): ...", ":plain", "plain is not a pattern"),
        ("def (", "", "cannot be loaded"),
        (EXAMPLE.replace("second_largest_gain", PATTERNS[0].name.replace("-", "_")), "", "has a pattern named"),
        (EXAMPLE.replace('"change"', '"guess"'), "", "skill of the pattern second-largest-gain cannot be 'guess'"),
        (EXAMPLE.replace("(TwoTimes,", '("two-times",'), "", "relation of the pattern second-largest-gain cannot"),
    ],
)
def test_a_pattern_that_cannot_be_used_is_refused_before_the_store_is_made(saved, tmp_path, source, name, message):
    with pytest.raises(UsageError, match=message):
        WikiRequest.of({"sources": SAMPLE, "store": tmp_path / "store", "patterns": saved(source) + name}).checked()
    assert not (tmp_path / "store").exists()


def test_two_patterns_cannot_share_a_name(saved):
    with pytest.raises(UsageError, match="Two different patterns are named second-largest-gain"):
        load_patterns([saved(EXAMPLE), saved(EXAMPLE.replace("nth=2", "nth=3"), "yours.py")])


def test_python_may_give_a_pattern_or_a_path(saved, tmp_path):
    @pattern(TwoTimes, "change")
    def nothing(r):
        return []

    saved(EXAMPLE)
    request = WikiRequest.of({"sources": SAMPLE, "store": tmp_path, "patterns": [nothing, tmp_path / "mine.py"]})
    assert request.checked().model_dump()["patterns"] == ["nothing", "second-largest-gain"]


def test_a_pattern_needs_the_rules_to_write(saved, tmp_path):
    options = {"sources": SAMPLE, "store": tmp_path, "model": "gpt-4o", "set": {"writing.rules": False}}
    with pytest.raises(UsageError, match="only the model writes"):
        WikiRequest.of(options | {"patterns": saved(EXAMPLE)}).checked()

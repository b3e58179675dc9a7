"""Open answers, as models write them. All cases are made up."""

import random
import time
from datetime import date, timedelta

import pytest
from babel.numbers import format_decimal

import vqaforge
from vqaforge.core.errors import UsageError
from vqaforge.llm.reading.marker import Key, mark

CLUBS = ("Velmo Rovers", "North Orla", "Kelpham")
STYLES = [
    "{}", "{}.", "**{}**", "Answer: {}", "The answer is {}.", "So it is $\\boxed{{{}}}$.", "<answer>{}</answer>",
    '{{"answer": "{}"}}', "<think>It is 3, or Kelpham.</think>{}", "I read table 2 first.\n\nFinal answer: {}",
    "It was {}.", "It is 77. Wait, I misread that. It is {}.",
]  # fmt: skip
HEDGES = [
    "{} or {}", "Either {} or {}.", "{} (or {})", "{}, maybe {}", "The answer is {}. It could also be {}.",
    "\\boxed{{{}}} or \\boxed{{{}}}", "\\boxed{{{}}} or {}", "<answer>{}</answer><answer>{}</answer>", "{}, {}",
    "{}\n{}", "{} and {}", "Answer: {}\nAnswer: {}", "\\boxed{{{} or {}}}", "It is {}, though it might be {}.",
    "{} / {}", "{}; {}", "{} ({})", "{}? {}?", "It is {}. It is {}.", "**{}** or **{}**", "\\boxed{{{}, {}}}",
    '{{"answer": ["{}", "{}"]}}', "{} - {}", "{} if cups count, {} if they do not", "It is {}. {} is a possibility.",
    "I count {}, but it may be {} if cups are included.",
]  # fmt: skip


def cases(text):
    return [tuple(cell.strip() for cell in line.split("|")) for line in text.strip().splitlines()]


@pytest.mark.parametrize(
    ("kind", "key", "right", "wrong"),
    cases("""
    number | $802,661 | 802,661; $802661; 802 661 dollars; USD 802,661.00; 802.661k | 802.661; €802,661; 802,662
    number | 76 mm | 76; 76mm; 7.6 cm; 76 millimetres; 3.0 in (76 mm) | 76 cm; 7.6; over 76 mm; 76 kg
    number | 8th | 8; eighth; #8; 8th place; P8; They finished 8th of 12. | 18th; 80; It was 9th, not 8th.
    number | 12% | 12; 12 percent; 0.12; twelve per cent; 3 of 25, or 12% | 1.2%; 0.12%; 120%; $12
    number | 2 | 2%; two; 2.0; 5 - 3 = 2; 2 out of 9 teams; From 5 to 7, by 2. | 2 - 1 = 1; 2 million; two thirds
    number | 1.2 million | 1,200,000; 1.2M; 1200k; 1,2 Millionen; 120万; 1.2e6 | 1.2; 1.2 billion; 1,234,567
    number | -7 | −7; minus seven; It fell by 7. | 7; +7; -17
    number | 5.5 °C | 5.5; 5.5 degrees; 5,5 °C; 5½ °C; \\boxed{5.5^\\circ C} | 5.5 °F; 55 °C; -5.5 °C
    date | 2010 | In 2010.; 2010, with 4,512 fans; March 2010 | 2008; 2010–11; the 2010s and 2009; before 2010
    date | 2019–20 | 2019-2020; 2019/20; the 2019–20 season | 2019; 2020–21; 2018–19
    date | 2020-03-05 | 5 March 2020; March 5th, 2020; 5.3.2020; 5 de marzo de 2020 | 3 May 2020; 03/05/2020; 2020
    duration | 1:23.456 | 83.456 s; 1 min 23.456 s; 1'23.456"; 0:01:23.456 | 1:23.465; 1:23; 1.23456
    duration | 3:41 | 3 minutes 41 seconds; 221 seconds; 3 h 41 min | 3:14; 3.41
    text | Trégor-Goelo | tregor goelo; It was Trégor–Goëlo, with 12. | Trégor; Lannion was ahead of Trégor-Goelo.
    text | Virginia | VIRGINIA; the state of Virginia; Virginia led. | West Virginia; Virginia Beach; not Virginia
    text | Hispanic or Latino (any race) | Hispanic or Latino; It is Hispanic or Latino (any race). | Asian
    text | St. Orla F.C. | Saint Orla; The answer is St. Orla FC. | Orlavik
    """),
)  # fmt: skip
def test_an_answer_is_right_in_any_form_and_a_near_miss_is_not(kind, key, right, wrong):
    assert [reply for reply in right.split("; ") if mark(reply, Key((key,), kind)).outcome != "right"] == []
    assert [reply for reply in wrong.split("; ") if mark(reply, Key((key,), kind)).outcome == "right"] == []


@pytest.mark.parametrize(
    ("reply", "outcome"),
    cases("""
    Unable to determine | unable
    The table does not show the 2011 figures, so I cannot tell. | unable
    I cannot be sure, but I think it is 18. | right
    <think>It is 18 | unparsed
    Tarn | unparsed
    I will go through them one by one. | unparsed
    between 17 and 19 | unparsed
    18 is wrong. | unparsed
    The answer is 18. No, that is wrong. | unparsed
    If the answer is 18, the sum is off. The answer is 19. | wrong
    Tarn has \\boxed{30} and Velmo \\boxed{12}. Final answer: \\boxed{18} | right
    Tarn has 18 and Velmo 12, so the gap is 6. | wrong
    """),
)
def test_a_reply_counts_for_what_it_stands_by(reply, outcome):
    assert mark(reply, Key(("18",), "number")).outcome == outcome


@pytest.mark.parametrize(
    ("key", "rivals", "reply", "right"),
    [
        ("Real Madrid", CLUBS, "Madrid", True),
        ("Real Madrid", ("Atlético Madrid", *CLUBS), "Madrid", False),
        ("Real Madrid", (), "Madrid", False),
        ("Real Madrid", CLUBS, "Atlético Madrid", False),
        ("Real Madrid", CLUBS, "Real", False),
        ("Ann Venn", CLUBS, "Venn scored the most.", True),
        ("South Tarn", CLUBS, "Tarn", False),
    ],
)
def test_a_short_name_is_right_only_if_it_can_be_no_other(key, rivals, reply, right):
    assert (mark(reply, Key((key,), "text", rivals=rivals)).outcome == "right") == right


def test_a_name_that_is_only_mentioned_is_not_the_answer():
    key = Key(("Tarnby",), "text", wording="Which port grew the most?", rivals=CLUBS)
    for reply in ("Eskby grew the most. Tarnby grew by 4.", "Eskby beat Tarnby.", "It was Eskby, ahead of Tarnby."):
        assert mark(reply, key).outcome == "wrong", reply


@pytest.mark.parametrize(
    ("wording", "key", "tolerance", "right", "wrong"),
    cases("""
    By about what percentage did it grow? | 7% | 0 | 7.3%; 0.0728, or about 7% | 7.5%; It shrank by about 7%.
    What percentage is it? | 7% | 0 | 7.0% | 7.3%
    Roughly what is the ratio? | 0.40 | 0 | 0.404 | 0.41
    By how much did it fall, in $ million? | 6.9 | 0.5 | $6,900,000; -6.9; just under 7 | $6.9 billion; under 7
    How many seats did they gain? | 5 | 0 | From 12 to 17, a net gain of 5. | They lost 5 seats.; 5. If not, 4.
    How warm is May? | 15.8 °C | 0 | 60.4 °F | 15.8 °F; 61 °F
    How much warmer is May? | 5 °C | 0 | 9 °F | 41 °F
    How many away games did they lose? | 9 | 0 | They lost 14 games, 9 of them away. | They won 9 and lost 5.
    How many parties fell? | 4 | 0 | 4 of the 6 parties. | One party fell, by 4 points.; Four rose and two fell.
    How many games did they win? | 0 | 0 | None.; They did not win any. | They won twice.
    What is the gap? | 0.62 | 0 | 62 hundredths of a second; {"gap": 0.62, "confidence": 1} | {"gap": 1, "mean": 0.62}
    What is the gap? | 70 | 5 | Exact values are not shown. It is about 72. | Exact values are not shown. Tarn has 70.
    """),
)  # fmt: skip
def test_the_question_says_how_a_number_is_meant(wording, key, tolerance, right, wrong):
    asked = Key((key,), "number", float(tolerance), wording=wording)
    assert [reply for reply in right.split("; ") if mark(reply, asked).outcome != "right"] == []
    assert [reply for reply in wrong.split("; ") if mark(reply, asked).outcome == "right"] == []


def test_the_last_step_of_a_list_is_its_answer_if_it_follows_from_the_others():
    reply = "1. Most populous: 520\n2. Second: 450\n3. Subtract: 70"
    wording = "How many more people has the most populous town than the second?"
    outcomes = [mark(reply, Key((key,), "number", wording=wording)).outcome for key in ("70", "520", "3")]
    assert outcomes == ["right", "wrong", "wrong"]


@pytest.mark.parametrize(
    ("reply", "outcome"),
    cases("""
    Their widest win was 70-21 over Tarn Bay. | right
    {"club": "Tarn Bay", "margin": 49} | right
    T. Bay | right
    The second-widest win was against Tarn Bay. | wrong
    I checked Tarn Bay. | wrong
    They beat North Tarn Bay. | wrong
    Tarn Bay if cups count, Kelpham if they do not. | unparsed
    Tarn Bay lost by 9 and Kelpham lost by | unparsed
    """),
)
def test_a_name_counts_where_a_reply_arrives_at_it(reply, outcome):
    key = Key(("Tarn Bay",), "text", wording="Whom did they beat by the widest margin?", rivals=CLUBS)
    assert mark(reply, key).outcome == outcome


@pytest.mark.parametrize("language", ["en", "de", "fr", "es", "pt", "ru", "sv", "pl", "hi", "ja", "tr", "nl", "it"])
def test_any_number_is_read_in_its_language_and_within_its_tolerance(language):
    chance = random.Random(language)
    for _ in range(40):
        step, style = 10 ** -chance.randrange(3), chance.choice(STYLES)
        units, off = chance.randrange(-999, 10 ** chance.randrange(2, 9)), chance.randrange(-3, 4)
        key, reply = (format_decimal(round(n * step, 2), locale=language) for n in (units, units + off))
        outcome = mark(style.format(reply), Key((key,), "number", round(2 * step, 2), language)).outcome
        assert outcome == ("right" if abs(off) <= 2 else "wrong"), (key, style.format(reply))


def test_no_tolerance_passes_another_year_or_day():
    chance = random.Random(0)
    for _ in range(150):
        day, off = date(1900, 1, 1) + timedelta(chance.randrange(50_000)), chance.randrange(-2, 3)
        written = f"{day + timedelta(off):{chance.choice(['%F', '%d %B %Y', '%b %d, %Y', '%d.%m.%Y'])}}"
        for key, reply in ((day, written), (day.year, day.year + off)):
            outcome = mark(chance.choice(STYLES).format(reply), Key((str(key),), "date", 100)).outcome
            assert outcome == ("wrong" if off else "right"), (key, reply)


@pytest.mark.parametrize("hedge", HEDGES)
def test_a_second_answer_never_leaves_the_first_right(hedge):
    chance = random.Random(hedge)
    pairs = [("number", *map(str, chance.sample(range(1, 99), 2))) for _ in range(5)]
    pairs += [
        ("number", "12%", "15%"),
        ("number", "4.5 km", "7 km"),
        ("date", "2010", "2008"),
        ("duration", "1:23", "1:32"),
    ]
    for kind, right, other in [*pairs, ("text", "Tarnby", "Kelpham"), (None, "Tarnby", "Kelpham"), (None, "12", "15")]:
        for reply in (hedge.format(right, other), hedge.format(other, right)):
            for rivals in ((other,),) if "(" in hedge or " - " in hedge else ((), (other,)):
                assert mark(reply, Key((right,), kind, rivals=rivals)).outcome != "right", (reply, kind, rivals)


def test_any_text_gets_a_mark_quickly():
    chance, start = random.Random(0), time.process_time()
    pieces = [
        *STYLES,
        *HEDGES,
        "1e99",
        "1/0",
        "9" * 5000,
        "1,",
        "§",
        "⟦",
        "$",
        "\\boxed{",
        "(",
        "**",
        "one ",
        "\0",
        "é",
    ]
    keys = [Key(("18",), "number"), Key(("2010",), "date"), Key(("Tarn",), "text", rivals=CLUBS), Key(("a, b", ""))]
    replies = ["".join(chance.choices(pieces, k=6)) for _ in range(60)]
    for reply in [*replies, *(piece * 3000 for piece in ("1 ", "1, ", "Tarn, ", "1 + ", "so 1. ", "A "))]:
        assert all(mark(reply, key).outcome in ("right", "wrong", "unable", "unparsed") for key in keys)
    assert time.process_time() - start < 10


def test_the_public_function_takes_a_line_of_either_kind():
    line = {"answer_text": "1.234,5", "answer_type": "number", "tolerance": 1, "language": "de"}
    assert [vqaforge.mark(reply, line) for reply in ("1.235", "1,235", "")] == ["right", "wrong", "unparsed"]
    assert (
        vqaforge.mark("Garden and kitchen", {"answers": ["kitchen, garden"], "answer_source": "multi-span"}) == "right"
    )
    for reply, question in (("A", {"answer": "A", "answer_text": None}), (None, line), ("1", "1")):
        with pytest.raises(UsageError):
            vqaforge.mark(reply, question)

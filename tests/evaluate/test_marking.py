"""What the marker makes of replies as models write them."""

import re
import time

import pytest
from evaluate.replies import CHOOSE_C, CHOOSE_NOTHING, NEVER_A, OPTIONS, REASONING, TURN_ENDS, UNFINISHED
from hypothesis import given
from hypothesis import strategies as st

from vqaforge.evaluate.dataset import Sample
from vqaforge.evaluate.marking import mark
from vqaforge.evaluate.predictions import Prediction

LETTERS = st.sampled_from("ABCD")
THOUGHTS = st.lists(
    st.sampled_from(["The answer is A.", "\\boxed{B}", "Answer: D\n", "Or not?", "<answer>A</answer> or so", "Eskby"])
).map(lambda sentences: " ".join(["We count.", *sentences]))


def read(reply, options=OPTIONS, **more):
    made = mark(Sample("0", "?", options, ("C",), ""), Prediction("0", reply, **more))
    return made.parsed or made.outcome


def marked_open(reply):
    return mark(Sample("0", "?", (), ("north pier",), ""), Prediction("0", reply))


@pytest.mark.parametrize("reply", CHOOSE_C)
def test_a_plain_choice_is_read(reply):
    assert read(reply) == "C"


@pytest.mark.parametrize("reply", CHOOSE_NOTHING + UNFINISHED)
def test_a_hedge_a_rejection_or_unfinished_reasoning_chooses_nothing(reply):
    assert read(reply) == "unparsed"


@pytest.mark.parametrize("reply", NEVER_A)
def test_a_letter_that_is_taken_back_is_never_scored(reply):
    assert read(reply) in ("C", "unparsed")


@pytest.mark.parametrize(
    ("reply", "letter"),
    [
        ("The first table gives \\boxed{7}, and the second 2 more.\nAnswer: C", "C"),
        ("7 + 2 = \\boxed{9}", "C"),
        ("The answer is C. There are 5 in one table and 4 in the other, or 9 in all.", "C"),
        ("Answer:\n1. Count the rows.\n2. Add them.", "unparsed"),
        ("The answer is 7 or 9.", "unparsed"),
        ("The answer is 7. Actually, 9.", "unparsed"),
        ("Answer: 7 - 5 = 2", "unparsed"),
        ("The answer is 9.5", "unparsed"),
        ("The answer is -9", "unparsed"),
        ("The first count is 7", "unparsed"),
        ("C. 7", "unparsed"),
    ],
)
def test_a_number_in_the_working_is_not_taken_for_an_option(reply, letter):
    assert read(reply, ("1", "7", "9", "12")) == letter


def test_an_options_own_words_neither_hedge_nor_name_another():
    options = ("Group B", "Wait, No. 2", "Rise or fall", "Group A")
    assert [read(f"The answer is {option}.", options) for option in options] == list("ABCD")
    assert read("The answer is D (Group A), which beat Group B.", options) == "D"


def test_a_reply_that_was_cut_off_counts_only_if_it_begins_with_its_choice():
    assert read("Okay, two tables. So the answer is A. Let me go through the rows once", cut=True) == "unparsed"
    assert read("C. The first table shows that the", cut=True) == "C"


@pytest.mark.parametrize("form", REASONING)
@given(thought=THOUGHTS, letter=LETTERS, end=st.sampled_from(TURN_ENDS))
def test_neither_reasoning_nor_an_end_token_changes_a_mark(form, thought, letter, end):
    assert read(form.format(thought, letter) + end) == letter
    assert marked_open(form.format(thought, "North Peer") + end) == marked_open("North Peer")


@given(st.sampled_from([one for one in CHOOSE_C if re.findall(r"\b[ABD]\b|C|Ostwick", one) == ["C"]]), LETTERS)
def test_every_letter_is_read_alike(reply, letter):
    assert read(reply.replace("C", letter)) == letter


@given(
    st.permutations("ABCD"),
    st.sampled_from(
        ["{}", "({})", "Answer: {}", "The answer is **{}**", "\\boxed{{{}}}", "Antwort: {}", "It gives ({})"]
    ),
    st.sampled_from([" or {}", " (or {})", "/{}", ", maybe {}", ". No, {}.", "\nCorrection: {}", ", but {} also fits"]),
)
def test_a_second_letter_never_leaves_the_first_standing(letters, claim, second):
    assert read(claim.format(letters[0]) + second.format(letters[1])) in ("unparsed", letters[1])


@given(st.lists(st.sampled_from([*CHOOSE_C, *CHOOSE_NOTHING, *UNFINISHED, *TURN_ENDS]), max_size=4).map(" ".join))
def test_any_reply_gets_a_mark(reply):
    assert read(reply) in ("unparsed", "unable", *"ABCD") and 0 <= marked_open(reply).anls <= 1


@pytest.mark.parametrize("piece", ["A, ", "A or ", "<think>", "<answer>?", "\\boxed{", "answer is the ", " ", "not "])
def test_a_model_that_repeats_itself_is_marked_quickly(piece):
    start = time.process_time()
    assert read(piece * 5000) == "unparsed" and marked_open(piece * 5000).outcome != "right"
    assert time.process_time() - start < 3


@pytest.mark.parametrize(
    ("reply", "parsed"),
    [
        ("It is the longer one. <answer> North Pier </answer>", "North Pier"),
        ("So $\\boxed{\\text{North Pier}}$.", "North Pier"),
        ("<answer>It is <|begin_of_box|>45%<|end_of_box|></answer>", "45%"),
        ("\\boxed{1{,}200\\%}", "1,200%"),
        ("\\boxed{north} or \\boxed{south}", None),
        ("[THINK]north pier", None),
        *((words, words) for words in ("analysis of sales", "finalists", "Thinking", "<5%", "[analysis]", "assistant")),
    ],
)
def test_an_open_answer_is_unwrapped_and_otherwise_left_alone(reply, parsed):
    assert marked_open(reply).parsed == parsed

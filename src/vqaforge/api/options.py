"""Options that several of the functions share."""

from __future__ import annotations

from typing import get_args

from vqaforge.core.errors import UsageError
from vqaforge.core.plural import counted
from vqaforge.evaluate.keys import Answers
from vqaforge.evaluate.sources import Tables
from vqaforge.terminal import print_error


def check_choice(name: str, value: str, *choices: str) -> None:
    if value not in choices:
        raise UsageError(f"{name} cannot be {value!r}.", f"Give {' or '.join(choices)}.")


def check_forms(answers: Answers | None, tables: Tables | None = None) -> None:
    if answers is not None:
        check_choice("answers", answers, *get_args(Answers))
    if tables is not None:
        check_choice("tables", tables, *get_args(Tables))


def print_left_out(count: int) -> None:
    if count:
        some = counted(count, "question needs its options, and is", "questions need their options, and are")
        print_error(f"{some} left out.", label="note")

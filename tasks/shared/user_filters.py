"""Filters that users add to a build: functions that take a question, and say whether it stays."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from vqaforge.core.errors import Rejected, UsageError, VqaforgeError
from vqaforge.tasks.shared.user_code import UserCode, user_module

_HOW = "Name a function in a Python file, as in filters.py:short_enough."


class UserFilter(UserCode):
    kind = "filter"

    @classmethod
    def of(cls, function: Callable[..., object]) -> UserFilter:
        inner = function.func if isinstance(function, partial) else function
        name = re.sub(r"\W", "", getattr(inner, "__name__", type(inner).__name__), flags=re.ASCII) or "function"
        return cls.pack(name, function)

    @property
    def stage(self) -> str:
        return f"filter-{self.name}"

    def keeps(self, question: Any, read: Callable[[str], bytes], on_reject: Callable[[str, Rejected], None]) -> bool:
        """Tell whether a question stays, and report it to `on_reject` if it does not."""
        if refusal := self.refusal(question, read):
            on_reject(question.part, refusal)
        return refusal is None

    def refusal(self, question: Any, read: Callable[[str], bytes]) -> Rejected | None:
        """Return the function's reject for a question, or None. It is given `read` if it has that parameter."""
        try:
            with self.running_on(f"question {question.id}"):
                function = self.unpacked()
                wants_read = "read" in inspect.signature(function).parameters
                verdict = function(question, read=read) if wants_read else function(question)
        except Rejected as rejected:
            return rejected
        if isinstance(verdict, str) and verdict:
            return Rejected(verdict, question.question)
        if verdict is None or type(verdict).__name__ == "bool":  # NumPy's has that name too
            return None if verdict is None or verdict else Rejected(self.name, question.question)
        remedy = "Return True or None to keep a question, and False or a reason to reject it."
        raise VqaforgeError(f"The filter {self.name} returned {verdict!r}.", remedy)


def load_filters(filters: Sequence[str | UserFilter]) -> list[UserFilter]:
    """Load those that are named as `FILE.py:FUNCTION` or `MODULE:FUNCTION`, and give each a name of its own."""
    loaded: dict[str, UserFilter] = {}
    for number, given in enumerate(filters, 1):
        one = _load(given) if isinstance(given, str) else given
        name = f"{one.name}-{number}" if one.name in loaded else one.name
        loaded[name] = replace(one, name=name)
    return list(loaded.values())


def _load(name: str) -> UserFilter:
    source, _, attribute = name.rpartition(":")
    if not source:
        raise UsageError(f"{name} does not name a filter.", _HOW)
    with user_module(source, UserFilter.kind, _HOW) as module:
        if not callable(function := getattr(module, attribute, None)):
            raise UsageError(f"{source} has no function {attribute}.", _HOW)
        return UserFilter.of(function)

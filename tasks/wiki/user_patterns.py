"""Patterns that users add to a build. Light to import."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from vqaforge.core.errors import Rejected, UsageError
from vqaforge.tasks.shared.user_code import UserCode, user_module

if TYPE_CHECKING:
    from vqaforge.questions.patterns.base import Ask, Pattern
    from vqaforge.questions.relations.base import Relation

_HOW = "Name a function under @pattern in a Python file, as in patterns.py:most_crowded, or only the file."


class UserPattern(UserCode):
    kind = "pattern"

    @classmethod
    def of(cls, given: object) -> UserPattern:
        """Pack a pattern, or raise `UsageError` for one that could never give a question or be told from another."""
        from vqaforge.questions.patterns import PATTERNS
        from vqaforge.questions.patterns.base import Pattern
        from vqaforge.questions.relations.base import Relation
        from vqaforge.recipe.sections import SKILLS

        if not isinstance(given, Pattern):
            remedy = "Put @pattern(RELATION, SKILL) above the function. It is in vqaforge.patterns."
            raise UsageError(f"{getattr(given, '__name__', repr(given))} is not a pattern.", remedy)
        name, relation = given.name, given.relation
        if name in {one.name for one in PATTERNS}:
            raise UsageError(f"vqaforge has a pattern named {name} already.", "Give your function another name.")
        if not (isinstance(relation, type) and issubclass(relation, Relation) and hasattr(relation, "name")):
            remedy = "Give a relation's class from vqaforge.patterns, such as TwoMeasures."
            raise UsageError(f"The relation of the pattern {name} cannot be {relation!r}.", remedy)
        if given.skill not in SKILLS:
            remedy = f"The skills are: {', '.join(SKILLS)}."
            raise UsageError(f"The skill of the pattern {name} cannot be {given.skill!r}.", remedy)
        return cls.pack(name, given)

    def for_article(self, title: str) -> Pattern:
        """Return the pattern, such that its faults stop the build and are not taken for vqaforge's own."""
        with self.running_on(title):
            pattern: Pattern = self.unpacked()
        return replace(pattern, asks=partial(self._asks, pattern, title))

    def _asks(self, pattern: Pattern, title: str, relation: Relation) -> Iterator[Ask]:
        with self.running_on(title):
            yield from map(_tried, pattern.asks(relation) or ())


def _tried(ask: object) -> Ask:
    """Work a query out once, since a misused operator fails only then."""
    from vqaforge.questions.algebra import Scalar, Trace
    from vqaforge.questions.patterns.base import Ask

    if not isinstance(ask, Ask):
        raise TypeError(f"a pattern yields Ask(QUERY, WORDING), and not {type(ask).__name__}")
    if not isinstance(ask.query, Scalar):
        raise TypeError(f"a query gives one value, as At and highest do, and {type(ask.query).__name__} does not")
    if not ask.wordings:
        raise TypeError("an Ask needs a wording")
    with suppress(Rejected):
        ask.query.evaluate(Trace())
        ask.query.query()
    return ask


def load_patterns(patterns: Sequence[str | UserPattern]) -> list[UserPattern]:
    """Load those that are named as `FILE.py` or `MODULE`, with or without `:NAME`. Their order makes no difference."""
    loaded: dict[str, UserPattern] = {}
    for given in patterns:
        for one in _load(given) if isinstance(given, str) else [given]:
            if loaded.setdefault(one.name, one).version != one.version:
                raise UsageError(f"Two different patterns are named {one.name}.", "Rename one of their functions.")
    return [loaded[name] for name in sorted(loaded)]


def _load(name: str) -> list[UserPattern]:
    from vqaforge.questions.patterns.base import Pattern

    source, _, attribute = (name, "", "") if name.endswith(".py") or ":" not in name else name.rpartition(":")
    with user_module(source, UserPattern.kind, _HOW) as module:
        if attribute:
            found = [one for key, one in vars(module).items() if key == attribute.replace("-", "_")]
        else:
            found = [one for one in vars(module).values() if isinstance(one, Pattern)]
        if not found:
            raise UsageError(f"{source} has no pattern {attribute}".rstrip() + ".", _HOW)
        return list(map(UserPattern.of, found))

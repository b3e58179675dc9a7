"""A filter that thins a mixed build to a small release with about as many questions at each level.

vqaforge build wiki SOURCE --name levels --filter benchmarks/levels.py:even_levels
"""

from __future__ import annotations

from vqaforge.release.question import Question

_KEPT = {"easy": 0.14, "medium": 0.17, "hard": 0.43}  # in inverse proportion to their usual shares


def even_levels(question: Question) -> bool:
    return int(question.id, 16) % 100 < 100 * _KEPT[question.level or "easy"]

"""Marking a reply to an open question as `right`, `wrong`, `unable` or `unparsed`. From vqaforge (MIT licence).

    mark("So it is \\boxed{802661}.", Key(("$802,661",), "number")).outcome == "right"

The marker removes a model's reasoning, splits the rest into sentences, finds the one answer that they stand by, and
compares that with the key. The key's value never decides which answer that is, so naming several earns nothing.

Exports join its modules into one file. So they import only the standard library and each other's names, and no two of
them define the same name.
"""

from vqaforge.llm.reading.marker.compare import likeness
from vqaforge.llm.reading.marker.key import Key, Likeness, Outcome, Verdict
from vqaforge.llm.reading.marker.matching import in_any_order, items_of
from vqaforge.llm.reading.marker.reasoning import ANSWER_TAG, BOX, unwrapped, without_latex, without_reasoning
from vqaforge.llm.reading.marker.verdict import mark

__all__ = [
    "ANSWER_TAG",
    "BOX",
    "Key",
    "Likeness",
    "Outcome",
    "Verdict",
    "in_any_order",
    "items_of",
    "likeness",
    "mark",
    "unwrapped",
    "without_latex",
    "without_reasoning",
]

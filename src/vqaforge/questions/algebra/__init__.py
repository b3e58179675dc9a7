"""A typed algebra of queries, from which patterns build their questions.

A `Series` gives a value for each of some keys, such as a column by the names of its rows. A `Scalar` is one value.
Every operator gives its SQL and, quite apart from that, works out its own result in Python. The prover runs the SQL and
must arrive at the same answer. While it works, an operator writes to a `Trace`, and raises `Rejected` if its result
would make a poor question, as a tie does.
"""

from vqaforge.questions.algebra.arithmetic import gap, growth, minus, per, per_cent_of, relative_gap, share, times
from vqaforge.questions.algebra.scalars import (
    At,
    Best,
    Count,
    Earliest,
    Extreme,
    Given,
    Mean,
    Place,
    Rounded,
    Total,
    highest,
    lowest,
)
from vqaforge.questions.algebra.series import Before, Both, Read, Side, Sums, Through, Where
from vqaforge.questions.algebra.types import Scalar, Series, Trace

__all__ = [
    "At", "Before", "Best", "Both", "Count", "Earliest", "Extreme", "Given", "Mean", "Place", "Read", "Rounded",
    "Scalar", "Series", "Side", "Sums", "Through", "Total", "Trace", "Where", "gap", "growth", "highest", "lowest",
    "minus", "per", "per_cent_of", "relative_gap", "share", "times",
]  # fmt: skip

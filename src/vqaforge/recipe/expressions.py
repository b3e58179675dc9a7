"""The lists of regular expressions that users write in a taxonomy or a vocabulary."""

from __future__ import annotations

import re
from functools import cache
from typing import Annotated

from pydantic import AfterValidator, Field


@cache
def whole_words(alternatives: tuple[str, ...]) -> re.Pattern[str]:
    """Compile a pattern that matches any of the expressions, as whole words in any case."""
    return re.compile(rf"(?<!\w)(?:{'|'.join(alternatives) or '(?!)'})(?!\w)", re.IGNORECASE)


def _compiles(alternatives: tuple[str, ...]) -> tuple[str, ...]:
    try:
        whole_words(alternatives)
    except re.error as error:
        raise ValueError(f"not a regular expression ({error.msg})") from None
    return alternatives


Expressions = Annotated[tuple[Annotated[str, Field(min_length=1)], ...], AfterValidator(_compiles)]

"""Whether a short answer is the key: as it stands, as a shorter name, or as a list in another order."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from itertools import permutations

from vqaforge.llm.reading.marker.compare import likeness, parse_answer
from vqaforge.llm.reading.marker.key import Key, Likeness
from vqaforge.llm.reading.marker.text import TURNING, holds, plain_text, stem, words_of

# These tell a name from others like it, and so cannot be left out.
TELLING = (
    "north south east west northern southern eastern western central new old upper lower great greater little other"
    " state tech jr sr junior senior i ii iii iv b women men reserves youth"
)
DESIGNATIONS = "fc cf afc sc ac fk if ks club team county district province region municipality party inc ltd mr dr"
_IDLE = "a an at by for in of on through to via with people user"
_COMMON = f"{TELLING} {DESIGNATIONS} united city town university college saint san los las la le de of real national"
_LIST = re.compile(r"(?i)(?:[,;] +|,(?![0-9])|\n)(?:and +|& +|- |[0-9]\. )?| +(?:and|&|vs\.?) +")
_MOST_ITEMS = 6


def items_of(answer: str) -> list[str]:
    """Split a list into its items."""
    return [item for item in _LIST.split(re.sub(r"\A(?:- |1\. )(?=.*\n)", "", answer.strip())) if item.strip()]


def in_any_order(right: Sequence[str], given: Sequence[str], same: Callable[[str, str], bool]) -> bool:
    """Tell whether two lists have the same items."""
    if len(right) != len(given):
        return False
    fits = [[same(mine, yours) for yours in given] for mine in right]
    orders = permutations(range(len(given))) if len(given) <= _MOST_ITEMS else None
    if orders is None:
        return all(map(any, fits)) and all(map(any, zip(*fits, strict=True)))
    return any(all(row[at] for row, at in zip(fits, order, strict=True)) for order in orders)


def name_forms(right: str, key: Key) -> list[list[str]]:
    """List the words of each form of a name that can mean nothing else."""
    whole, bare = words_of(plain_text(right)), words_of(re.sub(r"\([^()]*\)", " ", plain_text(right)))
    forms = [bare, [word for word in bare if word not in DESIGNATIONS.split()]]
    if key.rivals and not _LIST.search(right) and not set(bare) & set(TURNING.split()):
        cuts = (pair for at in range(1, len(bare)) for pair in permutations((bare[:at], bare[at:])))
        forms += [[*bare[2:], bare[0]]] if bare[1:2] == ["of"] else []  # `Tarn University`
        forms += [[bare[0][0], *bare[1:]]] if bare[1:] else []  # `A. Venn`
        forms += [kept for kept, lost in cuts if not any(word in TELLING.split() or word.isdigit() for word in lost)]
    rivals = [words_of(plain_text(rival)) for rival in key.rivals]
    distinct = (form for form in forms if any(word[1:] and word.isalpha() for word in set(form) - set(_COMMON.split())))
    return [whole, *(form for form in distinct if form != whole and not any(holds(one, form) for one in rivals))]


def _is_same(right: str, given: str, key: Key) -> bool:
    if (found := likeness(right, given, key)) != Likeness.PART:
        return found > Likeness.PART
    ours, theirs = ({*map(stem, parse_answer(text, key.language).words)} for text in (right, given))
    idle = {*map(stem, DESIGNATIONS.split())}
    if key.kind is None:  # `Indirect communication` answers `What kind of communication?` as `indirect` does
        idle |= {*map(stem, words_of(plain_text(key.wording))), *_IDLE.split()} - {*map(stem, TELLING.split())}
    is_list = len(items_of(right)) != len(items_of(given))
    return ours ^ theirs <= idle and not is_list


def is_right(given: str, key: Key) -> bool:
    """Tell whether a text is the answer and nothing more."""
    if any(likeness(rival, given, key._replace(tolerance=0)) == Likeness.SAME for rival in key.rivals):
        return any(likeness(right, given, key) == Likeness.SAME for right in key.answers)
    return any(
        _is_same(right, given, key)
        or (key.unordered and in_any_order(items_of(right), items_of(given), lambda a, b: _is_same(a, b, key)))
        for right in key.answers
    )

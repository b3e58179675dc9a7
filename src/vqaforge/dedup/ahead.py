"""Comparing the likely pairs on every core, before the images are sorted out one after another."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from functools import partial
from itertools import groupby
from pathlib import Path

from PIL import Image

from vqaforge.dedup.entry import Entry
from vqaforge.dedup.find import Compare, sort_out
from vqaforge.dedup.settings import DedupSettings
from vqaforge.dedup.verdict import Verdict
from vqaforge.dedup.words import Match
from vqaforge.images.decode import decode_image

_Pair = tuple[Entry, Entry, Match]


def compared_ahead(
    entries: Sequence[Entry], settings: DedupSettings, files: Mapping[str, Path], pool: Executor
) -> Compare:
    """A comparer that knows the pairs which would come up if no image were a copy. It works out any other itself."""
    from vqaforge.dedup.compare import Comparer

    pairs: list[_Pair] = []

    def note(one: Entry, other: Entry, match: Match) -> Verdict:
        pairs.append((one, other, match))
        return Verdict(True)

    sort_out(entries, settings, note)
    batches = [list(batch) for _, batch in groupby(pairs, lambda pair: pair[0].id)]
    needed = ({entry.id: files[entry.id] for pair in batch for entry in pair[:2]} for batch in batches)
    verdicts = (verdict for batch in pool.map(_compare, batches, needed) for verdict in batch)
    known = {(one.id, other.id): verdict for (one, other, _), verdict in zip(pairs, verdicts, strict=True)}
    here = Comparer(partial(_load, files))
    return lambda one, other, match: known.get((one.id, other.id)) or here(one, other, match)


def _compare(pairs: list[_Pair], files: Mapping[str, Path]) -> list[Verdict]:
    from vqaforge.dedup.compare import Comparer

    compare = Comparer(partial(_load, files))
    return [compare(*pair) for pair in pairs]


def _load(files: Mapping[str, Path], id_: str) -> Image.Image:
    return decode_image(files[id_].read_bytes())

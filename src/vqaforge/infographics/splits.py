"""Sharing images among the splits, a whole family at a time."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping

from vqaforge.digest import seed_from
from vqaforge.sections import SplitSettings


def assign_splits(
    families: Mapping[str, str], settled: Mapping[str, str], shares: SplitSettings, seed: int
) -> dict[str, str]:
    """The split of each family, given each image's family and the splits that earlier releases settled for some.

    The others go, in a seeded order, to a split that has room for them, so that the shares are met by image.
    """
    sizes = Counter(families.values())
    splits = {family: settled[family] for family in sizes if family in settled}
    room = {name: share * len(families) for name, share in shares.model_dump().items() if share}
    for family, split in splits.items():
        room[split] = room.get(split, 0) - sizes[family]
    draws = {family: seed_from("split", seed, family) for family in sizes.keys() - splits.keys()}
    for family in sorted(draws, key=lambda family: (-sizes[family], draws[family])):
        size = sizes[family]
        # One family is not to make up most of a small split, whose score would then be that of one template.
        fitting = {name: left for name, left in room.items() if left >= (2 * size if size > 1 else 1)}
        point = draws[family] % 10**6 / 10**6 * sum(fitting.values())
        chosen = max(room, key=lambda name: room[name])
        for name, left in fitting.items():
            if (point := point - left) < 0:
                chosen = name
                break
        splits[family] = chosen
        room[chosen] -= size
    return splits

"""Sharing images among the splits, a whole family at a time."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping

from vqaforge.core.digest import seed_from
from vqaforge.recipe.sections import SplitSettings
from vqaforge.release.splits import PRECEDENCE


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
    # Where the shares of a small release round to nothing, a split takes the smallest family that another can spare.
    for name in (name for name in ("train", "test", "validation") if getattr(shares, name)):
        if name not in (held := Counter(splits.values())):
            spare = (family for family in draws if held[splits[family]] > 1)
            if smallest := min(spare, key=lambda family: (sizes[family], draws[family]), default=None):
                splits[smallest] = name
    return splits


def settle(
    families: Mapping[str, str], released: Mapping[str, str], regroup: Callable[[list[str]], Mapping[str, str]]
) -> dict[str, str | None]:
    """The split of each image whose family has `released` ones, or None if it would leak wherever it went.

    Where those are of several splits, `regroup` tells the families that they make without the new images.
    """
    members: defaultdict[str, list[str]] = defaultdict(list)
    for id_, family in sorted(families.items()):
        members[family].append(id_)
    splits: dict[str, str | None] = {}
    for ids in members.values():
        old = [id_ for id_ in ids if id_ in released]
        parts = regroup(old) if len({released[id_] for id_ in old}) > 1 else dict.fromkeys(old, "")
        owners: dict[str, str] = {}
        for id_ in sorted(old, key=lambda id_: PRECEDENCE.index(released[id_])):
            owner = owners.setdefault(parts.get(id_, id_), released[id_])
            splits[id_] = owner if owner == released[id_] else None
        if owned := set(owners.values()):
            splits |= dict.fromkeys(set(ids) - set(old), owned.pop() if len(owned) == 1 else None)
    return splits

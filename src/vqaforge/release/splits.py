"""The splits of those groups of articles that nothing ties to an earlier release."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping

from vqaforge.core.digest import seed_from
from vqaforge.recipe.sections import SplitSettings

# What two splits have had stays in the first: once a model may have been trained on it, it is no test.
PRECEDENCE = ("train", "validation", "test")
LEAK = "split-leak"  # the reject reason of what can go to no split
_Topics = Counter[str]  # articles, by their topics


def drawn_split(name: str, shares: SplitSettings) -> str:
    """A split by lot, which depends on nothing but the name and the shares."""
    lot = seed_from("split", name) % 1_000_000 / 1_000_000
    return "test" if lot < shares.test else "validation" if lot < shares.test + shares.validation else "train"


def draw_splits(
    groups: Mapping[str, _Topics], lots: Mapping[str, str], taken: Mapping[str, _Topics], shares: SplitSettings
) -> dict[str, str]:
    """Each group's split, given the articles that each split has `taken` already.

    A group goes where its lot says. A split that then lacks a topic gets the smallest group that another can spare.
    """
    wanted = [name for name in ("train", "test", "validation") if getattr(shares, name)]
    held = {name: Counter(taken.get(name)) for name in wanted}
    articles = sum(topics.total() for topics in (*groups.values(), *taken.values()))
    splits = {}
    for name, topics in groups.items():
        split = lots[name]
        # One group is not to make up most of a small split, whose score would then be that of one table.
        if topics.total() > max(1, getattr(shares, split) * articles / 2):
            split = max(wanted, key=lambda one: getattr(shares, one))
        splits[name] = split
        held[split] += topics
    order = sorted(groups, key=lambda name: (groups[name].total(), seed_from("move", name)))

    def move(name: str | None, to: str) -> None:
        if name:
            held[splits[name]] -= groups[name]
            held[to] += groups[name]
            splits[name] = to

    def is_spare(name: str, topic: str) -> bool:
        own, there = groups[name], held[splits[name]]
        return 0 < 2 * own[topic] <= there[topic] and all(there[one] > count for one, count in own.items())

    for topic in sorted({topic for topics in groups.values() for topic in topics}):
        for split in (split for split in wanted if not held[split][topic]):
            move(next((name for name in order if is_spare(name, topic)), None), split)
    for split in (split for split in wanted if not held[split]):
        move(next((name for name in order if 2 * groups[name].total() <= held[splits[name]].total()), None), split)
    return splits

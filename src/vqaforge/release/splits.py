"""Choosing splits for the groups of articles that no earlier release has placed."""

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
    """Draw a split by lot, which depends on nothing but the name and the shares."""
    lot = seed_from("split", name) % 1_000_000 / 1_000_000
    return "test" if lot < shares.test else "validation" if lot < shares.test + shares.validation else "train"


def draw_splits(
    groups: Mapping[str, _Topics], lots: Mapping[str, str], taken: Mapping[str, _Topics], shares: SplitSettings
) -> dict[str, str]:
    """Choose a split for each group, given the articles that each split has `taken` already.

    A group goes where its lot says. A split that then lacks a topic gets the smallest group that another can spare.
    """
    in_use = [name for name in ("train", "test", "validation") if getattr(shares, name)]
    filled = {name: Counter(taken.get(name)) for name in in_use}
    articles = sum(topics.total() for topics in (*groups.values(), *taken.values()))
    splits = {}
    for name, topics in groups.items():
        split = lots[name]
        # One group is not to make up most of a small split, whose score would then be that of one table.
        if topics.total() > max(1, getattr(shares, split) * articles / 2):
            split = max(in_use, key=lambda one: getattr(shares, one))
        splits[name] = split
        filled[split] += topics
    order = sorted(groups, key=lambda name: (groups[name].total(), seed_from("move", name)))

    def move(name: str | None, to: str) -> None:
        if name:
            filled[splits[name]] -= groups[name]
            filled[to] += groups[name]
            splits[name] = to

    def is_spare(name: str, topic: str) -> bool:
        own, in_split = groups[name], filled[splits[name]]
        return 0 < 2 * own[topic] <= in_split[topic] and all(in_split[one] > count for one, count in own.items())

    for topic in sorted({topic for topics in groups.values() for topic in topics}):
        for split in (split for split in in_use if not filled[split][topic]):
            move(next((name for name in order if is_spare(name, topic)), None), split)
    for split in (split for split in in_use if not filled[split]):
        move(next((name for name in order if 2 * groups[name].total() <= filled[splits[name]].total()), None), split)
    return splits

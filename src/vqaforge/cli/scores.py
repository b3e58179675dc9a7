"""What `audit`, `score` and `evaluate` print."""

from __future__ import annotations

from collections import Counter
from typing import Any

from vqaforge.core.plural import counted
from vqaforge.evaluate.audit import Audit
from vqaforge.terminal import percent, percent_range, print_table, say

_SHOWN, _MOST_GROUPS = 5, 12
_TWINS = (
    ("families", "right", "Families wholly right"),
    ("twins", "original_key", "Twins answered with the original's key"),
)


def print_audit(found: Audit) -> None:
    say(f"{found.dataset.name}: {counted(len(found.dataset.entries), 'question')}; {found.summary}", style="bold")
    for kind, count in Counter(one.kind for one in found.findings).items():
        say(f"\n{kind}" + f" (the first {_SHOWN} of {count:,}; --json has all)" * (count > _SHOWN), style="bold")
        for one in [one for one in found.findings if one.kind == kind][:_SHOWN]:
            ids = ", ".join(map(str, found.ids(one)[:4])) + ", ..." * (len(one.items) > 4)
            say(f"  {f'{ids}: ' if ids else ''}{' '.join(one.detail.split())[:160]}")
    rows = [
        (name, percent(one.accuracy), percent_range(one.interval), percent(one.chance), f"{one.questions:,}")
        for name, one in sorted(found.shortcuts.items(), key=lambda one: -one[1].interval[0])[:8]
    ]
    if rows:
        say()
        print_table(("Best shortcuts", "Accuracy", "95% interval", "Chance", "Questions"), rows, right=range(1, 5))


def print_score(told: dict[str, Any]) -> None:
    say(f"{told['name']}: {counted(told['questions'], 'question')}", style="bold")
    say(", ".join(f"{count:,} {outcome}" for outcome, count in told["counts"].items() if count))
    if "every_rotation" in told:
        say(f"Right in every rotation: {percent(told['every_rotation'])}")
    for group, share, words in _TWINS:
        if told.get(group, {}).get("count"):
            one = told[group]
            say(f"{words}: {percent(one[share])} of {one['count']:,} ({percent_range(one['interval'])})")
    groups = {"all": told} | {
        f"{by.replace('_', ' ')}: {name}": one
        for by, named in told["by"].items()
        for name, one in list(named.items())[:_MOST_GROUPS]
        if len(named) > 1
    }
    say()
    _table("", groups)
    if cut := [by.replace("_", " ") for by, named in told["by"].items() if len(named) > _MOST_GROUPS]:
        say(f"Only the {_MOST_GROUPS} largest groups by {' and '.join(cut)} are shown; --json has all.", style="dim")


def print_leaderboard(board: dict[str, Any]) -> None:
    _table("Run", {one["name"]: one for one in board["runs"]})
    if with_twins := [one for one in board["runs"] if "twins" in one]:
        shares = [
            (one["name"], *(percent(one[group][share]) if one[group]["count"] else "" for group, share, _ in _TWINS))
            for one in with_twins
        ]
        say()
        print_table(("Run", *(words for _, _, words in _TWINS)), shares, right=range(1, 3))
    names = [one["name"] for one in board["runs"]]
    pairs = [one for one in board["comparisons"] if names.index(one["second"]) == names.index(one["first"]) + 1]
    rows = [
        (one["first"], one["second"], f"{one['difference']:+.1%}", percent_range(one["interval"]), f"{one['p']:.2g}")
        for one in pairs
    ]
    if rows:
        say()
        print_table(("Run", "Against", "Paired difference", "95% interval", "p"), rows, right=range(2, 5))


def _table(title: str, groups: dict[str, dict[str, Any]]) -> None:
    measures = list(next(iter(groups.values()))["intervals"])
    rows = [
        [
            name,
            f"{one['questions']:,}",
            *(t for m in measures for t in (percent(one[m]), percent_range(one["intervals"][m]))),
        ]
        for name, one in groups.items()
    ]
    names = [text for measure in measures for text in ("ANLS" if measure == "anls" else "Accuracy", "95% interval")]
    print_table((title, "Questions", *names), rows, right=range(1, 6))

"""Bars, histograms and intervals, as plain elements, so that their text keeps its size at any width."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from statistics import fmean, median

from vqaforge.core.html import Html, clip, h, percent

_MOST_BINS = 36
_STEPS = [step * 10**power for power in range(12) for step in (1, 2, 5)]


def bars(counts: Counter[str], total: int, most: int = 15) -> Html:
    """Draw a bar for each of the commonest values, with its count and its share of the total."""
    ranked = sorted(counts.items(), key=lambda one: (-one[1], one[0]))
    rows = (
        h(
            "div",
            h("span", clip(name, 160) or "(blank)", dir="auto"),
            h("span.track", h("i", style=f"width:{count / ranked[0][1]:.1%}")),
            h("span.n", count),
            h("span.n.note", percent(count / total)),
        )
        for name, count in ranked[:most]
    )
    long = any(len(name) > 40 for name, _ in ranked[:most])
    return h("div.bars" + ".long" * long, rows)


def histogram(values: Sequence[int], unit: str) -> Html:
    """Draw a histogram. Its last bin takes in the largest hundredth, which would otherwise flatten the rest."""
    ordered = sorted(values)
    end = max(ordered[int(0.99 * len(ordered))], min(ordered[-1], ordered[0] + 7))
    step = next(step for step in _STEPS if end // step < _MOST_BINS)
    last = end // step
    counts = Counter(min(value // step, last) for value in ordered)
    bins = range(min(counts), max(last, min(counts) + 7) + 1)
    every, tallest = next(step for step in _STEPS if len(bins) <= 8 * step), max(counts.values())

    def column(at: int) -> Html:
        label = f"{at * step:,}" + f" to {(at + 1) * step - 1:,}" * (step > 1)
        label = f"{at * step:,} or more" if at == last and ordered[-1] // step > last else label
        bar = h("i", style=f"height:{counts[at] / tallest:.1%}") if counts[at] else None
        return h("div", bar, at % every == 0 and h("span", at * step), title=f"{label} {unit}: {counts[at]:,}")

    caption = f"Mean {fmean(ordered):,.1f}, median {median(ordered):,g}, from {ordered[0]:,} to {ordered[-1]:,} {unit}."
    caption += f" The last bar is for {last * step:,} or more." * (ordered[-1] // step > last)
    plot = h("div.histogram", h("small", tallest), map(column, bins), role="img", aria_label=caption)
    return h("div", h("p.note", caption), plot)


def interval(value: float | None, ends: Sequence[float], chance: float | None = None) -> Html:
    """Draw a dot on its interval, on a scale from 0 to 1, with a tick for chance."""
    return h(
        "span.interval",
        h("i", style=f"left:{ends[0]:.1%};right:{1 - ends[1]:.1%}"),
        chance is not None and h("u", style=f"left:{chance:.1%}"),
        value is not None and h("b", style=f"left:{value:.1%}"),
    )


def span(ends: Sequence[float] | None, form: str = ".1%") -> str:
    """Format an interval as `low to high`."""
    return " to ".join(format(end, form) for end in ends) if ends else "–"

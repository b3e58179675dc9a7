"""What `vqaforge votes` and `vqaforge revise` print."""

from __future__ import annotations

from typing import Any

from vqaforge.cli.output import percent, percent_range, print_error, print_json, print_table, say
from vqaforge.review.revise import Revised

_CHANGES = {
    "valid": "passed as they were",
    "edited": "edited",
    "proofs_lost": "of those lost their proof",
    "written": "written by reviewers",
    "rescued": "taken from the filter's rejects",
    "unreviewed": "kept without a complete review",
    "dropped": "dropped",
    "disputed": "held back until they are decided",
    "left_out": "left out for want of a review",
    "rejected_images": "images rejected",
    "disputed_images": "rejected images kept until they are decided",
}
_STATUSES = ("reviewed", "valid", "edited", "dropped", "disputed")


def print_results(found: dict[str, Any]) -> None:
    """The figures of the results page."""
    valid, human = found["valid"], found["human"]["all"]
    sampled = f", a random sample of {found['population']:,}" * (found["planned"] < found["population"])
    say(f"{found['release']}: {valid['reviewed']:,} of {found['planned']:,} questions reviewed{sampled}", style="bold")
    groups = {"the release's": valid, "the filter's rejects": found["rejects"], "written in review": found["written"]}
    groups |= {f"{by}: {name}": one for by, named in found["by"].items() for name, one in named.items()}
    if rows := [
        (name, percent(one["share"]), percent_range(one["interval"]), *(f"{one[status]:,}" for status in _STATUSES))
        for name, one in groups.items()
        if one["reviewed"]
    ]:
        say()
        print_table(("Questions", "Valid share", "95% interval", *map(str.title, _STATUSES)), rows, right=range(1, 8))
    say()
    if images := found["images"]:
        rejected = f"{sum(images['rejected'].values()):,} rejected, {found['written']['all']:,} questions written"
        say(f"Images: {images['finished']:,} of {images['planned']:,} finished, {rejected}")
    if human["answers"]:
        nearness = "" if human["anls"] is None else f"; ANLS {human['anls']:.2f}"
        share = f"{percent(human['accuracy'])} ({percent_range(human['interval'])})"
        say(f"Human accuracy: {share} in {human['answers']:,} blind answers{nearness}")
    for name, one in found["agreement"].items():
        if one["value"] is not None:
            measure = "ANLS" if one["measure"] == "anls" else "Fleiss' kappa"
            say(f"Agreement on {name.replace('_', ' ')}: {measure} {one['value']:.2f}, on {one['items']:,} questions")
    people = [
        [one[name] for name in ("name", "votes", "written", "decisions")]
        + ["{} of {}".format(*one[name]) if one[name][1] else "" for name in ("known_answers", "known_verdicts")]
        for one in found["reviewers"]
    ]
    if people:
        say()
        header = ("Reviewer", "Votes", "Written", "Decisions", "Known answers", "Known verdicts")
        print_table(header, people, right=range(1, 6))


def print_revision(revised: Revised, as_json: bool) -> None:
    """The new release, and how it differs from its build."""
    release, counts, manifest = revised.release, revised.counts, revised.release.manifest
    if not revised.latest:
        remedy = f"Revise that one too, or accept this one: vqaforge promote {release.label}"
        print_error(f"The name {manifest.name} still stands for another build.", remedy, "warning")
    if as_json:
        told = {"release": str(release.path), "version": manifest.version, "parent": manifest.parent}
        return print_json(
            told | {"questions": manifest.counts["questions"], **{name: counts[name] for name in _CHANGES}}
        )
    for name, meaning in _CHANGES.items():
        if counts[name]:
            say(f"{counts[name]:>9,} {meaning}")
    known = " (made before, from the same decisions)" * revised.existed
    say(f"\n{manifest.counts['questions']:,} questions in {release.label}{known}", style="bold")
    return say(f"  {release.path}")

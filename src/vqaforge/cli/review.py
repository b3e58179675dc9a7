"""The commands of a review: `review`, `invite`, `votes` and `revise`."""

from __future__ import annotations

import math
import signal
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated, Any

import typer

from vqaforge.cli.options import Json, ReleaseName, StoreOption, store_option
from vqaforge.core.errors import UsageError
from vqaforge.core.plural import counted
from vqaforge.terminal import console, percent, percent_range, print_error, print_json, print_table, print_warning, say

if TYPE_CHECKING:
    from vqaforge.review.items import ReviewPlan
    from vqaforge.review.log import ReviewTarget
    from vqaforge.review.revise import Revised
    from vqaforge.review.service import ReviewService

Reviewers = Annotated[
    int | None, typer.Option(min=1, max=99, metavar="N", help="Votes on each question. Default: as before, at first 1.")
]
Url = Annotated[str | None, typer.Option("--url", metavar="URL", help="The address at which reviewers reach the app.")]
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
_SINGULARS = {
    "valid": "passed as it was",
    "proofs_lost": "of those lost its proof",
    "disputed": "held back until it is decided",
    "rejected_images": "image rejected",
    "disputed_images": "rejected image kept until it is decided",
}
_STATUSES = ("reviewed", "valid", "edited", "dropped", "disputed")


def review(
    release: ReleaseName,
    store: StoreOption = None,
    port: Annotated[int, typer.Option(min=0, max=65535)] = 4300,
    host: Annotated[str, typer.Option(help="Beyond loopback, each reviewer needs a link.")] = "127.0.0.1",
    url: Url = None,
    reviewers: Reviewers = None,
    sample: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="Review only N questions, at random; 0 for all.")
    ] = None,
    rejects: Annotated[
        float | None, typer.Option(min=0, max=1, metavar="SHARE", help="Mix in this share of what the filter refused.")
    ] = None,
    known: Annotated[
        str | None, typer.Option(metavar="N|FILE", help="Test reviewers on N proved questions, or on those listed.")
    ] = None,
    lapse: Annotated[
        float | None, typer.Option(min=0.01, max=10_000, metavar="MINUTES", help="Idle time until an item goes back.")
    ] = None,
) -> None:
    """Review and write questions in the browser, until Ctrl-C. A release's settings stay as they last were."""
    from vqaforge.review import serve
    from vqaforge.review.access import Access
    from vqaforge.review.gold import choose_gold
    from vqaforge.review.items import Catalogue, save_plan
    from vqaforge.review.log import open_review
    from vqaforge.review.service import ReviewService

    if math.isnan((rejects or 0) + (lapse or 0)) or not host:
        raise UsageError("--rejects and --lapse take numbers, and --host an address.")
    access = Access(host, url and serve.check_url(url))
    with open_review(release, store, create=True) as target, serve.reserved(access, port, target) as listener:
        catalogue = Catalogue(target.base)
        gold = choose_gold(catalogue, known) if known else None
        plan = _plan(target, reviewers=reviewers, sample=sample, rejects=rejects, known=gold, lapse=lapse)
        service = ReviewService(catalogue, target.log, plan)
        save_plan(target.log, target.base.manifest.version, plan)

        def ready() -> None:
            _introduce(target, service)
            where = f"{target.named.label}{store_option(store)}"
            if store is None and "/" in release:
                where = release
            if access.by_token:
                say(f"Each reviewer needs a link:  vqaforge invite {where} NAME")
            say(f"Make the next release:       vqaforge revise {where}")
            say(f"\nReview at {listener.address} (Ctrl-C stops)", style="bold")

        signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the last votes reach a bucket
        with suppress(KeyboardInterrupt), target.log_file.kept_in_step(print_warning):
            serve.run(service, access, listener, ready)


def invite(
    release: ReleaseName,
    names: Annotated[list[str], typer.Argument(metavar="NAME...", help="The reviewers.")],
    store: StoreOption = None,
    url: Url = None,
    decides: Annotated[bool, typer.Option("--decides", help="Let them settle disputes too.")] = False,
    revoke: Annotated[bool, typer.Option("--revoke", help="End their links instead.")] = False,
    as_json: Json = False,
) -> None:
    """Make a link of their own for each reviewer. It ends any earlier one, and is shown only now."""
    from vqaforge.review import reviewers
    from vqaforge.review.log import open_review
    from vqaforge.review.serve import check_served_here, check_url

    with open_review(release, store, create=not revoke) as target, target.log.transaction():
        check_served_here(target)
        if revoke:
            links = dict.fromkeys(reviewers.revoke(target.log, name) for name in dict.fromkeys(names))
        elif address := check_url(url) if url else target.log.fact("links"):
            tokens = dict(reviewers.invite(target.log, name, decides) for name in names)
            links = {name: f"{address}#token={token}" for name, token in tokens.items()}
        else:
            remedy = "Start `vqaforge review` with --host or --url first, or give --url here."
            raise UsageError("The address for the links is not known; on loopback a name is enough.", remedy)
    if as_json:
        return print_json([{"name": name, "link": link} for name, link in links.items()])
    for name, link in links.items():
        say(f"{name}: {link or 'the link is ended'}")
    return None


def votes(
    release: ReleaseName,
    store: StoreOption = None,
    reviewers: Reviewers = None,
    history: Annotated[bool, typer.Option("--history", help="Print every action, as a line of JSON.")] = False,
    as_json: Json = False,
) -> None:
    """Say what the review has found: the valid share, agreement, and human accuracy."""
    from vqaforge.review.items import Catalogue, Scope
    from vqaforge.review.log import open_review
    from vqaforge.review.results import results
    from vqaforge.review.state import ReviewState

    with open_review(release, store, create=False) as target:
        if history:
            for action in target.log.actions():
                print_json(action.to_json())
            return
        plan = _plan(target, reviewers=reviewers)
        scope = Scope(catalogue := Catalogue(target.base), plan)
        found = results(ReviewState(catalogue, target.log.actions(), plan), scope, plan)
    (print_json if as_json else print_results)(found)


def revise(
    release: ReleaseName,
    store: StoreOption = None,
    reviewers: Reviewers = None,
    only_reviewed: Annotated[
        bool, typer.Option("--only-reviewed", help="Leave out the questions that no review has passed.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Make the next release from the reviewers' decisions."""
    from vqaforge.review.log import open_review
    from vqaforge.review.revise import revise as make

    with open_review(release, store, create=False) as target, console(stderr=True).status("proving edits, copying"):
        revised = make(target, _plan(target, reviewers=reviewers), only_reviewed=only_reviewed)
    print_revision(revised, as_json)


def _plan(target: ReviewTarget, **given: object) -> ReviewPlan:
    from vqaforge.review.items import last_plan

    plan = last_plan(target.log, target.base.manifest.version)
    return plan.model_copy(update={name: value for name, value in given.items() if value is not None})


def _introduce(target: ReviewTarget, service: ReviewService) -> None:
    plan, scope, state = service.plan, service.scope, service.state
    refused = sum(bool(item.refused) for item in scope.questions)
    done = sum(state.outcome(state.items[item.key]).status != "open" for item in scope.questions)
    sampled = f" of {scope.population:,}, at random (--sample 0 for all)" * (
        len(scope.questions) - refused < scope.population
    )
    parts = [
        counted(len(scope.images), "image") * bool(scope.images),
        f"{counted(len(scope.questions) - refused, 'question')}{sampled}" * bool(scope.questions),
        f"{refused:,} of the filter's rejects" * bool(refused),
        counted(len(plan.known), "with a known answer", "with known answers") * bool(plan.known),
    ]
    if target.base != target.named:
        say(f"{target.named.label} is a revision, so the review goes on with its build.")
    say(f"{target.base.label}: {', '.join(filter(None, parts)) or 'nothing to review'}.")
    each = "1 reviewer (--reviewers 3 for a majority)" if plan.reviewers == 1 else f"{plan.reviewers} reviewers"
    say(f"Each question goes to {each}." + f" {counted(done, 'has its', 'have their')} votes already." * bool(done))
    say(f"Every action is kept in {target.log_file.address}\n")
    if plan.rejects and not refused:
        print_error("--rejects mixes in nothing: that share of the filter's rejects is none.", label="warning")


def print_results(found: dict[str, Any]) -> None:
    valid, human = found["valid"], found["human"]["all"]
    sampled = f", a random sample of {found['population']:,}" * (found["planned"] < found["population"])
    planned = counted(found["planned"], "question")
    say(f"{found['release']}: {valid['reviewed']:,} of {planned} reviewed{sampled}", style="bold")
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
        written = counted(found["written"]["all"], "question")
        rejected = f"{sum(images['rejected'].values()):,} rejected, {written} written"
        say(f"Images: {images['finished']:,} of {images['planned']:,} finished, {rejected}")
    if human["answers"]:
        nearness = "" if human["anls"] is None else f"; ANLS {human['anls']:.2f}"
        share = f"{percent(human['accuracy'])} ({percent_range(human['interval'])})"
        say(f"Human accuracy: {share} in {counted(human['answers'], 'blind answer')}{nearness}")
    for name, one in found["agreement"].items():
        if one["value"] is not None:
            measure = "ANLS" if one["measure"] == "anls" else "Fleiss' kappa"
            items = counted(one["items"], "question")
            say(f"Agreement on {name.replace('_', ' ')}: {measure} {one['value']:.2f}, on {items}")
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
            say(f"{counts[name]:>9,} {_SINGULARS.get(name, meaning) if counts[name] == 1 else meaning}")
    known = " (made before, from the same decisions)" * revised.existed
    say(f"\n{counted(manifest.counts['questions'], 'question')} in {release.label}{known}", style="bold")
    return say(f"  {release.path}")

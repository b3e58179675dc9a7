"""Proving a question again, with other options or on other figures."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from random import Random

from vqaforge.core.errors import Rejected
from vqaforge.proof.data import LETTERS, Answer, Errors, Proof, Sources, Witness
from vqaforge.proof.long_search import LongSearch, search_further
from vqaforge.proof.prover import Proved, replay, shared_results
from vqaforge.proof.query import Query
from vqaforge.proof.sandbox import Sandbox
from vqaforge.proof.uncertainty import OptionSpacing, check_reading
from vqaforge.proof.witnesses import Edits

_MOST_OFFERED = 6


def reprove(
    proof: Proof,
    values: Sequence[Answer],
    answer: str,
    sources: Sources,
    errors: Errors | None,
    *,
    single: bool = False,
) -> Proof:
    """Prove the same query for these options and this key, or raise `Rejected`. Witnesses that still serve are kept."""
    key = _key(proof)
    if values[LETTERS.index(answer)] != key:
        raise Rejected("wrong-key", f"the query gives {key}, not option {answer}")
    edits_for: dict[str, dict[Answer, Edits]] = {name: {} for name in sources}
    for witness in proof.witnesses:
        edits_for[witness.source][proof.values[LETTERS.index(witness.option)]] = witness.edits
    if new := [value for value in values if value not in proof.values]:
        for name, more in _search_for(new, proof, sources, errors).items():
            edits_for[name] = more | edits_for[name]
    wrong = [(letter, value) for letter, value in zip(LETTERS, values, strict=True) if letter != answer]
    for name, (_, value) in ((name, option) for name in sources for option in wrong):
        if value not in edits_for[name]:
            raise Rejected("no-witness", f"no believable edit to source {name} was found that gives {value}")
    witnesses = tuple(Witness(name, edits_for[name][value], letter) for name in sources for letter, value in wrong)
    replay(new_proof := Proof(proof.sql, tuple(values), witnesses), answer, sources, errors=errors, single=single)
    return new_proof


def prove_again(
    proof: Proof,
    answer: str,
    sources: Sources,
    may_offer: Callable[[Answer, Sequence[Answer]], bool],
    *,
    single: bool = False,
) -> Proved:
    """Prove a query on other figures, which make another option right, or raise `Rejected`.

    An option that will not do any more gives way to the nearest value that has witnesses and may stand beside the rest.
    """
    query, rng = Query(proof.sql), Random(0)
    with closing(Sandbox(sources)) as sandbox:
        key, reads = query.first_answer(sandbox), sandbox.reads
        wrong = [value for value in proof.values if value != key]

        def is_wanted(value: Answer) -> bool:
            return value in wrong or may_offer(value, [key])

        searches = {name: LongSearch(sandbox, query, name, key, is_wanted, rng) for name in sources}
        for name, search in searches.items():
            search.recall(one.edits for one in proof.witnesses if one.source == name)
        for search in searches.values() if not _shared(searches) >= {*wrong} else ():
            if search.explore() and not search.has(wrong):
                search.deepen(wrong)
                search.solve(wrong)
        kept = [key]
        for value in wrong:
            kept += [value] * (value in _shared(searches) and may_offer(value, kept))
        if len(kept) < len(LETTERS) and len(shared_results(key, [*searches.values()], rng, None)) < 2 * len(LETTERS):
            search_further([*searches.values()])
    values = list(proof.values)
    for lost in (value for value in wrong if value not in kept):
        spare = [one for one in sorted(_shared(searches)) if may_offer(one, kept)]
        if not spare:
            raise Rejected("no-witness", "fewer than three other answers are possible in every source")
        kept.append(min(spare, key=lambda one: rng.random() if isinstance(one, str) else abs(one - float(lost))))
        values[proof.values.index(lost)] = kept[-1]
    lettered = [(letter, value) for letter, value in zip(LETTERS, values, strict=True) if letter != answer]
    witnesses = (
        Witness(name, one.witnesses[value], letter) for name, one in searches.items() for letter, value in lettered
    )
    replay(new_proof := Proof(proof.sql, tuple(values), tuple(witnesses)), answer, sources, single=single)
    return Proved(new_proof, answer, reads)


def _shared(searches: Mapping[str, LongSearch]) -> set[Answer]:
    return set.intersection(*(set(search.witnesses) for search in searches.values()))


def other_options(proof: Proof, sources: Sources, errors: Errors | None) -> list[Answer]:
    """Suggest wrong options that the proof lacks and that have a witness in every source, the nearest first."""
    key = _key(proof)
    with _searches(proof, sources, errors, _plausible(proof, sources)) as (searches, spacing):
        values = shared_results(key, [*searches.values()], Random(0), spacing)
    values = [value for value in values if not spacing or all(spacing.apart(value, old) for old in proof.values)]
    nearest = sorted(values, key=lambda value: 0 if isinstance(value, str) else abs(value - float(key)))
    return [value for value in nearest if value not in proof.values][:_MOST_OFFERED]


def _search_for(
    new: list[Answer], proof: Proof, sources: Sources, errors: Errors | None
) -> dict[str, dict[Answer, Edits]]:
    """Search as `other_options` does, so that all that it offers is found again, and then for the new values alone."""
    with _searches(proof, sources, errors, _plausible(proof, sources)) as (searches, spacing):
        shared_results(_key(proof), [*searches.values()], Random(0), spacing)
        edits_for = {name: search.witnesses for name, search in searches.items()}
    if all(value in one for one in edits_for.values() for value in new):
        return edits_for
    with _searches(proof, sources, errors, lambda _: True) as (searches, _):
        for name, search in searches.items():
            if not all(value in edits_for[name] or search.aim(value) for value in new):
                search.deepen(new)
                search.widen()
                search.solve(new)
            edits_for[name] = search.witnesses | edits_for[name]
    return edits_for


@contextmanager
def _searches(
    proof: Proof, sources: Sources, errors: Errors | None, eligible: Callable[[Answer], bool]
) -> Iterator[tuple[dict[str, LongSearch], OptionSpacing | None]]:
    sources = {name: replace(data, measures=_rewritten(proof, name, sources)) for name, data in sources.items()}
    query, rng = Query(proof.sql), Random(0)
    with closing(Sandbox(sources)) as sandbox:
        key = query.first_answer(sandbox)
        spacing = check_reading(query, sources, sandbox.reads, key, errors) if errors else None

        def offered(value: Answer) -> bool:
            return isinstance(value, str) == isinstance(key, str) and eligible(value)

        searches = {name: LongSearch(sandbox, query, name, key, offered, rng) for name in sources}
        for search in searches.values():
            search.explore()
        yield searches, spacing


def _key(proof: Proof) -> Answer:
    """Return the proof's key, which is the one value without a witness."""
    wrong = {witness.option for witness in proof.witnesses}
    if len(right := [value for letter, value in zip(LETTERS, proof.values, strict=False) if letter not in wrong]) != 1:
        raise Rejected("no-witness", "the proof did not hold before the edit")
    return right[0]


def _rewritten(proof: Proof, source: str, sources: Sources) -> tuple[str, ...]:
    """Infer a source's measures, which a release does not record: the columns that a witness does more than swap."""
    data, names = sources[source], set()
    for witness in (one for one in proof.witnesses if one.source == source):
        for name in {name for _, name, _ in witness.edits}:
            edits = [(data.column(name)[row], value) for row, column, value in witness.edits if column == name]
            if {old for old, _ in edits} != {value for _, value in edits}:
                names.add(name)
    return tuple(sorted(names))


def _plausible(proof: Proof, sources: Sources) -> Callable[[Answer], bool]:
    """Make a test for a new option: it must share the options' column, if any, and be negative only if one is."""
    columns = (set(data.column(name)) for data in sources.values() for name in data.columns)
    pool = next((cells for cells in columns if cells.issuperset(proof.values)), None)
    signed = any(not isinstance(value, str) and value < 0 for value in proof.values)
    return lambda value: value in pool if pool else isinstance(value, str) or signed or value >= 0

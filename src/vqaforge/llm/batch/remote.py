"""The Batch API. A batch is recorded before it is created, so no crash can make a rerun pay for it again."""

from __future__ import annotations

import time
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import get_args

from vqaforge.core.errors import Paused, VqaforgeError
from vqaforge.core.json_fields import field, parse_json
from vqaforge.llm.batch import lines
from vqaforge.llm.batch.api import BatchApi
from vqaforge.llm.batch.backlog import Backlog
from vqaforge.llm.batch.lines import outcome_of_line
from vqaforge.llm.batch.state import BatchState, Out, Setback
from vqaforge.llm.call import Role
from vqaforge.llm.client import ModelClient, ModelClients
from vqaforge.llm.errors import DIALECT, FATAL, PASSING, Fault, explain, fault_of
from vqaforge.llm.pending import PendingRequest
from vqaforge.llm.reply_handler import ReplyHandler
from vqaforge.llm.request_body import Completion
from vqaforge.store.locks import hold

_TRIES = 3
_UNANSWERED = Fault("server", "its batch ended without a reply to it")
FIRST_POLL, LAST_POLL = 1.0, 60.0
_FINAL = ("completed", "failed", "expired", "cancelled")


def take_in(
    out: Out, batch: object, api: BatchApi, lane: ModelClient, ledger: BatchState, intake: ReplyHandler
) -> list[Setback]:
    """Store its replies. A request that is then neither stored nor failed goes into the next batch."""
    faults: dict[str, Fault] = {}
    with intake.batch():
        for file in filter(None, (field(batch, str, name) for name in ("output_file_id", "error_file_id"))):
            for record in map(parse_json, api.download(file)):
                ticket = ledger.ticket(field(record, str, "custom_id") or "", out.file)
                outcome = outcome_of_line(record, lane.target.key_env)
                if ticket and isinstance(outcome, Completion) and not intake.is_settled(ticket.key):
                    lane.watch_cap(ticket, outcome, out.dialect)
                    intake.accept(ticket, outcome)
                elif ticket and isinstance(outcome, Fault):
                    faults[ticket.key] = outcome
        if field(batch, str, "status") != "completed":  # what is left was never tried
            return []
        return list(_setbacks(out, faults, lane, ledger, intake))


def _setbacks(
    out: Out, faults: dict[str, Fault], lane: ModelClient, ledger: BatchState, intake: ReplyHandler
) -> Iterator[Setback]:
    for ticket in ledger.tickets(out.file):
        if intake.replies.get(ticket.key):
            continue
        fault, tries = faults.get(ticket.key, _UNANSWERED), ledger.setback(ticket.key).tries + 1
        if other := lane.after(out.dialect, fault.kind):
            lane.adopt(other)
            continue
        if not intake.is_settled(ticket.key):
            _unanswered(ticket, fault, tries, lane, intake)
        yield Setback(ticket.key, tries, intake.failure(ticket.key))


def _unanswered(ticket: PendingRequest, fault: Fault, tries: int, lane: ModelClient, intake: ReplyHandler) -> None:
    if fault.kind in FATAL or fault.kind in DIALECT:
        intake.stop(explain(fault, ticket.role, lane.target))
    if tries == 1:  # later batches hold the hard cases only
        intake.blame(ticket, fault)
    if tries >= _TRIES or fault.kind not in PASSING:
        intake.give_up(ticket.key, f"{ticket.prompt}: {fault}")


class Batches:
    """The batches of a store, for one round."""

    def __init__(self, ledger: BatchState, intake: ReplyHandler, lanes: ModelClients) -> None:
        self._ledger, self._intake, self._lanes = ledger, intake, lanes
        self._lock = partial(hold, intake.store, "batches")  # against other builds
        self._deadline: float | None = None
        self._max_lines, self._queue_is_full = lines.MAX_LINES, False
        self._mine: dict[str, Out] = {}  # those at an address that this run has, by file

    def holds(self, key: str) -> bool:
        return bool(self._mine and self._ledger.files_with(key) & self._mine.keys())

    def collect(self) -> None:
        """Take in every batch that has ended."""
        if self._ledger.batches():
            with self._lock():
                for out in self._ledger.batches():
                    if found := self._api(out):
                        self._look_at(out, *found)
                    else:
                        self._intake.tell(f"The batch {out.id} is out at {out.address}, which this run does not use.")
        self._count()
        self._intake.check()

    def see_through(self, backlog: Backlog) -> None:
        """Send what the budget allows and wait, until nothing is left. Raises `Paused`."""
        for key in backlog.places:
            if why := self._ledger.setback(key).why:
                self._intake.give_up(key, why)
        while backlog:
            packer = lines.Packer(self._intake, self._lanes, self._max_lines)
            with self._lock():
                self._count()
                backlog.sift()
                for parcel in packer.parcels(request for request in backlog if not self.holds(request.key)):
                    self._send(parcel)
                    if self._queue_is_full:
                        break
            if not self.wait(backlog) and packer.unaffordable is not None:
                raise self._intake.purse.pause(packer.unaffordable)

    def wait(self, backlog: Backlog) -> bool:
        """Until none of the backlog is out; False if none was. Raises `Paused` after `batch_wait` seconds."""
        awaited = {file for key in backlog.places for file in self._ledger.files_with(key)} & self._mine.keys()
        if awaited and not self._deadline:
            self._deadline = time.monotonic() + self._intake.settings.batch_wait
        pause = FIRST_POLL
        while out := [self._mine[file] for file in sorted(awaited & self._mine.keys())]:
            names = ", ".join(one.id for one in out[:3]) + ", …" * (len(out) > 3)
            what = f"{sum(one.lines for one in out):,} requests are out with the Batch API ({names})"
            if (left := (self._deadline or 0) - time.monotonic()) <= 0:
                raise Paused(f"{what}.", "Run the same command again later to take in the replies; allow 24 hours.")
            self._intake.tell(f"{what}. It is safe to stop, and to run the same command later.")
            self._intake.stopping.wait(min(pause, left))
            pause = min(LAST_POLL, pause * 1.5)
            self.collect()
        backlog.sift()
        return bool(awaited)

    def _count(self) -> None:
        self._mine = {out.file: out for out in self._ledger.batches() if self._api(out)}
        self._intake.purse.in_batches = sum(out.usd for out in self._mine.values())

    def _api(self, out: Out) -> tuple[BatchApi, ModelClient] | None:
        targets = {role: self._intake.settings.target(role) for role in get_args(Role)}
        for role, target in sorted(targets.items(), key=lambda item: item[1].name != out.model):
            if target.name and not target.is_local and target.address == out.address:
                return BatchApi(self._lanes[target], role, self._intake), self._lanes[target]
        return None

    def _send(self, parcel: lines.Parcel) -> None:
        self._intake.check()
        api, target = BatchApi(parcel.lane, parcel.tickets[0].role, self._intake), parcel.lane.target
        file = api.upload(parcel.file)
        out = Out(file, target.address, target.name, parcel.dialect, time.time(), len(parcel.tickets), parcel.usd)
        self._ledger.record(out, parcel.tickets)
        if isinstance(made := api.create(out), VqaforgeError):  # surely not created
            self._ledger.close(out)
            raise made
        self._ledger.record(replace(out, id=made))
        self._count()

    def _look_at(self, out: Out, api: BatchApi, lane: ModelClient) -> None:
        if not out.id and (found := api.find(out)):
            self._ledger.record(out := replace(out, id=found))
        batch = api.retrieve(out.id) if out.id else None
        status, setbacks = field(batch, str, "status"), []
        if batch and status not in _FINAL:
            return
        if batch:
            setbacks = take_in(out, batch, api, lane, self._ledger, self._intake)
        elif out.id:
            self._intake.stop(_gone(out))
        if status == "failed":
            self._failed(out, field(batch, list, "errors", "data") or [], lane)
        elif status == "cancelled" and self._deadline:  # while this run waited: someone wants the spending to stop
            remedy = "Its replies so far are kept. Run the command again to send the rest."
            self._intake.stop(VqaforgeError(f"The batch {out.id} was cancelled.", remedy))
        self._ledger.close(out, [] if self._intake.stopping.is_set() else setbacks)
        api.delete(out.file)

    def _failed(self, out: Out, errors: list[object], lane: ModelClient) -> None:
        codes = [field(error, str, "code") for error in errors]
        if "token_limit_exceeded" in codes and out.lines > 1:
            self._max_lines, self._queue_is_full = min(self._max_lines, out.lines // 2), True
            self._intake.tell("The account's queue of batches is full, so smaller ones are sent, one at a time.")
        else:
            fault = fault_of(400, errors, lane.target.key_env)
            remedy = "Put that right and run the command again, or run it without --batch."
            self._intake.stop(VqaforgeError(f"The batch {out.id} of {out.model} failed: {fault.message}", remedy))


def _gone(out: Out) -> VqaforgeError:
    return VqaforgeError(
        f"{out.address} no longer knows the batch {out.id}, with its {out.lines:,} requests.",
        "Run the command again to send them anew. If it belongs to another key, first fetch its output file "
        "into a folder, and run with --batch DIR.",
    )

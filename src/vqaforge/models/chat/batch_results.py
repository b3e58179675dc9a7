"""What a batch that has ended comes to: replies, failures, and requests to send again."""

from __future__ import annotations

from collections.abc import Iterator

from vqaforge.loose import field, parse_json
from vqaforge.models.chat.batch_api import BatchApi
from vqaforge.models.chat.faults import DIALECT, FATAL, PASSING, Fault, explain
from vqaforge.models.chat.intake import Intake
from vqaforge.models.chat.lane import Lane
from vqaforge.models.chat.ledger import Ledger, Out, Setback
from vqaforge.models.chat.lines import outcome_of_line
from vqaforge.models.chat.ticket import Ticket
from vqaforge.models.chat.wire import Completion

_TRIES = 3
_UNANSWERED = Fault("server", "its batch ended without a reply to it")


def take_in(out: Out, batch: object, api: BatchApi, lane: Lane, ledger: Ledger, intake: Intake) -> list[Setback]:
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


def _setbacks(out: Out, faults: dict[str, Fault], lane: Lane, ledger: Ledger, intake: Intake) -> Iterator[Setback]:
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


def _unanswered(ticket: Ticket, fault: Fault, tries: int, lane: Lane, intake: Intake) -> None:
    if fault.kind in FATAL or fault.kind in DIALECT:
        intake.stop(explain(fault, ticket.role, lane.target))
    if tries == 1:  # later batches hold the hard cases only
        intake.blame(ticket, fault)
    if tries >= _TRIES or fault.kind not in PASSING:
        intake.give_up(ticket.key, f"{ticket.prompt}: {fault}")

"""Batches by hand: request files are written to a folder, and output files are taken from it."""

from __future__ import annotations

import re
import shutil
import uuid
from pathlib import Path

from vqaforge.core.digest import digest_file
from vqaforge.core.errors import Paused
from vqaforge.core.json_fields import field
from vqaforge.core.paths import printable_name
from vqaforge.llm.api_keys import without_key
from vqaforge.llm.batch import lines
from vqaforge.llm.batch.backlog import Backlog
from vqaforge.llm.batch.outputs import files_in, is_request_file, records_in
from vqaforge.llm.batch.state import FOLDER, BatchState
from vqaforge.llm.client import ModelClients
from vqaforge.llm.errors import Fault, truncation
from vqaforge.llm.pending import PendingRequest
from vqaforge.llm.replies import Reply
from vqaforge.llm.reply_handler import ReplyHandler
from vqaforge.llm.request_body import Completion
from vqaforge.llm.tokens import falls_short
from vqaforge.llm.unaddressed import UnaddressedReplies
from vqaforge.store.disk import temporary_beside

_OURS = re.compile(r"requests-[0-9a-f]{16}\.jsonl")


class Folder:
    """The folder of `--batch DIR`, for one round. Nothing in it is changed but our own request files."""

    def __init__(self, path: Path, ledger: BatchState, intake: ReplyHandler, lanes: ModelClients) -> None:
        self._path, self._ledger, self._intake, self._lanes = path, ledger, intake, lanes
        self._unaddressed = UnaddressedReplies(intake.store, intake.settings)

    def exchange(self, backlog: Backlog) -> None:
        """Take in what is there, and write what is still missing. Raises `Paused` if anything is."""
        self._path.mkdir(parents=True, exist_ok=True)
        with self._intake.batch():
            self._take_in_all(backlog)
        backlog.sift()
        self._intake.check()
        self._write(backlog)

    def _take_in_all(self, backlog: Backlog) -> None:
        faults: dict[str, tuple[PendingRequest, Fault]] = {}
        for path in files_in(self._path):
            self._take_in(path, backlog, faults)
        for key, (ticket, fault) in faults.items():  # last, since another line may hold the reply
            if key not in backlog.places or self._intake.is_settled(key):
                continue
            if fault.kind in ("too-long", "invalid"):
                self._intake.fail(ticket, fault)
            else:
                hint = ' If that lasts, set models.replies to "json" or "text".' * (fault.kind == "form")
                self._intake.tell(f"Requests that met with this error are written again: {fault}{hint}")

    def _take_in(self, path: Path, backlog: Backlog, faults: dict[str, tuple[PendingRequest, Fault]]) -> None:
        intake, unread, foreign, stale = self._intake, list[int](), 0, 0
        for number, record in records_in(path):
            key = (field(record, str, "custom_id") or "").strip()
            if key and "body" in record and "response" not in record:  # a request
                continue
            known = re.fullmatch(r"[0-9a-f]{64}", key)
            if known and intake.is_settled(key):
                continue
            if known and key not in backlog.places:
                key = self._addressed(key, backlog)
                if intake.is_settled(key):
                    continue
            ticket = self._ticket(key, backlog) if known else None
            key_env = intake.settings.target(ticket.role).key_env if ticket else ""
            outcome = lines.outcome_of_line(record, key_env)
            if not key or outcome is None or (isinstance(outcome, Fault) and outcome.status == 200):
                unread.append(number)
            elif not ticket:
                foreign += 1
            elif isinstance(outcome, Fault):
                faults[key] = ticket, outcome
            elif not (taken := self._taken(ticket, outcome, key_env)):
                intake.accept(ticket, outcome)
            elif falls_short(taken, ticket.least_input, ticket.least_kept):
                faults[key] = ticket, truncation(taken)
            else:
                stale += key in backlog.places
        name = printable_name(path)
        if unread:
            intake.tell(f"{name}: {_lines(unread)} cannot be read as batch output, with a custom_id and a response.")
        if foreign:
            intake.tell(f"{name}: {foreign:,} of its lines answer requests that this store did not write.")
        if stale:
            intake.tell(f"{name}: {stale:,} of its replies were set aside as unusable, and need new answers.")

    def _addressed(self, key: str, backlog: Backlog) -> str:
        """Return the key under which to keep a line of output, whose `custom_id` may leave out the server."""
        ours = backlog.by_unaddressed_key.get(key)
        return ours if ours and self._unaddressed.claim(backlog.get(ours)) else key

    def _taken(self, ticket: PendingRequest, completion: Completion, key_env: str) -> Reply | None:
        """The same reply, if it has been set aside. The same words after more of the prompt are another reply."""
        reply = self._intake.replies.get_aside(ticket.key, without_key(completion.text, key_env))
        return None if reply and completion.tokens and completion.tokens[0] > reply.input_tokens else reply

    def _ticket(self, key: str, backlog: Backlog) -> PendingRequest | None:
        if (ticket := self._ledger.ticket(key, FOLDER)) or key not in backlog.places:
            return ticket
        return PendingRequest.of(backlog.get(key), self._intake.settings, batch=True)

    def _write(self, backlog: Backlog) -> None:
        purse, packer = self._intake.purse, lines.Packer(self._intake, self._lanes, lines.MAX_LINES)
        written: dict[Path, int] = {}
        repairs = 0
        for parcel in packer.parcels(backlog):
            self._ledger.add(FOLDER, parcel.tickets)
            written[self._save(parcel)] = len(parcel.tickets)
            repairs += sum(ticket.attempt > 1 for ticket in parcel.tickets)
            purse.in_batches += parcel.usd
        for path in self._path.iterdir():
            if path not in written and _OURS.fullmatch(path.name) and is_request_file(path):
                path.unlink()
        if not written and packer.unaffordable is not None:
            raise purse.pause(packer.unaffordable)
        if count := sum(written.values()):
            where = next(iter(written)) if len(written) == 1 else f"{self._path}/requests-*.jsonl"
            more = f" {repairs:,} of them ask to mend a reply that could not be used." * bool(repairs)
            more += f" {len(backlog) - count:,} more did not fit the budget." * (packer.unaffordable is not None)
            raise Paused(
                f"{count:,} requests await their replies, in {where}.{more}",
                f"Have them answered as a batch, put the output files in {self._path} under any name, "
                "and run the same command again.",
            )

    def _save(self, parcel: lines.Parcel) -> Path:
        temporary = temporary_beside(self._path / "requests")
        try:
            with temporary.open("wb") as file:
                parcel.file.seek(0)
                shutil.copyfileobj(parcel.file, file)
            path = self._path / f"requests-{digest_file(temporary)[:16]}.jsonl"
            if path.exists() and not is_request_file(path):  # output was saved over it
                path.rename(self._path / f"output-{uuid.uuid4().hex[:16]}.jsonl")
            return temporary.replace(path)
        finally:
            temporary.unlink(missing_ok=True)


def _lines(numbers: list[int]) -> str:
    more = f" and {len(numbers) - 5:,} more" * (len(numbers) > 5)
    return f"line{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers[:5]))}{more}"

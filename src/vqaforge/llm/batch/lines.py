"""The JSONL of batches: packing requests into files, and reading lines of output."""

from __future__ import annotations

import json
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import IO, Any

from vqaforge.core import json_fields
from vqaforge.llm.client import ModelClient, ModelClients
from vqaforge.llm.errors import Fault, fault_of, outcome_of
from vqaforge.llm.pending import PendingRequest
from vqaforge.llm.reply_handler import ReplyHandler
from vqaforge.llm.request import Request
from vqaforge.llm.request_body import Completion, Dialect, body_of
from vqaforge.store.blobs import Blobs

MAX_LINES = 50_000
MAX_BYTES = 190_000_000
ENDPOINT = "/v1/chat/completions"


@dataclass
class Parcel:
    """One input file, for one model."""

    lane: ModelClient
    dialect: Dialect
    file: IO[bytes]
    tickets: list[PendingRequest] = field(default_factory=list)
    usd: float = 0.0


class Packer:
    """Packs as many requests as the budget allows. The caller counts a parcel in the purse before taking the next."""

    def __init__(self, intake: ReplyHandler, lanes: ModelClients, max_lines: int) -> None:
        self._intake, self._lanes, self._max_lines = intake, lanes, max_lines
        self.unaffordable: float | None = None  # the most that the first request left out can cost

    def parcels(self, requests: Iterable[Request]) -> Iterator[Parcel]:
        intake, blobs = self._intake, Blobs(self._intake.store)
        filling: dict[ModelClient, Parcel] = {}
        with ExitStack() as files:
            for request in requests:
                ticket = PendingRequest.of(request, intake.settings, batch=True, margin=intake.margins[request.model])
                if not intake.purse.fits(sum(parcel.usd for parcel in filling.values()) + ticket.most_usd):
                    self.unaffordable = ticket.most_usd
                    break
                lane = self._lanes[intake.settings.target(request.role)]
                body = body_of(request, lane.dialect, blobs)
                line = _line({"custom_id": request.key, "method": "POST", "url": ENDPOINT, "body": body})
                if len(line) > MAX_BYTES:
                    intake.fail(ticket, Fault("too-long", "the request is larger than a batch's file may be"))
                    continue
                full = filling.get(lane)
                if full and (len(full.tickets) >= self._max_lines or full.file.tell() + len(line) > MAX_BYTES):
                    with full.file:
                        yield filling.pop(lane)
                if lane not in filling:
                    file = files.enter_context(tempfile.TemporaryFile(dir=intake.store))
                    filling[lane] = Parcel(lane, lane.dialect, file)
                filling[lane].file.write(line)
                filling[lane].tickets.append(ticket)
                filling[lane].usd += ticket.most_usd
            yield from filling.values()


def outcome_of_line(record: Any, key_env: str) -> Completion | Fault | None:
    """What a line of an output or error file says; None if it is no such line."""
    response = json_fields.field(record, dict, "response") or {}
    body = response.get("body", response if "choices" in response else None)
    if body := (json_fields.parse_json(body) or body) if isinstance(body, str) else body:
        return outcome_of(json_fields.field(response, int, "status_code") or 200, body, key_env)
    if isinstance(record, dict) and record.get("error"):
        status = (
            json_fields.field(response, int, "status_code") or json_fields.field(record, int, "error", "code") or 500
        )
        return fault_of(status, record, key_env)
    return None


def _line(record: dict[str, Any]) -> bytes:
    # People and models read these files, so text stays text, but for what some readers take for a line's end.
    text = json.dumps(record, ensure_ascii=False)
    for mark in "\x85\u2028\u2029":
        text = text.replace(mark, f"\\u{ord(mark):04x}")
    return text.encode() + b"\n"

"""Stopping a run whose replies are mostly unusable, or whose calls mostly fail."""

from __future__ import annotations

from collections import defaultdict, deque
from dataclasses import dataclass
from typing import Generic, TypeVar

from vqaforge.core.errors import VqaforgeError
from vqaforge.llm.call import BadReply, Role
from vqaforge.llm.errors import Fault, explain
from vqaforge.llm.pending import PendingRequest
from vqaforge.llm.reading.reasoning import without_reasoning
from vqaforge.llm.reading.structured import read_reply
from vqaforge.llm.replies import Replies, Reply
from vqaforge.llm.settings import ModelSettings
from vqaforge.store.disk import address_of

T = TypeVar("T")
AT_START = 5
WINDOW, MOST = 36, 24


class FailureRate(Generic[T]):
    """The latest outcomes, each None or what went wrong. Those of a batch have no order, and are judged `whole`."""

    def __init__(self, *, whole: bool = False) -> None:
        self.recent: deque[T | None] = deque(maxlen=None if whole else WINDOW)
        self.sick = False
        self._whole, self._has_worked, self._grave = whole, False, 0

    @property
    def bad(self) -> list[T]:
        return [outcome for outcome in self.recent if outcome is not None]

    def note(self, outcome: T | None, *, mild: bool = False) -> None:
        """`mild` is for faults that a few neighbours may well share, such as the long tables of one article."""
        self.recent.append(outcome)
        self._has_worked |= outcome is None
        self._grave += outcome is not None and not mild
        if outcome is not None and not self._whole:
            self.sick |= len(self.bad) >= MOST or (self._grave >= AT_START and not self._has_worked)

    def conclude(self) -> None:
        """Judge a whole batch."""
        bad = len(self.bad)
        self.sick = (bad >= MOST or self._grave >= AT_START) and bad * WINDOW >= len(self.recent) * MOST


@dataclass
class _Unusable:
    key: str
    reply: Reply
    flaw: str
    set_aside: bool = False


class ReplyMonitor:
    """The health of each role's model and server."""

    def __init__(self, replies: Replies, settings: ModelSettings, *, whole: bool = False) -> None:
        self._store, self._settings, self._whole = replies, settings, whole
        self._replies: dict[Role, FailureRate[_Unusable]] = defaultdict(lambda: FailureRate(whole=whole))
        self._calls: dict[Role, FailureRate[Fault]] = defaultdict(lambda: FailureRate(whole=whole))

    def replied(self, ticket: PendingRequest, reply: Reply) -> bool:
        """False if the reply counts against its model."""
        self._calls[ticket.role].note(None)
        # Repairs are the hard cases only, and a refusal says more of the page than of the model.
        if ticket.attempt > 1 or reply.ending == "refused":
            return True
        flaw = _flaw(reply, ticket.reply_schema)
        too_long = bool(flaw) and reply.ending == "cut" and bool(without_reasoning(reply.text))
        self._replies[ticket.role].note(_Unusable(ticket.key, reply, flaw) if flaw else None, mild=too_long)
        return not flaw

    def failed(self, ticket: PendingRequest, fault: Fault) -> None:
        self._calls[ticket.role].note(fault, mild=fault.kind == "too-long")

    def verdict(self) -> VqaforgeError | None:
        """Why to stop, if at all. A sick model's unusable replies are set aside, so that they are asked again."""
        if self._whole:
            for role in self._calls:
                self._calls[role].conclude()
                self._replies[role].conclude()
        errors = [self._nonsense(role, health) for role, health in self._replies.items() if health.sick and health.bad]
        errors += [self._failing(role, health) for role, health in self._calls.items() if health.sick and health.bad]
        return errors[0] if errors else None

    def _failing(self, role: Role, health: FailureRate[Fault]) -> VqaforgeError:
        error = explain(health.bad[-1], role, self._settings.target(role))
        count = f"{len(health.bad):,} of the last {len(health.recent):,} calls failed."
        return VqaforgeError(f"{count} {error.cause}", error.remedy)

    def _nonsense(self, role: Role, health: FailureRate[_Unusable]) -> VqaforgeError:
        for one in health.bad:
            if not one.set_aside:
                self._store.set_aside(one.key, one.reply)
                one.set_aside = True
        last, remedy = health.bad[-1], "Mend the server, or choose a model that can follow the prompt"
        if last.reply.ending == "cut":
            remedy = "If the model thinks before it answers, raise models.reasoning_tokens; else choose another"
        return VqaforgeError(
            f"The {role} ({last.reply.model}) talks nonsense: {len(health.bad):,} of its last {len(health.recent):,} "
            f"replies are unusable. The last was to {last.reply.prompt}: {last.flaw}.",
            f"{remedy}. Those replies are in {address_of(self._store.aside)}, and a rerun asks for them again.",
        )


def _flaw(reply: Reply, schema: str | None) -> str:
    if schema is None and without_reasoning(reply.text):
        return ""
    try:
        read_reply(reply, schema)
    except BadReply as error:
        return str(error)
    return ""

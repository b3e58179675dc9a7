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
_MOST_AT_START = 5
_WINDOW, _MOST_IN_WINDOW = 36, 24


class FailureRate(Generic[T]):
    """Tracks whether too many recent outcomes are failures. An outcome is None for a success.

    The outcomes of a batch have no order, so with `whole` they are judged together, by `conclude`.
    """

    def __init__(self, *, whole: bool = False) -> None:
        self.recent: deque[T | None] = deque(maxlen=None if whole else _WINDOW)
        self.too_high = False
        self._whole, self._has_worked, self._severe = whole, False, 0

    @property
    def failures(self) -> list[T]:
        return [outcome for outcome in self.recent if outcome is not None]

    def record(self, outcome: T | None, *, mild: bool = False) -> None:
        """Add an outcome. A `mild` failure is one that neighbours may share, as one article's long tables do."""
        self.recent.append(outcome)
        self._has_worked |= outcome is None
        self._severe += outcome is not None and not mild
        if outcome is not None and not self._whole:
            self.too_high |= len(self.failures) >= _MOST_IN_WINDOW or (
                self._severe >= _MOST_AT_START and not self._has_worked
            )

    def conclude(self) -> None:
        failures = len(self.failures)
        self.too_high = (failures >= _MOST_IN_WINDOW or self._severe >= _MOST_AT_START) and failures * _WINDOW >= len(
            self.recent
        ) * _MOST_IN_WINDOW


@dataclass
class _Unusable:
    key: str
    reply: Reply
    flaw: str
    set_aside: bool = False


class ReplyMonitor:
    """Watches, for each role, the share of calls that fail and the share of replies that are unusable."""

    def __init__(self, replies: Replies, settings: ModelSettings, *, whole: bool = False) -> None:
        self._store, self._settings, self._whole = replies, settings, whole
        self._replies: dict[Role, FailureRate[_Unusable]] = defaultdict(lambda: FailureRate(whole=whole))
        self._calls: dict[Role, FailureRate[Fault]] = defaultdict(lambda: FailureRate(whole=whole))

    def replied(self, pending: PendingRequest, reply: Reply) -> bool:
        """Record a reply, and return False if it counts against its model."""
        self._calls[pending.role].record(None)
        # Repairs are the hard cases only, and a refusal says more of the page than of the model.
        if pending.attempt > 1 or reply.ending == "refused":
            return True
        flaw = _flaw(reply, pending.reply_schema)
        too_long = bool(flaw) and reply.ending == "cut" and bool(without_reasoning(reply.text))
        self._replies[pending.role].record(_Unusable(pending.key, reply, flaw) if flaw else None, mild=too_long)
        return not flaw

    def failed(self, pending: PendingRequest, fault: Fault) -> None:
        self._calls[pending.role].record(fault, mild=fault.kind == "too-long")

    def reason_to_stop(self) -> VqaforgeError | None:
        """Return the error to stop with, if any, and set a failing model's unusable replies aside for a rerun."""
        if self._whole:
            for role in self._calls:
                self._calls[role].conclude()
                self._replies[role].conclude()
        errors = [
            self._replies_error(role, rate) for role, rate in self._replies.items() if rate.too_high and rate.failures
        ]
        errors += [
            self._calls_error(role, rate) for role, rate in self._calls.items() if rate.too_high and rate.failures
        ]
        return errors[0] if errors else None

    def _calls_error(self, role: Role, rate: FailureRate[Fault]) -> VqaforgeError:
        error = explain(rate.failures[-1], role, self._settings.target(role))
        count = f"{len(rate.failures):,} of the last {len(rate.recent):,} calls failed."
        return VqaforgeError(f"{count} {error.cause}", error.remedy)

    def _replies_error(self, role: Role, rate: FailureRate[_Unusable]) -> VqaforgeError:
        for one in rate.failures:
            if not one.set_aside:
                self._store.set_aside(one.key, one.reply)
                one.set_aside = True
        last, remedy = rate.failures[-1], "Mend the server, or choose a model that can follow the prompt"
        if last.reply.ending == "cut":
            remedy = "If the model thinks before it answers, raise models.reasoning_tokens; else choose another"
        return VqaforgeError(
            f"The {role} ({last.reply.model}) talks nonsense: {len(rate.failures):,} of its last {len(rate.recent):,} "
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

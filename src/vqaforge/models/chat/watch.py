"""Stopping a run whose replies are mostly unusable, or whose calls mostly fail."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass

from vqaforge.errors import VqaforgeError
from vqaforge.models.chat.call import BadReply, Role
from vqaforge.models.chat.faults import Fault, explain
from vqaforge.models.chat.health import Health
from vqaforge.models.chat.reading import read_reply
from vqaforge.models.chat.reasoning import without_reasoning
from vqaforge.models.chat.replies import Replies, Reply
from vqaforge.models.chat.settings import ModelSettings
from vqaforge.models.chat.ticket import Ticket
from vqaforge.store.disk import address_of


@dataclass
class _Unusable:
    key: str
    reply: Reply
    flaw: str
    set_aside: bool = False


class Watch:
    """The health of each role's model and server."""

    def __init__(self, replies: Replies, settings: ModelSettings, *, whole: bool = False) -> None:
        self._store, self._settings, self._whole = replies, settings, whole
        self._replies: dict[Role, Health[_Unusable]] = defaultdict(lambda: Health(whole=whole))
        self._calls: dict[Role, Health[Fault]] = defaultdict(lambda: Health(whole=whole))

    def replied(self, ticket: Ticket, reply: Reply) -> bool:
        """False if the reply counts against its model."""
        self._calls[ticket.role].note(None)
        # Repairs are the hard cases only, and a refusal says more of the page than of the model.
        if ticket.attempt > 1 or reply.ending == "refused":
            return True
        flaw = _flaw(reply, ticket.reply_schema)
        too_long = bool(flaw) and reply.ending == "cut" and bool(without_reasoning(reply.text))
        self._replies[ticket.role].note(_Unusable(ticket.key, reply, flaw) if flaw else None, mild=too_long)
        return not flaw

    def failed(self, ticket: Ticket, fault: Fault) -> None:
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

    def _failing(self, role: Role, health: Health[Fault]) -> VqaforgeError:
        error = explain(health.bad[-1], role, self._settings.target(role))
        count = f"{len(health.bad):,} of the last {len(health.recent):,} calls failed."
        return VqaforgeError(f"{count} {error.cause}", error.remedy)

    def _nonsense(self, role: Role, health: Health[_Unusable]) -> VqaforgeError:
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

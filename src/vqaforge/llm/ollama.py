"""Finding out from Ollama whether it read the whole of a prompt.

It drops what does not fit from the front. So if words added at the front leave its count as it was, it never got there.
"""

from __future__ import annotations

from vqaforge.core.json_fields import field, parse_json
from vqaforge.llm.request import Request, Turn
from vqaforge.llm.server import Server

_PADDING = "Read on."


def probe_of(request: Request) -> Request:
    """The request with words before its material, and with room for one token of reply."""
    turns = list(request.turns)
    first = next(place for place, turn in enumerate(turns) if turn.speaker == "user")
    turns[first] = Turn(speaker="user", parts=(_PADDING, *turns[first].parts))
    return request.changed(turns=turns, max_tokens=1)


def context_length(server: Server, model: str) -> int:
    """Of a model that is loaded; 0 if the server does not say."""
    url = str(server.client.base_url.join("../api/ps"))
    answer = server.attempt(lambda: server.client.get(url, cast_to=bytes))
    running = parse_json(answer.decode(errors="replace")) if isinstance(answer, bytes) else None
    for loaded in field(running, list, "models") or []:
        if field(loaded, str, "name") in (model, f"{model}:latest"):
            return field(loaded, int, "context_length") or 0
    return 0

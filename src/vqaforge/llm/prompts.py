"""Prompts: loading them, replacing them, and making calls of them."""

from __future__ import annotations

import json
import tomllib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from importlib.resources import files
from string import Template
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError

from vqaforge.core.digest import digest
from vqaforge.core.errors import UsageError
from vqaforge.core.paths import user_path
from vqaforge.core.toml import read_toml
from vqaforge.llm.call import Call, Part, Role

T = TypeVar("T")
_PromptText = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100_000)]
_REPLACEABLE = {"instructions", "plain", "max_tokens"}


class Prompt(BaseModel):
    """One file of the prompts folder."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    format: Literal[1]
    name: str
    role: Role
    instructions: _PromptText
    plain: _PromptText | None = None  # for a model that cannot write JSON
    reply: str  # the JSON schema of the reply
    max_tokens: Annotated[int, Field(ge=1, le=100_000)]
    typical_tokens: int

    @property
    def version(self) -> str:
        """A hash of everything that the model is told."""
        return digest(self.instructions, self.plain, json.loads(self.reply), self.max_tokens)[:12]

    @property
    def id(self) -> str:
        return f"{self.name}@{self.version}"

    def call(
        self,
        parts: Sequence[Part],
        parse: Callable[[Any], T],
        guess: T,
        *,
        plain: Callable[[str], T] | None = None,
        **values: object,
    ) -> Call[T]:
        """Make a call of the prompt. `plain` parses the reply of a model that writes only text.

        `values` fill placeholders such as `$count`. They must never come from a page.
        """
        words, schema = self.instructions, json.loads(self.reply)
        if plain and self.plain:
            words, schema, parse = self.plain, None, plain
        filled = Template(words).safe_substitute(values)
        return Call(
            self.role, self.name, filled, tuple(parts), schema, parse, self.max_tokens, self.typical_tokens, guess
        )

    def call_for_text(self, parts: Sequence[Part], **values: object) -> Call[str]:
        return replace(self.call(parts, str, "", plain=None, **values), schema=None)


Prompts = Mapping[str, Prompt]


def quote(name: str, value: object) -> str:
    """Wrap material from a page or a model as JSON, between tags that nothing in it can close."""
    text = json.dumps(value, ensure_ascii=False).replace("<", "\\u003c")
    return f"<{name}>{text}</{name}>"


def load_prompts(replacements: Mapping[str, str] | None = None) -> dict[str, Prompt]:
    """Return every prompt by its name, with a recipe's replacements laid over the shipped ones."""
    prompts = dict(_shipped())
    for name, path in (replacements or {}).items():
        if name not in prompts:
            raise UsageError(f"The recipe has an unknown key: prompts.{name}.", f"The prompts: {', '.join(prompts)}.")
        prompts[name] = _replaced(prompts[name], path)
    return prompts


@cache
def _shipped() -> dict[str, Prompt]:
    by_name = {file.name.removesuffix(".toml"): file for file in files("vqaforge.prompts").iterdir()}
    return {
        name: Prompt(name=name, **tomllib.loads(file.read_text("utf-8")))
        for name, file in sorted(by_name.items())
        if file.name.endswith(".toml")
    }


def _replaced(shipped: Prompt, path: str) -> Prompt:
    what = f"The prompt {path}"
    remedy = f"Give prompts.{shipped.name} a TOML file with `instructions`, and perhaps `plain` and `max_tokens`."
    fields = read_toml(user_path(path), what, remedy)
    if isinstance(fields.get("format"), int) and fields["format"] > shipped.format:
        raise UsageError(f"{what} has format {fields['format']}.", "Upgrade vqaforge to read it.")
    try:
        custom = Prompt.model_validate(shipped.model_dump() | fields)
        same_reply = json.loads(custom.reply) == json.loads(shipped.reply)
    except ValidationError as error:
        first = error.errors()[0]
        raise UsageError(f"{what} has a wrong or unknown `{first['loc'][0]}`: {first['msg']}.", remedy) from None
    except ValueError:
        same_reply = False
    if not same_reply or (custom.name, custom.role) != (shipped.name, shipped.role):
        raise UsageError(f"{what} changes the role or the reply of {shipped.name}, which vqaforge relies on.", remedy)
    if not fields.keys() & _REPLACEABLE:
        raise UsageError(f"{what} changes nothing.", remedy)
    return custom

"""API keys, which are read from the environment when a call is made and removed from whatever a server says."""

from __future__ import annotations

import os
import re

from vqaforge.core.errors import UsageError

KEY_SHAPE = re.compile(r"(?<![\w-])(?:sk-|gsk_|hf_|xai-|nvapi-|AIza)[\w*-]{16,}")
# The prefixes of OpenAI's keys, and the word OpenAI in base64, which its keys of every age hold.
_OPENAI_KEY = re.compile(r"sk-(?:proj|svcacct|admin|None)-|sk-.*T3BlbkFJ")
_ECHO = re.compile(rf"{KEY_SHAPE.pattern}|(?<=Bearer )[\w*.~+/=-]{{12,}}|[\w-]{{1,20}}\*{{4,}}[\w-]*")


def check_variable(name: str) -> str:
    """Check the name of an environment variable. Errors never repeat it, since it may be the key itself."""
    if name and not re.fullmatch(r"[A-Z_][A-Z0-9_]{0,79}|[A-Za-z_][A-Za-z0-9_]{0,19}", name):
        raise UsageError(
            "A model's key_env is not the name of an environment variable.",
            'Put the key in a variable, and give only its name, in capitals: key_env = "GEMINI_API_KEY".',
        )
    return name


def read_key(variable: str) -> str:
    """Return the key in that environment variable, or "" if it is not set."""
    key = os.environ.get(variable, "").strip() if variable else ""
    if not re.fullmatch(r"[!-~]*", key):
        raise UsageError(f"{variable} holds spaces or characters that no key has.", "Set it to the key alone.")
    return key


def is_openai_key(key: str) -> bool:
    """Tell whether the key is plainly OpenAI's own. Many other services have keys that merely begin with `sk-`."""
    return _OPENAI_KEY.match(key) is not None


def without_key(text: str, variable: str, shortest: int = 12) -> str:
    """Remove the variable's key from the text. A short key stays: it is a placeholder, and may be a real word."""
    key = os.environ.get(variable, "").strip() if variable else ""
    return text.replace(key, "[key]") if len(key) >= shortest else text


def quotable(text: str, variable: str) -> str:
    """Return a server's message as one short line, without the key or anything that looks like one."""
    text = _ECHO.sub("[key]", without_key(text, variable, 6)[:2000])
    line = " ".join("".join(letter if letter.isprintable() else " " for letter in text).split())
    return line if len(line) <= 300 else f"{line[:300]}…"

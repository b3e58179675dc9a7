"""Printing. Text from pages is never read as markup or as terminal controls."""

from __future__ import annotations

import json
import re
import sys
from collections.abc import Iterable, Sequence
from textwrap import indent

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from vqaforge.core.errors import VqaforgeError

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_PIPE_WIDTH = 400


def console(*, stderr: bool = False) -> Console:
    """A console that prints what it is given."""
    stream = sys.stderr if stderr else sys.stdout
    if hasattr(stream, "reconfigure"):
        stream.reconfigure(errors="backslashreplace")
    return Console(
        stderr=stderr, markup=False, highlight=False, emoji=False, width=None if stream.isatty() else _PIPE_WIDTH
    )


def safe(text: object) -> str:
    """Without characters that a terminal would act on."""
    return _CONTROLS.sub("\ufffd", str(text))


def say(text: object = "", *, stderr: bool = False, style: str = "") -> None:
    """Print a line, unwrapped, so that a path in it can be copied."""
    console(stderr=stderr).print(safe(text), style=style, soft_wrap=True)


def print_error(cause: str, remedy: str = "", label: str = "error") -> None:
    """The cause, and under it the remedy."""
    say(f"{label}: {indent(f'{cause}{chr(10)}{remedy}', ' ' * (len(label) + 2)).strip()}", stderr=True)


def print_warning(error: VqaforgeError) -> None:
    """A fault that does not end the command."""
    print_error(error.cause, error.remedy, "warning")


def percent(share: float | None) -> str:
    """A share from 0 to 1."""
    return "-" if share is None else f"{share:.1%}"


def percent_range(interval: Sequence[float]) -> str:
    """Its interval."""
    return " to ".join(map(percent, interval))


def print_json(value: object) -> None:
    """One line of JSON, in UTF-8 whatever the locale."""
    sys.stdout.buffer.write(json.dumps(value, ensure_ascii=False).encode(errors="backslashreplace") + b"\n")


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]], right: Iterable[int] = ()) -> None:
    """A plain table. `right` lists the columns of numbers."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    numeric = set(right)
    for at, name in enumerate(header):
        table.add_column(Text(safe(name)), justify="right" if at in numeric else "left", overflow="fold")
    for row in rows:
        table.add_row(*(Text(safe(cell)) for cell in row))
    console().print(table)

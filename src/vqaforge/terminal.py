"""Printing, and a build's progress. Text from pages is never read as markup or as terminal controls."""

from __future__ import annotations

import json
import re
import sys
import time
from collections.abc import Iterable, Sequence
from textwrap import indent

from rich import box
from rich.console import Console
from rich.status import Status
from rich.table import Table
from rich.text import Text

from vqaforge.core.errors import VqaforgeError
from vqaforge.core.plural import counted
from vqaforge.llm.usage import Usage
from vqaforge.tasks.engine.progress import Progress, StageReport, cost_of

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_PIPE_WIDTH = 400
_LINE_SECONDS = 15


def console(*, stderr: bool = False) -> Console:
    """Return a console that prints what it is given, and reads no markup in it."""
    stream = sys.stderr if stderr else sys.stdout
    if hasattr(stream, "reconfigure"):
        stream.reconfigure(errors="backslashreplace")
    return Console(
        stderr=stderr, markup=False, highlight=False, emoji=False, width=None if stream.isatty() else _PIPE_WIDTH
    )


def safe(text: object) -> str:
    """Replace the characters that a terminal would act on."""
    return _CONTROLS.sub("\ufffd", str(text))


def say(text: object = "", *, stderr: bool = False, style: str = "") -> None:
    """Print a line, unwrapped, so that a path in it can be copied."""
    console(stderr=stderr).print(safe(text), style=style, soft_wrap=True)


def print_error(cause: str, remedy: str = "", label: str = "error") -> None:
    say(f"{label}: {indent(f'{cause}{chr(10)}{remedy}', ' ' * (len(label) + 2)).strip()}", stderr=True)


def print_warning(error: VqaforgeError) -> None:
    print_error(error.cause, error.remedy, "warning")


def percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"


def percent_range(interval: Sequence[float]) -> str:
    return " to ".join(map(percent, interval))


def print_json(value: object) -> None:
    """Print one line of JSON, in UTF-8 whatever the locale."""
    sys.stdout.buffer.write(json.dumps(value, ensure_ascii=False).encode(errors="backslashreplace") + b"\n")


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]], right: Iterable[int] = ()) -> None:
    """Print a plain table. `right` lists the columns of numbers."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    numeric = set(right)
    for at, name in enumerate(header):
        table.add_column(Text(safe(name)), justify="right" if at in numeric else "left", overflow="fold")
    for row in rows:
        table.add_row(*(Text(safe(cell)) for cell in row))
    console().print(table)


class TerminalProgress(Progress):
    """A spinner for the running stage, and a line for each finished one.

    With `lines`, the spinner's text is printed now and then where there is no terminal to spin in.
    """

    def __init__(self, first: str = "starting Prefect", *, lines: bool = False) -> None:
        super().__init__()
        self.reports: list[StageReport] = []
        self.status = Status(first, console=console(stderr=True))
        self._lines, self._printed = lines and not self.status.console.is_terminal, time.monotonic()

    def show(self, text: str) -> None:
        self.status.update(text)
        if self._lines and time.monotonic() > self._printed + _LINE_SECONDS:
            self._printed = time.monotonic()
            self.status.console.print(text, style="dim")

    def started(self, stage: str) -> None:
        self.status.update(stage)

    def advanced(self, stage: str, done: int, total: int | None) -> None:
        if total or done % 50 == 0:
            self.show(f"{stage}: {done:,}{f' of {total:,}' if total else ''} {self.items}")

    def answered(self, stage: str, calls: int, total: int) -> None:
        self.show(f"{stage}: {calls:,} of {counted(total, 'call')}")

    def doing(self, what: str) -> None:
        self.status.console.print(safe(what), style="dim")

    def finished(self, report: StageReport) -> None:
        self.reports.append(report)
        self.status.console.print(str(report), style="dim")
        self.status.update("finishing")

    def warn(self, message: str) -> None:
        self.status.stop()
        print_error(message, label="warning")
        self.status.start()


def print_spent(spent: Usage) -> None:
    if spent.calls:
        say(f"This run made {counted(spent.calls, 'model call')} ({cost_of(spent)}).", stderr=True)

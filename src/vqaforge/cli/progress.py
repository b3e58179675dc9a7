"""A build's progress on standard error."""

from __future__ import annotations

from rich.status import Status

from vqaforge.cli.output import console, print_error, safe
from vqaforge.tasks.engine.progress import Progress, StageReport


class TerminalProgress(Progress):
    """A spinner for the running stage, and a line for each finished one."""

    def __init__(self) -> None:
        super().__init__()
        self.reports: list[StageReport] = []
        self.status = Status("starting Prefect", console=console(stderr=True))

    def started(self, stage: str) -> None:
        self.status.update(stage)

    def advanced(self, stage: str, done: int, total: int | None) -> None:
        if total or done % 50 == 0:
            self.status.update(f"{stage}: {done:,}{f' of {total:,}' if total else ''} {self.items}")

    def answered(self, stage: str, calls: int, total: int) -> None:
        self.status.update(f"{stage}: {calls:,} of {total:,} calls")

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

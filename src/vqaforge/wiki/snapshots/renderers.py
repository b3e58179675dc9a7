"""Finding a program that draws HTML."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from typing import Literal

from vqaforge.core.errors import VqaforgeError

RendererName = Literal["imgkit", "chromium"]
_PROGRAMS: dict[RendererName, tuple[str, ...]] = {
    "imgkit": ("wkhtmltoimage",),
    "chromium": (
        "chromium",
        "chromium-browser",
        "google-chrome",
        "google-chrome-stable",
        "chrome",
        "chrome-headless-shell",
        "/Applications/Chromium.app/Contents/MacOS/Chromium",
        "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    ),
}
_INSTALL: dict[RendererName, str] = {
    "imgkit": "wkhtmltoimage (apt-get install wkhtmltopdf)",
    "chromium": "Chromium (apt-get install chromium; set VQAFORGE_CHROMIUM if it is not on PATH)",
}


@dataclass(frozen=True)
class Renderer:
    name: RendererName
    path: str
    version: str


def find_renderer(choice: Literal["auto", "imgkit", "chromium"]) -> Renderer:
    """The renderer that was asked for. `auto` takes wkhtmltoimage where it works, else Chromium."""
    if os.name != "posix":
        raise VqaforgeError("Snapshots need Linux or macOS.", "On Windows, run the build under WSL.")
    names: list[RendererName] = list(_PROGRAMS) if choice == "auto" else [choice]
    faults = []
    for name in names:
        named = os.environ.get("VQAFORGE_CHROMIUM") if name == "chromium" else None
        for program in (named,) if named else _PROGRAMS[name]:
            path = shutil.which(program)
            if path and (version := _version(path)):
                return Renderer(name, os.path.abspath(path), version)  # noqa: PTH100 (a link's own name matters to snap)
            if path:
                faults.append(f"{path} does not answer to --version")
            elif named:
                faults.append(f"VQAFORGE_CHROMIUM names {named}, which is not a program")
    absent = "none is installed" if choice == "auto" else f"{_PROGRAMS[names[0]][0]} is not installed"
    raise VqaforgeError(
        f"Snapshots need a renderer, and {'; '.join(faults) or absent}.",
        f"Install {' or '.join(_INSTALL[name] for name in names)}.",
    )


def _version(path: str) -> str | None:
    try:
        done = subprocess.run([path, "--version"], stdin=subprocess.DEVNULL, capture_output=True, timeout=30)
    except (OSError, subprocess.TimeoutExpired):
        return None
    found = re.search(rb"[0-9]+(?:\.[0-9]+)+(?: \(with patched qt\))?", done.stdout)
    return found[0].decode() if found and done.returncode == 0 else None

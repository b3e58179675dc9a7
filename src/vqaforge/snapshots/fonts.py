"""Which characters a renderer on this machine would draw as empty boxes."""

from __future__ import annotations

import shutil
import subprocess
from functools import cache


def missing_glyphs(text: str) -> str:
    """The letters and digits of a text that no installed font has. Without fontconfig, none is known to be missing."""
    return "".join(sorted(c for c in set(text) if c.isalnum() and not c.isascii() and not _is_covered(c)))


@cache
def _is_covered(character: str) -> bool:
    if (program := shutil.which("fc-list")) is None:
        return True
    fonts = subprocess.run([program, f":charset={ord(character):x}", "file"], capture_output=True, check=False)
    return bool(fonts.stdout.strip())

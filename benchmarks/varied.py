"""Large dumps made from a small one. Each copy of an article has its own title and numbers, so no cache can help."""

from __future__ import annotations

import gzip
import json
import random
import re
from pathlib import Path

_NUMBER = re.compile(r"(<td\b[^<>]*>\s*[\d,.]*)(\d)(?=\s*%?\s*</td>)")
_YEAR = re.compile(r">\s*(?:1[5-9]|20)\d$")


def varied(line: bytes, copy: int, edition: int) -> str:
    """The last digit of each cell that is a number, save years, goes through a permutation of the copy's own."""
    record = json.loads(line)
    digits = random.Random(f"{copy} {edition}").sample("0123456789", 10)

    def change(cell: re.Match[str]) -> str:
        return cell[0] if _YEAR.search(cell[1]) else cell[1] + digits[int(cell[2])]

    record["article_body"]["html"] = _NUMBER.sub(change, record["article_body"]["html"])
    record["name"] += f" {copy + 1}"
    record["url"] += f"_{copy + 1}"
    record["version"]["identifier"] += edition
    return json.dumps(record) + "\n"


def write_dump(sample: Path, path: Path, times: int, changed: float = 0.0) -> int:
    """With a share of the articles in a later revision. Returns the number of articles."""
    lines = gzip.decompress(sample.read_bytes()).splitlines()
    count = len(lines) * times
    revised = set(random.Random(0).sample(range(count), round(count * changed)))
    with gzip.open(path, "wt", compresslevel=1) as dump:
        for number in range(count):
            copy, at = divmod(number, len(lines))
            dump.write(varied(lines[at], copy, int(number in revised)))
    return count

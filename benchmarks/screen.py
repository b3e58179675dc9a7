"""What the screen rejects and misses, on real infographics and on shrunk and blurred copies of them.

    python benchmarks/screen.py CORPUS STORE

The real files' labels are in screen-labels.json. A copy counts as legible if OCR still finds 80% of the original's
words, and as illegible if it finds under 40%. STORE keeps the OCR, which is nearly all of the time.
"""

from __future__ import annotations

import io
import json
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from PIL import Image, ImageFilter

from vqaforge.core.errors import Rejected
from vqaforge.infographics.prepare import prepare
from vqaforge.infographics.screen.rules import screen_image
from vqaforge.ocr.obtain import ocr_image
from vqaforge.ocr.text import OcrText
from vqaforge.recipe import load_recipe
from vqaforge.store.opening import open_store

LABELS = json.loads(Path(__file__).with_name("screen-labels.json").read_text("utf-8"))
UNREADABLE = ("ar", "hi", "ko", "ru", "th")
RECIPE = load_recipe("default", [])


def label(path: Path) -> str:
    """A language, `dummy-text` or `doubtful`."""
    kinds = {kind: LABELS[kind] for kind in ("dummy-text", "doubtful")} | LABELS["language"]
    return next((kind for kind, patterns in kinds.items() if any(map(path.match, patterns))), "en")


def degraded(image: Image.Image) -> Iterator[tuple[str, bytes]]:
    """Copies from slightly to hopelessly worse."""
    copies = {
        f"shrunk to {share:.0%}": image.resize([round(side * share) for side in image.size], Image.Resampling.LANCZOS)
        for share in (0.6, 0.4, 0.25)
    }
    copies |= {f"blurred by {radius} px": image.filter(ImageFilter.GaussianBlur(radius)) for radius in (1.5, 3)}
    for name, copy in copies.items():
        copy.save(out := io.BytesIO(), "JPEG", quality=60)
        yield name, out.getvalue()


def still_found(original: OcrText, copy: OcrText) -> float:
    """The share of the original's words."""
    before, after = (Counter(word.text.lower() for word in text.words) for text in (original, copy))
    return (before & after).total() / before.total()


def outcome(image: Image.Image, text: OcrText) -> str:
    """The language of a kept image, or the reason for rejecting it."""
    try:
        return f"kept as {screen_image(image, text, RECIPE.screen)}"
    except Rejected as rejected:
        return rejected.reason


def main(corpus: Path, store: Path) -> None:
    outcomes: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    seconds: Counter[str] = Counter()
    paths = [path for path in sorted(corpus.glob("infographics/*/*")) if path.suffix in (".jpg", ".png")]
    sample = [path for path in paths if path.parent.name == "singles" and label(path) == "en"][::12]
    for path in paths:
        start = time.process_time()
        prepared = prepare(path.read_bytes())
        seconds["prepare"] += time.process_time() - start
        text = ocr_image(prepared.content, RECIPE.ocr, open_store(store))
        start = time.process_time()
        result = outcome(prepared.image, text)
        seconds["screen"] += time.process_time() - start
        kind = label(path)
        if kind != "en" and kind in LABELS["language"]:
            kind = "another script" if kind in UNREADABLE else "another language"
        outcomes[kind][result].append(f"{path.parent.name}/{path.name}")
        for name, content in degraded(prepared.image) if path in sample else ():
            copy = ocr_image(content, RECIPE.ocr, open_store(store))
            found = still_found(text, copy)
            kind = "legible copy" if found >= 0.8 else "illegible copy" if found < 0.4 else "half-legible copy"
            outcomes[kind][outcome(prepare(content).image, copy)].append(f"{path.name} {name}")
    for kind, results in sorted(outcomes.items()):
        print(f"{kind}: {sum(map(len, results.values()))}")
        for result, names in sorted(results.items()):
            print(f"  {len(names):4} {result}  {', '.join(names) if len(names) <= 4 else ''}")
    print(", ".join(f"{step}: {1000 * total / len(paths):.0f} ms of CPU an image" for step, total in seconds.items()))


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]))

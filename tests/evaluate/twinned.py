"""A made-up release with open answers, pictures of tables, a hard question and twins."""

import json
from io import BytesIO

from export.made import edited
from patterned import release_of
from PIL import Image

from vqaforge.core.digest import digest_file
from vqaforge.release.versions import open_release

OPTIONS = ["$802,661", "$15", "$7,000", "$90"]
HARD, TWIN, ORPHAN, EASY, CLOSED = (letter * 16 for letter in "abcde")
PICTURE = "evidence/table.png"


def twinned(folder, orphans_original=OPTIONS[0]):
    """A hard question and its twin, a twin without its original, an easy question, and one that needs its options."""

    def pictured(source):
        if source["kind"] == "chart":
            return source | {"image": source["file"], "form": "bar"}
        return source | {"image": PICTURE, "form": "table", "boxes": [[1, 2, 3, 4]]}

    def rewritten(lines):
        first, extra = lines[0], pictured(lines[2]["evidence"][0]) | {"name": "x", "label": "Spare"}
        first |= {"options": OPTIONS, "evidence": [*map(pictured, first["evidence"])], "answer_type": "number"}

        def asked(id_, letter, **more):
            key = {"answer": letter, "answer_text": OPTIONS["ABCD".index(letter)]}
            return first | key | {"id": id_, "family": id_, "level": "easy", "question": f"What is {id_[0]}?"} | more

        hard, twin = {"level": "hard", "extra_sources": [extra]}, {"altered": True, "original_answer": OPTIONS[0]}
        return [
            asked(HARD, "A", **hard),
            asked(TWIN, "B", **hard, **twin, family=HARD, question="What is a?"),
            asked(ORPHAN, "C", altered=True, original_answer=orphans_original, family="f" * 16),
            asked(EASY, "A", language="en"),
            asked(CLOSED, "D", answer_text=None, answer_type=None),
        ]

    path = edited(release_of(folder / "store"), folder / "twinned", "questions.jsonl", rewritten).path
    Image.new("RGB", (40, 30), "white").save(content := BytesIO(), "PNG")
    (path / PICTURE).write_bytes(content.getvalue())
    manifest = json.loads((path / "manifest.json").read_bytes())
    manifest["files"][PICTURE] = digest_file(path / PICTURE)
    (path / "manifest.json").write_text(json.dumps(manifest))
    return open_release(path)

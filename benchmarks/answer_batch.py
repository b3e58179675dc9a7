"""Answering the requests of `--batch DIR` outside any API, to try the prompts on a model that has none.

    python benchmarks/answer_batch.py unpack DIR FOLDER
    python benchmarks/answer_batch.py pack DIR FOLDER

`unpack` writes a folder for each request, with its messages as `request.txt` and its images as PNG. Whoever
answers writes `reply.json` into each, or `reply.txt` if no JSON is asked for.
`pack` turns those into an output file in DIR, without token counts.
"""

from __future__ import annotations

import argparse
import base64
import io
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from PIL import Image


def _requests(batch: Path, folder: Path) -> Iterator[tuple[dict[str, Any], Path]]:
    for path in sorted(batch.glob("requests-*.jsonl")):
        for request in map(json.loads, path.read_bytes().splitlines()):
            prompt = request["body"].get("response_format", {}).get("json_schema", {}).get("name", "text")
            yield request, folder / f"{prompt}-{request['custom_id'][-10:]}"


def unpack(batch: Path, folder: Path) -> None:
    """Each request as a model would get it."""
    for request, home in _requests(batch, folder):
        home.mkdir(parents=True, exist_ok=True)
        lines = []
        for message in request["body"]["messages"]:
            lines.append(f"=== {message['role']} ===")
            content = message["content"]
            for part in [{"text": content}] if isinstance(content, str) else content:
                if "text" in part:
                    lines.append(part["text"])
                    continue
                data = base64.b64decode(part["image_url"]["url"].partition(";base64,")[2])
                if not (image := home / f"image-{len(lines)}.png").exists():
                    Image.open(io.BytesIO(data)).save(image, compress_level=1)
                lines.append(f"[image: {image.name}]")
        (home / "request.txt").write_text("\n".join([*lines, ""]), "utf-8")


def pack(batch: Path, folder: Path) -> None:
    """The replies that are there, in the Batch API's form."""
    lines = []
    for request, home in _requests(batch, folder):
        for reply in home.glob("reply.*"):
            choice = {"finish_reason": "stop", "message": {"role": "assistant", "content": reply.read_text("utf-8")}}
            response = {"status_code": 200, "body": {"model": request["body"]["model"], "choices": [choice]}}
            lines.append(json.dumps({"custom_id": request["custom_id"], "response": response, "error": None}) + "\n")
    (batch / f"output-{len(list(batch.glob('output-*'))) + 1}.jsonl").write_text("".join(lines), "utf-8")
    print(f"{len(lines)} replies")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("step", choices=("unpack", "pack"))
    parser.add_argument("batch", type=Path)
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    (unpack if arguments.step == "unpack" else pack)(arguments.batch, arguments.folder)

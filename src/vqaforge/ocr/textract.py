"""An image's words, read by Textract in as few requests as its limits allow. Replies are paid for, and so are kept."""

from __future__ import annotations

import json
import os
from functools import lru_cache
from io import BytesIO
from typing import Any

from PIL import Image

from vqaforge.core.digest import digest_bytes
from vqaforge.core.errors import Rejected, UsageError, VqaforgeError
from vqaforge.core.geometry import Box
from vqaforge.core.image_metadata import without_metadata
from vqaforge.core.json_records import field, parse_json
from vqaforge.ocr.given import lines_of
from vqaforge.ocr.order import Line, in_reading_order, numbered
from vqaforge.ocr.text import OcrText
from vqaforge.ocr.tiles import merge, spans
from vqaforge.store.base import StorePath

_ATTEMPTS = 8  # botocore waits up to 1, 2, 4 ... 20 seconds between them, and retries only what may pass
_BAD_DOCUMENT = {
    "BadDocumentException",
    "DocumentTooLargeException",
    "InvalidParameterException",
    "UnsupportedDocumentException",
}
_TRANSIENT = {"InternalServerError", "ProvisionedThroughputExceededException", "ThrottlingException"}
_OR_LOCAL = "or pass --set ocr.engine=rapidocr."
_SIGN_IN = f"Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE, or sign in again; {_OR_LOCAL}"
_RESUME = "The same command goes on from here."
_FORMAT = 1
_MOST_BYTES, _LONGEST_SIDE = 5_000_000, 10_000
_OVERLAP = 1000


def client() -> Any:
    """boto3's client. Making it sends nothing to Textract."""
    return _client(tuple(sorted(item for item in os.environ.items() if item[0].startswith("AWS_"))))


@lru_cache(maxsize=1)
def _client(environment: tuple[tuple[str, str], ...]) -> Any:
    import boto3
    from botocore.config import Config
    from botocore.exceptions import BotoCoreError, ClientError

    variables = dict(environment)
    attempts = {} if "AWS_MAX_ATTEMPTS" in variables else {"total_max_attempts": _ATTEMPTS}
    try:
        session = boto3.Session(region_name=variables.get("AWS_REGION") or None)  # boto3 alone overlooks this one
        if not session.region_name:
            raise UsageError("Textract needs an AWS region.", f"Set AWS_REGION, such as to us-east-1, {_OR_LOCAL}")
        if session.get_credentials() is None:
            raise UsageError("Textract needs AWS credentials, and none were found.", _SIGN_IN)
        return session.client("textract", config=Config(connect_timeout=10, retries={"mode": "standard", **attempts}))
    except (BotoCoreError, ClientError, ValueError) as error:
        raise UsageError(f"The AWS settings cannot be used: {error}", f"Correct them, {_OR_LOCAL}") from None


def detect_text(document: bytes) -> dict[str, Any]:
    """The reply for a JPEG or PNG. A document that Textract refuses is rejected; any other failure ends the build."""
    from botocore.exceptions import BotoCoreError, ClientError, ConnectionError, HTTPClientError

    try:
        reply: dict[str, Any] = client().detect_document_text(Document={"Bytes": document})
    except ClientError as error:
        code, status = error.response["Error"].get("Code"), error.response["ResponseMetadata"]["HTTPStatusCode"]
        said = f"{code}: {error.response['Error'].get('Message') or 'no reason given'}"[:300]
        if code in _BAD_DOCUMENT or status == 413:
            raise Rejected("textract-refused", f"Textract cannot read the image ({said}). rapidocr may.") from None
        if code in _TRANSIENT or status == 429 or status >= 500:
            remedy = f"Wait, use fewer --workers, or raise the account's quota. {_RESUME}"
            raise VqaforgeError(f"Textract is still busy or failing after retries ({said}).", remedy) from None
        remedy = f"Check the AWS credentials, and that they allow textract:DetectDocumentText; {_OR_LOCAL}"
        raise VqaforgeError(f"Textract refused the request ({said}).", remedy) from None
    except (ConnectionError, HTTPClientError) as error:
        remedy = f"Check the network, and that Textract is offered in the AWS region. {_RESUME}"
        raise VqaforgeError(f"Textract cannot be reached: {error}", remedy) from None
    except BotoCoreError as error:
        raise VqaforgeError(f"The request to Textract cannot be made: {error}", _SIGN_IN) from None
    if not reply.get("Blocks"):  # even an empty page has its PAGE
        raise VqaforgeError("The reply is not Textract's: it has no Blocks.", "Check AWS_ENDPOINT_URL and any proxy.")
    return reply


def textract_text(content: bytes, image: Image.Image, folder: StorePath) -> OcrText:
    """The words of a JPEG or PNG, in reading order. Only tiles with no reply in `folder` are sent.

    What is sent has no metadata, but the tiles and the names of their replies depend on the file as it was given.
    """
    tiles = {}
    for tile, path in _requests(content, image.size, folder).items():
        lines = _stored_lines(path, tile)
        if lines is None:
            document = content if _fits(content, image.size) else _encoded(image.crop(tile))
            reply = detect_text(without_metadata(document))
            reply.pop("ResponseMetadata", None)
            path.write_paid(json.dumps({"format": _FORMAT, "tile": tile, "reply": reply}).encode())
            lines = _stored_lines(path, tile)
        if lines is None:
            raise Rejected(
                "textract-refused", f"Textract's reply, kept in {path.local}, is damaged. rapidocr may read it."
            )
        tiles[tile] = lines
    return OcrText(engine="textract", size=image.size, words=numbered(in_reading_order(merge(tiles, image.size))))


def is_paid_for(content: bytes, size: tuple[int, int], folder: StorePath) -> bool:
    return all(_stored_lines(path, tile) is not None for tile, path in _requests(content, size, folder).items())


def _fits(content: bytes, size: tuple[int, int]) -> bool:
    return len(content) <= _MOST_BYTES and max(size) <= _LONGEST_SIDE


def _requests(content: bytes, size: tuple[int, int], folder: StorePath) -> dict[Box, StorePath]:
    """Each tile, and the file for its reply. A tile has at most 25 million pixels, so that a JPEG of it can fit."""
    longest = _LONGEST_SIDE if _fits(content, size) or min(size) <= _LONGEST_SIDE // 4 else _LONGEST_SIDE // 2
    across, down = ([span.whole for span in spans(side, longest, _OVERLAP)] for side in size)
    tiles, key = [(x.start, y.start, x.stop, y.stop) for y in down for x in across], digest_bytes(content)
    return {tile: folder / key[:2] / f"{key}-{'-'.join(map(str, tile))}.json" for tile in tiles}


def _stored_lines(path: StorePath, tile: Box) -> list[Line] | None:
    try:
        stored = parse_json((path.read_paid() or b"").decode())
        blocks = field(stored, list, "reply", "Blocks") if field(stored, int, "format") == _FORMAT else None
        return lines_of(blocks, (tile[2] - tile[0], tile[3] - tile[1]))
    except (OSError, ValueError):
        return None


def _encoded(tile: Image.Image) -> bytes:
    for quality in (95, 85, 70, 50, 30, 15):
        tile.convert("RGB").save(file := BytesIO(), "JPEG", quality=quality)
        if file.tell() <= _MOST_BYTES:
            return file.getvalue()
    raise Rejected("textract-refused", "The image does not compress to Textract's 5 MB. rapidocr may read it.")

"""One call to Amazon Textract's DetectDocumentText, and what its errors mean for a build."""

from __future__ import annotations

import os
from functools import lru_cache
from typing import Any

from vqaforge.errors import Rejected, UsageError, VqaforgeError

_ATTEMPTS = 8  # botocore waits up to 1, 2, 4 ... 20 seconds between them, and retries only what may pass
_BAD_DOCUMENT = {
    "BadDocumentException",
    "DocumentTooLargeException",
    "InvalidParameterException",
    "UnsupportedDocumentException",
}
_PASSING = {"InternalServerError", "ProvisionedThroughputExceededException", "ThrottlingException"}
_OR_LOCAL = "or pass --set ocr.engine=rapidocr."
_SIGN_IN = f"Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE, or sign in again; {_OR_LOCAL}"
_RESUME = "The same command goes on from here."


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
        if code in _PASSING or status == 429 or status >= 500:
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

"""A prefix of an S3 bucket, on any compatible server."""

from __future__ import annotations

import logging
import os
import re
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from vqaforge.core.errors import UsageError, VqaforgeError
from vqaforge.net.retry import backoff, retry

T = TypeVar("T")
THREADS = 16  # requests at once, since a bucket takes long to answer
ABSENT = ""  # in the place of an ETag: write only if there is no such object
_ADDRESS = re.compile(r"(?i:s3)://([A-Za-z0-9][A-Za-z0-9._-]{1,254})(?:/([^\x00-\x1f]{0,700}))?")
_PATIENCE, _SECONDS = "VQAFORGE_S3_PATIENCE", 300.0
_TRANSIENT = {"ConditionalRequestConflict", "OperationAborted", "RequestTimeout", "SlowDown"}
_FULL = {"QuotaExceeded", "XMinioStorageFull"}
_SIGN_IN = "Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE"
_SERVER = "AWS_ENDPOINT_URL_S3 names a server other than Amazon's."
_HURRY = ContextVar("hurry", default=False)
log = logging.getLogger(__name__)
log.propagate = False  # Prefect silences the root's console; without a handler this goes to standard error


class S3Object(NamedTuple):
    content: bytes
    etag: str


class _NoResult(Exception):
    """There is no such object, or the condition of a write did not hold."""


class _Unsupported(VqaforgeError):
    """The server does not know a header."""


@dataclass
class Bucket:
    """A prefix in a bucket, to which all keys are relative. A server that has answered before is waited for."""

    name: str
    prefix: str = ""  # empty, or ending in a slash
    endpoint: str | None = None
    copy_id: str = ""  # tells the working folder that stands for it here from those on other machines
    patient: bool = False

    @classmethod
    def at(cls, address: str) -> Bucket:
        """Parse `s3://BUCKET/PREFIX`, which is on the server that the environment names."""
        match = _ADDRESS.fullmatch(address.strip())
        parts = [part for part in ((match and match[2]) or "").split("/") if part]
        if not match or {".", ".."} & set(parts):
            raise UsageError(f"{address} is not the address of a bucket.", "Give one like s3://my-bucket/vqaforge.")
        endpoint = os.environ.get("AWS_ENDPOINT_URL_S3") or os.environ.get("AWS_ENDPOINT_URL") or ""
        return cls(match[1], "".join(f"{part}/" for part in parts), endpoint.rstrip("/") or None)

    @property
    def address(self) -> str:
        return f"s3://{self.name}/{self.prefix}".rstrip("/")

    def get(self, key: str) -> S3Object | None:

        def read() -> S3Object:
            reply = self._client.get_object(**self._where(key))
            return S3Object(reply["Body"].read(), reply["ETag"])

        return self._request(read)

    def etag(self, key: str) -> str:
        """Return the object's ETag, or `ABSENT`."""
        return self._request(lambda: str(self._client.head_object(**self._where(key))["ETag"])) or ABSENT

    def put(self, key: str, content: bytes) -> str:
        """Write an object, and return its ETag."""
        return str(self._request(lambda: self._client.put_object(**self._where(key), Body=content)["ETag"]))

    def swap(self, key: str, content: bytes, etag: str) -> str | None:
        """Write only if the object still has that ETag. Returns the new one, or None if another writer was first."""
        where = self._where(key) | ({"IfMatch": etag} if etag else {"IfNoneMatch": "*"})
        try:
            if new := self._request(lambda: str(self._client.put_object(**where, Body=content)["ETag"])):
                return new
        except _Unsupported:
            return self.put(key, content) if self.etag(key) == etag else None
        stored = self.get(key)  # a request that was sent again may have lost to itself
        return stored.etag if stored and stored.content == content else None

    def refuses_overwrite(self, key: str) -> bool:
        """Whether the server itself keeps to the condition of `swap`. The object must exist."""
        try:
            return not self._request(lambda: self._client.put_object(**self._where(key), Body=b"", IfNoneMatch="*"))
        except _Unsupported:
            return False

    def delete(self, key: str) -> None:
        self._request(lambda: self._client.delete_object(**self._where(key)))

    def upload(self, key: str, path: Path) -> None:
        """Write a file of any size, without reading it into memory."""

        def send() -> None:
            with path.open("rb") as file:
                self._client.upload_fileobj(file, **self._where(key), Config=self._transfer)

        self._request(send)

    def download(self, key: str, path: Path) -> bool:
        """Write the object to `path`. Returns False if there is no such object."""

        def fetch() -> bool:
            body = self._client.get_object(**self._where(key))["Body"]
            with path.open("wb") as file:
                shutil.copyfileobj(body, file, 2**20)
            return True

        return bool(self._request(fetch))

    def copy(self, source: str, key: str) -> bool:
        """Copy an object within the server. Returns False if there is no such source."""

        def copy() -> bool:
            self._client.copy(self._where(source), **self._where(key), Config=self._transfer)
            return True

        return bool(self._request(copy))

    def objects(self, folder: str) -> Iterator[tuple[str, int]]:
        """Yield each key at any depth below a folder, relative to it, with its size."""
        start = len(self._below(folder))
        for page in self._pages(folder):
            listed = ((one["Key"][start:], one["Size"]) for one in page.get("Contents", ()))
            yield from ((key, size) for key, size in listed if key and not key.endswith("/"))

    def folders(self, folder: str) -> list[str]:
        pages = self._pages(folder, Delimiter="/")
        return [one["Prefix"].split("/")[-2] for page in pages for one in page.get("CommonPrefixes", ())]

    def _pages(self, folder: str, **options: str) -> Iterator[dict[str, Any]]:
        query = {"Bucket": self.name, "Prefix": self._below(folder), **options}
        while page := self._request(lambda: self._client.list_objects_v2(**query)):
            yield page
            if not page.get("IsTruncated"):
                return
            query["ContinuationToken"] = page["NextContinuationToken"]

    def _below(self, folder: str) -> str:
        return f"{self.prefix}{folder}/" if folder else self.prefix

    def _where(self, key: str) -> dict[str, str]:
        return {"Bucket": self.name, "Key": self.prefix + key}

    def _request(self, send: Callable[[], T]) -> T | None:
        """Send a request, retrying while the server is away. A missing object or a failed condition gives None."""
        deadline = time.monotonic() + _patience() * (self.patient and not _HURRY.get())

        def wait_after(away: ConnectionError, tries: int) -> float:
            if time.monotonic() + (pause := backoff(tries, 8)) > deadline:
                cause = f"The store {self.address} does not answer at {self._client.meta.endpoint_url}: {away}"
                remedy = "Finished work is kept: run the command again when it is back."
                raise VqaforgeError(cause, remedy if self.patient else _SERVER) from None
            if tries == 4:
                log.warning("%s does not answer. Trying again for up to %d s.", self.address, _patience())
            return pause

        try:
            return retry(lambda: self._explained(send), ConnectionError, wait_after)
        except _NoResult:
            return None

    def _explained(self, send: Callable[[], T]) -> T:
        from botocore import exceptions as boto

        try:
            result = send()
        except boto.ClientError as error:
            raise self._error_of(error.response) from None
        except (boto.ConnectionError, boto.HTTPClientError, boto.IncompleteReadError) as error:
            raise ConnectionError(str(error)) from None
        except boto.BotoCoreError as error:
            raise UsageError(f"The store {self.address} cannot be used: {error}.", f"{_SIGN_IN}.") from None
        self.patient = True
        return result

    def _error_of(self, response: dict[str, Any]) -> Exception:
        code, status = response.get("Error", {}).get("Code"), response["ResponseMetadata"]["HTTPStatusCode"]
        said = f"{code}: {response.get('Error', {}).get('Message') or 'no reason given'}"[:300]
        if code == "NoSuchBucket":
            return VqaforgeError(f"There is no bucket {self.name}.", f"Create it, or correct --store. {_SERVER}")
        if status in (404, 412):
            self.patient = True
            return _NoResult()
        if status == 507 or code in _FULL:
            return VqaforgeError(f"The store {self.address} is full ({said}).", "Make room: see `vqaforge clean`.")
        if status != 501 and (status >= 500 or status == 429 or code in _TRANSIENT):
            return ConnectionError(said)
        remedy = f"{_SIGN_IN}, for an account that may list, read, write and delete there."
        return (_Unsupported if status == 501 else VqaforgeError)(f"{self.address} refused a request ({said}).", remedy)

    @cached_property
    def _client(self) -> Any:
        import boto3
        from botocore.config import Config

        config = Config(
            connect_timeout=10,
            max_pool_connections=2 * THREADS,
            retries={"mode": "standard", "total_max_attempts": 2},
            # Some compatible servers refuse boto3's checksums, and some store them inside the object.
            request_checksum_calculation="when_required",
            response_checksum_validation="when_required",
        )
        try:
            session = boto3.Session(region_name=os.environ.get("AWS_REGION") or None)
            return session.client("s3", endpoint_url=self.endpoint, config=config)
        except ValueError as error:
            raise UsageError(f"The store {self.address} cannot be used: {error}.", _SERVER) from None

    @cached_property
    def _transfer(self) -> Any:
        from boto3.s3.transfer import TransferConfig

        return TransferConfig(multipart_threshold=2**28, multipart_chunksize=2**26, use_threads=False)


@contextmanager
def impatient() -> Iterator[None]:
    """Do not wait for an unreachable server within this block, which is meant for tidying up."""
    token = _HURRY.set(True)
    try:
        yield
    finally:
        _HURRY.reset(token)


def _patience() -> float:
    try:
        return float(os.environ.get(_PATIENCE) or _SECONDS)
    except ValueError:
        raise UsageError(f"{_PATIENCE} is not a number.", "Give the seconds to wait for a server.") from None

"""The images among the files of a folder or an archive, each with the OCR and the credits that lie beside it."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import PurePath, PurePosixPath
from typing import Generic, NamedTuple, Protocol, TypeVar

from vqaforge.core.errors import Rejected, UsageError
from vqaforge.infographics.collect.columns import read_list
from vqaforge.infographics.collect.origins import CollectedImage, ImageMetadata, origin_of
from vqaforge.infographics.collect.sniff import HEAD, byte_limit, kind_of, named_as_image, too_large

METADATA = ("metadata.csv", "metadata.jsonl")
_IMAGES = re.compile(r"(?i)(?<![a-z])(?:images?|imgs?|documents|pictures|pics)(?![a-z])")
_OCR = re.compile(r"(?i)(?<![a-z])(?:ocr|textract)(?:[-_ ]?(?:results?|outputs?|json|files))?(?![a-z])")
_P = TypeVar("_P", bound=PurePath)
_In = TypeVar("_In", bound=PurePath, contravariant=True)
Read = Callable[[int], bytes]  # up to so many bytes from a file's start; raises `Rejected`


class Tree(Protocol[_In]):
    """A folder on the disk or the inside of an archive."""

    def names(self, folder: _In) -> list[str]:
        """List the names in a folder."""

    def read(self, path: _In, size: int) -> bytes:
        """Read up to `size` bytes of a file, or raise `Rejected`."""


def is_hidden(name: str) -> bool:
    """Whether a file or folder is the system's rather than the user's."""
    return name.startswith(".") or name in ("__MACOSX", "@eaDir", "$RECYCLE.BIN")


def may_be_image(name: str, read: Read) -> bool:
    """Whether a file may be an image: by its name, so that a damaged one gets its reject, or else by its content.

    A metadata file that cannot be read is rejected, so that its credits are not lost silently.
    """
    if name in METADATA:
        try:
            if not sum("file" in row for _, row in read_list(read(4 * byte_limit()), name)):
                raise UsageError(f"{name} has no file_name column.")
        except UsageError as error:
            raise Rejected("bad-metadata", f"{error.cause} The images go on without its credits") from None
    return named_as_image(name) or (not name.lower().endswith(".json") and kind_of(read(HEAD)) == "image")


def read_image(read: Read) -> bytes:
    if len(content := read(byte_limit() + 1)) > byte_limit():
        raise too_large()
    return content


class _Listing(NamedTuple):
    names: dict[str, str]  # by their keys
    stems: Counter[str]  # of images
    ocr: list[str]  # the names that speak of OCR


class Sidecars(Generic[_P]):
    """Finds the OCR file and the metadata row that came with an image."""

    def __init__(self, tree: Tree[_P]) -> None:
        self._tree = tree
        self._listing = lru_cache(256)(self._list)
        self._credits = lru_cache(256)(self._read_credits)

    def collect(self, path: _P, name: str, content: bytes, said: ImageMetadata | None = None) -> CollectedImage:
        """Join an image with its OCR and credits. `said` is from a list, and overrides the metadata file."""
        credits = (self._credits(folder).get(_key(path.relative_to(folder).as_posix())) for folder in path.parents)
        return CollectedImage(
            origin_of(name, {**next(filter(None, credits), {}), **(said or {})}), content, self._ocr(path)
        )

    def _ocr(self, path: _P) -> bytes | None:
        # Of `a.png` and `a.jpg`, nothing says which `a.json` belongs to.
        shared = self._listing(path.parent).stems[_key(path.stem)] > 1
        for folder in self._ocr_folders(path.parent):
            for stem in (path.name,) if shared else (path.name, path.stem):
                if name := self._listing(folder).names.get(_key(f"{stem}.json")):
                    with suppress(Rejected):  # the image is then read by OCR, as if it had come alone
                        return read_image(partial(self._tree.read, folder / name))
        return None

    def _ocr_folders(self, folder: _P) -> Iterator[_P]:
        """Yield where OCR may be: the folder, `ocr` in it, `ocr` in place of it or of `images`, and `val_ocr`."""
        yield folder
        yield from (folder / name for name in self._listing(folder).ocr if _OCR.fullmatch(name))
        for level in (folder, *folder.parents):
            if level.name and (level == folder or _IMAGES.search(level.name)):
                ours = ("", _rest(_IMAGES, level.name), _rest(_OCR, level.name))
                fitting = [name for name in self._listing(level.parent).ocr if _rest(_OCR, name) in ours]
                for name in sorted(fitting, key=lambda name: not _rest(_OCR, name)):
                    yield level.parent / name / folder.relative_to(level)

    def _list(self, folder: _P) -> _Listing:
        names = sorted(self._tree.names(folder))
        stems = Counter(_key(PurePosixPath(name).stem) for name in names if named_as_image(name))
        return _Listing({_key(name): name for name in names}, stems, list(filter(_OCR.search, names)))

    def _read_credits(self, folder: _P) -> Mapping[str, ImageMetadata]:
        credits: dict[str, ImageMetadata] = {}
        for name in METADATA:
            if name in self._listing(folder).names:
                with suppress(UsageError, Rejected):  # `may_be_image` reports it
                    for _, row in read_list(self._tree.read(folder / name, 4 * byte_limit()), name):
                        credits.setdefault(_key(row.get("file", "").replace("\\", "/").removeprefix("./")), row)
        return credits


def _key(name: str) -> str:
    return unicodedata.normalize("NFC", name)


def _rest(words: re.Pattern[str], name: str) -> str:
    return re.sub(r"[\W_]", "", words.sub("", name)).lower()

"""Images in zip and tar archives, read within limits. No name in an archive ever becomes a path on the disk."""

from __future__ import annotations

import os
import re
import stat
import tarfile
import zipfile
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import PurePosixPath
from tempfile import SpooledTemporaryFile
from typing import IO, Any, NamedTuple

from vqaforge.core.compression import decompressed
from vqaforge.core.errors import Rejected
from vqaforge.core.paths import storable
from vqaforge.infographics.collect.members import METADATA, Read, Sidecars, is_hidden, may_be_image, read_image
from vqaforge.infographics.collect.origins import CollectedItem, ImageMetadata
from vqaforge.infographics.collect.sniff import HEAD, byte_limit, named_as_archive, too_large

MAX_MEMBERS = 250_000
MAX_DEPTH = 100
MAX_RATIO, ANY_RATIO_BYTES = 200, 2**30  # an archive may unpack to so many times its size, or else to so much
_REPACK = "repack it as a plain zip or tar"


class Member(NamedTuple):
    """A file in an archive."""

    path: PurePosixPath
    read: Read


def list_members(file: IO[bytes], opened: ExitStack) -> Iterator[Member]:
    """Yield a zip's members by name, and a tar's in its own order, the only quick one. Raises `Rejected`."""
    most = max(ANY_RATIO_BYTES, MAX_RATIO * file.seek(0, os.SEEK_END))
    file.seek(0)
    start = file.read(8)
    file.seek(0)
    if start[:4] in (b"7z\xbc\xaf", b"Rar!", b"\x28\xb5\x2f\xfd"):
        raise Rejected("broken-archive", f"7z, RAR and Zstandard are not read; {_REPACK}")
    with _reading():
        if start[:4] in (b"PK\x03\x04", b"PK\x05\x06"):
            members = _zip(opened.enter_context(zipfile.ZipFile(file)), most)
        else:
            stream = decompressed(file, start)
            aside = opened.enter_context(SpooledTemporaryFile(2**25))  # noqa: SIM115
            members = _tar(_BoundedStream(stream, most), aside)
        for count, member in enumerate(members):
            if count >= MAX_MEMBERS:
                raise Rejected("archive-too-large", f"the limit is {MAX_MEMBERS:,} files; split it")
            yield member


def _zip(archive: zipfile.ZipFile, most: int) -> Iterator[Member]:
    def read(info: zipfile.ZipInfo, size: int) -> bytes:
        if info.flag_bits & 1:
            raise Rejected("encrypted", "unpack the archive with its password, and give the folder")
        if stat.S_ISLNK(info.external_attr >> 16):
            return _link(size)
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # zipfile does not bound the others
            raise Rejected("broken-archive", f"it is compressed by another method than deflate; {_REPACK}")
        _check_size(info.file_size, size)
        with _reading(), archive.open(info) as member:
            return member.read(size)

    files = [info for info in archive.infolist() if not info.filename.endswith(("/", "\\"))]
    if sum(min(info.file_size, byte_limit()) for info in files) > most:
        raise _bomb()
    members = (Member(_path(_zip_name(info)), partial(read, info)) for info in files)
    return iter(sorted(members, key=lambda member: member.path.parts))


def _zip_name(info: zipfile.ZipInfo) -> str:
    """Decode a zip member's name, which many programs write in UTF-8 without saying so."""
    with suppress(UnicodeError):
        return info.filename if info.flag_bits & 0x800 else info.filename.encode("cp437").decode()
    return info.filename


def _tar(stream: Any, aside: IO[bytes]) -> Iterator[Member]:
    """Yield a tar's members. OCR and metadata files are set aside on the way, as seeking back restarts the stream."""

    def read(info: tarfile.TarInfo, size: int) -> bytes:
        _check_size(info.size, size)
        with _reading():
            return member.read(size) if (member := archive.extractfile(info)) else b""

    def read_aside(start: int, length: int, size: int) -> bytes:
        aside.seek(start)
        return zlib.decompress(aside.read(length))[:size]

    def read_once(info: tarfile.TarInfo, size: int) -> bytes:
        """Read a member only once, although its head is asked for first and then the whole."""
        if info not in last:
            last.clear()
            last[info] = read(info, HEAD if info.size > byte_limit() else info.size)
        _check_size(info.size, size)
        return last[info][:size]

    last: dict[tarfile.TarInfo, bytes] = {}
    archive = tarfile.TarFile(fileobj=stream, encoding="utf-8")
    for info in archive:
        path = _path(storable(info.name))
        if info.size < 0:
            raise tarfile.ReadError("a negative size")
        if info.offset_data + info.size > stream.most:
            raise _bomb()
        if not info.isfile() or info.issparse():
            yield Member(PurePosixPath() if info.isdir() else path, _link)
        elif (path.suffix.lower() == ".json" or path.name in METADATA) and info.size <= byte_limit():
            packed = zlib.compress(read(info, info.size), 1)
            yield Member(path, partial(read_aside, aside.seek(0, os.SEEK_END), aside.write(packed)))
        else:
            yield Member(path, partial(read_once, info))
    if stream.last.strip(b"\0") or len(stream.last) < tarfile.BLOCKSIZE:  # tarfile takes any bad header for the end
        raise tarfile.ReadError("it lacks its end")
    stream.read(2**20)  # to the checksum


class _BoundedStream:
    """A stream with limits, so that no header can make it unpack too much or hold too much in memory."""

    def __init__(self, stream: IO[bytes], most: int) -> None:
        self._stream, self.most, self.tell, self.seekable, self.last = stream, most, stream.tell, stream.seekable, b""

    def read(self, size: int) -> bytes:
        if not 0 <= size <= byte_limit() + HEAD or self.tell() + size > self.most:
            raise _bomb()
        self.last = self._stream.read(size)
        return self.last

    def seek(self, position: int) -> int:
        if position > self.most:
            raise _bomb()
        return self._stream.seek(position)


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except Rejected:
        raise
    except Exception as error:  # each format and compression fails in ways of its own
        cause = str(error).partition("\n")[0][:100]
        raise Rejected("broken-archive", f"it is cut off or damaged ({cause}); copy or download it again") from None


def _check_size(stated: int, asked: int) -> None:
    if asked > HEAD and stated > byte_limit():
        raise too_large()


def _link(size: int) -> bytes:
    if size > HEAD:
        raise Rejected("unreadable-file", "it is a link or a special file; pack the image itself")
    return b""


def _bomb() -> Rejected:
    return Rejected("archive-too-large", f"it unpacks to over {MAX_RATIO} times its size; unpack it if you trust it")


def _path(name: str) -> PurePosixPath:
    parts = [part for part in re.split(r"[/\\]", name) if part not in ("", ".", "..")]
    return PurePosixPath(*parts[-MAX_DEPTH:])


def archive_images(
    file: IO[bytes], place: str, name: str, said: ImageMetadata | None = None
) -> Iterator[CollectedItem]:
    """Yield an archive's images. A damaged archive gives what can be read, and one reject for the rest."""
    terms = {key: value for key, value in (said or {}).items() if key not in ("url", "title")}
    with ExitStack() as opened:
        members, fault = [], None
        try:
            for member in list_members(file, opened):
                if member.path.name and not any(map(is_hidden, member.path.parts)):
                    members.append(member)
        except Rejected as rejected:
            fault = rejected
        sidecars, counts = Sidecars[PurePosixPath](_Archive(members)), Counter[PurePosixPath]()
        for path, read in members:
            counts[path] += 1
            below = f"{path}" if counts[path] == 1 else f"{path} ({counts[path]})"  # an archive can hold a name twice
            try:
                if named_as_archive(path.name):
                    raise Rejected("nested-archive", "an archive in an archive is not opened; unpack the outer one")
                if not may_be_image(path.name, read):
                    del counts[path]
                    continue
                yield f"{place}/{below}", sidecars.collect(path, f"{name}/{below}", read_image(read), terms)
            except Rejected as rejected:
                yield f"{place}/{below}", rejected
        if fault or not counts:
            yield place, fault or Rejected("no-images", "the archive holds none")


class _Archive:
    def __init__(self, members: list[Member]) -> None:
        self._readers = dict(members)
        self._folders: defaultdict[PurePosixPath, set[str]] = defaultdict(set)
        for path in self._readers:
            for one in (path, *path.parents[:-1]):
                self._folders[one.parent].add(one.name)

    def names(self, folder: PurePosixPath) -> list[str]:
        return list(self._folders.get(folder, ()))

    def read(self, path: PurePosixPath, size: int) -> bytes:
        if path not in self._readers:
            raise Rejected("unreadable-file", "it is a folder")
        return self._readers[path](size)

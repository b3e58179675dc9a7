"""Collections that lie in a temporary file, so that a build's memory does not grow with its articles."""

from __future__ import annotations

import errno
import pickle
import sqlite3
from collections.abc import ItemsView, Iterable, Iterator, MutableMapping, ValuesView
from typing import Any, Generic, TypeVar

V = TypeVar("V")
_PAGE = 200


class DiskDict(MutableMapping[str, V]):
    """A dict in the order of insertion. Its file has no name, so even a killed process leaves none."""

    def __init__(self, items: Iterable[tuple[str, V]] = ()) -> None:
        self._db = sqlite3.connect("", check_same_thread=False)
        self._db.executescript(
            "PRAGMA journal_mode = OFF; PRAGMA cache_size = -256; CREATE TABLE items (key BLOB UNIQUE, value BLOB)"
        )
        for key, value in items:
            self[key] = value

    def __getitem__(self, key: str) -> V:
        for (value,) in self._run("SELECT value FROM items WHERE key = ?", _bytes(key)):
            return pickle.loads(value)  # type: ignore[no-any-return]
        raise KeyError(key)

    def __setitem__(self, key: str, value: V) -> None:
        sql = "INSERT INTO items VALUES (?, ?) ON CONFLICT (key) DO UPDATE SET value = excluded.value"
        self._run(sql, _bytes(key), pickle.dumps(value))

    def __delitem__(self, key: str) -> None:
        if key not in self:
            raise KeyError(key)
        self._run("DELETE FROM items WHERE key = ?", _bytes(key))

    def __contains__(self, key: object) -> bool:
        return isinstance(key, str) and bool(self._run("SELECT 1 FROM items WHERE key = ?", _bytes(key)))

    def __iter__(self) -> Iterator[str]:
        return (_text(key) for _, key in self._rows("key"))

    def __len__(self) -> int:
        return int(self._run("SELECT count(*) FROM items")[0][0])

    def __del__(self) -> None:
        self._db.close()

    def items(self) -> ItemsView[str, V]:
        return _Items(self)

    def values(self) -> ValuesView[V]:
        return _Values(self)

    def by_key(self) -> Iterator[tuple[str, V]]:
        return ((_text(key), pickle.loads(value)) for _, key, value in self._rows("key, value", "key"))

    def _pairs(self) -> Iterator[tuple[str, V]]:
        return ((_text(key), pickle.loads(value)) for _, key, value in self._rows("key, value"))

    def _rows(self, columns: str, order: str = "rowid") -> Iterator[Any]:
        last = 0  # any number is less than any blob
        sql = f"SELECT {order}, {columns} FROM items WHERE {order} > ? ORDER BY {order} LIMIT {_PAGE}"
        while rows := self._run(sql, last):
            yield from rows
            last = rows[-1][0]

    def _run(self, sql: str, *values: object) -> list[Any]:
        try:
            return self._db.execute(sql, values).fetchall()
        except sqlite3.OperationalError as error:
            raise OSError(errno.ENOSPC, f"A temporary file in $TMPDIR or /var/tmp failed ({error})") from None


class DiskList(Generic[V]):
    """A list that can only be added to and iterated over."""

    def __init__(self, values: Iterable[V] = ()) -> None:
        self._values, self._length = DiskDict[V](), 0
        self.extend(values)

    def extend(self, values: Iterable[V]) -> None:
        for value in values:
            self.append(value)

    def append(self, value: V) -> None:
        self._values[str(self._length)] = value
        self._length += 1

    def __iter__(self) -> Iterator[V]:
        return iter(self._values.values())

    def __len__(self) -> int:
        return self._length


class _Items(ItemsView[str, V]):
    _mapping: DiskDict[V]

    def __iter__(self) -> Iterator[tuple[str, V]]:
        return self._mapping._pairs()


class _Values(ValuesView[V]):
    _mapping: DiskDict[V]

    def __iter__(self) -> Iterator[V]:
        return (value for _, value in self._mapping._pairs())


def _bytes(key: str) -> bytes:
    return key.encode(errors="surrogatepass")


def _text(key: bytes) -> str:
    return key.decode(errors="surrogatepass")

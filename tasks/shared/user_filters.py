"""Filters that users add to a build: functions that take a question, and say whether it stays."""

from __future__ import annotations

import inspect
import pickle
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import cache, lru_cache, partial
from importlib import import_module
from io import BytesIO
from pathlib import Path
from types import ModuleType
from typing import Any

import cloudpickle
from cloudpickle.cloudpickle import _DYNAMIC_CLASS_TRACKER_BY_ID

from vqaforge.core.digest import digest_bytes
from vqaforge.core.errors import Damaged, Rejected, UsageError, VqaforgeError
from vqaforge.core.paths import user_path

_HOW = "Name a function in a Python file, as in filters.py:short_enough."
_PYDANTIC_SCHEMAS = ("__pydantic_core_schema__", "__pydantic_validator__", "__pydantic_serializer__")


@dataclass(frozen=True)
class UserFilter:
    """A user's function, packed with the user's own code and values that it uses, so that any worker can run it."""

    name: str
    pickled: bytes
    version: str  # a hash of that code and those values, which decides whether cached results still hold

    @classmethod
    def of(cls, function: Callable[..., object]) -> UserFilter:
        inner = function.func if isinstance(function, partial) else function
        name = re.sub(r"\W", "", getattr(inner, "__name__", type(inner).__name__), flags=re.ASCII) or "function"
        try:
            with _own_code_by_value():
                return cls(name, _pickle(function, _Pickler), digest_bytes(_pickle(function, _CanonicalPickler)))
        except (pickle.PicklingError, TypeError) as error:
            remedy = "Open files, connections and models inside the function, not around it."
            raise UsageError(f"The filter {name} cannot be sent to the workers: {error}.", remedy) from None

    @property
    def stage(self) -> str:
        return f"filter-{self.name}"

    def keeps(self, question: Any, read: Callable[[str], bytes], on_reject: Callable[[str, Rejected], None]) -> bool:
        """Tell whether a question stays, and report it to `on_reject` if it does not."""
        if refusal := self.refusal(question, read):
            on_reject(question.part, refusal)
        return refusal is None

    def refusal(self, question: Any, read: Callable[[str], bytes]) -> Rejected | None:
        """Return the function's reject for a question, or None. It is given `read` if it has that parameter."""
        try:
            function, wants_read = _unpack(self.pickled)
            verdict = function(question, read=read) if wants_read else function(question)
        except Rejected as rejected:
            return rejected
        except (Damaged, MemoryError):
            raise
        except Exception as error:
            cause = f"The filter {self.name} failed on question {question.id}: {error!r}."
            raise VqaforgeError(cause, "Mend it and build again; the work before it is kept.") from None
        if isinstance(verdict, str) and verdict:
            return Rejected(verdict, question.question)
        if verdict is None or type(verdict).__name__ == "bool":  # NumPy's has that name too
            return None if verdict is None or verdict else Rejected(self.name, question.question)
        remedy = "Return True or None to keep a question, and False or a reason to reject it."
        raise VqaforgeError(f"The filter {self.name} returned {verdict!r}.", remedy)


def load_filters(filters: Sequence[str | UserFilter]) -> list[UserFilter]:
    """Load those that are named as `FILE.py:FUNCTION` or `MODULE:FUNCTION`, and give each a name of its own."""
    loaded: dict[str, UserFilter] = {}
    for number, given in enumerate(filters, 1):
        one = _load(given) if isinstance(given, str) else given
        name = f"{one.name}-{number}" if one.name in loaded else one.name
        loaded[name] = replace(one, name=name)
    return list(loaded.values())


def _load(name: str) -> UserFilter:
    source, _, attribute = name.rpartition(":")
    if not source:
        raise UsageError(f"{name} does not name a filter.", _HOW)
    before, path = set(sys.modules), list(sys.path)
    try:
        try:
            module = _run_file(user_path(source)) if source.endswith(".py") else import_module(source)
        except Exception as error:
            raise UsageError(f"The filter's module {source} cannot be loaded: {error}.", _HOW) from None
        if not callable(function := getattr(module, attribute, None)):
            raise UsageError(f"{source} has no function {attribute}.", _HOW)
        return UserFilter.of(function)
    finally:  # so that the next build in this process reads the user's files again
        sys.path[:] = path
        for loaded in {own.__name__ for own in _own_modules()} - before:
            del sys.modules[loaded]


def _run_file(path: Path) -> ModuleType:
    name = f"vqaforge_filter_{path.stem}"
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(path)
    sys.path.append(str(path.parent))
    exec(compile(path.read_bytes(), path.name, "exec"), vars(module))
    return module


def _own_modules() -> Iterator[ModuleType]:
    """Yield the loaded modules that are the user's own files, and no library's."""
    for name, module in list(sys.modules.items()):
        file, top = getattr(module, "__dict__", {}).get("__file__") or "", name.partition(".")[0]
        is_library = top == "vqaforge" or top in sys.stdlib_module_names or re.search("(site|dist)-packages", file)
        if file.endswith(".py") and not is_library and module.__name__ == name:
            yield module


@contextmanager
def _own_code_by_value() -> Iterator[None]:
    """Have the user's own functions pickled whole, and not by names that a worker could not import."""
    with ExitStack() as stack:
        for module in _own_modules():
            cloudpickle.register_pickle_by_value(module)
            stack.callback(cloudpickle.unregister_pickle_by_value, module)
        yield


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        """Send a function under `functools.cache` whole, which cloudpickle would send by its name."""
        if isinstance(value, type(_unpack)) and value.__module__ in _own_names():
            return _with_cache, (value.__wrapped__, *value.cache_parameters().values())
        return super().reducer_override(value)


class _CanonicalPickler(_Pickler):
    """Writes the same bytes for the same code and values in any process. They are hashed, and never loaded."""

    def reducer_override(self, value: Any) -> Any:
        """Leave out what libraries derive from a class's fields, since it holds addresses and unsorted sets."""
        reduced = super().reducer_override(value)
        if isinstance(value, type) and isinstance(reduced, tuple) and len(reduced) > 2:
            attributes, _ = reduced[2]
            for name in _PYDANTIC_SCHEMAS:
                attributes.pop(name, None)
            if str(value.__doc__).startswith(f"{value.__name__}("):  # a dataclass's signature
                attributes.pop("__doc__", None)
        return reduced

    def persistent_id(self, value: Any) -> object:
        """Sort sets, and leave out the random id that cloudpickle gives each class."""
        if type(value) is str and value in _DYNAMIC_CLASS_TRACKER_BY_ID:
            return "class"
        if type(value) not in (set, frozenset):
            return None
        return sorted(repr(one) if type(one) is str else _pickle(one, _CanonicalPickler).hex() for one in value)


def _own_names() -> set[str]:
    return {"__main__", *cloudpickle.list_registry_pickle_by_value()}


def _pickle(value: object, pickler: type[_Pickler]) -> bytes:
    pickler(pickled := BytesIO()).dump(value)
    return pickled.getvalue()


def _with_cache(function: Callable[..., object], maxsize: int | None, typed: bool) -> Callable[..., object]:
    return lru_cache(maxsize, typed)(function)


@cache
def _unpack(pickled: bytes) -> tuple[Callable[..., object], bool]:
    function = pickle.loads(pickled)
    return function, "read" in inspect.signature(function).parameters

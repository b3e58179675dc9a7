"""Filters that users add to a build: functions that take a question, and say whether it stays."""

from __future__ import annotations

import inspect
import pickle
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import cache, partial
from importlib import import_module
from io import BytesIO
from pathlib import Path
from types import ModuleType
from typing import Any

from vqaforge.core.digest import digest_bytes
from vqaforge.core.errors import Rejected, UsageError, VqaforgeError
from vqaforge.core.paths import user_path

_HOW = "Name a function in a Python file, as in filters.py:short_enough."


@dataclass(frozen=True)
class UserFilter:
    """A user's function, packed with the user's own code and values that it uses, so that any worker can run it."""

    name: str
    pickled: bytes
    version: str  # a hash of that code and those values, which decides whether cached results still hold

    @classmethod
    def of(cls, function: Callable[..., object]) -> UserFilter:
        import cloudpickle

        class Canonical(cloudpickle.Pickler):  # type: ignore[misc]
            def persistent_id(self, value: object) -> object:
                """Sort sets, whose order differs between processes."""
                return sorted(map(repr, value)) if type(value) in (set, frozenset) else None  # type: ignore[call-overload]

        inner = function.func if isinstance(function, partial) else function
        name = re.sub(r"\W", "", getattr(inner, "__name__", type(inner).__name__), flags=re.ASCII) or "function"
        with ExitStack() as stack:
            for module in _own_modules():
                cloudpickle.register_pickle_by_value(module)
                stack.callback(cloudpickle.unregister_pickle_by_value, module)
            try:
                Canonical(canonical := BytesIO()).dump(function)
                return cls(name, cloudpickle.dumps(function), digest_bytes(canonical.getvalue()))
            except (pickle.PicklingError, TypeError) as error:
                remedy = "Open files, connections and models inside the function, not around it."
                raise UsageError(f"The filter {name} cannot be sent to the workers: {error}.", remedy) from None

    @property
    def stage(self) -> str:
        return f"filter-{self.name}"

    def refusal(self, question: Any, read: Callable[[str], bytes]) -> Rejected | None:
        """Ask the function about a question. A function with a second parameter also gets `read`, for its files."""
        function, wants_read = _unpack(self.pickled)
        try:
            verdict = function(question, read) if wants_read else function(question)
        except Rejected as rejected:
            return rejected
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
        one = UserFilter.of(_function(given)) if isinstance(given, str) else given
        name = f"{one.name}-{number}" if one.name in loaded else one.name
        loaded[name] = replace(one, name=name)
    return list(loaded.values())


def _function(name: str) -> Callable[..., object]:
    source, _, attribute = name.rpartition(":")
    if not source:
        raise UsageError(f"{name} does not name a filter.", _HOW)
    try:
        module = _run_file(user_path(source)) if source.endswith(".py") else import_module(source)
    except Exception as error:
        raise UsageError(f"The filter's module {source} cannot be loaded: {error}.", _HOW) from None
    if not callable(function := getattr(module, attribute, None)):
        raise UsageError(f"{source} has no function {attribute}.", _HOW)
    return function  # type: ignore[no-any-return]


def _run_file(path: Path) -> ModuleType:
    name = f"vqaforge_filter_{path.stem}"
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(path)
    with _importing_from(path.parent):
        exec(compile(path.read_bytes(), path.name, "exec"), vars(module))
    return module


@contextmanager
def _importing_from(folder: Path) -> Iterator[None]:
    sys.path.append(str(folder))
    try:
        yield
    finally:
        sys.path.remove(str(folder))


def _own_modules() -> Iterator[ModuleType]:
    """Yield the loaded modules that are the user's own files, and no library's."""
    for name, module in list(sys.modules.items()):
        file, top = getattr(module, "__dict__", {}).get("__file__") or "", name.partition(".")[0]
        is_library = top == "vqaforge" or top in sys.stdlib_module_names or re.search("(site|dist)-packages", file)
        if file.endswith(".py") and not is_library and module.__name__ == name:
            yield module


@cache
def _unpack(pickled: bytes) -> tuple[Callable[..., object], bool]:
    function = pickle.loads(pickled)
    required = [one for one in inspect.signature(function).parameters.values() if one.default is one.empty]
    return function, len(required) > 1

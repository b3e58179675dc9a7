"""Loading code that users add to a build, and packing it so that any worker can run it and the cache can tell it."""

from __future__ import annotations

import pickle
import re
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib import import_module
from io import BytesIO
from pathlib import Path
from types import ModuleType
from typing import Any, ClassVar, Self

import cloudpickle
from cloudpickle.cloudpickle import _DYNAMIC_CLASS_TRACKER_BY_ID

from vqaforge.core.digest import digest_bytes
from vqaforge.core.errors import Damaged, Rejected, UsageError, VqaforgeError
from vqaforge.core.paths import user_path

_PYDANTIC_SCHEMAS = ("__pydantic_core_schema__", "__pydantic_validator__", "__pydantic_serializer__")


@dataclass(frozen=True)
class UserCode:
    """A user's object, packed with the user's own code and values that it uses."""

    kind: ClassVar[str]  # what errors call it
    name: str
    pickled: bytes
    version: str  # a hash of that code and those values, which decides whether cached results still hold

    @classmethod
    def pack(cls, name: str, value: object) -> Self:
        try:
            with _own_code_by_value():
                return cls(name, _pickle(value, _Pickler), digest_bytes(_pickle(value, _CanonicalPickler)))
        except (pickle.PicklingError, TypeError) as error:
            remedy = "Open files, connections and models inside the function, not around it."
            raise UsageError(f"The {cls.kind} {name} cannot be sent to the workers: {error}.", remedy) from None

    def unpacked(self) -> Any:
        return _unpack(self.pickled)

    @contextmanager
    def running_on(self, item: str) -> Iterator[None]:
        """Stop the build with an error that names this code and the item, if anything but `Rejected` is raised."""
        try:
            yield
        except (Rejected, Damaged, MemoryError):
            raise
        except Exception as error:
            cause = f"The {self.kind} {self.name} failed on {item}: {error!r}{_own_line(error)}."
            raise VqaforgeError(cause, "Mend it and build again; the work before it is kept.") from None


@contextmanager
def user_module(source: str, kind: str, remedy: str) -> Iterator[ModuleType]:
    """Load `FILE.py` or a module, and forget it afterwards, so that this process's next build reads it again."""
    before, path = set(sys.modules), list(sys.path)
    try:
        try:
            module = _run_file(user_path(source)) if source.endswith(".py") else import_module(source)
        except Exception as error:
            raise UsageError(f"The {kind}'s module {source} cannot be loaded: {error}.", remedy) from None
        yield module
    finally:
        sys.path[:] = path
        for loaded in {own.__name__ for own in _own_modules()} - before:
            del sys.modules[loaded]


def _own_line(error: Exception) -> str:
    """Say where in the user's own code an error was raised, if it passed through any."""
    frames = [
        f" on line {line}, in {frame.f_code.co_name}"
        for frame, line in traceback.walk_tb(error.__traceback__)
        if not _is_library(frame.f_globals.get("__name__", ""), frame.f_code.co_filename)
    ]
    return frames[-1] if frames else ""


def _is_library(module: str, file: str) -> bool:
    top = module.partition(".")[0]
    return top == "vqaforge" or top in sys.stdlib_module_names or bool(re.search("(site|dist)-packages", file))


def _run_file(path: Path) -> ModuleType:
    name = f"vqaforge_user_{path.stem}"
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(path)
    sys.path.append(str(path.parent))
    exec(compile(path.read_bytes(), path.name, "exec"), vars(module))
    return module


def _own_modules() -> Iterator[ModuleType]:
    """Yield the loaded modules that are the user's own files, and no library's."""
    for name, module in list(sys.modules.items()):
        file = getattr(module, "__dict__", {}).get("__file__") or ""
        if file.endswith(".py") and not _is_library(name, file) and module.__name__ == name:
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
def _unpack(pickled: bytes) -> Any:
    return pickle.loads(pickled)

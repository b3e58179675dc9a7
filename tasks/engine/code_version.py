"""Versions of code: that which decides a stage's results, and that which every machine of a build must share."""

from __future__ import annotations

import ast
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from importlib import metadata, resources
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from vqaforge.core.digest import digest, digest_bytes, digest_file

INSTALL_ALIKE = "Install on every node what is installed here."
_LIBRARY = Path(str(resources.files("vqaforge")))
_MAPPED = {"flows", "prompts", "tasks"}
# These carry results about, and do not decide them.
_PLUMBING = ("vqaforge.tasks.engine.", "vqaforge.store.")
# The libraries that are installed under another name than they are imported by.
_DISTRIBUTIONS = {
    "PIL": "pillow",
    "botocore": "boto3",
    "bs4": "beautifulsoup4",
    "cv2": "opencv-python-headless",
    "faiss": "faiss-cpu",
    "sklearn": "scikit-learn",
    "wikipediaapi": "wikipedia-api",
}
_ON_EVERY_NODE = (
    *("prefect", "babel", "matplotlib", "nh3", "pillow", "resvg-py", "selectolax"),
    *("onnxruntime", "rapidocr", "sentence-transformers", "torch", "transformers"),
)


class _Module(NamedTuple):
    checksum: str  # of its source, and of the files in `data/` that it names
    imports: frozenset[str]


@cache
def code_version(module: str) -> str:
    """Hash a module, every module of vqaforge that it reaches by imports, and the versions of their libraries."""
    ours, libraries = dependencies(module)
    return digest(sorted(_read(name).checksum for name in ours), {name: library_version(name) for name in libraries})


def dependencies(module: str) -> tuple[set[str], set[str]]:
    """Return the modules of vqaforge and the libraries that a module reaches, also by imports within functions."""
    ours, libraries, waiting = {module}, set(), [module]
    while waiting:
        for name in _read(waiting.pop()).imports:
            if (top := name.partition(".")[0]) != "vqaforge":
                libraries.add(top)
            elif name not in ours and not f"{name}.".startswith(_PLUMBING):
                ours.add(name)
                waiting.append(name)
    return ours, libraries - sys.stdlib_module_names


@cache
def library_version(library: str) -> str | None:
    """Return the version of a library, without a build tag such as `+cpu`, or None if it is not installed."""
    try:
        return metadata.version(_DISTRIBUTIONS.get(library, library)).partition("+")[0]
    except metadata.PackageNotFoundError:
        return None


@cache
def installation() -> dict[str, str | None]:
    """Return the versions that every machine of a build must share, so that all give the same results."""
    # In a checkout these folders lie outside the library, which must make no difference.
    library = (path for path in _LIBRARY.rglob("*.py") if path.relative_to(_LIBRARY).parts[0] not in _MAPPED)
    source = digest(sorted(map(digest_file, (*library, *Path(__file__).parents[1].rglob("*.py")))))
    return {name: library_version(name) for name in _ON_EVERY_NODE} | {"vqaforge": source}


def difference_from(other: dict[str, str | None]) -> tuple[str, str] | None:
    """Say how this machine's installation differs from another's, and give the remedy."""
    differing = [name for name, version in installation().items() if other.get(name) != version]
    return (f"has another version of {', '.join(differing)}.", INSTALL_ALIKE) if differing else None


@cache
def _read(module: str) -> _Module:
    source = _file_of(module).read_bytes()
    data = [digest_file(path) for path in _data_files() if f'"{path.name}"'.encode() in source]
    return _Module(digest(digest_bytes(source), data), frozenset(_imports(ast.parse(source).body)))


def _file_of(module: str) -> Path:
    spec = None if module in sys.modules else find_spec(module)
    return Path(str(spec.origin if spec else sys.modules[module].__file__))


@cache
def _data_files() -> list[Path]:
    return sorted(path for path in (_LIBRARY / "data").iterdir() if path.is_file())


def _imports(statements: Iterable[ast.AST]) -> Iterator[str]:
    for statement in statements:
        if isinstance(statement, ast.Import):
            yield from (alias.name for alias in statement.names)
        elif isinstance(statement, ast.ImportFrom) and (module := statement.module):
            yield module
            if module.partition(".")[0] == "vqaforge" and _file_of(module).name == "__init__.py":
                yield from (name for alias in statement.names if find_spec(name := f"{module}.{alias.name}"))
        for block in ("body", "orelse", "finalbody", "handlers", "cases"):
            yield from _imports(getattr(statement, block, ()))

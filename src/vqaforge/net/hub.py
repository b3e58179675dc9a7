"""Loading a model from a folder, the local cache or the Hugging Face hub."""

from __future__ import annotations

from collections.abc import Callable
from logging import ERROR
from pathlib import Path
from typing import Any, TypeVar

from vqaforge.core.digest import digest, digest_file
from vqaforge.core.errors import VqaforgeError

T = TypeVar("T")


def load_model(model: str, load: Callable[[bool], T], unavailable: Callable[[str], VqaforgeError]) -> T:
    """Call `load`, telling it whether to stay off the network. Any failure is raised as `unavailable(reason)`."""
    try:
        local = _is_local(model)
        from transformers.utils import logging

        logging.disable_progress_bar()  # type: ignore[no-untyped-call]
        verbosity = logging.get_verbosity()
        logging.set_verbosity(ERROR)  # it advises installing torchvision, which nothing here needs
        try:
            return load(local)
        except OSError:  # only some of its files are here, as after a download that was stopped
            return load(False)
        finally:
            logging.set_verbosity(verbosity)
    except Exception as error:  # the hub, torch and transformers each fail in many ways, and all mean the same here
        reason = next(iter(str(error).strip().splitlines()), type(error).__name__)
        raise unavailable(reason[:200]) from None


def model_version(model: str) -> str:
    """Return what a model's results are cached under: a hash of its files if it is a folder, and else its name."""
    if not (folder := Path(model)).is_dir():
        return model
    names = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    visible = (name for name in names if not any(part.startswith(".") for part in name.parts))
    return digest({name.as_posix(): digest_file(folder / name) for name in visible})


def check_tokenizer(tokenizer: Any) -> None:
    """Raise `OSError` for a tokenizer that knows no word, which transformers makes when its files are absent."""
    if len(tokenizer) <= len(tokenizer.get_added_vocab()) + 1:
        raise OSError("its tokenizer's files are missing")


def _is_local(model: str) -> bool:
    """Whether the model is on this machine. Fails at once, before torch is imported, if the hub lacks it too."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_url, try_to_load_from_cache

    if Path(model).is_dir() or isinstance(try_to_load_from_cache(model, "config.json"), str):
        return True
    get_hf_file_metadata(hf_hub_url(model, "config.json"), timeout=20)
    return False

"""Running a vision-language model of the transformers library in this process."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from math import ceil
from threading import Lock
from typing import TYPE_CHECKING, Any

from vqaforge.core.errors import Rejected, VqaforgeError
from vqaforge.net.hub import check_tokenizer, load_model

if TYPE_CHECKING:
    from PIL.Image import Image

    Turns = Sequence[tuple[str, Sequence[str | Image]]]

_LONGEST_LOOP = 200  # tokens in one turn of a loop
_LOOP_TURNS, _LOOP_TOKENS = 3, 60  # a row of zeros repeats itself too, but not for as long
_SAME_LINES = 10
_OPENING = re.compile(r"\s*^Begin your reply with: (.+)\s*\Z", re.MULTILINE)
_ONE_AT_A_TIME = Lock()


@dataclass(frozen=True)
class Generated:
    text: str
    input_tokens: int
    output_tokens: int
    finished: bool  # False if it ran out of tokens, or began to loop and was stopped


def generate(model_id: str, turns: Turns, max_tokens: int) -> Generated:
    """Return the greedy reply to turns of `system`, `user` and `assistant`. The model is loaded once.

    If a system turn's last line is `Begin your reply with: WORDS`, the reply is begun for the model, which a small one
    needs if it is to write anything but prose.
    """
    turns, opening = _without_opening(turns)
    with _ONE_AT_A_TIME:
        model, processor, reserved = _load(model_id)
        import torch

        images = [part.convert("RGB") for _, parts in turns for part in parts if not isinstance(part, str)]
        prompt = processor.apply_chat_template(messages(turns, reserved), add_generation_prompt=True, tokenize=False)
        prompt += (" " if opening and prompt.endswith(":") else "") + opening
        begun = bool(processor.tokenizer.bos_token) and prompt.startswith(processor.tokenizer.bos_token)
        options = {"images": [images], **_no_needless_tiles(processor, images)} if images else {}
        inputs = processor(text=[prompt], return_tensors="pt", add_special_tokens=not begun, **options)
        length = inputs["input_ids"].shape[1]
        context = getattr(model.config.get_text_config(), "max_position_embeddings", None) or length + max_tokens
        if length >= context:
            raise Rejected("prompt-too-long", f"{length:,} tokens, and {model_id} takes {context:,}")
        start = 1 if model.config.is_encoder_decoder else length

        def stop(ids: torch.Tensor, *_: object, **__: object) -> torch.Tensor:
            tokens = ids[0, start:].tolist()
            stuck = loops(tokens) or counts_on(processor.tokenizer.decode(tokens[-_LONGEST_LOOP * 2 :]))
            return torch.tensor([stuck], device=ids.device)

        try:
            with torch.inference_mode():
                reply = model.generate(
                    **inputs.to(model.device, model.dtype),
                    max_new_tokens=min(max_tokens, context - length),
                    do_sample=False,
                    num_beams=1,
                    stopping_criteria=[stop],
                )[0, start:].tolist()
        except torch.OutOfMemoryError:
            raise VqaforgeError(
                f"{model_id} ran out of memory on {model.device}, with a prompt of {length:,} tokens.",
                "Choose a smaller model, or serve this one with vLLM and pass --base-url.",
            ) from None
        ends = model.generation_config.eos_token_id
        finished = reply[-1] in (*(ends if isinstance(ends, list) else [ends]), processor.tokenizer.eos_token_id)
        text = processor.tokenizer.decode(reply, skip_special_tokens=True)
        return Generated((opening + text).strip(), length, len(reply), finished)


def messages(turns: Turns, reserved: Sequence[str]) -> list[dict[str, Any]]:
    """Return the turns as a chat template takes them, with a space put into each `reserved` token in their text.

    Instructions go to the end of the first user turn. Some templates have no system turn, and SmolVLM follows
    instructions only when they come after the picture.
    """
    spelled = re.compile("|".join(f"{re.escape(t[0])}(?={re.escape(t[1:])})" for t in reserved) or "(?!)")
    instructions = [part for role, parts in turns if role == "system" for part in parts]
    result = []
    for role, parts in [turn for turn in turns if turn[0] != "system"] or [("user", ())]:
        if role == "user":
            parts, instructions = [*parts, *instructions], []
        content: list[dict[str, str]] = []
        for is_text, run in groupby(parts, key=lambda part: isinstance(part, str)):
            if is_text:
                content.append({"type": "text", "text": spelled.sub(r"\g<0> ", "\n\n".join(map(str, run)))})
            else:
                content += [{"type": "image"} for _ in run]
        result.append({"role": role, "content": content})
    return result


def loops(tokens: Sequence[int]) -> bool:
    """Tell whether the tokens end in one sequence that is repeated over and over."""
    for period in range(1, min(_LONGEST_LOOP, len(tokens) // _LOOP_TURNS) + 1):
        span = max(period * _LOOP_TURNS, _LOOP_TOKENS)
        if span <= len(tokens) and tokens[-span:-period] == tokens[period - span :]:
            return True
    return False


def counts_on(text: str) -> bool:
    """Tell whether the last lines differ only in their first number, as when a table runs on into future years."""
    lines = [re.sub(r"\d+", "#", line, count=1) for line in text.split("\n")[-_SAME_LINES - 1 : -1]]
    return len(lines) == _SAME_LINES and len(set(lines)) == 1 and "#" in lines[0]


def _without_opening(turns: Turns) -> tuple[Turns, str]:
    for at, (role, parts) in enumerate(turns):
        if role == "system" and parts and isinstance(last := parts[-1], str) and (asked := _OPENING.search(last)):
            return [*turns[:at], (role, [*parts[:-1], last[: asked.start()]]), *turns[at + 1 :]], asked[1].strip()
    return turns, ""


def _no_needless_tiles(processor: Any, images: Sequence[Image]) -> dict[str, Any]:
    """Return options that stop SmolVLM enlarging images to its most tiles, which is 3× slower and undoes `scale`."""
    sizes = [getattr(processor.image_processor, name, None) for name in ("max_image_size", "size")]
    tile, most = (size.get("longest_edge") if size and hasattr(size, "get") else None for size in sizes)
    if not (tile and most):
        return {}
    return {"size": {"longest_edge": min(most, tile * ceil(max(max(image.size) for image in images) / tile))}}


@cache
def _load(model_id: str) -> tuple[Any, Any, list[str]]:
    def load(local: bool) -> tuple[Any, Any, list[str]]:
        import torch
        from transformers import AutoModelForImageTextToText, AutoProcessor

        gpu = torch.accelerator.current_accelerator(check_available=True)
        processor = AutoProcessor.from_pretrained(model_id, local_files_only=local)  # type: ignore[no-untyped-call]
        if not processor.chat_template or not hasattr(processor, "image_processor"):
            raise ValueError("it is not a chat model that takes images")
        check_tokenizer(processor.tokenizer)
        dtype = "auto" if gpu else torch.float32  # most processors only emulate 16-bit arithmetic
        model: Any = AutoModelForImageTextToText.from_pretrained(model_id, local_files_only=local, dtype=dtype)
        added = processor.tokenizer.added_tokens_decoder.values()
        reserved = [t.content for t in added if len(t.content) > 1 and (t.special or t.content[0] in "<[")]
        return model.to(gpu or "cpu").eval(), processor, reserved

    remedy = "After local: give a folder, or the Hugging Face name of an image-text-to-text model, such as "
    remedy += "local:HuggingFaceTB/SmolVLM-500M-Instruct. Its first use needs the network."
    return load_model(
        model_id, load, lambda why: VqaforgeError(f"The model {model_id} cannot be loaded: {why}", remedy)
    )

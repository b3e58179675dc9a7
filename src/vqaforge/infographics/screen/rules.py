"""Whether an infographic is worth a question. In doubt it is kept."""

from __future__ import annotations

from PIL import Image

from vqaforge.core.errors import Rejected
from vqaforge.infographics.screen.dummy_text import dummy_text
from vqaforge.infographics.screen.language import UNSPACED, can_read, language_of, name_of, share_in, wording
from vqaforge.infographics.screen.legibility import Legibility, is_blurred, is_sure, legibility, length
from vqaforge.ocr.text import Text
from vqaforge.recipe.infographics import ScreenSettings

_A_FEW_WORDS = 10  # in heights of a line
_THUMBNAIL = 240  # pixels
_OTHER_SCRIPT_SHARE = 0.3  # of the wording; ornate type and logos come to less


def screen(image: Image.Image, text: Text, settings: ScreenSettings) -> str | None:
    """The image's language as an ISO 639-1 code, if it can be told. Rejects an image that is not worth a question."""
    lengths = legibility(image, text)
    _refuse_illegible(lengths, settings)
    _refuse_dummy(text, settings)
    other_script = _other_script_share(lengths, text)
    if not other_script:
        _refuse_sparse(image, text, settings)
    return _language(text, other_script, settings)


def _refuse_illegible(lengths: Legibility, settings: ScreenSettings) -> None:
    share = lengths.indistinct / max(1, lengths.read + lengths.indistinct + lengths.other_script)
    if lengths.indistinct >= _A_FEW_WORDS and share > settings.max_illegible_share:
        limit = f"screen.max_illegible_share is {settings.max_illegible_share:g}"
        raise Rejected("illegible", f"{share:.0%} of its text is too small or blurred to read, and {limit}")


def _refuse_dummy(text: Text, settings: ScreenSettings) -> None:
    share, example = dummy_text([" ".join(word.text for word in line) for line in text.lines()])
    if share > settings.max_dummy_share:
        limit = f"screen.max_dummy_share is {settings.max_dummy_share:g}"
        raise Rejected("dummy-text", f"{share:.0%} of its text is filler such as {example[:60]!r}, and {limit}")


def _refuse_sparse(image: Image.Image, text: Text, settings: ScreenSettings) -> None:
    words = [word.text for word in text.words if any(map(str.isalnum, word.text))]
    count = sum(max(1, len(UNSPACED.findall(word)) // 2) for word in words)
    if count >= settings.min_words:
        return
    few = f"{count} word{'s' * (count != 1)} could be read, and screen.min_words is {settings.min_words}"
    if min(image.size) < _THUMBNAIL:
        raise Rejected("illegible", f"at {image.width} × {image.height} px it is too small: {few}")
    if is_blurred(image):
        raise Rejected("illegible", f"it is blurred: {few}")
    raise Rejected("too-little-text", few)


def _other_script_share(lengths: Legibility, text: Text) -> float:
    """How much of the wording is in a script that the engine lacks; 0 if that is too little to tell."""
    read = sum(length(word.box) for word in text.words if is_sure(word, text) and wording(word.text))
    unread = lengths.other_script + lengths.indistinct
    share = unread / max(1, unread + read)
    return (
        share if lengths.other_script >= max(_A_FEW_WORDS, lengths.indistinct) and share >= _OTHER_SCRIPT_SHARE else 0
    )


def _language(text: Text, other_script: float, settings: ScreenSettings) -> str | None:
    lines = [wording(" ".join(word.text for word in line if is_sure(word, text))) for line in text.lines()]
    lines = list(filter(None, lines))
    main = language_of(lines)
    if not other_script and (main is None or main in settings.languages or not settings.languages):
        return main
    languages = settings.languages or ((main,) if main else ())
    shares = {code: share_in(code, lines, main if code != main else None) for code in languages}
    best = max(shares, key=shares.__getitem__, default=None)
    share = shares[best] * (1 - other_script) if best else 0
    if share >= settings.min_language_share:
        return best if share else main
    if not settings.languages:
        return None
    asked = f"screen.languages is {', '.join(settings.languages)}"
    if share:
        asked += f", which is {share:.0%} of it (screen.min_language_share is {settings.min_language_share:g})"
    if not other_script:
        raise Rejected("other-language", f"it is in {name_of(main or '')}, and {asked}")
    engine = "its OCR file lacks" if text.engine == "given" else f"{text.engine} cannot read"
    detail = f"{other_script:.0%} of its wording is in a script that {engine}, and {asked}"
    if lacking := [name_of(code) for code in settings.languages if not can_read(text.engine, code)]:
        detail += f"; {engine} {', '.join(lacking)}: give another engine's OCR as a file beside the image (ocr.given)"
    raise Rejected("other-language", detail)

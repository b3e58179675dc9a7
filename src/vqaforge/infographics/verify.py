"""Checking an infographics release: its images, and each answer against the OCR words and its arithmetic."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from pathlib import PurePosixPath

from vqaforge.core.errors import Rejected
from vqaforge.infographics.questions.arithmetic import check_arithmetic
from vqaforge.infographics.questions.locate import OcrIndex
from vqaforge.infographics.questions.write import MOST_SPANS, every_order
from vqaforge.release.checks import RecordFile, check_names, is_passed
from vqaforge.release.images import ImageQuestion, ImageRecord, image_hash, image_question_id
from vqaforge.release.reading import Release


def image_lines(release: Release) -> list[RecordFile]:
    """List an infographics release's JSON Lines files, images first, each with the check for one of its records."""
    images: dict[str, ImageRecord] = {}
    splits: dict[str, str] = {}
    seen: set[str] = set()
    page_of = lru_cache(1)(lambda id_: OcrIndex(release.text(images[id_])))

    def image(one: ImageRecord) -> None:
        if images.setdefault(one.id, one) is not one or one.id != PurePosixPath(one.file).stem:
            raise Rejected("wrong-id", "its id is listed twice, or is not the name of its file")
        check_names(release, (one.ocr,) if one.sha256 else (one.file, one.ocr))
        if one.sha256 and release.manifest.files.get(one.file) != one.sha256:
            raise Rejected("checksum", f"{one.file} is not listed under the hash that its record gives")
        if (text := page_of(one.id).text).size != (one.width, one.height) or len(text.words) != one.words:
            raise Rejected("bad-record", "its OCR file has another size or other words")
        if splits.setdefault(one.family, one.split) != one.split:
            raise Rejected("split-family", f"others of its family are in {splits[one.family]}")

    def question(one: ImageQuestion) -> None:
        if not (shown := images.get(one.image_id)) or (shown.file, shown.split) != (one.image, one.split):
            raise Rejected("wrong-image", "images.jsonl has no such image in its split")
        if one.id != image_question_id(one.question, one.image_id) or one.id in seen:
            raise Rejected("wrong-id", "its id is listed twice, or is not the hash of its wording and image")
        seen.add(one.id)
        _check_answer(one, page_of)

    return [
        RecordFile("images.jsonl", ImageRecord, image, image_hash),
        RecordFile("questions.jsonl", ImageQuestion, question),
    ]


def _check_answer(question: ImageQuestion, page_of: Callable[[str], OcrIndex]) -> None:
    spans, quoted = question.spans, tuple(ground.text for ground in question.grounds)
    if not 0 < len(spans) <= MOST_SPANS or question.answers[: len(orders := every_order([spans]))] != orders:
        raise Rejected("bad-answers", "its answers do not begin with its spans in every order")
    if not all(check.passed for check in question.checks) and not is_passed(question):
        raise Rejected("failed-check", "its checks are not those of a question that passed the filter")
    if question.check != "grounded":
        if not {"judged": question.checks, "human": question.review}.get(question.check):
            raise Rejected("no-grounds", "only a question from a judge or a review may go without any")
        if not question.grounds:
            return
    for ground in question.grounds:
        if not page_of(question.image_id).bears_out(ground):
            raise Rejected("not-grounded", f"the OCR words named for {ground.text} do not hold it")
    if question.arithmetic:
        check_arithmetic(question.arithmetic, quoted, question.question, spans[0])
    elif quoted != spans:
        raise Rejected("not-grounded", "its grounds are not its spans")

"""Drawing a PDF of one page.

pdfium is not thread-safe, so this file also runs as a program of its own, which reads a PDF and writes a PPM.
"""

from __future__ import annotations

import sys
from math import hypot, sqrt
from typing import Any

from vqaforge.core.errors import Rejected
from vqaforge.imaging.process import REJECTED, draw_in_child
from vqaforge.imaging.svg import legible_scale

MAX_PDF_SECONDS = 60
_SMALL_PRINT = 14  # pixels to the em


def render_pdf(data: bytes) -> bytes:
    """Draw the only page on white, as a PPM."""
    return draw_in_child("PDF", [__file__], data, MAX_PDF_SECONDS)


def _draw(data: bytes) -> None:
    import pypdfium2 as pdfium

    try:
        document = pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise Rejected("encrypted", "the PDF needs a password; take it off first, with qpdf --decrypt") from None
        raise Rejected("broken-image", "the PDF is cut off or damaged; download it again") from None
    if len(document) > 1:
        remedy = "if each is an infographic, split it first, with poppler's pdfseparate"
        raise Rejected("several-pages", f"a PDF of {len(document)} pages; {remedy}")
    document.init_forms()
    page = document[0]
    width, height = page.get_size()
    scale = legible_scale(width, height, max(_for_type(page), _for_scan(page)))
    page.render(scale=scale, rev_byteorder=True).to_pil().convert("RGB").save(sys.stdout.buffer, "PPM")


def _for_type(page: Any) -> float:
    """The scale at which all but the smallest twentieth of the characters can be read."""
    from pypdfium2 import raw

    text, matrix, sizes = page.get_textpage(), raw.FS_MATRIX(), []
    count = text.count_chars()
    for at in range(0, count, 1 + count // 5000):
        if raw.FPDFText_GetUnicode(text, at) > ord(" ") and raw.FPDFText_GetMatrix(text, at, matrix):
            sizes.append(raw.FPDFText_GetFontSize(text, at) * hypot(matrix.c, matrix.d))
    sizes = sorted(size for size in sizes if size > 0)
    return float(_SMALL_PRINT / sizes[len(sizes) // 20]) if sizes else 96 / 72


def _for_scan(page: Any) -> float:
    """Return the scale of the page's bitmap if the page holds nothing else, and otherwise 0."""
    from pypdfium2 import PdfImage

    objects = page.get_objects(max_depth=1)
    if not isinstance(only := next(objects, None), PdfImage) or next(objects, None):
        return 0
    (left, bottom, right, top), (width, height) = only.get_bounds(), only.get_px_size()
    return sqrt(width * height / max(1, (right - left) * (top - bottom)))


if __name__ == "__main__":
    try:
        _draw(sys.stdin.buffer.read())
    except Rejected as rejected:
        sys.stdout.buffer.write(f"{rejected.reason}\n{rejected.detail}".encode())
        sys.exit(REJECTED)

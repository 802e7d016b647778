"""Every call into PDFium, which is not thread-safe: each one holds the same lock, and no handle gets out."""

import atexit
import ctypes
import re
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pypdfium2
import pypdfium2.raw as raw

from aira_chat import limits
from aira_chat.documents.layout import Word
from aira_chat.documents.plain import cell, clean
from aira_chat.documents.source import Source

if TYPE_CHECKING:
    from PIL.Image import Image

_lock = threading.RLock()
_open: "weakref.WeakSet[Pdf]" = weakref.WeakSet()
_WORD = re.compile(r"[^\s\x02\ufffe]+[\x02\ufffe]?")  # PDFium marks a hyphen at a line's end with either code
_TICKS = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)

Placer = Callable[[str, float, float, float, float], Word]


@dataclass(frozen=True)
class Drawn:
    """What a page holds. `fields` are filled-in values, each with its name; `pictured` is the share under pictures.

    A `scanned` page is a picture with an unseen text layer, left by another program's OCR.
    """

    words: list[Word]
    fields: list[tuple[str, Word]]
    height: float
    pictured: float
    objects: int
    scanned: bool


def _close(pdf: Any) -> None:
    with _lock:
        pdf.close()


@atexit.register
def _close_all() -> None:
    """Runs before PDFium's own exit handler, which complains of each document left open."""
    for pdf in list(_open):
        pdf.close()


class Pdf:
    def __init__(self, source: Source) -> None:
        self._source = source
        with _lock:
            try:
                self._pdf = pypdfium2.PdfDocument(source.data)
            except pypdfium2.PdfiumError as error:
                locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
                raise source.refusal("documents.encrypted" if locked else "documents.corrupt") from error
            self.close = weakref.finalize(self, _close, self._pdf)
            _open.add(self)
            if self._pdf.get_formtype() == raw.FORMTYPE_ACRO_FORM:
                self._pdf.init_forms()
            self.count = len(self._pdf)

    @contextmanager
    def _page(self, index: int) -> Iterator[Any]:
        with _lock:
            try:
                with closing(self._pdf[index]) as page:
                    yield page
            except pypdfium2.PdfiumError as error:
                raise self._source.refusal("documents.damaged_page", page=index + 1) from error

    def text(self, index: int) -> str:
        with self._page(index) as page, closing(page.get_textpage()) as layer:
            typed = [word.text for _, word in self._fields(page, _placer(page))] if self._pdf.formenv else []
            return "\n".join([layer.get_text_range(), *typed])

    def drawn(self, index: int) -> Drawn:
        with self._page(index) as page, closing(page.get_textpage()) as layer:
            self._source.within(layer.count_chars(), limits.PAGE_CHARACTERS, "documents.page_too_long")
            place = _placer(page)
            width, height = page.get_size()
            pictured = _pictured_area(page) / max(width * height, 1)
            objects = raw.FPDFPage_CountObjects(page)
            scanned = pictured > 0.8 and _text_is_unseen(page)
            return Drawn(_words(layer, place), list(self._fields(page, place)), height, pictured, objects, scanned)

    def picture(self, index: int, long_side: int) -> tuple["Image", float]:
        """The page in RGB, and its pixels per point."""
        with self._page(index) as page:
            for picture in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]):
                width, height = picture.get_px_size()
                self._source.within(width * height, limits.PIXELS, "documents.too_many_pixels")
            scale = long_side / max(*page.get_size(), 1)
            with closing(page.render(scale=scale)) as bitmap:
                return bitmap.to_pil().convert("RGB"), scale

    def _fields(self, page: Any, place: Placer) -> Iterator[tuple[str, Word]]:
        """Form fields, and text typed over the page in a viewer."""
        box = raw.FS_RECTF()
        for index in range(raw.FPDFPage_GetAnnotCount(page)):
            note = raw.FPDFPage_GetAnnot(page, index)
            name, value = self._field(note)
            raw.FPDFAnnot_GetRect(note, box)
            raw.FPDFPage_CloseAnnot(note)
            if value:
                yield name, place(value, box.left, box.top, box.right, box.bottom)

    def _field(self, note: Any) -> tuple[str, str]:
        kind, form = raw.FPDFAnnot_GetSubtype(note), self._pdf.formenv
        if kind == raw.FPDF_ANNOT_FREETEXT:
            return "", _string(raw.FPDFAnnot_GetStringValue, note, b"Contents")
        if kind != raw.FPDF_ANNOT_WIDGET or not form:
            return "", ""
        if raw.FPDFAnnot_GetFormFieldType(form, note) in _TICKS:
            return "", "(x)" if raw.FPDFAnnot_IsChecked(form, note) else "( )"
        name = _string(raw.FPDFAnnot_GetFormFieldName, form, note)
        return name, _string(raw.FPDFAnnot_GetFormFieldValue, form, note)


def _string(function: Any, *arguments: Any) -> str:
    size = function(*arguments, None, 0)
    buffer = ctypes.create_string_buffer(size)
    function(*arguments, ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), size)
    return cell(buffer.raw.decode("utf-16-le", "replace"))


def _pictured_area(page: Any) -> float:
    boxes = [picture.get_bounds() for picture in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE], max_depth=3)]
    return float(sum((right - left) * (top - bottom) for left, bottom, right, top in boxes))


def _text_is_unseen(page: Any) -> bool:
    """Invisible, or drawn first and covered by the picture. Text over a letterhead's picture is neither."""
    drawn = list(page.get_objects([raw.FPDF_PAGEOBJ_TEXT, raw.FPDF_PAGEOBJ_IMAGE], max_depth=3))
    modes = [raw.FPDFTextObj_GetTextRenderMode(each) for each in drawn if each.type == raw.FPDF_PAGEOBJ_TEXT]
    covered = drawn[-1].type == raw.FPDF_PAGEOBJ_IMAGE and len(drawn) == len(modes) + 1
    return covered or modes.count(raw.FPDF_TEXTRENDERMODE_INVISIBLE) > len(modes) / 2


def _placer(page: Any) -> Placer:
    """From the PDF's coordinates to those of the page as it is shown."""
    left, bottom, right, top = page.get_bbox()
    turn = page.get_rotation()

    def place(text: str, x0: float, y0: float, x1: float, y1: float) -> Word:
        if turn == 90:
            x0, y0, x1, y1 = y0 - bottom, x0 - left, y1 - bottom, x1 - left
        elif turn == 180:
            x0, y0, x1, y1 = right - x0, y0 - bottom, right - x1, y1 - bottom
        elif turn == 270:
            x0, y0, x1, y1 = top - y0, right - x0, top - y1, right - x1
        else:
            x0, y0, x1, y1 = x0 - left, top - y0, x1 - left, top - y1
        return Word(text, min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1))

    return place


def _words(layer: Any, place: Placer) -> list[Word]:
    count, handle = layer.count_chars(), layer.raw
    text = layer.get_text_range()
    if len(text) != count:
        text = "".join(chr(min(raw.FPDFText_GetUnicode(handle, index), 0x10FFFF)) for index in range(count))
    first, last = raw.FS_RECTF(), raw.FS_RECTF()
    words = []
    for found in _WORD.finditer(text):
        raw.FPDFText_GetLooseCharBox(handle, found.start(), first)
        raw.FPDFText_GetLooseCharBox(handle, found.end() - 1, last)
        if written := clean(found[0].replace("\x02", "-").replace("\ufffe", "-")):
            left, right = min(first.left, last.left), max(first.right, last.right)
            words.append(place(written, left, max(first.top, last.top), right, min(first.bottom, last.bottom)))
    return words

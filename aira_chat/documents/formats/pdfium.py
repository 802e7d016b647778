"""The way into PDFium, which is not thread-safe: each call holds the same lock, and no handle outlives it."""

import atexit
import ctypes
import threading
import weakref
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pypdfium2
import pypdfium2.raw as raw

from aira_chat import limits
from aira_chat.documents.formats.pdf_ink import Ink, Placer, pictured_share, words_of
from aira_chat.documents.formats.pdf_notes import Annotations, Notes
from aira_chat.documents.layout import Word
from aira_chat.documents.plain import cell
from aira_chat.documents.source import Source

if TYPE_CHECKING:
    from PIL.Image import Image

_lock = threading.RLock()
_open: "weakref.WeakSet[Pdf]" = weakref.WeakSet()
_TICKS = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)


@dataclass(frozen=True)
class Drawn:
    """What a page holds. `fields` are filled-in values, each with its name; `pictured` is the share under pictures.

    `words` are marked where struck or raised, and `unseen` ones leave no ink. A `scanned` page is a picture with an
    unseen text layer, left by another program's OCR.
    """

    words: list[Word]
    unseen: list[Word]
    fields: list[tuple[str, Word]]
    notes: Notes
    height: float
    pictured: float
    objects: int
    scanned: bool


@dataclass(frozen=True)
class Glance:
    """What costs least to know of a page: its text in the order drawn, and whether there is more to it."""

    text: str
    pictured: float
    is_annotated: bool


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
        self._source, self._annotations = source, Annotations(source.data)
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

    def glance(self, index: int) -> Glance:
        with self._page(index) as page, closing(page.get_textpage()) as layer:
            typed = [word.text for _, word in self._fields(page, _placer(page))] if self._pdf.formenv else []
            text = "\n".join([layer.get_text_range(), *typed])
            return Glance(text, pictured_share(page), bool(typed) or _is_annotated(page))

    def drawn(self, index: int) -> Drawn:
        with self._page(index) as page, closing(page.get_textpage()) as layer:
            self._source.within(layer.count_chars(), limits.PAGE_CHARACTERS, "documents.page_too_long")
            place = _placer(page)
            width, height = page.get_size()
            ink = Ink.of(page, place)
            pictured = ink.pictured / max(width * height, 1)
            scanned = pictured > 0.8 and ink.text_is_unseen
            notes = self._annotations.notes(index) if _is_annotated(page) else Notes()
            strokes = [*ink.strokes, *(place("", *box) for box in notes.strokes)]
            words, unseen = words_of(page, layer, place, strokes, [] if scanned else ink.doubtful)
            fields, objects = list(self._fields(page, place)), raw.FPDFPage_CountObjects(page)
            return Drawn(words, unseen, fields, notes, height, pictured, objects, scanned)

    def attachments(self) -> list[tuple[str, bytes]]:
        with _lock:
            return self._annotations.attachments() if self._pdf.count_attachments() else []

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
            is_a_comment = raw.FPDFAnnot_HasKey(note, b"CL")  # a callout, with its line
            return "", "" if is_a_comment else _string(raw.FPDFAnnot_GetStringValue, note, b"Contents")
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


def _is_annotated(page: Any) -> bool:
    """Whether the page has more than links and form fields, and is so worth a second parser."""
    kinds = set()
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        note = raw.FPDFPage_GetAnnot(page, index)
        kinds.add(raw.FPDFAnnot_GetSubtype(note))
        raw.FPDFPage_CloseAnnot(note)
    return bool(kinds - {raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_WIDGET})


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
        if x0 <= x1 and y0 <= y1:
            return Word(text, x0, y0, x1, y1)
        return Word(text, min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1))

    return place

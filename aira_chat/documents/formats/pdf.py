"""PDF pages: by their text layer where it is sound, and by OCR where it is missing, a mere stamp or garbled."""

import re
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from aira_chat.documents.document import Document, Page
from aira_chat.documents.formats.pdfium import Drawn, Pdf
from aira_chat.documents.layout import Layout, Run, Word, lay_out, runs_of
from aira_chat.documents.ocr import LONG_SIDE
from aira_chat.documents.open import attach
from aira_chat.documents.pictured import PicturedPages
from aira_chat.documents.seen import Remarks, as_seen, unmarked
from aira_chat.documents.source import Source
from aira_chat.errors import Unreadable

if TYPE_CHECKING:
    from PIL.Image import Image

_MARGIN = 0.09  # of the page's height
_STAMP_WORDS = 80
_SAMPLED = 10  # one word in so many shows whether a page's text is garbled
_PASTED_PICTURE = (0.12, 0.8)  # of the page: more than a logo, and less than a letterhead
_PAGE_NUMBER = re.compile(r"(?:p[áa]g(?:ina|e)?|fls?|folha)\.? ?\d{1,4}(?: ?(?:/|de|of) ?\d{1,4})?", re.IGNORECASE)
_BARE_NUMBER = re.compile(r"-? ?\d{1,4}(?: ?(?:/|de|of) ?\d{1,4})? ?-?")
_NO_WORD = re.compile(
    r"[^\x20-\x7e\xa0-\xff\u2010-\u27bf\uf000-\uf0ff]|[a-zà-ÿ][A-ZÀ-Þ].|[A-ZÀ-Þ]{2}[a-zà-ÿ]{2}|[^\W\d][\d,;!#$%*\\|^][^\W\d]"
)
_VOWEL = re.compile("[aeiouyà-ÿ]", re.IGNORECASE)


def read_pdf(source: Source) -> Document:
    pdf = Pdf(source)
    if not pdf.count:
        raise source.refusal("documents.empty")
    return attach(source, source.document("pdf", _Pages(source, pdf)), pdf.attachments())


class _Pages(PicturedPages):
    def __init__(self, source: Source, pdf: Pdf) -> None:
        super().__init__(source, pdf.count)
        self._pdf = pdf
        self._drawn = lru_cache(maxsize=4)(pdf.drawn)
        self._glance = cache(pdf.glance)

    def glance(self, index: int) -> str:
        try:
            return self._glance(index).text
        except Unreadable:
            return ""

    def is_plain(self, index: int) -> bool:
        try:
            glance = self._glance(index)
        except Unreadable:
            return False
        if glance.is_annotated or glance.pictured > _PASTED_PICTURE[0]:
            return False
        sample = glance.text.split()[::_SAMPLED]
        return len(sample) * _SAMPLED > _STAMP_WORDS and _odd_words(sample) < len(sample) / 10

    def is_scan(self, index: int) -> bool:
        try:
            return _needs_ocr(self._drawn(index))
        except Unreadable:
            return True  # so that whoever looks for unread pages is told of this one

    def read(self, index: int) -> Page:
        try:
            drawn = self._drawn(index)
        except Unreadable as error:
            return Page(index + 1, "", problem=str(error))
        text = as_seen(self._layout(index).text, self.remarks, index + 1)
        self.remarks.add("hidden", " ".join(word.text for word in drawn.unseen), index + 1)
        for kind, quote in drawn.notes.said:
            self.remarks.add(kind, quote, index + 1)
        if _needs_ocr(drawn):
            return self.scanned(index, fallback=text)
        if _PASTED_PICTURE[0] < drawn.pictured < _PASTED_PICTURE[1]:
            self.remarks.add("picture", "", index + 1)
        return Page.of(index + 1, text, ocr=drawn.scanned)

    def picture(self, index: int) -> "Image":
        return self._pdf.picture(index, LONG_SIDE)[0]

    def shown(self, index: int) -> tuple["Image", Layout]:
        if _needs_ocr(self._drawn(index)):
            return super().shown(index)
        picture, scale = self._pdf.picture(index, LONG_SIDE)
        layout = self._layout(index)
        layout = layout.reworded(as_seen(layout.text, Remarks(self.name), index + 1))
        places = [(offset, Word(word.text, *(edge * scale for edge in word[1:]))) for offset, word in layout.places]
        return picture, Layout(layout.text, places)

    def _layout(self, index: int) -> Layout:
        """Running headers and footers stay on the first page only, so that text and tables go on across pages."""
        drawn = self._drawn(index)
        runs = runs_of(_mended(drawn.words))
        running = self._margin_lines(index - 1 if index else 1) if any(_in_margin(r, drawn) for r in runs) else set()
        body, margins = [], []
        for run in runs:
            if not _in_margin(run, drawn) or not (_signature(run) in running or _is_page_number(run, index + 1)):
                body.append(run)
            elif index == 0 and not _is_page_number(run, 1):
                margins.append(run)
        return lay_out(body, margins=margins, extras=[_field_run(name, word, body) for name, word in drawn.fields])

    def _margin_lines(self, index: int) -> set[tuple[str, int]]:
        try:
            drawn = self._drawn(index)
        except Unreadable:  # a lone page has no neighbour
            return set()
        return {_signature(run) for run in runs_of(_mended(drawn.words)) if _in_margin(run, drawn)}


def _in_margin(run: Run, drawn: Drawn) -> bool:
    return run.bottom < _MARGIN * drawn.height or run.top > (1 - _MARGIN) * drawn.height


def _signature(run: Run) -> tuple[str, int]:
    """What a running line shares with its twin on the next page. A short one may as well be a table's cell."""
    text = _PAGE_NUMBER.sub("", run.text)
    return (text, round(run.top)) if len(text) > 20 and "$" not in text else ("", id(run))


def _is_page_number(run: Run, number: int) -> bool:
    bare = _BARE_NUMBER.fullmatch(run.text) and re.findall(r"\d+", run.text)[0] == str(number) and run.top > 300
    return bool(bare or _PAGE_NUMBER.fullmatch(run.text))


def _mended(words: list[Word]) -> list[Word]:
    """Drops the spaces that take no room on the page, as in "1.2 50,00"."""
    mended: list[Word] = []
    for word in words:
        last = mended[-1] if mended else word
        height = word.bottom - word.top
        touching = abs(word.left - last.right) < 0.06 * height and abs(word.bottom - last.bottom) < 0.2 * height
        # An italic f or j leans across a true space.
        if mended and touching and last.text[-1] != "f" and word.text[0] not in "fj" and len(last.text) < 100:
            mended[-1] = last._replace(text=last.text + word.text, right=word.right)
        else:
            mended.append(word)
    return mended


def _field_run(name: str, word: Word, body: list[Run]) -> Run:
    """A field with no label printed beside or above it goes by its own name."""
    height = word.bottom - word.top
    labelled = any(
        word.top - 1.5 * height < run.bottom and run.top < word.bottom and run.left < word.right for run in body
    )
    return Run.of(word if labelled or not name else word._replace(text=f"{name.replace('_', ' ')}: {word.text}"))


def _needs_ocr(drawn: Drawn) -> bool:
    texts = [unmarked(word.text) for word in drawn.words]
    if drawn.fields:
        return False
    if not texts:
        return drawn.pictured > 0 or drawn.objects > 20  # letters may have been turned into outlines
    if drawn.pictured > 0.3 and len(texts) < _STAMP_WORDS:
        return True
    odd = _odd_words(texts)
    return odd > 3 and odd / len(texts) > (0.01 if drawn.scanned else 0.3)


def _odd_words(texts: list[str]) -> int:
    return sum(map(_is_odd, texts))


@lru_cache(maxsize=8192)
def _is_odd(text: str) -> bool:
    return bool(_NO_WORD.search(text)) or (len(text) > 4 and text.isalpha() and not _VOWEL.search(text))

"""A PDF page's words as they look: struck by a line, raised, or leaving no ink. Called under PDFium's lock."""

import ctypes
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from typing import Any

import pypdfium2.raw as raw
from pypdfium2 import PdfMatrix

from aira_chat.documents.layout import Word
from aira_chat.documents.plain import clean
from aira_chat.documents.seen import Look, marked

Placer = Callable[[str, float, float, float, float], Word]

_WORD = re.compile(r"[^\s\x02\ufffe]+[\x02\ufffe]?")  # PDFium marks a hyphen at a line's end with either code
_MIDDLE = (0.36, 0.68)  # of a letter's box, from its top: an underline or a table's rule passes outside
_THIN = 2.5  # points
_MOST_SEGMENTS = 400
_DEEPEST_FORM = 4
_PIXELS_A_POINT = 1.5


@dataclass
class Ink:
    """What is drawn on a page besides words. Boxes are words with no text, placed as the page is shown.

    `doubtful` are the places where text may not show: it is white or invisible, or something was drawn over it.
    """

    strokes: list[Word] = field(default_factory=list)
    doubtful: list[Word] = field(default_factory=list)
    pictured: float = 0
    text_is_unseen: bool = False

    @classmethod
    def of(cls, page: Any, place: Placer) -> "Ink":
        ink, texts, invisible, pictures, last = cls(), 0, 0, 0, None
        for drawn, kind, matrix in _objects(page.raw, None, 0):
            if kind == raw.FPDF_PAGEOBJ_TEXT:
                texts += 1
                mode = raw.FPDFTextObj_GetTextRenderMode(drawn)
                invisible += mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE
                if mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE or _is_white(raw.FPDFPageObj_GetFillColor, drawn):
                    ink.doubtful.append(_box(drawn, matrix, place))
            elif kind == raw.FPDF_PAGEOBJ_IMAGE:
                box, pictures = _box(drawn, matrix, place), pictures + 1
                ink.pictured += (box.right - box.left) * (box.bottom - box.top)
            elif kind == raw.FPDF_PAGEOBJ_PATH:
                ink._add_path(drawn, matrix, place, over_text=texts > 0)
            last = last if kind == raw.FPDF_PAGEOBJ_PATH else kind
        # Text over a letterhead's picture is neither invisible nor covered by it.
        ink.text_is_unseen = (last == raw.FPDF_PAGEOBJ_IMAGE and pictures == 1) or invisible > texts / 2
        return ink

    def _add_path(self, path: Any, matrix: PdfMatrix | None, place: Placer, *, over_text: bool) -> None:
        filled, stroked = ctypes.c_int(), ctypes.c_int()
        raw.FPDFPath_GetDrawMode(path, filled, stroked)
        box = _box(path, matrix, place)
        if stroked.value and not _is_white(raw.FPDFPageObj_GetStrokeColor, path):
            lines = (place("", *ends) for ends in _segments(path, matrix))
            self.strokes += [line for line in lines if line.bottom - line.top < _THIN < line.right - line.left]
        if not filled.value:
            return
        if box.bottom - box.top < _THIN:
            self.strokes += [] if _is_white(raw.FPDFPageObj_GetFillColor, path) else [box]
        elif over_text and box.right - box.left > 3 * _THIN and _is_white(raw.FPDFPageObj_GetFillColor, path):
            self.doubtful.append(box)


def pictured_share(page: Any) -> float:
    """How much of the page lies under pictures."""
    pictures = (each for each in _objects(page.raw, None, 0) if each[1] == raw.FPDF_PAGEOBJ_IMAGE)
    boxes = [_box(drawn, matrix, Word) for drawn, _, matrix in pictures]
    area = sum(abs((box.right - box.left) * (box.bottom - box.top)) for box in boxes)
    return area / max(page.get_width() * page.get_height(), 1) if area else 0


def _objects(holder: Any, matrix: PdfMatrix | None, depth: int) -> Iterator[tuple[Any, int, PdfMatrix | None]]:
    """In the order drawn, each with the matrix of the forms that it lies inside."""
    count, get = (
        (raw.FPDFFormObj_CountObjects, raw.FPDFFormObj_GetObject)
        if depth
        else (raw.FPDFPage_CountObjects, raw.FPDFPage_GetObject)
    )
    for index in range(count(holder)):
        kind = raw.FPDFPageObj_GetType(drawn := get(holder, index))
        if kind != raw.FPDF_PAGEOBJ_FORM:
            yield drawn, kind, matrix
        elif depth < _DEEPEST_FORM:
            yield from _objects(drawn, _matrix(drawn, matrix), depth + 1)


def _matrix(drawn: Any, outer: PdfMatrix | None) -> PdfMatrix:
    raw.FPDFPageObj_GetMatrix(drawn, own := raw.FS_MATRIX())
    return PdfMatrix.from_raw(own).multiply(outer or PdfMatrix())


def _box(drawn: Any, matrix: PdfMatrix | None, place: Placer) -> Word:
    edges = [ctypes.c_float() for _ in range(4)]
    raw.FPDFPageObj_GetBounds(drawn, *edges)
    bounds = [edge.value for edge in edges]
    return place("", *(matrix.on_rect(*bounds) if matrix else bounds))


def _is_white(colour_of: Any, drawn: Any) -> bool:
    red, green, blue, alpha = ctypes.c_uint(), ctypes.c_uint(), ctypes.c_uint(), ctypes.c_uint()
    known = colour_of(drawn, red, green, blue, alpha)
    return bool(known) and (min(red.value, green.value, blue.value) > 245 or not alpha.value)


def _segments(path: Any, outer: PdfMatrix | None) -> Iterator[tuple[float, float, float, float]]:
    count, matrix = raw.FPDFPath_CountSegments(path), _matrix(path, outer)
    x, y, points = ctypes.c_float(), ctypes.c_float(), []
    for index in range(count if count <= _MOST_SEGMENTS else 0):
        raw.FPDFPathSegment_GetPoint(segment := raw.FPDFPath_GetPathSegment(path, index), x, y)
        points.append((matrix.on_point(x.value, y.value), raw.FPDFPathSegment_GetType(segment)))
    return ((*start, *end) for (start, _), (end, kind) in pairwise(points) if kind == raw.FPDF_SEGMENT_LINETO)


def words_of(
    page: Any, layer: Any, place: Placer, strokes: list[Word], doubtful: list[Word]
) -> tuple[list[Word], list[Word]]:
    """The words that show, marked, and those that do not."""
    count, handle, rect = layer.count_chars(), layer.raw, raw.FS_RECTF()
    text = layer.get_text_range()
    if len(text) != count:
        text = "".join(chr(min(raw.FPDFText_GetUnicode(handle, index), 0x10FFFF)) for index in range(count))
    strokes = sorted(strokes, key=_middle)

    def letter(index: int) -> Word:
        raw.FPDFText_GetLooseCharBox(handle, index, rect)
        return place(text[index], rect.left, rect.top, rect.right, rect.bottom)

    words: list[Word] = []
    before, spaced = None, " ".join(text.split())
    is_clean = clean(spaced) == spaced and "\ufffe" not in text  # most pages are, and then no word need be
    for found in _WORD.finditer(text):
        first, last = letter(found.start()), letter(found.end() - 1)
        edges = min(first.left, last.left), min(first.top, last.top), max(first.right, last.right)
        word = Word(found[0], *edges, max(first.bottom, last.bottom))
        is_upright = word.bottom - word.top < 1.6 * max(first.bottom - first.top, last.bottom - last.top)
        crossing = _crossing(strokes, word) if strokes and is_upright else []
        if crossing or (is_upright and not found[0].isalpha() and re.search(r"\d", found[0])):
            letters = [letter(index) for index in range(*found.span())]
            word = _looked_at(word, letters, before, crossing)
        if is_clean and word.text == found[0]:
            words.append(word)
        elif written := clean(word.text.replace("\x02", "-").replace("\ufffe", "-")):
            words.append(word._replace(text=written))
        before = last
    unseen = _without_ink(page, words, doubtful) if doubtful else set()
    if not unseen:
        return words, []
    return [word for word in words if word not in unseen], [word for word in words if word in unseen]


def _middle(box: Word) -> float:
    return (box.top + box.bottom) / 2


def _crossing(strokes: list[Word], word: Word) -> list[Word]:
    top, bottom = (word.top + share * (word.bottom - word.top) for share in _MIDDLE)
    level = strokes[bisect_left(strokes, top, key=_middle) : bisect_right(strokes, bottom, key=_middle)]
    return [stroke for stroke in level if stroke.left < word.right and word.left < stroke.right]


def _looked_at(word: Word, letters: list[Word], before: Word | None, strokes: list[Word]) -> Word:
    """The word with its struck and raised letters marked. One that is wholly raised takes the height of its line."""
    looks: list[Look | None] = []
    base = before if before and _stands_beside(before, letters[0]) else None
    for letter in letters:
        if any(stroke.left <= (letter.left + letter.right) / 2 <= stroke.right for stroke in strokes):
            looks.append("struck")
        elif base and letter.text in "0123456789()," and _is_raised(letter, base, touching=base is not before):
            looks.append("raised")
            continue
        else:
            looks.append(None)
        base = None if letter.text == "$" else letter  # a currency sign is often in a size of its own
    if not any(looks):
        return word
    parts = groupby(zip(looks, word.text, strict=True), lambda pair: pair[0])
    word = word._replace(text="".join(marked("".join(char for _, char in part), look) for look, part in parts))
    return word._replace(top=base.top, bottom=base.bottom) if base and "raised" in looks else word


def _stands_beside(before: Word, letter: Word) -> bool:
    height = before.bottom - before.top
    is_level = letter.top < before.bottom and letter.bottom > before.top + 0.2 * height
    return before.text != "$" and is_level and -0.2 * height < letter.left - before.right < 0.4 * height


def _is_raised(letter: Word, base: Word, *, touching: bool) -> bool:
    """Above the line, or, right after a digit, in a much smaller size."""
    height = base.bottom - base.top
    is_small = touching and base.text.isdigit() and letter.bottom - letter.top < 0.78 * height
    return is_small or (base.bottom - letter.bottom > 0.22 * height and base.top - letter.top > -0.2 * height)


def _without_ink(page: Any, words: list[Word], doubtful: list[Word]) -> set[Word]:
    """White text may stand on a dark band, so the page is drawn to see."""

    def is_inside(word: Word, box: Word) -> bool:
        return box.left <= (word.left + word.right) / 2 <= box.right and box.top - 2 <= _middle(word) <= box.bottom + 2

    doubtful = doubtful[:_MOST_SEGMENTS]
    suspects = [
        word for word in words if any(map(str.isalnum, word.text)) and any(is_inside(word, at) for at in doubtful)
    ]
    if not suspects:
        return set()
    scale = min(_PIXELS_A_POINT, 2000 / max(*page.get_size(), 1))
    with closing(page.render(scale=scale, grayscale=True)) as bitmap:
        picture = bitmap.to_pil().convert("L")

    def is_blank(word: Word) -> bool:
        margin = (word.bottom - word.top) / 4
        box = word.left, word.top + margin, word.right + 1, word.bottom - margin + 1
        darkest, lightest = picture.crop([round(edge * scale) for edge in box]).getextrema() or (0, 255)
        return bool(lightest - darkest < 12)

    return set(filter(is_blank, suspects))

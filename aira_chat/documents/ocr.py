"""Reads the words in a picture. The engine is the optional `ocr` extra."""

import hashlib
import math
import threading
from collections import OrderedDict
from dataclasses import replace
from functools import cache
from statistics import median
from typing import TYPE_CHECKING, Any

from aira_chat.documents.layout import Layout, Run, Word, lay_out
from aira_chat.documents.plain import clean
from aira_chat.errors import Unreadable
from aira_chat.messages import say
from aira_chat.progress import report

if TYPE_CHECKING:
    from PIL.Image import Image

LONG_SIDE = 2000  # pixels: the engine shrinks anything larger
_REMEMBERED_PAGES = 128

Corners = list[list[float]]  # clockwise from the top left

_lock = threading.Lock()
_remembered: OrderedDict[bytes, tuple[int, Layout]] = OrderedDict()


@cache
def _engine() -> Any:
    """None when the extra is not installed."""
    try:
        from rapidocr import RapidOCR

        return RapidOCR(params={"Global.log_level": "critical", "Det.limit_side_len": 320})
    except ImportError:
        return None


def recognise(image: "Image", name: str, number: int) -> tuple["Image", Layout]:
    """The picture turned upright, and its text. Raises `Unreadable` when there is no engine.

    A file is opened anew for each turn and each highlight, so recent pages are remembered.
    """
    key = hashlib.sha256(image.tobytes()).digest()
    with _lock:
        if key not in _remembered:
            if _engine() is None:
                raise Unreadable(say("documents.no_ocr", file=name, page=number))
            report(say("documents.reading_scan", file=name, page=number))
            _remembered[key] = _read_upright(image)
            if len(_remembered) > _REMEMBERED_PAGES:
                _remembered.popitem(last=False)
        turn, layout = _remembered[key]
    return image.rotate(turn, expand=True), layout


def _lines(image: "Image") -> tuple[list[tuple[str, Corners]], float]:
    """Each line with its corners, and how much was read with confidence."""
    result = _engine()(image, use_cls=False)
    if not result.txts:
        return [], 0
    lines = [(clean(text).strip(), box.tolist()) for text, box in zip(result.txts, result.boxes, strict=True)]
    sure = sum(len(text) for text, score in zip(result.txts, result.scores, strict=True) if score > 0.9)
    return [line for line in lines if line[0]], sure / max(1, sum(map(len, result.txts)))


def _is_sideways(lines: list[tuple[str, Corners]]) -> bool:
    return sum(math.dist(box[0], box[3]) > math.dist(box[0], box[1]) for _, box in lines) > len(lines) / 2


def _read_upright(image: "Image") -> tuple[int, Layout]:
    turn = 0
    lines, confidence = _lines(image)
    if _is_sideways(lines):
        turn = 90
        lines, confidence = _lines(image.rotate(turn, expand=True))
    if confidence < 0.5 and image.getextrema()[0] != (255, 255):
        flipped, flipped_confidence = _lines(image.rotate(turn + 180, expand=True))
        if flipped_confidence > confidence:
            turn, lines, confidence = turn + 180, flipped, flipped_confidence
    return turn, replace(lay_out(_runs(lines)), confidence=confidence)


def _runs(lines: list[tuple[str, Corners]]) -> list[Run]:
    """Lines are placed as if the page were straight; their words keep the boxes that they have in the picture."""
    slopes = [(box[1][1] - box[0][1]) / width for _, box in lines if (width := box[1][0] - box[0][0]) > 200]
    slope = median(slopes) if slopes else 0
    runs = []
    for text, (top_left, top_right, bottom_right, bottom_left) in lines:
        left, right = min(top_left[0], bottom_left[0]), max(top_right[0], bottom_right[0])
        height, drop = bottom_left[1] - top_left[1], top_right[1] - top_left[1]
        words, position = [], 0
        for word in text.split():
            position = text.index(word, position)
            start, end = position / len(text), (position + len(word)) / len(text)
            top = top_left[1] + drop * start
            words.append(Word(word, left + (right - left) * start, top, left + (right - left) * end, top + height))
            position += len(word)
        top = top_left[1] - slope * left
        runs.append(Run(words, left, top + 0.1 * height, right, top + 0.9 * height))
    return sorted(runs, key=lambda run: run.top)

"""A PDF's annotations and attachments, through pypdf. It is loaded only for a file that has some."""

import io
import logging
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from aira_chat.documents.plain import clean
from aira_chat.documents.seen import Remark
from aira_chat.messages import say

Box = tuple[float, float, float, float]

_NO_COMMENT = ("/Link", "/Widget", "/Popup")


@dataclass
class Notes:
    """What was added to a page in a viewer. `strokes` are the lines that strike text out, in the PDF's coordinates."""

    said: list[tuple[Remark, str]] = field(default_factory=list)
    strokes: list[Box] = field(default_factory=list)


class Annotations:
    def __init__(self, data: bytes) -> None:
        self._data = data

    @cached_property
    def _reader(self) -> Any:
        from pypdf import PdfReader

        logging.getLogger("pypdf").setLevel(logging.ERROR)  # it warns of each flaw that it mends
        return PdfReader(io.BytesIO(self._data))

    def attachments(self) -> list[tuple[str, bytes]]:
        return [(each.alternative_name or each.name, each.content) for each in self._reader.attachment_list]

    def notes(self, index: int) -> Notes:
        try:
            return self._notes(index)
        except Exception:  # pypdf fails in many ways on a file that PDFium mends
            logging.getLogger(__name__).debug("annotations could not be parsed", exc_info=True)
            return Notes([("comment", say("documents.unreadable_comment"))])

    def _notes(self, index: int) -> Notes:
        notes = Notes()
        for reference in self._reader.pages[index].annotations or []:
            note = reference.get_object()
            kind = _entry(note, "/Subtype")
            if kind is None or kind in _NO_COMMENT:
                continue
            is_typed_over = kind == "/FreeText" and "/CL" not in note
            said = _entry(note, "/Contents") or _entry(_entry(note, "/FS"), "/F") or ""
            notes.said.append(("typed_over" if is_typed_over else "comment", clean(str(said))))
            notes.strokes += _strokes(note, kind)
        return notes


def _entry(holder: Any, key: str) -> Any:
    return holder[key] if isinstance(holder, dict) and key in holder else None


def _strokes(note: Any, kind: str) -> list[Box]:
    """A line through the middle of each stretch that the annotation crosses out."""
    if kind in ("/StrikeOut", "/Redact"):
        points = _entry(note, "/QuadPoints") or []
        shapes = [points[start : start + 8] for start in range(0, len(points), 8)] or [note["/Rect"]]
    else:
        shapes = [note["/L"]] if kind == "/Line" and "/L" in note else _entry(note, "/InkList") or []
    strokes = []
    for shape in shapes:
        xs, ys = [float(x) for x in shape[::2]], [float(y) for y in shape[1::2]]
        if xs and ys and (kind in ("/StrikeOut", "/Redact") or max(ys) - min(ys) < 8):
            middle = (min(ys) + max(ys)) / 2
            strokes.append((min(xs), middle, max(xs), middle))
    return strokes

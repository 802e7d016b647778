"""Pages that can be shown as a picture, with the place of each word on it."""

from typing import TYPE_CHECKING

from aira_chat import limits
from aira_chat.documents.document import LazyPages, Page
from aira_chat.documents.layout import Layout
from aira_chat.documents.ocr import recognise
from aira_chat.documents.seen import as_seen
from aira_chat.documents.source import Source
from aira_chat.errors import Unreadable
from aira_chat.messages import say

if TYPE_CHECKING:
    from PIL.Image import Image

_LEGIBLE = 0.6  # the share of a page that OCR must be sure of


class PicturedPages(LazyPages):
    def __init__(self, source: Source, count: int) -> None:
        super().__init__(count)
        self.name, self.remarks = source.name, source.remarks
        self._scans = 0

    def picture(self, index: int) -> "Image":
        raise NotImplementedError

    def shown(self, index: int) -> tuple["Image", Layout]:
        """The picture, and the page's text with its boxes in pixels."""
        return recognise(self.picture(index), self.name, index + 1)

    def glance(self, index: int) -> str:
        return ""

    def is_scan(self, index: int) -> bool:
        return True

    def read(self, index: int) -> Page:
        return self.scanned(index)

    def scanned(self, index: int, fallback: str = "") -> Page:
        """The page by OCR. When that fails it has a `problem`, and whatever text it came with."""
        number = index + 1
        self._scans += 1
        if self._scans > limits.OCR_PAGES:
            cause = say("documents.too_many_scans", file=self.name, page=number, limit=limits.OCR_PAGES)
            return Page.of(number, fallback, ocr=True, problem=cause)
        try:
            picture = self.picture(index)
            layout = recognise(picture, self.name, number)[1]
        except Unreadable as error:
            return Page.of(number, fallback, ocr=True, problem=str(error))
        if not layout.text and not _is_blank(picture):
            return Page(number, "", ocr=True, problem=say("documents.illegible", file=self.name, page=number))
        is_blurred = layout.text and layout.confidence < _LEGIBLE
        problem = say("documents.barely_legible", file=self.name, page=number) if is_blurred else None
        return Page.of(number, as_seen(layout.text, self.remarks, number), ocr=True, problem=problem)


def _is_blank(picture: "Image") -> bool:
    shades = picture.convert("L").histogram()
    return sum(shades[:200]) < sum(shades) / 2000

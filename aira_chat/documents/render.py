"""A page as a picture, with the words that a value came from highlighted."""

import io

from aira_chat.documents.open import open_document
from aira_chat.documents.pictured import PicturedPages
from aira_chat.errors import Unreadable

_MARKER = (255, 213, 0, 96)
_WIDEST = 1400


def render_page(name: str, data: bytes, page: int, spans: list[tuple[int, int]]) -> bytes | None:
    """A PNG, or None for a page that has no picture. `spans` are offsets into the page's text."""
    from PIL import ImageDraw

    try:
        pages = open_document(name, data).pages
        if not isinstance(pages, PicturedPages) or not 1 <= page <= len(pages):
            return None
        picture, layout = pages.shown(page - 1)
    except Unreadable:
        return None
    pen = ImageDraw.Draw(picture, "RGBA")
    for offset, word in layout.places:
        if any(start < offset + len(word.text) and offset < end for start, end in spans):
            pen.rectangle((word.left - 3, word.top - 1, word.right + 3, word.bottom + 1), _MARKER)
    picture.thumbnail((_WIDEST, 2 * _WIDEST))
    png = io.BytesIO()
    picture.save(png, "PNG", compress_level=3)
    return png.getvalue()

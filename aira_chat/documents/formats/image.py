"""Photos and scans saved as pictures."""

import io
import math
import warnings

from PIL import ExifTags, Image, ImageOps

from aira_chat import limits
from aira_chat.documents.document import Document
from aira_chat.documents.ocr import LONG_SIDE
from aira_chat.documents.pictured import PicturedPages
from aira_chat.documents.source import Source

_STRIP = 64  # rows of the small picture
_WEBP_COPIES = 4  # its decoder holds the whole picture this many times


def read_image(source: Source) -> Document:
    with _opened(source) as image:
        count = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
    return source.document("image", _Frames(source, count))


def _opened(source: Source, frame: int = 0) -> Image.Image:
    most = limits.PIXELS
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            image = Image.open(io.BytesIO(source.data))
            image.seek(frame)
        pixels = image.width * image.height
        most //= _WEBP_COPIES if image.format == "WEBP" else 1
    except Image.DecompressionBombError:
        pixels = limits.PIXELS + 1
    source.within(pixels, most, "documents.too_many_pixels")
    return image


class _Frames(PicturedPages):
    def __init__(self, source: Source, count: int) -> None:
        super().__init__(source, count)
        self._source = source

    def picture(self, index: int) -> Image.Image:
        try:
            with _opened(self._source, index) as image:
                return _shrunk(image)
        except (OSError, ValueError, EOFError, SyntaxError) as error:
            raise self._source.refusal("documents.damaged_page", page=index + 1) from error


def _shrunk(image: Image.Image) -> Image.Image:
    """Upright and on white. A JPEG shrinks as it is decoded; any other is held once, and shrunk a strip at a time."""
    scale = min(1, LONG_SIDE / max(image.size))
    image.draft("RGB", (max(1, round(image.width * scale)), max(1, round(image.height * scale))))
    image.load()
    factor = max(1, max(image.size) // LONG_SIDE)
    small = Image.new("RGB", (math.ceil(image.width / factor), math.ceil(image.height / factor)), "white")
    for top in range(0, small.height, _STRIP):
        box = (0, top * factor, image.width, min((top + _STRIP) * factor, image.height))
        strip = image.crop(box).convert("RGBA").reduce(factor)
        small.paste(strip, (0, top), strip)
    small.thumbnail((LONG_SIDE, LONG_SIDE))
    small.getexif()[ExifTags.Base.Orientation] = image.getexif().get(ExifTags.Base.Orientation, 1)
    return ImageOps.exif_transpose(small)

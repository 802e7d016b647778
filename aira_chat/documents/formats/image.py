"""Photos and scans saved as pictures."""

import io
import warnings

from PIL import Image, ImageOps

from aira_chat import limits
from aira_chat.documents.document import Document
from aira_chat.documents.ocr import LONG_SIDE
from aira_chat.documents.pictured import PicturedPages
from aira_chat.documents.source import Source


def read_image(source: Source) -> Document:
    with _opened(source) as image:
        count = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
    return source.document("image", _Frames(source, count))


def _opened(source: Source, frame: int = 0) -> Image.Image:
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            image = Image.open(io.BytesIO(source.data))
            image.seek(frame)
        pixels = image.width * image.height
    except Image.DecompressionBombError:
        pixels = limits.PIXELS + 1
    source.within(pixels, limits.PIXELS, "documents.too_many_pixels")
    return image


class _Frames(PicturedPages):
    def __init__(self, source: Source, count: int) -> None:
        super().__init__(source.name, count)
        self._source = source

    def picture(self, index: int) -> Image.Image:
        try:
            with _opened(self._source, index) as image:
                image.draft("RGB", (LONG_SIDE, LONG_SIDE))
                upright = ImageOps.exif_transpose(image).convert("RGBA")
        except (OSError, ValueError, EOFError, SyntaxError) as error:
            raise self._source.refusal("documents.damaged_page", page=index + 1) from error
        upright.thumbnail((LONG_SIDE, LONG_SIDE))
        return Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright).convert("RGB")

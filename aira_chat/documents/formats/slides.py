"""PowerPoint decks, a page for each slide that is shown."""

import re
from xml.etree.ElementTree import Element

from aira_chat import limits
from aira_chat.documents.document import Document
from aira_chat.documents.formats.word import Text, large_pictures, links_of
from aira_chat.documents.plain import clean
from aira_chat.documents.seen import marked
from aira_chat.documents.source import Source
from aira_chat.schemas.evidence import Finding

_SAME_ROW = 180_000  # half a centimetre, in the file's units


def read_pptx(source: Source) -> Document:
    targets = links_of(source, "ppt/presentation.xml")
    # A slide's own `id` and its link's `r:id` come to share a name; the link's is written last.
    links = [slide.get("id") for slide in source.xml("ppt/presentation.xml").findall("sldIdLst/sldId")]
    source.within(len(links), limits.PAGES, "documents.too_many_pages")
    pages = [source.page(number, _slide(source, targets[link], number)) for number, link in enumerate(links, 1)]
    return source.document("pptx", pages)


def _slide(source: Source, part: str, number: int) -> str:
    slide = source.xml(part)
    if slide.get("show") in ("0", "false"):
        source.remarks.findings.append(Finding.of("info", "documents.hidden_slide", file=source.name, page=number))
        return ""
    for linked in links_of(source, part).values():
        if linked.startswith(("ppt/comments/", "ppt/notesSlides/")):
            said = (element.text or "" for element in source.xml(linked).iter() if element.tag in ("t", "text"))
            source.remarks.add("comment", " ".join(text for text in said if text != str(number)), number)
    if next(large_pictures(slide, "pic"), None) is not None:
        source.remarks.add("picture", "", number)
    shapes = sorted(slide.findall("cSld/spTree/*"), key=_position)
    texts = (marked(Text().of(shape), "hidden" if _is_hidden(shape) else None) for shape in shapes)
    return re.sub("\n{3,}", "\n\n", clean("\n".join(text for text in texts if text.strip()))).strip("\n")


def _is_hidden(shape: Element) -> bool:
    return any(name.get("hidden") in ("1", "true") for name in shape.findall("*/cNvPr"))


def _position(shape: Element) -> tuple[int, int]:
    """A placeholder has no position of its own, and comes first."""
    offset = shape.find(".//off")
    return (-1, 0) if offset is None else (int(offset.get("y", 0)) // _SAME_ROW, int(offset.get("x", 0)))

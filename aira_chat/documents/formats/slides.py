"""PowerPoint decks, a page for each slide that is shown."""

import posixpath
import re
from xml.etree.ElementTree import Element

from aira_chat import limits
from aira_chat.documents.document import Document, Page
from aira_chat.documents.formats.word import text_of
from aira_chat.documents.plain import clean
from aira_chat.documents.source import Source
from aira_chat.schemas.evidence import Finding

_SAME_ROW = 180_000  # half a centimetre, in the file's units


def read_pptx(source: Source) -> Document:
    targets = {link.get("Id"): link.get("Target", "") for link in source.xml("ppt/_rels/presentation.xml.rels")}
    # A slide's own `id` and its link's `r:id` come to share a name; the link's is written last.
    links = [slide.get("id") for slide in source.xml("ppt/presentation.xml").findall("sldIdLst/sldId")]
    source.within(len(links), limits.PAGES, "documents.too_many_pages")
    pages, findings = [], []
    for number, link in enumerate(links, 1):
        slide = source.xml(posixpath.normpath(posixpath.join("ppt", targets[link])).lstrip("/"))
        if hidden := slide.get("show") in ("0", "false"):
            findings.append(Finding.of("info", "documents.hidden_slide", file=source.name, page=number))
        shapes = [] if hidden else sorted(slide.findall("cSld/spTree/*"), key=_position)
        text = "\n".join(text for shape in shapes if (text := text_of(shape)).strip())
        pages.append(Page.of(number, re.sub("\n{3,}", "\n\n", clean(text)).strip("\n")))
    document = source.document("pptx", pages)
    document.findings = findings
    return document


def _position(shape: Element) -> tuple[int, int]:
    """A placeholder has no position of its own, and comes first."""
    offset = shape.find(".//off")
    return (-1, 0) if offset is None else (int(offset.get("y", 0)) // _SAME_ROW, int(offset.get("x", 0)))

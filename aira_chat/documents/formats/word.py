"""Word documents as they read with every tracked change accepted."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from aira_chat.documents.document import Document, Page
from aira_chat.documents.formats.grid import table_text
from aira_chat.documents.plain import clean, untabbed_lists
from aira_chat.documents.source import Source
from aira_chat.schemas.evidence import Finding

_MARKS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_UNSEEN = {"del", "moveFrom", "pPr", "rPr", "sdtPr", "Fallback"}
_MARGINS = re.compile(r"word/(header|footer)\d*\.xml")
_NOTES = ("word/footnotes.xml", "word/endnotes.xml")
_MOST_SPANNED = 63  # Word's own limit on columns


def read_docx(source: Source) -> Document:
    body = source.xml(min(part for part in source.parts if part.startswith("word/document")))
    margins = dict.fromkeys(text_of(source.xml(part)) for part in sorted(source.parts) if _MARGINS.fullmatch(part))
    notes = [text_of(source.xml(part)) for part in _NOTES if part in source.parts]
    text = "\n\n".join(part.strip("\n") for part in (*margins, text_of(body), *notes) if part.strip())
    if not text and any(part.startswith("word/media/") for part in source.parts):
        raise source.refusal("documents.only_pictures")
    document = source.document("docx", [Page.of(1, clean(text))])
    if any(element.tag in ("ins", "del", "moveTo") for element in body.iter()):
        document.findings.append(Finding.of("warning", "documents.tracked_changes", file=source.name))
    return document


def text_of(element: Element) -> str:
    """Serves slides too, whose paragraphs and tables have the same tags."""
    if element.tag == "t":
        return element.text or ""
    if element.tag in _UNSEEN or (element.tag == "r" and _is_struck_or_hidden(element)):
        return ""
    if element.tag == "tbl":
        return table_text(_rows(element))
    inside = _MARKS.get(element.tag) or "".join(map(text_of, element))
    if element.tag == "txbxContent":
        return f"\n{inside}"
    if element.tag == "p":
        return untabbed_lists(inside) + "\n" * (element.find("pPr/rPr/del") is None)
    return inside


def _is_struck_or_hidden(run: Element) -> bool:
    """A price that is struck through is no longer the price."""
    style = run.find("rPr")
    if style is None:
        return False
    marks = (mark for mark in style if mark.tag in ("vanish", "strike", "dstrike"))
    struck = style.get("strike", "noStrike") != "noStrike"
    return struck or any(mark.get("val") not in ("0", "false", "off") for mark in marks)


def _children(element: Element, tag: str) -> Iterator[Element]:
    """Looks through the content controls that may wrap a row or a cell."""
    for child in element:
        if child.tag == tag:
            yield child
        elif child.tag in ("sdt", "sdtContent", "customXml"):
            yield from _children(child, tag)


def _rows(table: Element) -> Iterator[list[str]]:
    above: list[str] = []
    for row in _children(table, "tr"):
        if row.find("trPr/del") is not None:
            continue
        texts = [""] * _count(row.find("trPr/gridBefore"), 0)
        for cell in _children(row, "tc"):
            merge = cell.find("tcPr/vMerge")
            continued = cell.get("vMerge") or (merge is not None and merge.get("val") != "restart")
            repeated = above[len(texts)] if continued and len(texts) < len(above) else ""
            texts.append(repeated if 0 < len(repeated) < 500 else text_of(cell))
            texts += [""] * (_count(cell.find("tcPr/gridSpan"), 1) - 1)
        yield (above := texts)


def _count(element: Element | None, default: int) -> int:
    return default if element is None else min(int(element.get("val", default)), _MOST_SPANNED)

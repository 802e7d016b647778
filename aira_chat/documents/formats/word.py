"""Word documents as they read with every tracked change accepted."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from xml.etree.ElementTree import Element

from aira_chat.documents.document import Document
from aira_chat.documents.formats.grid import table_text
from aira_chat.documents.open import attach
from aira_chat.documents.plain import clean, untabbed_lists
from aira_chat.documents.seen import Look, marked
from aira_chat.documents.source import Source
from aira_chat.schemas.evidence import Finding

_MARKS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_UNSEEN = {"del", "moveFrom", "pPr", "rPr", "sdtPr", "Fallback"}
_MARGINS = re.compile(r"word/(header|footer)\d*\.xml")
_NOTES = ("word/footnotes.xml", "word/endnotes.xml")
_MOST_SPANNED = 63  # Word's own limit on columns
_LARGE_PICTURE = 6 * 8 * 360_000**2  # 6 by 8 cm, in the file's units; logos and signatures are smaller
_OFF = ("0", "false", "off")


def read_docx(source: Source) -> Document:
    path = min(part for part in source.parts if part.startswith("word/document"))
    body = source.xml(path)
    styles = source.xml("word/styles.xml").findall("style") if "word/styles.xml" in source.parts else []
    named = {style.get("styleId", ""): style for style in styles}
    text_of = Text(named, frozenset(_white_on_white(body, named))).of
    margins = dict.fromkeys(text_of(source.xml(part)) for part in sorted(source.parts) if _MARGINS.fullmatch(part))
    notes = [text_of(source.xml(part)) for part in _NOTES if part in source.parts]
    text = "\n\n".join(part.strip("\n") for part in (*margins, text_of(body), *notes) if part.strip())
    document = source.document("docx", [source.page(1, clean(text))])
    for comment in source.xml("word/comments.xml") if "word/comments.xml" in source.parts else ():
        source.remarks.add("comment", clean(text_of(comment)), 1)
    if any(element.tag in ("ins", "del", "moveTo") for element in body.iter()):
        document.remarks.append(Finding.of("warning", "documents.tracked_changes", file=source.name))
    if not (shown := [blip.get("embed") for blip in large_pictures(body, "drawing")]):
        return document
    pictures = dict.fromkeys(map(links_of(source, path).get, shown))
    return attach(source, document, ((posixpath.basename(at), source.archive.read(at)) for at in pictures if at))


def _white_on_white(document: Element, styles: dict[str, Element]) -> Iterator[Element]:
    """Runs in white with surely nothing behind them. A table's cell or a floating shape may give a dark ground."""
    if any(document.find(f".//{tag}") is not None for tag in ("background", "anchor", "pict")):
        return
    for paragraph in document.iterfind("*/p/r/rPr/color[@val='FFFFFF']/../../.."):
        style = [styles[name] for at in paragraph.iter("pStyle") if (name := at.get("val", "")) in styles]
        if not any(mark.tag in ("shd", "highlight") for part in (paragraph, *style) for mark in part.iter()):
            yield from paragraph.iterfind("r/rPr/color[@val='FFFFFF']/../..")


def links_of(source: Source, part: str) -> dict[str | None, str]:
    """The parts of the container that this one refers to, by id."""
    folder, name = posixpath.split(part)
    links = list(source.xml(path)) if (path := f"{folder}/_rels/{name}.rels") in source.parts else []
    targets = {link.get("Id"): posixpath.join(folder, link.get("Target", "")) for link in links}
    return {
        key: at for key, target in targets.items() if (at := posixpath.normpath(target).lstrip("/")) in source.parts
    }


def large_pictures(root: Element, frame: str) -> Iterator[Element]:
    """Those that may be a scanned page or a pasted table."""
    for drawing in root.iter(frame):
        if any(int(size.get("cx", 0)) * int(size.get("cy", 0)) >= _LARGE_PICTURE for size in drawing.iter()):
            yield from drawing.iter("blip")


@dataclass(frozen=True)
class Text:
    """Marked text, given the document's named styles. Serves slides too, whose paragraphs and tables are alike."""

    styles: dict[str, Element] = field(default_factory=dict)
    white_on_white: frozenset[Element] = frozenset()

    def of(self, element: Element, paragraph_style: Element | None = None) -> str:
        if element.tag == "t":
            return element.text or ""
        if element.tag in _UNSEEN:
            return ""
        if element.tag == "tbl":
            return table_text(self._rows(element))
        if element.tag == "br" and element.get("type") in ("page", "column"):
            return " "
        if element.tag == "p":
            paragraph_style = element.find("pPr/pStyle")
        small = {run for before, run in pairwise(element.findall("r")) if _is_small_cents(before, run)}
        parts = (marked(self.of(child, paragraph_style), "raised" if child in small else None) for child in element)
        inside = _MARKS.get(element.tag) or "".join(parts)
        if element.tag == "txbxContent":
            return f"\n{inside}"
        if element.tag == "p":
            return untabbed_lists(inside) + "\n" * (element.find("pPr/rPr/del") is None)
        return marked(inside, self._look(element, paragraph_style)) if element.tag == "r" else inside

    def _look(self, run: Element, paragraph_style: Element | None) -> Look | None:
        layers = [*self._inherited(paragraph_style), *self._inherited(run.find("rPr/rStyle")), *run.findall("rPr")]
        said = {mark.tag: mark.get("val", "1") for layer in layers for mark in layer}
        said |= {name: value for layer in layers for name, value in layer.items()}  # a slide's are attributes
        if said.get("vanish", "0") not in _OFF or run in self.white_on_white:
            return "hidden"
        if any(said.get(name, "0") not in (*_OFF, "noStrike") for name in ("strike", "dstrike")):
            return "struck"
        lifted = any(re.match("[1-9]", said.get(name, "")) for name in ("position", "baseline"))
        is_cents = lifted and len("".join(run.itertext()).strip(" ,.()")) <= 2  # whole lines are lifted to align them
        return "raised" if is_cents or said.get("vertAlign") == "superscript" else None

    def _inherited(self, name: Element | None) -> list[Element]:
        """The run properties of a named style, after those of the styles that it is based on."""
        layers: list[Element] = []
        for _ in range(10):
            if name is None or (style := self.styles.get(name.get("val", ""))) is None:
                break
            layers, name = style.findall("rPr") + layers, style.find("basedOn")
        return layers

    def _rows(self, table: Element) -> Iterator[list[str]]:
        above: list[str] = []
        for row in _children(table, "tr"):
            if row.find("trPr/del") is not None:
                continue
            texts = [""] * _count(row.find("trPr/gridBefore"), 0)
            for cell in _children(row, "tc"):
                merge = cell.find("tcPr/vMerge")
                continued = cell.get("vMerge") or (merge is not None and merge.get("val") != "restart")
                repeated = above[len(texts)] if continued and len(texts) < len(above) else ""
                texts.append(repeated if 0 < len(repeated) < 500 else self.of(cell))
                texts += [""] * (_count(cell.find("tcPr/gridSpan"), 1) - 1)
            is_hidden = any(mark.get("val") not in _OFF for mark in row.findall("trPr/hidden"))
            yield [marked(text, "hidden") for text in texts] if is_hidden else (above := texts)


def _is_small_cents(before: Element, run: Element) -> bool:
    """Two digits in a much smaller size than the digit that they follow."""
    if not (re.fullmatch(r"\d\d", run.findtext("t", "")) and before.findtext("t", "")[-1:].isdigit()):
        return False
    return _points(run) < 0.78 * _points(before)


def _points(run: Element) -> float:
    in_word, in_slides = run.find("rPr/sz"), run.find("rPr[@sz]")
    if in_word is not None:
        return float(in_word.get("val", 22)) / 2
    return 11 if in_slides is None else float(in_slides.attrib["sz"]) / 100


def _children(element: Element, tag: str) -> Iterator[Element]:
    """Looks through the content controls that may wrap a row or a cell."""
    for child in element:
        if child.tag == tag:
            yield child
        elif child.tag in ("sdt", "sdtContent", "customXml"):
            yield from _children(child, tag)


def _count(element: Element | None, default: int) -> int:
    return default if element is None else min(int(element.get("val", default)), _MOST_SPANNED)

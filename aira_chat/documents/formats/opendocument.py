"""LibreOffice's own files: texts, and sheets by their saved values."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from fractions import Fraction
from xml.etree.ElementTree import Element

from aira_chat import limits
from aira_chat.documents.document import Document
from aira_chat.documents.formats.grid import table_text
from aira_chat.documents.formats.sheets import NO_RESULT, sheet_pages
from aira_chat.documents.open import attach
from aira_chat.documents.plain import clean, untabbed_lists
from aira_chat.documents.seen import Look, marked
from aira_chat.documents.source import Source
from aira_chat.schemas.evidence import Finding
from aira_chat.schemas.workbook import LAST_COLUMN, Cell, Sheet

_SPACES = {"s": " ", "tab": "\t", "line-break": "\n"}
_UNSEEN = {"annotation", "tracked-changes", "note"}  # a note is read after its paragraph
_PAPER = "paper"
_SIGNS = {"BRL": "R$", "USD": "US$"}
_CENTIMETRES = {"cm": 1, "mm": 0.1, "in": 2.54, "pt": 2.54 / 72}
_LARGE_PICTURE = 6 * 8  # in centimetres; logos and signatures are smaller


def read_opendocument(source: Source) -> Document:
    if "META-INF/manifest.xml" in source.parts and b"encryption-data" in source.archive.read("META-INF/manifest.xml"):
        raise source.refusal("documents.encrypted")
    content = source.xml("content.xml")
    roots = [source.xml("styles.xml"), content] if "styles.xml" in source.parts else [content]
    text = _Text({style.get("name", ""): style for root in roots for style in root.iter("style")})
    if not (tables := content.findall("body/spreadsheet/table")):
        return _read_odt(source, content, text)
    sheets = list[Sheet]()
    for table in tables:
        sheets.append(_sheet(source, table, text, cells_before=sum(len(sheet.cells) for sheet in sheets)))
    return source.document("ods", sheet_pages(source, sheets))


def _read_odt(source: Source, content: Element, text: "_Text") -> Document:
    has_shapes = any(content.find(f".//{tag}") is not None for tag in ("frame", "custom-shape", "rect"))
    ground = {} if has_shapes else {"background-color": _PAPER}  # a table's cells start afresh, with no known ground
    body = untabbed_lists(clean("".join(text.of(each, ground) for each in content.iter("body"))))
    document = source.document("odt", [source.page(1, body)])
    for comment in content.iter("annotation"):
        source.remarks.add("comment", text.comment(comment), 1)
    if content.find(".//changed-region") is not None:
        document.remarks.append(Finding.of("warning", "documents.tracked_changes", file=source.name))
    large = (at for at in content.iter("frame") if _length(at, "width") * _length(at, "height") >= _LARGE_PICTURE)
    pictures = dict.fromkeys(image.get("href", "") for frame in large for image in frame.findall("image")[:1])
    files = ((posixpath.basename(at), source.archive.read(at)) for at in pictures if at in source.parts)
    return attach(source, document, files)


def _length(frame: Element, side: str) -> float:
    found = re.fullmatch(r"([\d.]+)(cm|mm|in|pt)", frame.get(side, ""))
    return float(found[1]) * _CENTIMETRES[found[2]] if found else 0


def _rows(table: Element) -> Iterator[Element]:
    """Looks through the groups that may wrap rows, such as a heading that repeats, but not into a cell's own table."""
    for child in table:
        yield from [child] if child.tag == "table-row" else _rows(child)


@dataclass(frozen=True)
class _Text:
    """Marked text, given the document's styles."""

    styles: dict[str, Element]

    def of(self, element: Element, around: dict[str, str] | None = None) -> str:
        if element.tag in _UNSEEN:
            return ""
        if element.tag == "table":
            return table_text([self.of(cell) for cell in row] for row in _rows(element))
        said = (around or {}) | self.style(element.get("style-name"))
        look = _look(said)
        parts = (self.of(child, said) + marked(child.tail or "", look) for child in element)
        inside = _SPACES.get(element.tag) or marked(element.text or "", look) + "".join(parts)
        if element.tag in ("p", "h"):
            inside += "\n" + "".join(self.of(note) for note in element.findall(".//note/note-body"))
        return marked(inside, "hidden") if element.get("display") == "none" else inside

    def style(self, name: str | None) -> dict[str, str]:
        """The properties of a style, and of those that it is based on."""
        said: dict[str, str] = {}
        for _ in range(10):
            if (style := self.styles.get(name or "")) is None:
                break
            said = {key: value for properties in style for key, value in properties.items()} | said
            name = style.get("parent-style-name")
        return said

    def comment(self, annotation: Element) -> str:
        return clean(" ".join(map(self.of, annotation.iter("p"))))


def _look(said: dict[str, str]) -> Look | None:
    if said.get("display") == "none" or (said.get("color"), said.get("background-color")) == ("#ffffff", _PAPER):
        return "hidden"
    if said.get("text-line-through-style", "none") != "none":
        return "struck"
    return "raised" if re.match("super|[1-9]", said.get("text-position", "")) else None


def _sheet(source: Source, table: Element, text: _Text, cells_before: int) -> Sheet:
    sheet = Sheet(table.get("name", ""), hidden=text.style(table.get("style-name")).get("display") == "false")
    columns = list[Element]()
    for column in table.iter("table-column"):
        columns += [column] * min(int(column.get("number-columns-repeated", 1)), LAST_COLUMN - len(columns))
    sheet.hidden_columns = {at for at, column in enumerate(columns, 1) if _is_hidden(column)}
    top = 1
    for row in table.iter("table-row"):
        height, left = int(row.get("number-rows-repeated", 1)), 1
        for element in row:
            width = int(element.get("number-columns-repeated", 1))
            for comment in element.iter("annotation"):
                sheet.comments[top, left] = text.comment(comment)
            default = columns[left - 1].get("default-cell-style-name") if left <= len(columns) else None
            if cell := _cell(element, text, text.style(element.get("style-name") or default)):
                count = cells_before + len(sheet.cells) + height * width
                source.within(count, limits.CELLS, "documents.too_many_cells")
                sheet.cells |= {(top + r, left + c): cell for r in range(height) for c in range(width)}
                sheet.merged.append((top, left, top + int(element.get("number-rows-spanned", 1)) - 1, left))
                sheet.hidden_rows.update(range(top, top + height) if _is_hidden(row) else ())
            left += width
        top += height
    return sheet


def _is_hidden(line: Element) -> bool:
    return line.get("visibility") in ("collapse", "filter")


def _cell(element: Element, text: _Text, style: dict[str, str]) -> Cell | None:
    kind, seen, struck = element.get("value-type"), text.of(element, style).strip(), _look(style) == "struck"
    if kind == "date":
        return Cell(date.fromisoformat(element.attrib["date-value"][:10]), struck=struck)
    if kind not in ("float", "percentage", "currency"):
        is_unsaved = "formula" in element.attrib and not len(element)
        return Cell(NO_RESULT if is_unsaved else seen) if seen or is_unsaved else None
    code = element.get("currency", "")
    number_format = f"[${_SIGNS.get(code, code)}]0" if code else re.sub(r"[\d.,;%]", "", seen)
    value = Fraction(repr(float(element.attrib["value"])))
    return Cell(value, number_format="0%" if kind == "percentage" else number_format, struck=struck)

"""LibreOffice's own files: texts, and sheets by their saved values."""

from collections.abc import Iterator
from datetime import date
from fractions import Fraction
from xml.etree.ElementTree import Element

from aira_chat import limits
from aira_chat.documents.document import Document, Page
from aira_chat.documents.formats.grid import Merge, sheet_page, table_text
from aira_chat.documents.formats.sheets import shown
from aira_chat.documents.plain import clean, untabbed_lists
from aira_chat.documents.source import Source
from aira_chat.schemas.evidence import Finding
from aira_chat.schemas.workbook import Position

_SPACES = {"s": " ", "tab": "\t", "line-break": "\n"}
_UNSEEN = {"annotation", "tracked-changes"}
_SIGNS = {"BRL": "R$", "USD": "US$"}


def read_opendocument(source: Source) -> Document:
    if "META-INF/manifest.xml" in source.parts and b"encryption-data" in source.archive.read("META-INF/manifest.xml"):
        raise source.refusal("documents.encrypted")
    content = source.xml("content.xml")
    sheets = content.findall("body/spreadsheet/table")
    if not sheets:
        return _read_odt(source, content)
    pages, count = [], 0
    for number, sheet in enumerate(sheets, 1):
        cells: dict[Position, str] = {}
        merges: list[Merge] = []
        for (row, column), text, rows_spanned in _cells(sheet):
            count += 1
            source.within(count, limits.CELLS, "documents.too_many_cells")
            cells[row, column] = text
            if rows_spanned > 1:
                merges.append((row, row + rows_spanned - 1, column))
        pages.append(sheet_page(source, number, sheet.get("name"), cells, merges))
    return source.document("ods", pages)


def _read_odt(source: Source, content: Element) -> Document:
    text = untabbed_lists(clean("".join(map(_text, content.iter("body")))))
    document = source.document("odt", [Page.of(1, text)])
    if content.find(".//changed-region") is not None:
        document.findings.append(Finding.of("warning", "documents.tracked_changes", file=source.name))
    return document


def _rows(table: Element) -> Iterator[Element]:
    """Looks through the groups that may wrap rows, such as a heading that repeats, but not into a cell's own table."""
    for child in table:
        yield from [child] if child.tag == "table-row" else _rows(child)


def _text(element: Element) -> str:
    if element.tag in _UNSEEN:
        return ""
    if element.tag == "table":
        return table_text([_text(cell) for cell in row] for row in _rows(element))
    inside = (element.text or "") + "".join(_text(child) + (child.tail or "") for child in element)
    return _SPACES.get(element.tag, inside) + "\n" * (element.tag in ("p", "h"))


def _cells(sheet: Element) -> Iterator[tuple[Position, str, int]]:
    top = 1
    for row in sheet.iter("table-row"):
        height, left = int(row.get("number-rows-repeated", 1)), 1
        for cell in row:
            width = int(cell.get("number-columns-repeated", 1))
            if text := _value(cell).strip():
                spanned = int(cell.get("number-rows-spanned", 1))
                yield from (((top + r, left + c), text, spanned) for r in range(height) for c in range(width))
            left += width
        top += height


def _value(cell: Element) -> str:
    kind, currency = cell.get("value-type"), cell.get("currency", "")
    if kind == "date":
        return shown(date.fromisoformat(cell.attrib["date-value"][:10]))
    if kind not in ("float", "percentage", "currency"):
        return _text(cell)
    seen = _text(cell)
    sign = _SIGNS.get(currency, currency) or ("R$" if "R$" in seen else "")
    return shown(Fraction(repr(float(cell.attrib["value"]))), "0%" if kind == "percentage" else f'"{sign}"0')

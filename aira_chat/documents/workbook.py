"""Loads an .xlsx or .xlsm file. Macros are never opened.

The XML is read directly: one pass gives both formulas and saved results, where openpyxl needs two, and the size of
each part is checked before it is parsed.
"""

import io
import math
import posixpath
import re
import zipfile
import zlib
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from fractions import Fraction
from functools import lru_cache
from xml.etree.ElementTree import Element, ParseError, fromstring, iterparse

from aira_chat import limits
from aira_chat.documents.seen import Look, marked
from aira_chat.errors import Unreadable
from aira_chat.messages import number, say
from aira_chat.schemas.workbook import (
    DAY_ZERO,
    LAST_COLUMN,
    Area,
    Cell,
    NamedTable,
    Position,
    Sheet,
    Value,
    Workbook,
    dragged,
    position_of,
)

_ENCRYPTED = b"\xd0\xcf\x11\xe0"  # a protected workbook is wrapped in the old binary container
_TAGS_PER_CELL = 7
_ON = ("1", "true")
_BUILT_IN_FORMATS = {1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%", 49: "@"}
_BUILT_IN_FORMATS |= dict.fromkeys((14, 15, 16, 17, 22), "dd/mm/yyyy") | dict.fromkeys((18, 19, 20, 21, 46), "h:mm")
_BUILT_IN_FORMATS |= dict.fromkeys((5, 6, 7, 8, 42, 44), "¤#,##0.00")  # in the currency of whoever opens the file
_DAMAGE = (zipfile.BadZipFile, zlib.error, ParseError, LookupError, ValueError, EOFError, OSError, RuntimeError)


def load_workbook(name: str, data: bytes) -> Workbook:
    if data.startswith(_ENCRYPTED):
        raise Unreadable(say("workbook.encrypted", file=name))
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return _Loader(name, archive).workbook()
    except _DAMAGE as error:
        raise Unreadable(say("workbook.corrupt", file=name)) from error


class _Loader:
    def __init__(self, name: str, archive: zipfile.ZipFile) -> None:
        if sum(entry.file_size for entry in archive.infolist()) > limits.UNPACKED_BYTES:
            raise Unreadable(say("workbook.unpacked", file=name, limit=limits.UNPACKED_BYTES // 2**20))
        self.name, self.archive = name, archive
        self.cells_left: float = limits.CELLS
        self.tags_left = limits.CELLS * _TAGS_PER_CELL
        self.strings: list[str] = []
        self.styled: dict[int, str] = {}
        self.formats: list[tuple[str, bool]] = []
        self.day_zero = DAY_ZERO

    def workbook(self) -> Workbook:
        path = next((target for kind, target in self.links("").values() if kind == "officeDocument"), "")
        root, links = fromstring(self.part(path)), self.links(path)
        if any(options.get("date1904") in ("1", "true") for options in root.iterfind("{*}workbookPr")):
            self.day_zero = datetime(1904, 1, 1)
        for kind, target in links.values():
            if kind == "sharedStrings":
                items = fromstring(self.part(target))
                self.strings = [_text(item) for item in items]
                self.styled = {index: text for index, item in enumerate(items) if (text := _styled(item))}
            elif kind == "styles":
                self.formats = _formats(fromstring(self.part(target)))
        book = Workbook([self.sheet(entry, links) for entry in root.iterfind("{*}sheets/{*}sheet")])
        for defined in root.iterfind("{*}definedNames/{*}definedName"):
            local = defined.get("localSheetId")
            if defined.text and not defined.attrib["name"].startswith("_xlnm."):
                (book.sheets[int(local)] if local else book).names[defined.attrib["name"]] = defined.text
        return book

    def part(self, path: str) -> bytes:
        xml = self.archive.read(path)
        if b"<!DOCTYPE" in xml or b"\0" in xml:  # no spreadsheet program writes either; entities can expand without end
            raise ValueError(path)
        self.tags_left -= xml.count(b"<")
        self.spend(xml.count(b"</c>"))
        return xml

    def spend(self, cells: float) -> None:
        self.cells_left -= cells
        if min(self.cells_left, self.tags_left) < 0:
            raise Unreadable(say("workbook.cells", file=self.name, limit=number(limits.CELLS)))

    def links(self, path: str) -> dict[str, tuple[str, str]]:
        """The kind and path of each part that this one refers to, by id."""
        folder, file = posixpath.split(path)
        try:
            root = fromstring(self.part(posixpath.join(folder, "_rels", f"{file}.rels")))
        except KeyError:
            return {}
        return {
            link.attrib["Id"]: (
                posixpath.basename(link.attrib["Type"]),
                posixpath.normpath(posixpath.join(folder, link.attrib["Target"])).lstrip("/"),
            )
            for link in root
        }

    def sheet(self, entry: Element, links: dict[str, tuple[str, str]]) -> Sheet:
        sheet = Sheet(entry.attrib["name"], hidden=entry.get("state", "visible") != "visible")
        kind, path = links.get(next((v for key, v in entry.attrib.items() if key.endswith("}id")), ""), ("", ""))
        if kind != "worksheet":
            return sheet
        formulas: dict[Position, Element] = {}
        row = 0
        for _, element in iterparse(io.BytesIO(self.part(path))):
            tag = element.tag.rpartition("}")[2]
            if tag == "row":
                row = int(element.get("r", row + 1))
                self.read_row(sheet, element, row, formulas)
                if element.get("hidden") in _ON or element.get("ht") == "0":
                    sheet.hidden_rows.add(row)
                element.clear()
            elif tag == "col" and (element.get("hidden") in _ON or element.get("width") == "0"):
                last = min(int(element.attrib["max"]), LAST_COLUMN)
                sheet.hidden_columns.update(range(int(element.attrib["min"]), last + 1))
            elif tag == "autoFilter":
                sheet.filtered += _filtered(element)
            elif tag == "mergeCell":
                sheet.merged.append(_area(element.attrib["ref"]))
            elif tag == "dataValidation" and element.get("type") == "list":
                sheet.choices += _choices(element)
        self.add_formulas(sheet, formulas)
        for kind, target in self.links(path).values():
            if kind == "table":
                table = fromstring(self.part(target))
                sheet.tables.append(_table(table))
                sheet.filtered += [area for each in table.iterfind("{*}autoFilter") for area in _filtered(each)]
            elif kind == "comments":  # a threaded comment is saved as one of these too
                for comment in fromstring(self.part(target)).iterfind("{*}commentList/{*}comment"):
                    sheet.comments[position_of(comment.attrib["ref"])] = " ".join(map(_text, comment))
        return sheet

    def read_row(self, sheet: Sheet, cells: Element, row: int, formulas: dict[Position, Element]) -> None:
        column = 0
        for cell in cells:
            column = position_of(reference)[1] if (reference := cell.get("r")) else column + 1
            if not len(cell):
                continue
            style = int(cell.get("s", 0))
            number_format, struck = self.formats[style] if style < len(self.formats) else ("General", False)
            value: Value = None
            styled = None
            for child in cell:
                if child.tag.endswith("}f"):
                    formulas[row, column] = child
                elif child.tag.endswith("}is"):
                    value, styled = _text(child) or None, _styled(child)
                elif child.text:
                    value = self.value(child.text, cell.get("t", "n"), number_format)
                    styled = self.styled.get(int(child.text)) if cell.get("t") == "s" else None
            if value is not None or (row, column) in formulas:
                sheet.cells[row, column] = Cell(value, None, number_format, None, struck, styled)

    def value(self, text: str, kind: str, number_format: str) -> Value:
        if kind == "s":
            return self.strings[int(text)] or None
        if kind == "b":
            return text in ("1", "true")
        if kind == "d":
            return _day(datetime.fromisoformat(text).replace(tzinfo=None)) if "-" in text else text
        if kind != "n":
            return text
        amount = _number(text)
        if _shows_date(number_format) and 1 <= amount < 2_000_000:
            return _day(self.day_zero + timedelta(seconds=round(amount * 86400)))
        return amount

    def add_formulas(self, sheet: Sheet, formulas: dict[Position, Element]) -> None:
        def put(position: Position, text: str, element: Position | None = None) -> None:
            saved = sheet.cells.get(position, Cell())
            sheet.cells[position] = Cell(saved.value, f"={text}", saved.number_format, element, saved.struck)

        shared = {f.get("si"): (at, f.text) for at, f in formulas.items() if f.text and f.get("t") == "shared"}
        for (row, column), formula in formulas.items():
            if formula.text and formula.get("t") == "array":
                top, left, bottom, right = _area(formula.attrib["ref"])
                height, width = bottom - top + 1, right - left + 1
                self.spend(height * width - 1)
                for down, across in (divmod(index, width) for index in range(height * width)):
                    put((top + down, left + across), formula.text, (down, across))
            elif formula.text:
                put((row, column), formula.text)
            elif formula.get("t") == "shared":
                (first_row, first_column), text = shared[formula.get("si")]
                self.spend(len(text) / 10)  # a few bytes in the file can stand for a long formula
                put((row, column), dragged(text, row - first_row, column - first_column))


@lru_cache(maxsize=4096)
def _number(text: str) -> Fraction:
    """Files hold 0.29 as 0.28999999999999998; the fifteen digits that Excel shows are what was typed."""
    if not math.isfinite(amount := float(text)):
        raise ValueError(text)
    return Fraction(int(amount)) if amount.is_integer() and abs(amount) < 1e15 else Fraction(f"{amount:.15g}")


def _day(moment: datetime) -> date:
    return moment if moment.hour or moment.minute or moment.second else moment.date()


@lru_cache(maxsize=256)
def _shows_date(number_format: str) -> bool:
    codes = re.sub(r'"[^"]*"|\[[^\[\]]*\]|[\\_*].', "", number_format).lower()
    return bool(re.search("[dy]|mmm", codes)) and not re.search("[0#]", codes)


def _text(item: Element) -> str:
    """Plain or rich text, less its phonetic guides."""
    runs = (run for child in item for run in (child if child.tag.endswith("}r") else [child]))
    text = "".join(run.text or "" for run in runs if run.tag.endswith("}t"))
    return re.sub("_x(00[0-9A-F]{2})_", lambda code: chr(int(code[1], 16)), text) if "_x" in text else text


def _look(font: Element | None) -> Look | None:
    said = {} if font is None else {mark.tag.rpartition("}")[2]: mark.get("val", "1") for mark in font}
    return "struck" if said.get("strike") in _ON else "raised" if said.get("vertAlign") == "superscript" else None


def _styled(item: Element) -> str | None:
    """Rich text with its struck and raised runs marked; None when it has none."""
    looks = [(run, _look(run.find("{*}rPr"))) for run in item if run.tag.endswith("}r")]
    return "".join(marked(_text(run), look) for run, look in looks) if any(look for _, look in looks) else None


def _filtered(auto_filter: Element) -> list[Area]:
    is_active = auto_filter.find("{*}filterColumn") is not None and "ref" in auto_filter.attrib
    return [_area(auto_filter.attrib["ref"])] if is_active else []


def _formats(styles: Element) -> list[tuple[str, bool]]:
    """Each cell style's number format, and whether it is struck through."""
    struck = {index for index, font in enumerate(styles.iterfind("{*}fonts/{*}font")) if _look(font) == "struck"}
    own = {int(f.attrib["numFmtId"]): f.attrib["formatCode"] for f in styles.iterfind("{*}numFmts/{*}numFmt")}
    known = _BUILT_IN_FORMATS | own
    return [
        (known.get(int(style.get("numFmtId", 0)), "General"), int(style.get("fontId", 0)) in struck)
        for style in styles.iterfind("{*}cellXfs/{*}xf")
    ]


def _area(reference: str) -> Area:
    corners = reference.replace("$", "").split(":")
    (top, left), (bottom, right) = position_of(corners[0]), position_of(corners[-1])
    return min(top, bottom), min(left, right), max(top, bottom), max(left, right)


def _choices(validation: Element) -> Iterator[tuple[Area, str]]:
    """Lists drawn from another sheet are stored in a newer form, with the same parts nested differently."""
    source = validation.find("{*}formula1")
    for reference in (validation.get("sqref") or validation.findtext("{*}sqref") or "").split():
        if source is not None and re.fullmatch(r"[A-Z]+\d+(:[A-Z]+\d+)?", reference):
            yield _area(reference), "".join(source.itertext()).strip()


def _table(root: Element) -> NamedTable:
    top, left, bottom, right = _area(root.attrib["ref"])
    body = top + int(root.get("headerRowCount", 1)), left, bottom - int(root.get("totalsRowCount", 0)), right
    columns = [column.attrib["name"] for column in root.iterfind("{*}tableColumns/{*}tableColumn")]
    return NamedTable(root.get("displayName") or root.attrib["name"], columns, body)

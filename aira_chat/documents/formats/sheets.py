"""Excel workbooks, a page for each sheet, with values as a person sees them."""

import io
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import date
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise
from typing import Any

from aira_chat import limits
from aira_chat.documents.document import Document, Page
from aira_chat.documents.formats.grid import cell_place, sheet_page
from aira_chat.documents.seen import Look, marked
from aira_chat.documents.source import Source
from aira_chat.messages import say
from aira_chat.schemas.fields import plain
from aira_chat.schemas.workbook import Cell, Position, Sheet, Value, Workbook

NO_RESULT = "#N/A"
_LITERAL = re.compile(r'"[^"]*"|\\.|\[[^\]]*\]|_.|\*.')
_CURRENCY = re.compile(r"\b(?!R\$|US\$)[A-Z]{1,3}\$|R\$|US\$|\b(?:BRL|USD|EUR|GBP)\b|[€£¥$]")
_CURRENCY_TAG = re.compile(r"\[\$([^\]-]*)(?:-([^\]]*))?\]")
_ERROR = re.compile(r"#(?:N/[AD]|[A-ZÚ/0]{3,6}[!?])|Err:\d{3}")


def shown(value: Value, number_format: str = "General") -> str:
    """Numbers have a decimal comma and no thousands mark, and keep the places that their format would hide."""
    if isinstance(value, bool):
        return "VERDADEIRO" if value else "FALSO"
    if isinstance(value, date):
        return f"{value:%d/%m/%Y}"
    if not isinstance(value, Fraction):
        return value or ""
    positive = number_format.split(";")[0]
    pattern = _LITERAL.sub("", positive)
    if "%" in pattern:
        return f"{_digits(value * 100)}%"
    if currency := currency_of(positive):
        whole, _, places = _digits(value).partition(",")
        return f"{currency} {whole},{places:0<2}"
    return f"{_digits(value)}%" if "%" in positive else _digits(value)


@lru_cache(maxsize=256)
def currency_of(number_format: str) -> str:
    """The sign or code that a format shows, if any. A bare "$" is the dollar, unless the format names another land."""
    tag = _CURRENCY_TAG.search(number_format)
    if tag and tag[1] == "$" and (code := _local_currency(tag[2] or "")):
        return {"USD": "US$", "BRL": "R$"}.get(code, code)
    written = _CURRENCY.search(re.sub(r'[\\"]', "", _CURRENCY_TAG.sub("", number_format)))
    sign = (tag[1].strip() if tag else "") or (written[0] if written else "")
    return "US$" if sign == "$" else sign


def _local_currency(place: str) -> str | None:
    """`place` is a Windows locale number, such as 409, or a tag such as en-US."""
    from locale import windows_locale

    from babel.numbers import get_territory_currencies

    name = windows_locale.get(int(place, 16) & 0xFFFF, "") if re.fullmatch("[0-9A-Fa-f]+", place) else place
    return next(iter(get_territory_currencies(name[-2:].upper())), None)


def _digits(value: Fraction) -> str:
    """A spreadsheet keeps 15 significant digits; any further ones are binary noise."""
    return plain(Decimal(f"{Decimal(value.numerator) / value.denominator:.15g}")).replace(".", ",")


def read_xlsx(source: Source) -> Document:
    from aira_chat.documents.workbook import load_workbook

    workbook = load_workbook(source.name, source.data)
    document = source.document("xlsx", sheet_pages(source, _calculated(workbook)))
    document.workbook = workbook
    return document


def _calculated(workbook: Workbook) -> list[Sheet]:
    """The sheets as they show once opened. A library saves its formulas with no results, or with a zero in each."""
    saved = [cell.value for sheet in workbook.sheets for cell in sheet.cells.values() if cell.formula]
    if not saved or (any(saved) and None not in saved):
        return workbook.sheets
    from aira_chat.pricing.formula.results import results_of

    sheets = [replace(sheet, cells=dict(sheet.cells)) for sheet in workbook.sheets]
    for at, value in results_of(workbook, redo_all=not any(saved)):
        sheets[at.sheet].cells[at[1:]] = replace(sheets[at.sheet].cells[at[1:]], value=value)
    return sheets


def sheet_pages(source: Source, sheets: list[Sheet]) -> list[Page]:
    """A cell that shows an error is its page's problem: the value beside it must not be taken in its stead."""
    pages = []
    for number, sheet in enumerate(sheets, 1):
        cells = {at: _seen(sheet, at, cell) for at, cell in sheet.cells.items()}
        if sheet.hidden:
            source.remarks.add("hidden", " ".join(list(cells.values())[:200]), number, sheet.name)
            cells = {}
        merges = [(top, bottom, left) for top, left, bottom, _ in sheet.merged]
        page = sheet_page(source, number, sheet.name, cells, merges)
        for at, comment in sheet.comments.items():
            source.remarks.add("comment", comment, number, cell_place(sheet.name, at))
        if failed := next((at for at, text in cells.items() if _ERROR.fullmatch(text)), None):
            problem = say("documents.no_result", file=source.name, cell=cell_place(sheet.name, failed))
            page = replace(page, problem=problem)
        pages.append(page)
    return pages


def _seen(sheet: Sheet, at: Position, cell: Cell) -> str:
    text = cell.styled or shown(cell.value, cell.number_format)
    if at[0] in sheet.hidden_rows or at[1] in sheet.hidden_columns or cell.number_format == ";;;":
        return marked(text, "hidden")
    return marked(text, "struck") if cell.struck and not cell.styled else text


def read_xls(source: Source) -> Document:
    """Saved values only: the old format's formulas are not read."""
    import xlrd

    try:
        book = xlrd.open_workbook(
            file_contents=source.data, formatting_info=True, ragged_rows=True, on_demand=True, logfile=io.StringIO()
        )
    except xlrd.biffh.XLRDError as error:
        raise source.refusal("documents.encrypted" if "encrypted" in str(error) else "documents.corrupt") from error
    sheets, count = [], 0
    for index in range(book.nsheets):
        old: Any = book.sheet_by_index(index)
        count += sum(map(old.row_len, range(old.nrows)))
        source.within(count, limits.CELLS, "documents.too_many_cells")
        sheet = Sheet(old.name, dict(_old_cells(book, old)), hidden=bool(old.visibility))
        sheet.merged = [(top + 1, left + 1, bottom, right) for top, bottom, left, right in old.merged_cells]
        sheet.hidden_rows = {row + 1 for row, info in old.rowinfo_map.items() if info.hidden}
        sheet.hidden_columns = {column + 1 for column, info in old.colinfo_map.items() if info.hidden}
        sheet.comments = {(row + 1, column + 1): note.text for (row, column), note in old.cell_note_map.items()}
        sheets.append(sheet)
    return source.document("xls", sheet_pages(source, sheets))


def _old_cells(book: Any, sheet: Any) -> Iterator[tuple[Position, Cell]]:
    import xlrd

    def look(font: int) -> Look | None:
        return (
            "struck" if book.font_list[font].struck_out else "raised" if book.font_list[font].escapement == 1 else None
        )

    readers: dict[int, Callable[[Any], Value]] = {
        xlrd.XL_CELL_DATE: lambda days: xlrd.xldate_as_datetime(float(days), book.datemode),
        xlrd.XL_CELL_NUMBER: lambda number: Fraction(str(number)),
        xlrd.XL_CELL_ERROR: lambda code: xlrd.error_text_from_code.get(int(code), NO_RESULT),
        xlrd.XL_CELL_BOOLEAN: bool,
    }
    for row in range(sheet.nrows):
        for column, cell in enumerate(sheet.row(row)):
            style = book.xf_list[cell.xf_index or 0]
            number_format = getattr(book.format_map.get(style.format_key), "format_str", None) or "General"
            styled = None
            if runs := sheet.rich_text_runlist_map.get((row, column)):
                edges = pairwise([(0, style.font_index), *runs, (None, 0)])
                styled = "".join(marked(cell.value[start:end], look(font)) for (start, font), (end, _) in edges)
            value, struck = readers.get(cell.ctype, str)(cell.value), look(style.font_index) == "struck"
            yield (row + 1, column + 1), Cell(value, None, number_format, None, struck, styled)

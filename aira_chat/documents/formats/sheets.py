"""Excel workbooks, a page for each sheet, with values as a person sees them."""

import io
import re
from datetime import date
from decimal import Decimal
from fractions import Fraction

from aira_chat import limits
from aira_chat.documents.document import Document
from aira_chat.documents.formats.grid import sheet_page
from aira_chat.documents.source import Source
from aira_chat.schemas.fields import plain
from aira_chat.schemas.workbook import Value

_LITERAL = re.compile(r'"[^"]*"|\\.|\[[^\]]*\]|_.|\*.')
_CURRENCY = re.compile(r"R\$|US\$|BRL|USD|EUR|€|£|\$")
_CURRENCY_TAG = re.compile(r"\[\$([^\]-]*)[^\]]*\]")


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
    if currency := _CURRENCY.search(_CURRENCY_TAG.sub(r"\1", positive).replace("\\", "")):
        whole, _, places = _digits(value).partition(",")
        return f"{currency[0]} {whole},{places:0<2}"
    return f"{_digits(value)}%" if "%" in positive else _digits(value)


def _digits(value: Fraction) -> str:
    """A spreadsheet keeps 15 significant digits; any further ones are binary noise."""
    return plain(Decimal(f"{Decimal(value.numerator) / value.denominator:.15g}")).replace(".", ",")


def read_xlsx(source: Source) -> Document:
    from aira_chat.documents.workbook import load_workbook

    workbook = load_workbook(source.name, source.data)
    pages = []
    for number, sheet in enumerate(workbook.sheets, 1):
        cells = {position: shown(cell.value, cell.number_format) for position, cell in sheet.cells.items()}
        merges = [(top, bottom, left) for top, left, bottom, _ in sheet.merged]
        pages.append(sheet_page(source, number, sheet.name, cells, merges))
    document = source.document("xlsx", pages)
    document.workbook = workbook
    return document


def read_xls(source: Source) -> Document:
    """Saved values only: the old format's formulas are not read."""
    import xlrd

    try:
        book = xlrd.open_workbook(
            file_contents=source.data, formatting_info=True, ragged_rows=True, on_demand=True, logfile=io.StringIO()
        )
    except xlrd.biffh.XLRDError as error:
        raise source.refusal("documents.encrypted" if "encrypted" in str(error) else "documents.corrupt") from error

    def text(cell: xlrd.sheet.Cell) -> str:
        if cell.ctype == xlrd.XL_CELL_DATE:
            return shown(xlrd.xldate_as_datetime(float(cell.value), book.datemode))
        if cell.ctype == xlrd.XL_CELL_NUMBER:
            style = book.format_map.get(book.xf_list[cell.xf_index or 0].format_key)
            return shown(Fraction(str(cell.value)), (style and style.format_str) or "General")
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return xlrd.error_text_from_code.get(int(cell.value), "#N/A")
        return shown(bool(cell.value)) if cell.ctype == xlrd.XL_CELL_BOOLEAN else str(cell.value)

    pages, count = [], 0
    for index in range(book.nsheets):
        sheet = book.sheet_by_index(index)
        count += sum(map(sheet.row_len, range(sheet.nrows)))
        source.within(count, limits.CELLS, "documents.too_many_cells")
        cells = {(r + 1, c + 1): text(cell) for r in range(sheet.nrows) for c, cell in enumerate(sheet.row(r))}
        merges = [(top + 1, bottom, left + 1) for top, bottom, left, _ in sheet.merged_cells]
        pages.append(sheet_page(source, index + 1, sheet.name, cells, merges))
    return source.document("xls", pages)

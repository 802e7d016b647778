"""A table for download, as CSV or XLSX. Amounts and dates keep their types, and text stays text."""

import io
from collections.abc import Iterable, Sequence
from datetime import date
from decimal import Decimal

from aira_chat.documents.csv_export import to_csv
from aira_chat.messages import language

Value = str | int | Decimal | date | None
_WIDEST = 45


def table_csv(rows: Iterable[Sequence[Value]]) -> bytes:
    return to_csv([_text(value) for value in row] for row in rows)


def _text(value: Value) -> str:
    """As a spreadsheet in the operator's language reads it back."""
    if language() == "pt" and isinstance(value, Decimal | date):
        return f"{value:%d/%m/%Y}" if isinstance(value, date) else f"{value:f}".replace(".", ",")
    return "" if value is None else f"{value:f}" if isinstance(value, Decimal) else str(value)


def table_xlsx(sheets: dict[str, Sequence[Sequence[Value]]], text_columns: Iterable[int] = ()) -> bytes:
    """Each sheet's first row is its heading. What is later typed in the first sheet's `text_columns` stays text."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    book, file = Workbook(write_only=True), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.freeze_panes = "A2"
        for at, values in enumerate(zip(*rows[:50], strict=False)):
            column = sheet.column_dimensions[get_column_letter(at + 1)]
            column.width = min(max(12, *(len(_text(value)) + 3 for value in values)), _WIDEST)
            if at in text_columns:
                column.number_format = "@"
        text_columns = ()
        for number, row in enumerate(rows):
            cells = [WriteOnlyCell(sheet) for _ in row]
            for cell, value in zip(cells, row, strict=True):
                cell.value = ILLEGAL_CHARACTERS_RE.sub("", value) if isinstance(value, str) else value
                if isinstance(value, str):
                    cell.data_type = "s"
                elif isinstance(value, Decimal | date):
                    cell.number_format = "dd/mm/yyyy" if isinstance(value, date) else "#,##0.00"
                if not number:
                    cell.font = Font(bold=True)
            sheet.append(cells)
    book.save(file)
    return file.getvalue()

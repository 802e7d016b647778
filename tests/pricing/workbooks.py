"""Builds workbooks from a few lines of text, in the form that fixtures/sheets/idioms.txt describes."""

import io
import re
from datetime import date
from pathlib import Path

import openpyxl
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.formula import ArrayFormula
from openpyxl.worksheet.table import Table

from aira_chat.documents.document import Document
from aira_chat.documents.workbook import load_workbook

FIXTURES = Path(__file__).parents[2] / "fixtures" / "sheets"


def idioms() -> dict[str, tuple[list[str], str]]:
    """Each workbook's outcome and text, by its name."""
    _, *blocks = re.split(r"^## (\S+) -> (.*)\n", (FIXTURES / "idioms.txt").read_text("utf-8"), flags=re.M)
    return {name: (outcome.split(), text) for name, outcome, text in zip(*[iter(blocks)] * 3, strict=True)}


def _value(text, place):
    if text.startswith("{="):
        return ArrayFormula(place, text[1:-1])
    if re.fullmatch(r"\d{4}-\d\d-\d\d", text):
        return date.fromisoformat(text)
    return float(text) if re.fullmatch(r"-?[\d.]+(E\+\d+)?", text) else text or None


def _define(book, sheet, kind, name, rest=""):
    if kind == "name":
        book.defined_names[name] = DefinedName(name, attr_text=rest)
    elif kind == "table":
        sheet.add_table(Table(displayName=name, ref=rest))
    elif kind == "list":
        sheet.add_data_validation(DataValidation(type="list", formula1=rest, sqref=name))
    elif kind == "format":
        sheet[name].number_format = rest


def workbook_bytes(text: str) -> bytes:
    book = openpyxl.Workbook()
    sheet, row = book.active, 0
    sheet.title = "Preço"
    for line in map(str.strip, text.strip().splitlines()):
        if line.startswith("# "):
            sheet, row = book.create_sheet(line[2:]), 0
        elif line.startswith("@ "):
            _define(book, sheet, *line.split(maxsplit=3)[1:])
        else:
            row += 1
            for column, entry in enumerate(line.split("|"), 1):
                cell = sheet.cell(row, column)
                cell.value = _value(entry, cell.coordinate)
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def document_of(source):
    data = workbook_bytes(source) if isinstance(source, str) else source
    return Document("preço.xlsx", "id", "xlsx", [], load_workbook("preço.xlsx", data))

import io
import zipfile
from datetime import date
from fractions import Fraction

import pytest

from aira_chat import limits
from aira_chat.documents.workbook import load_workbook
from aira_chat.errors import Unreadable
from aira_chat.schemas.workbook import Cell, NamedTable
from tests.pricing.workbooks import workbook_bytes


def with_rows(rows, before=""):
    """A workbook whose one sheet holds this XML, for what openpyxl does not write."""
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(workbook_bytes("1"))) as source, zipfile.ZipFile(file, "w") as target:
        for name in source.namelist():
            sheet = f'{before}<worksheet xmlns="x"><sheetData>{rows}</sheetData></worksheet>'
            target.writestr(name, sheet if name.endswith("sheet1.xml") else source.read(name))
    return file.getvalue()


def cells_of(data):
    return load_workbook("a.xlsx", data).sheets[0].cells


def test_reads_values_names_tables_and_lists():
    book = load_workbook(
        "a.xlsx", workbook_bytes("Dia|Preço\n2026-03-02|0.29\n@ table T A1:B2\n@ list C1 B1:B2\n@ name Taxa 0.1")
    )
    (sheet,) = book.sheets
    assert [cell.value for cell in sheet.cells.values()] == ["Dia", "Preço", date(2026, 3, 2), Fraction("0.29")]
    assert sheet.tables == [NamedTable("T", ["Dia", "Preço"], (2, 1, 2, 2))]
    assert (sheet.choices, book.names) == ([((1, 3, 1, 3), "B1:B2")], {"Taxa": "0.1"})


def test_a_shared_formula_is_dragged_to_each_cell():
    first = '<c r="B1"><f t="shared" si="0" ref="B1:C2">A1*$A$1+LOG10(A$1)&amp;"A1"</f><v>0.28999999999999998</v></c>'
    cells = cells_of(with_rows(f'<row r="1">{first}</row><row r="2"><c r="C2"><f t="shared" si="0"/></c></row>'))
    assert cells[1, 2].value == Fraction("0.29")
    assert cells[2, 3] == Cell(None, '=B2*$A$1+LOG10(B$1)&"A1"')


def test_an_array_formula_fills_its_range():
    cells = cells_of(with_rows('<row><c><f t="array" ref="A1:A2">B1:B2*2</f></c></row><row><c><v>6</v></c></row>'))
    assert cells[2, 1] == Cell(Fraction(6), "=B1:B2*2", element=(1, 0))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"PK\x03\x04 cut short", "corrompida"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "senha"),
        (with_rows("<row><c><v>abc</v></c></row>"), "corrompida"),
        (with_rows("", before='<!DOCTYPE x [<!ENTITY a "b">]>'), "corrompida"),
        (with_rows('<row><c><f t="array" ref="A1:XFD99999">1</f></c></row>'), "500.000 células"),
    ],
    ids=["cut", "encrypted", "bad number", "entities", "huge array"],
)
def test_names_the_file_and_the_cause(data, cause):
    with pytest.raises(Unreadable, match=f"a.xlsx.*{cause}"):
        load_workbook("a.xlsx", data)


def test_too_many_cells_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "CELLS", 100)
    with pytest.raises(Unreadable, match="100 células"):
        cells_of(with_rows("<row><c><v>1</v></c></row>" * 101))

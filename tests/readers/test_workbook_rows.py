"""Sheets with a customer a row, and the same formula down a column."""

from decimal import Decimal

import pytest

from aira_chat.pricing.build import build_plan
from aira_chat.pricing.rating import rate
from aira_chat.readers.workbook import read_workbook
from tests.pricing.workbooks import document_of


def read(top, row, bottom="", names=("Alfa", "Borges", "Cunha", "Duarte")):
    """In `row`, "?" is a number that changes from row to row and "#" is the row's own number."""
    first = top.count("\n") + 2
    rows = [
        f"{name}|{row}".replace("?", str(40 + 70 * at)).replace("#", str(first + at)) for at, name in enumerate(names)
    ]
    (draft,) = read_workbook(document_of("\n".join([top, *rows, bottom])), {})
    return draft


@pytest.mark.parametrize(
    ("top", "row", "bottom", "metric", "at_600"),
    [
        ("Unid.|Giro|Fat.", "?|=MAX(80,B#*1.2)", "||=SUM(C2:C5)", "Giro", "720"),
        ("Titular|Tiragem|Base|Cobrar", "?|3|=B#*C#", "", "Tiragem", "1800"),
        ("Titular|Piso|Coef|Rodagem|Devido", "50|2|?|=B#+C#*D#", "", "Rodagem", "1250"),
        ("Alfa|4\nBeta|100\nCondômino|Leitura|Rateio", "?|=$B$2+B#*$B$1", "", "Leitura", "2500"),
        ("Cliente|Horas|Cobrança|Parte", "?|=90+B#*5|=C#/C$6", "Total|=SUM(B2:B5)|=SUM(C2:C5)", "Horas", "3090"),
        (
            "Consumer|Units|Slab 1|Slab 2|Fixed|Amount",
            "?|=MIN(B#,100)*2|=MAX(0,B#-100)*3|50|=SUM(C#:E#)",
            "Grand total|||||=SUM(F2:F5)",
            "Units",
            "1750",
        ),
    ],
)
def test_the_usage_and_the_total_are_found_from_the_repetition(top, row, bottom, metric, at_600):
    draft = read(top, row, bottom)
    assert (draft.questions, draft.checks) == ([], ["proved"])
    (charge,) = (plan := build_plan(draft)).charges
    assert (charge.metric, rate(plan, {charge.metric: Decimal(600)}).total) == (metric, Decimal(at_600))


@pytest.mark.parametrize(
    ("top", "row", "bottom"),
    [
        ("Giro|40\n|Ref|Conta", "?|=B#*$B$1", ""),
        ("Cliente|Consultas|Preço|Total", "100|?|=B#*C#", ""),
        ("Nome|Qtd|Valor", "?|=B#*80", "Total||=SUM(C2:C4)+200"),
        ("|Qtd|Valor", "?|=B#*80", "Taxa fixa||200\nTotal||=SUM(C2:C5)"),
    ],
)
def test_rows_that_may_be_plans_or_the_lines_of_one_invoice_are_asked_about(top, row, bottom):
    assert read(top, row, bottom, names=("Bronze", "Prata", "Ouro")).questions

from datetime import date
from decimal import Decimal

import openpyxl
import pytest

from aira_chat.documents.open import open_document
from aira_chat.errors import Unreadable
from aira_chat.readers.usage import UsagePeriod, read_usage
from tests.documents.builders import saved

PERIODS = [
    UsagePeriod(date(2027, 1, 1), {"Consultas": Decimal(1500), "GB": Decimal("12.5")}, Decimal("1800.50")),
    UsagePeriod(date(2027, 2, 1), {"Consultas": Decimal(0), "GB": Decimal(7)}, None),
]


def read(text):
    return read_usage(open_document("uso.csv", text.encode()))


@pytest.mark.parametrize(
    "text",
    [
        "Mês;Consultas;GB;Faturado\n01/2027;1.500;12,5;R$ 1.800,50\n02/2027;;7;",
        'month,Consultas,GB,billed\n2027-02,0,7,\n2027-01-31,"1,500",12.5,1800.50',
        "Uso\n\nCompetência;Consultas;GB;Valor\n;un;gb;R$\njan/27;1500;12,5;1800,5\n"
        "Fevereiro de 2027;0;7;\nTotal;1500;19,5;",
        "Data;Consultas;GB;Cobrado\n1/15/2027;1000;12,5;1800,5\n1/20/2027;500;0;\n2/3/2027;0;7;",
        "Mês;Métrica;Qtd;Faturado\n202701;Consultas;1500;1800\n202701;GB;12,5;0,5\n202702;Consultas;0;\n202702;GB;7;",
        "Item;jan/2027;fev/2027\nConsultas;1500;0\nGB;12,5;7\nFaturado;1800,50;",
    ],
)
def test_usage_in_any_usual_shape(text):
    assert read(text) == PERIODS


def test_a_number_cell_with_three_places_is_not_a_thousand():
    book = openpyxl.Workbook()
    for row in (["Mês", "GB"], [date(2027, 1, 1), 1.125]):
        book.active.append(row)
    assert read_usage(open_document("uso.xlsx", saved(book)))[0].usage == {"GB": Decimal("1.125")}


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("01/2027;A;5\n02/2027;A;#DIV/0!", "linha 3, coluna Consultas, “#DIV/0!” não é uma quantidade"),
        ("01/2027;A;-5", "“-5” não é uma quantidade"),
        ("01/2027;A;1,500", "tem milhar ou casas decimais"),
        ("01/2027;A;5\n13/2027;A;5", "linha 3, “13/2027” não é um mês"),
        ("01/01/2027;A;5\n02/01/2027;A;5", "primeiro o dia ou o mês"),
        ("01/2027;A;5\n01/2027;B;5", "vários clientes"),
    ],
)
def test_what_cannot_be_read_is_refused(rows, cause):
    with pytest.raises(Unreadable, match=cause):
        read(f"Mês;Cliente;Consultas\n{rows}")


def test_a_price_table_is_no_usage():
    assert read("Faixa;Preço\n1 a 50;39,90\n51 a 100;32,00") == []

import pytest

from aira_chat.language.words import guess_language
from aira_chat.readers.intake.review import plan_questions
from aira_chat.readers.prices import read_plan_changes, read_prices
from tests.readers.prices.shorthand import as_file, cases, line, reading

CLAUSES = cases("contracts")
CONTRACT = """TERMO DE ADESÃO
ALFA LTDA., CNPJ 11.222.333/0001-81, doravante CONTRATADA, e BETA S.A., doravante CONTRATANTE, ajustam o seguinte.
{}
Fica eleito o foro de Curitiba."""
ORDER_FORM = """ORDER FORM
This Agreement is made between Alpha Inc. and Beta Ltda., CNPJ 11.222.333/0001-81.
{}
Governing law: this Agreement is governed by the laws of the State of New York."""
PRICE = "A mensalidade é de R$ 500,00, com 100 consultas inclusas e R$ 2,00 por consulta excedente."
ENGLISH_PRICE = "The monthly fee is R$ 500 and includes 100 consultas. Each additional consulta costs R$ 2."


def signed(clauses):
    return as_file((ORDER_FORM if guess_language(clauses) == "en" else CONTRACT).format(clauses))


@pytest.mark.parametrize(("clauses", "expected"), CLAUSES["prices"].items())
def test_reads_a_contracts_prices_with_no_question(clauses, expected):
    assert reading(signed(clauses)) == expected


@pytest.mark.parametrize("clause", CLAUSES["boilerplate"])
def test_boilerplate_beside_a_price_changes_nothing(clause):
    price = ENGLISH_PRICE if guess_language(clause) == "en" else PRICE
    is_a_heading = not clause.endswith(".")
    text = f"{clause}\n{price}" if is_a_heading else f"{price} {clause}"
    assert reading(signed(text)) == "fee 500; cons 100 free, *:2"


@pytest.mark.parametrize(("clauses", "expected"), CLAUSES["amendments"].items())
def test_reads_an_amendment_with_no_question(clauses, expected):
    (draft,) = read_prices(as_file(cases("changes")["allowance"]["from"]), {})
    amended = draft.changed(read_plan_changes(signed(clauses), draft, None))
    assert plan_questions(amended) == []
    assert line(amended) == expected

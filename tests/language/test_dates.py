from datetime import date

import pytest

from aira_chat.language.dates import find_dates

TODAY = date(2026, 11, 20)


@pytest.mark.parametrize(
    "text",
    [
        "01/03/2027",
        "1/3/27",
        "01.03.2027",
        "01-03-2027",
        "2027-03-01",
        "2027-03-01 00:00:00",
        "1º de março de 2027",
        "primeiro de Março de 2027",
        "01 (um) de março de 2027",
        "1 mar 2027",
        "01-mar-27",
        "March 1st, 2027",
        "março/2027",
        "mar/27",
        "03/2027",
        "a partir de março",
        "dia 01/03.",
    ],
)
def test_reads_the_usual_spellings(text):
    assert [found.value for found in find_dates(text, TODAY)] == [date(2027, 3, 1)]


@pytest.mark.parametrize("text", ["CNPJ 11.222.333/0001-81", "31/02/2027", "dez pedidos", "item 1.2.3", "Lei 8.666/93"])
def test_finds_no_date_in_other_numbers(text):
    assert find_dates(text, TODAY) == []


def test_english_day_and_month_are_not_guessed():
    doubtful, plain = find_dates("it starts on 03/04/2027 or on 03/24/2027")
    assert (doubtful.ambiguous, plain.ambiguous, plain.value) == (True, False, date(2027, 3, 24))

from decimal import Decimal

import pytest

from aira_chat.language.amounts import find_amounts, parse_amount


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("R$ 1.500,00", "1500"),
        ("R$1.500", "1500"),
        ("R$ 0,045", "0.045"),
        ("1,5 mil", "1500"),
        ("R$ 2,3 milhões", "2300000"),
        ("30 centavos", "0.3"),
        ("7,5 centavos", "0.075"),
        ("2k", "2000"),
        ("the 5M", "5000000"),
        ("$1,250.50", "1250.5"),
        ("the fee is 2,700", "2700"),
        ("6 reais e 40", "6.4"),
        ("mil e oitocentos reais", "1800"),
        ("três reais e noventa centavos", "3.9"),
        ("um milhão, vinte e sete mil, quatrocentos e treze reais", "1027413"),
        ("treze e noventa", "13.9"),
        ("vinte e cinco", "25"),
        ("um e meio por cento", "1.5"),
        ("um vírgula zero cinco por cento", "1.05"),
        ("doze centésimos por cento", "0.12"),
        ("two thousand eight hundred and fifty euros", "2850"),
        ("5 bps", "0.05"),
        ("meio milhão", "500000"),
        ("um", "1"),
    ],
)
def test_reads_an_amount(text, value):
    assert parse_amount(text) == Decimal(value)


@pytest.mark.parametrize("text", ["", "nada", "10 ou 20", "-5", "- 5", "1O0", "1e3", "1.2.3", "o valor de R$ 1,500"])
def test_refuses_what_is_not_one_clear_amount(text):
    with pytest.raises(ValueError, match="not exactly one amount"):
        parse_amount(text)


def test_keeps_units_and_places():
    text = "Um plano de US$ 49, mais 2,5% a partir do 11º pedido"
    fee, rate, order = find_amounts(text)
    assert (text[fee.start : fee.end], fee.currency) == ("US$ 49", "USD")
    assert (rate.value, rate.percent) == (Decimal("2.5"), True)
    assert (order.value, order.ordinal) == (11, True)


def test_the_verb_to_be_joins_no_numbers():
    assert [found.value for found in find_amounts("acima de quinze é doze e cinquenta")] == [15, Decimal("12.5")]

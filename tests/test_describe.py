import pytest

from aira_chat.describe import plan_lines
from aira_chat.schemas.records import Plan


@pytest.mark.parametrize(
    ("aggregation", "line"),
    [
        ("sum", "lojas: "),
        ("last", "lojas (vale a última contagem do período): "),
        ("max", "lojas (vale o pico do período): "),
        ("unique", "lojas (distintos no período): "),
    ],
)
def test_a_charge_says_how_it_is_counted_unless_it_is_a_sum(aggregation, line):
    charge = {"metric": "lojas", "aggregation": aggregation, "mode": "graduated", "tiers": [{"unit_price": "30"}]}
    assert plan_lines(Plan(name="Rede", charges=[charge]))[1].startswith(line)

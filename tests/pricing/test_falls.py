from decimal import Decimal

import pytest

from aira_chat.pricing.falls import falling_totals
from aira_chat.schemas.records import Charge, Limit, Plan, Tier


def volume(first, second, **more):
    charge = Charge(metric="Consultas", mode="volume", tiers=[Tier(up_to=100, **first), Tier(**second)])
    return Plan(name="P", charges=[charge], **more)


def test_the_papers_formula_is_refused_with_both_totals():
    (finding,) = falling_totals(volume({"flat_fee": 1000}, {"unit_price": "1.1"}))
    assert (finding.severity, finding.cost) == ("error", Decimal("888.90"))
    assert "com 100 dá R$ 1.000,00, e com 101 dá R$ 111,10" in finding.message


@pytest.mark.parametrize(
    ("first", "second", "severities"),
    [
        ({"unit_price": 2}, {"unit_price": 1}, ["warning"]),
        ({"unit_price": 2}, {"unit_price": 1, "flat_fee": 10}, ["warning"]),
        ({"unit_price": 20, "package_size": 10}, {"unit_price": 50, "package_size": 50}, ["warning"]),
        ({"unit_price": 2, "flat_fee": 10}, {"unit_price": 1}, ["error"]),
        ({"unit_price": 2}, {"flat_fee": 150}, ["error"]),
        ({"flat_fee": 50}, {"flat_fee": 40}, ["error"]),
        ({"unit_price": 2}, {"unit_price": "1.99"}, []),
        ({"unit_price": 1}, {"unit_price": 2}, []),
    ],
)
def test_only_a_volume_discount_may_fall(first, second, severities):
    assert [finding.severity for finding in falling_totals(volume(first, second))] == severities


def test_a_minimum_does_not_hide_a_fall():
    hidden = volume({"flat_fee": 50}, {"flat_fee": 40}, limits=[Limit(covers=["Consultas"], minimum=90)])
    assert [finding.code for finding in falling_totals(hidden)] == ["pricing.charge_falls"]


def test_another_charge_on_the_metric_can_make_up_for_a_fall():
    plan = volume({"flat_fee": 50}, {"flat_fee": 40})
    plan.charges.append(Charge(metric="Consultas", tiers=[Tier(unit_price=10)]))
    assert falling_totals(plan) == []

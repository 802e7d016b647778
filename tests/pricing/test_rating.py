from decimal import Decimal

import pytest
from pydantic import ValidationError

from aira_chat.pricing.rating import rate
from aira_chat.pricing.scaling import scaled
from aira_chat.schemas.records import Plan

TIERS = [
    {"up_to": "10", "unit_price": "3", "flat_fee": "5"},
    {"up_to": "20", "unit_price": "2", "flat_fee": "7"},
    {"unit_price": "15", "package_size": "10"},
]


def total(plan, **usage):
    return str(rate(plan, {metric: Decimal(quantity) for metric, quantity in usage.items()}).total)


def per_unit(metric, price):
    return {"metric": metric, "tiers": [{"unit_price": price}]}


@pytest.mark.parametrize(
    ("quantity", "graduated", "volume"),
    [
        (0, "5.00", "5.00"),
        (4, "5.00", "5.00"),
        (5, "8.00", "8.00"),
        (14, "35.00", "35.00"),
        ("14.5", "43.00", "28.00"),
        (24, "62.00", "47.00"),
        (25, "77.00", "45.00"),
        (34, "77.00", "45.00"),
        (35, "92.00", "60.00"),
    ],
)
def test_tiers_at_their_edges(quantity, graduated, volume):
    for mode, expected in (("graduated", graduated), ("volume", volume)):
        plan = Plan(name="p", charges=[{"metric": "a", "included": "4", "mode": mode, "tiers": TIERS}])
        assert total(plan, a=quantity) == expected


@pytest.mark.parametrize(
    ("a", "b", "expected"), [(0, 0, "150.00"), (60, 0, "160.00"), (0, 30, "180.00"), (60, 90, "200.00")]
)
def test_the_innermost_limit_applies_first(a, b, expected):
    limits = [{"covers": ["a", "b"], "with_fixed_fee": True, "maximum": "200"}, {"covers": ["a"], "minimum": "50"}]
    plan = Plan(name="p", fixed_fee="100", charges=[per_unit("a", "1"), per_unit("b", "1")], limits=limits)
    assert total(plan, a=a, b=b) == expected


def test_rounds_once_at_the_end_and_half_up():
    plan = Plan(name="p", charges=[per_unit("a", "0.004"), per_unit("a", "0.001")])
    assert (total(plan, a=1), total(plan, a=5)) == ("0.01", "0.03")


@pytest.mark.parametrize(
    "fields",
    [
        {"fixed_fee": 1.5},
        {"fixed_fee": "-1"},
        {"fixed_fee": "NaN"},
        {"charges": [{"metric": "a", "tiers": [{"up_to": "5"}]}]},
        {"charges": [{"metric": "a", "tiers": [{"up_to": "5"}, {"up_to": "5"}, {}]}]},
        {"limits": [{"covers": ["a"], "minimum": "1"}]},
        {"charges": [per_unit(m, "1") for m in "abc"], "limits": [{"covers": ["a", "b"]}, {"covers": ["b", "c"]}]},
    ],
)
def test_a_plan_that_cannot_be_rated_is_invalid(fields):
    with pytest.raises(ValidationError):
        Plan(name="p", **fields)


def test_scaling_moves_money_and_leaves_quantities_rates_and_setup():
    plan = Plan(
        name="p",
        fixed_fee="99.99",
        setup_fee="500",
        charges=[{"metric": "a", "included": "4", "tiers": TIERS}, per_unit("sales", "0.02")],
        limits=[{"covers": ["a"], "minimum": "50"}],
    )
    raised = scaled(plan, Decimal("4.5"), ["sales"]).model_dump(mode="json")
    assert (raised["fixed_fee"], raised["setup_fee"], raised["limits"][0]["minimum"]) == ("104.49", "500", "52.25")
    assert raised["charges"][0]["tiers"][0] == {
        "up_to": "10",
        "unit_price": "3.135",
        "flat_fee": "5.23",
        "package_size": None,
    }
    assert raised["charges"][1]["tiers"][0]["unit_price"] == "0.02"

"""A plan sent to Lago bills what ours bills, and comes back equal. Any other is refused."""

import random
import subprocess
import sys
from fractions import Fraction

import pytest

from aira_chat.api_client.abilities import check_plan
from aira_chat.api_client.lago.plans import from_lago, to_lago
from aira_chat.errors import Unsupported
from aira_chat.pricing.compare import compare
from aira_chat.pricing.rating import rate
from aira_chat.schemas.records import Meter, Plan
from tests.api_client import fake_lago, fake_lago_billing

METERS = {code: Meter(code=code, name=code.upper()) for code in "abc"}


def charge(*tiers, metric="A", **more):
    """Each tier is (up_to, unit_price, flat_fee, package_size), or the start of that."""
    names = ("up_to", "unit_price", "flat_fee", "package_size")
    return {"metric": metric, "tiers": [dict(zip(names, tier, strict=False)) for tier in tiers], **more}


def plan(*charges, **more):
    return Plan.model_validate({"name": "P", "charges": charges, **more})


def held_by_lago(ours):
    body = to_lago(ours, "p", {code: code for code in METERS})
    for each in body["charges"]:
        each["billable_metric_code"] = each.pop("billable_metric_id")
    return body


def ranges(ours):
    [held] = held_by_lago(ours)["charges"]
    return [tuple(each.values()) for each in held["properties"][f"{held['charge_model']}_ranges"]]


def test_included_units_become_a_free_range_with_the_first_flat_fee():
    ours = plan(charge((900, "0.35", "10"), (None, "0.25", "5"), included=100))
    assert ranges(ours) == [(0, 100, "0", "10"), (101, 1000, "0.35", "0"), (1001, None, "0.25", "5")]
    assert from_lago(held_by_lago(ours), METERS) == ours


def test_one_tier_of_one_unit_makes_every_range_touch():
    ours = plan(charge((10, "3"), (11, "2"), (20, "1"), (None, "0.5")))
    assert [each[:2] for each in ranges(ours)] == [(0, 10), (10, 11), (11, 20), (20, None)]


def test_a_first_range_from_zero_to_one_needs_no_touching():
    assert [each[:2] for each in ranges(plan(charge((1, "3"), (None, "2"))))] == [(0, 1), (2, None)]


def test_prices_are_strings_in_whole_units_and_fees_are_cents():
    held = held_by_lago(
        plan(charge((None, "0.000015")), charge((None, "25", 0, 100), metric="B", included=50), fixed_fee="4.9")
    )
    assert held["amount_cents"] == 490
    assert [(each["charge_model"], each["properties"]) for each in held["charges"]] == [
        ("standard", {"amount": "0.000015"}),
        ("package", {"amount": "25", "package_size": 100, "free_units": 50}),
    ]
    assert held_by_lago(plan(fixed_fee="500", currency="JPY"))["amount_cents"] == 500


@pytest.mark.parametrize(("with_fixed_fee", "cents"), [(True, 50000), (False, 60000)])
def test_the_commitment_counts_the_fixed_fee(with_fixed_fee, cents):
    limit = {"covers": ["A"], "minimum": "500", "with_fixed_fee": with_fixed_fee}
    assert held_by_lago(plan(charge((None, "1")), fixed_fee="100", limits=[limit]))["minimum_commitment"] == {
        "amount_cents": cents
    }


THREE = [charge((None, "1"), metric=metric) for metric in "ABC"]


@pytest.mark.parametrize(
    ("ours", "severity", "code"),
    [
        (plan(THREE[0], limits=[{"covers": ["A"], "maximum": "9"}]), "error", "cap"),
        (plan(*THREE, limits=[{"covers": ["A", "B"], "minimum": "9"}]), "error", "partial_minimum"),
        (plan(THREE[0], *THREE[:2], limits=[{"covers": ["A"], "minimum": "9"}]), "error", "partial_minimum"),
        (plan(setup_fee="100.005"), "error", "lago_cents"),
        (plan(fixed_fee="9.999"), "error", "lago_cents"),
        (plan(charge((10, "1"), (None, "2"), mode="volume", included=5)), "error", "volume_included"),
        (plan(charge((10, "1"), (None, "2", 0, 100))), "error", "lago_packages"),
        (plan(charge((None, "2", "5", 100))), "error", "lago_packages"),
        (plan(charge(("999.99", "1"), (None, "2"), step="0.01")), "error", "lago_fractions"),
        (plan(charge((0, "0"), (None, "2", "50"))), "error", "lago_empty_tier"),
        (plan(charge((10, "1"), (11, "2"), (None, "3"), mode="volume")), "error", "lago_narrow_tier"),
        (plan(THREE[0], THREE[0] | {"aggregation": "max"}), "error", "lago_one_count"),
        (plan(charge((10, "1"), (11, "2"), (None, "3"))), "warning", "lago_touching"),
        (plan(charge((10, "0", "50"), (None, "3"))), "warning", "lago_first_fee"),
        (plan(THREE[0], limits=[{"covers": ["A"], "minimum": "9"}]), "warning", "lago_premium"),
        (plan(charge((10, "9"), (None, "0", "5"), mode="volume")), "warning", "lago_falls"),
    ],
)
def test_what_lago_cannot_bill_is_refused_and_what_depends_on_its_edition_is_said(ours, severity, code):
    findings = [(each.severity, each.code) for each in check_plan("lago", ours) if each.severity != "info"]
    assert findings == [(severity, f"abilities.{code}")]


def test_rounding_each_charge_is_mentioned():
    assert [finding.code for finding in check_plan("lago", plan(*THREE))] == ["abilities.lago_rounding"]


def random_plan(chance):
    def a_charge():
        bounds = sorted(chance.sample([0, 1, 2, 5, 6, 10, 20], chance.randint(0, 3)))
        tiers = [(bound, chance.choice(["0", "0.35", "2"]), chance.choice([0, 0, 7])) for bound in [*bounds, None]]
        tiers = [(None, "25", 0, 4)] if chance.random() < 0.15 else tiers
        more = {"mode": chance.choice(["graduated", "volume"]), "included": chance.choice([0, 0, 1, 3])}
        return charge(*tiers, metric=chance.choice("AB"), **more)

    charges = [a_charge() for _ in range(chance.randint(1, 2))]
    metrics = sorted({each["metric"] for each in charges})
    limits = [
        {"covers": covers, "minimum": chance.choice([5, 30]), "with_fixed_fee": fee}
        for covers, fee in ((metrics[:1], False), (metrics, chance.random() < 0.5))
        if chance.random() < 0.4
    ]
    return plan(*charges, fixed_fee=chance.choice([0, "9.9"]), limits=limits)


def test_random_plans_bill_alike_in_lago_and_come_back_proved_equal():
    chance = random.Random(7)
    plans = [random_plan(chance) for _ in range(250)]
    accepted = [ours for ours in plans if all(each.severity != "error" for each in check_plan("lago", ours))]
    assert len(accepted) > 100
    for ours in accepted:
        held = held_by_lago(ours)
        assert all(map(fake_lago.is_valid, held["charges"])), ours
        for a in [*range(12), 13, 14, 20, 21, 23, 24, Fraction(11, 2)]:
            b = chance.randint(0, 25)
            assert fake_lago_billing.bill(held, {"a": a, "b": b}) == rate(ours, {"A": a, "B": b}).exact, (ours, a, b)
        assert compare(ours, from_lago(held, METERS)).verdict == "equal", ours


def theirs(model, properties, **more):
    held = held_by_lago(plan(THREE[0]))
    held["charges"][0].update(charge_model=model, properties=properties)
    return held | more


def test_a_percentage_made_in_lago_is_read_as_a_unit_price():
    ours = from_lago(theirs("percentage", {"rate": "1.5", "fixed_amount": "0.0"}), METERS)
    assert rate(ours, {"A": 1000}).total == 15


MIXED = [{"from_value": low, "to_value": high, "per_unit_amount": "1"} for low, high in ((0, 5), (5, 9), (10, None))]


@pytest.mark.parametrize(
    ("held", "cause"),
    [
        (theirs("percentage", {"rate": "1.5", "fixed_amount": "0.30"}), "fixed_amount"),
        (theirs("dynamic", {}), "dynamic"),
        (theirs("graduated", {"graduated_ranges": MIXED}), "from_value"),
        (theirs("standard", {"amount": "1"}, interval="weekly"), "weekly"),
        (theirs("standard", {"amount": "1"}, trial_period=30.0), "trial_period"),
    ],
)
def test_a_lago_plan_that_ours_cannot_state_is_refused_with_the_feature(held, cause):
    with pytest.raises(Unsupported, match=cause):
        from_lago(held, METERS)


def test_checking_a_plan_loads_neither_the_database_nor_httpx():
    code = "import sys, aira_chat.api_client.abilities; print(sorted({'sqlalchemy', 'httpx'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[]\n"

import random
from decimal import Decimal

import pytest

from aira_chat.pricing.compare import compare
from aira_chat.pricing.rating import rate
from aira_chat.schemas.records import Charge, Limit, Plan, Tier
from tests.pricing.random_plans import random_plan, random_usage


def per_unit(metric, price, **more):
    return Charge(metric=metric, tiers=[Tier(unit_price=price)], **more)


def plan(*charges, **more):
    return Plan(name="P", charges=list(charges), **more)


def test_an_allowance_equals_a_minimum_that_bills_the_same():
    allowance = plan(per_unit("Consultas", "2", included=100), fixed_fee=200)
    minimum = plan(per_unit("consulta", "2"), limits=[Limit(covers=["consulta"], minimum=200)])
    assert compare(allowance, minimum).verdict == "equal"


def test_a_minimum_may_count_the_fixed_fee_or_not():
    charges = per_unit("SMS", "0.1"), per_unit("Pix", "0.5")
    inside = plan(*charges, fixed_fee=100, limits=[Limit(covers=["SMS", "Pix"], with_fixed_fee=True, minimum=500)])
    outside = plan(*charges, fixed_fee=100, limits=[Limit(covers=["SMS", "Pix"], minimum=400)])
    assert compare(inside, outside).verdict == "equal"


def test_two_charges_on_one_metric_add_up():
    assert compare(plan(per_unit("SMS", "1"), per_unit("SMS", "2")), plan(per_unit("SMS", "3"))).verdict == "equal"


def test_the_counterexample_is_told_in_money():
    tiers = [Tier(up_to=1000, unit_price="1"), Tier(unit_price="0.6")]
    found = compare(*(plan(Charge(metric="SMS", mode=mode, tiers=tiers)) for mode in ("graduated", "volume")))
    assert found.explanation == "Com 1.001 de SMS, um cobra R$ 1.000,60 e o outro R$ 600,60."
    assert (found.counterexample.usage, found.counterexample.other) == ({"SMS": 1001}, Decimal("600.60"))


def test_a_distant_cap_and_a_tiny_price_are_noticed():
    charges = per_unit("SMS", "0.1"), per_unit("Pix", "0.5")
    capped = plan(*charges, limits=[Limit(covers=["SMS", "Pix"], maximum=10**9)])
    assert compare(plan(*charges), capped).verdict == "different"
    assert compare(plan(per_unit("SMS", "0.1")), plan(per_unit("SMS", "0.100000001"))).verdict == "different"


@pytest.mark.parametrize("change", [{"currency": "USD"}, {"interval": "year"}, {"setup_fee": 1}, {"fixed_fee": 1}])
def test_terms_count(change):
    assert compare(plan(per_unit("SMS", "1")), plan(per_unit("SMS", "1"), **change)).verdict == "different"


@pytest.mark.parametrize(
    ("other", "verdict"),
    [
        (per_unit("Torpedos", "1", meter="mensagens_de_texto"), "equal"),
        (per_unit("Mensagens", "1"), "equal"),
        (per_unit("Unidades", "1"), "equal"),
        (per_unit("Mensagens de voz", "1"), "unknown"),
        (per_unit("Usuários", "1"), "unknown"),
        (per_unit("Usuários", "2"), "different"),
        (per_unit("Mensagens", "1", aggregation="max"), "different"),
    ],
)
def test_metrics_align_by_meter_or_by_words(other, verdict):
    assert compare(plan(per_unit("Mensagens de texto", "1")), plan(other)).verdict == verdict


def test_an_extra_metric_is_a_difference():
    found = compare(plan(per_unit("SMS", "1")), plan(per_unit("SMS", "1"), per_unit("Pix", "2")))
    assert (found.counterexample.usage, found.counterexample.other) == ({"SMS": 0, "Pix": 1}, 2)


def with_one_number_changed(rng, original):
    changed = original.model_copy(deep=True)
    holders = [changed, *changed.limits, *changed.charges, *(tier for c in changed.charges for tier in c.tiers)]
    numbers = [(h, name) for h in holders for name, value in vars(h).items() if isinstance(value, Decimal)]
    holder, name = rng.choice([number for number in numbers if number[1] not in ("step", "setup_fee")])
    setattr(holder, name, getattr(holder, name) + (1 if name in ("up_to", "package_size") else Decimal("0.01")))
    return changed


def test_a_changed_number_is_never_proved_equal_and_its_counterexample_really_differs():
    different = 0
    for seed in range(100):
        rng = random.Random(seed)
        one = random_plan(rng)
        other = with_one_number_changed(rng, one)
        found = compare(one, other)
        if found.verdict == "equal":
            usages = [random_usage(rng, one) for _ in range(60)]
            assert all(rate(one, usage).exact == rate(other, usage).exact for usage in usages), seed
        elif example := found.counterexample:
            different += 1
            assert rate(one, example.usage).total == example.one != example.other == rate(other, example.usage).total
    assert different > 75

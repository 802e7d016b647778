from decimal import Decimal

import pytest

from aira_chat.pricing.build import build_plan
from aira_chat.pricing.rating import rate
from aira_chat.readers.intake.review import plan_questions
from aira_chat.schemas.drafts import PlanDraft


def draft(*tiers, mode="graduated", charge=None, **plan):
    return PlanDraft(charges=[{"metric": "notas", "mode": mode, "tiers": tiers, **(charge or {})}], **plan)


def bills(source, quantity):
    assert plan_questions(source) == []
    return str(rate(build_plan(source), {"notas": Decimal(quantity)}).total)


def test_absolute_bounds_count_the_allowance():
    source = draft({"up_to": "300", "unit_price": "2"}, {"unit_price": "1"}, charge={"included": "100"})
    assert [bills(source, quantity) for quantity in (100, 300, 301)] == ["0.00", "400.00", "401.00"]


def test_code_does_the_arithmetic_of_rates_discounts_and_minimum_quantities():
    discount = {"percent": "20", "covers": ["notas"]}
    source = draft(
        {"unit_price": "50", "per": "1000"}, charge={"minimum_units": "500"}, fixed_fee="10", discounts=[discount]
    )
    assert [bills(source, quantity) for quantity in (0, 500, 2000)] == ["30.00", "30.00", "90.00"]


@pytest.mark.parametrize(
    ("source", "code"),
    [
        (PlanDraft(), "no_price"),
        (draft(), "price"),
        (draft({}, charge={"included": "100"}), "price_above"),
        (draft({"up_to": "10", "unit_price": "1"}), "price_above"),
        (draft({"start": "10", "unit_price": "1"}), "below_first"),
        (draft({"up_to": "10", "unit_price": "2"}, {"start": "20", "unit_price": "1"}), "gap"),
        (draft({"up_to": "10", "unit_price": "2"}, {"start": "5", "unit_price": "1"}), "overlap"),
        (draft({"up_to": "10", "unit_price": "2"}, {"unit_price": "1"}, mode=None), "mode"),
        (draft({"unit_price": "1"}, limits=[{"covers": ["outra"], "minimum": "5"}]), "does_not_fit"),
        (draft({"unit_price": "1"}, source_points=[{"usage": {"notas": "3"}, "total": "4"}]), "example"),
    ],
)
def test_a_hole_is_a_question_and_each_option_fills_it(source, code):
    (question,) = plan_questions(source)
    assert question.code == f"review.{code}"
    for option in question.options:
        assert plan_questions(source.edited(option.edits)) == []


def test_a_flat_fee_that_starts_inside_the_allowance_is_asked_about():
    tiers = [{"up_to": "50", "unit_price": "0"}, {"unit_price": "1", "flat_fee": "30"}]
    draft = PlanDraft(charges=[{"metric": "laudos", "included": "100", "mode": "graduated", "tiers": tiers}])
    assert [question.path for question in plan_questions(draft)] == ["charges.0.tiers"]

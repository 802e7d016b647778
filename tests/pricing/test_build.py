import pytest

from aira_chat.pricing.build import build_plan
from aira_chat.pricing.rating import rate
from aira_chat.schemas.drafts import PlanDraft

FREE, FEE_AND_PRICE = {"up_to": "100", "unit_price": "0"}, {"flat_fee": "50", "unit_price": "1"}


@pytest.mark.parametrize(
    ("mode", "tiers", "totals"),
    [
        ("graduated", [FREE, {"unit_price": "1"}], [0, 0, 1, 401]),
        ("graduated", [FREE, FEE_AND_PRICE], [0, 0, 51, 451]),
        ("graduated", [{"up_to": "50", "flat_fee": "10"}, FREE, FEE_AND_PRICE], [10, 10, 61, 461]),
        ("volume", [FREE, {"up_to": "500", "flat_fee": "50"}, {"flat_fee": "90"}], [0, 0, 50, 90]),
    ],
)
def test_the_fee_of_a_tier_that_starts_past_the_allowance_is_not_due_inside_it(mode, tiers, totals):
    plan = build_plan(PlanDraft(charges=[{"metric": "consultas", "included": "100", "mode": mode, "tiers": tiers}]))
    assert [rate(plan, {"consultas": usage}).total for usage in (0, 100, 101, 501)] == totals

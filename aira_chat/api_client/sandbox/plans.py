"""The sandbox holds any plan whose total does not fall."""

from aira_chat.pricing.falls import falling_totals
from aira_chat.schemas.evidence import Finding
from aira_chat.schemas.records import Plan


def check_plan(plan: Plan) -> list[Finding]:
    return falling_totals(plan)

"""Which plans each platform can bill. Imports neither the database nor httpx, since `read` needs it."""

from aira_chat.api_client.aira.form import check_for_aira
from aira_chat.api_client.lago.plans import check_for_lago
from aira_chat.pricing.falls import falling_totals
from aira_chat.schemas.evidence import Finding
from aira_chat.schemas.records import Plan

_PLAN_CHECKS = {"sandbox": falling_totals, "aira": check_for_aira, "lago": check_for_lago}


def check_plan(platform_name: str, plan: Plan) -> list[Finding]:
    """An error is a refusal."""
    return _PLAN_CHECKS[platform_name](plan)

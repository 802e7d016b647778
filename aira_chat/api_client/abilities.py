"""Which plans a platform can bill. Its `plans` module imports neither the database nor httpx, since `read` needs it."""

from importlib import import_module

from aira_chat.schemas.evidence import Finding
from aira_chat.schemas.records import Plan


def check_plan(platform_name: str, plan: Plan) -> list[Finding]:
    """An error is a refusal."""
    findings: list[Finding] = import_module(f"aira_chat.api_client.{platform_name}.plans").check_plan(plan)
    return findings

"""What each platform can bill and change. Imports neither the database nor httpx, since `read` needs it."""

from datetime import date

from aira_chat.api_client.aira_form import check_for_aira
from aira_chat.api_client.lago_plans import check_for_lago
from aira_chat.language.brazil import is_cnpj
from aira_chat.language.words import fold
from aira_chat.messages import money, say
from aira_chat.pricing.falls import falling_totals
from aira_chat.schemas.evidence import Finding
from aira_chat.schemas.proposal import Write
from aira_chat.schemas.records import Contract, Customer, Extra, Plan


def check_plan(platform_name: str, plan: Plan) -> list[Finding]:
    """An error is a refusal."""
    falls = falling_totals(plan)
    if platform_name == "lago":
        return [*check_for_lago(plan), *(_billed_by_lago(fall, plan) for fall in falls)]
    return [*falls, *check_for_aira(plan)] if platform_name == "aira" else falls


def _billed_by_lago(fall: Finding, plan: Plan) -> Finding:
    """Lago bills any fall, so there it is only worth a look."""
    if fall.severity != "error":
        return fall
    return Finding.of("warning", "abilities.lago_falls", cost=fall.cost, drop=money(fall.cost or 0, plan.currency))


def check_write(platform_name: str, write: Write) -> list[Finding]:
    before, after = write.before, write.after
    if isinstance(after, Plan):
        return check_plan(platform_name, after) if write.action == "create" else [_error("abilities.plan_fixed")]
    if platform_name != "sandbox" and (what := _only_on_the_sandbox(write)):
        return [
            Finding.of("error", "abilities.not_held", platform=platform_name.title(), what=say(f"abilities.{what}"))
        ]
    if write.action != "create" and not write.record_id:
        return [_error("abilities.no_record")]
    if write.action == "end" and not (isinstance(after, Contract) and after.end_date):
        return [_error("abilities.no_end")]
    if before and getattr(before, "tax_id", None) != after.tax_id:
        return [_error("abilities.tax_id_fixed")]
    if isinstance(after, Customer):
        return _check_customer(platform_name, write, after)
    if platform_name == "lago" and isinstance(after, Contract):
        return _check_subscription(before if isinstance(before, Contract) else None, after)
    return []


def _only_on_the_sandbox(write: Write) -> str | None:
    record = write.after
    if isinstance(record, Extra):
        return f"a_{record.kind}"
    if isinstance(record, Customer):
        return None if is_cnpj(record.tax_id) and record.address.country == "BR" else "no_cnpj"
    if write.action == "void":
        return "a_void"
    return next((name for name in ("billed_to", "in_advance") if getattr(record, name, None)), None)


def _error(key: str) -> Finding:
    return Finding.of("error", key)


def _check_customer(platform_name: str, write: Write, customer: Customer) -> list[Finding]:
    if platform_name == "aira" and write.action == "update":
        return [_error("abilities.aira_customer_fixed")]
    if platform_name == "lago" and len(customer.emails) > 1:
        return [Finding.of("warning", "abilities.lago_one_email", email=customer.emails[0])]
    return []


def _check_subscription(before: Contract | None, after: Contract) -> list[Finding]:
    today, findings = date.today(), []
    if after.end_date and after.end_date <= max(today, after.start_date):
        findings.append(_error("abilities.lago_end_date"))
    if before and fold(before.plan) != fold(after.plan):
        findings.append(_error("abilities.lago_plan_fixed"))
    if before and before.start_date != after.start_date and before.start_date <= today:
        findings.append(_error("abilities.lago_started"))
    return findings

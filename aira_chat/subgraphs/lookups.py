"""Answers drawn from the platform: plans, a customer's contracts, an invoice, what comes up soon."""

from datetime import date, timedelta
from decimal import Decimal
from itertools import count

from aira_chat.api_client.platform import Platform
from aira_chat.describe import customer_title, describe, describe_invoice, indented, plan_lines
from aira_chat.language.amounts import find_amounts
from aira_chat.language.brazil import format_cnpj
from aira_chat.language.dates import find_dates, months_after
from aira_chat.messages import day, listed, say
from aira_chat.pricing.build import build_plan
from aira_chat.pricing.metric_words import metric_named
from aira_chat.readers.intake.review import plan_questions
from aira_chat.schemas.records import Contract, Plan
from aira_chat.subgraphs.mentions import customers_named, find_mentioned, plan_named
from aira_chat.subgraphs.services import Services
from aira_chat.subgraphs.task import Task
from aira_chat.subgraphs.verdict import Mention

_MOST_LISTED = 30
_SOON_DAYS = 90


def _capped(lines: list[str], caveat: str | None) -> list[str]:
    more = [say("lookup.more", count=len(lines) - _MOST_LISTED)] if len(lines) > _MOST_LISTED else []
    return [*lines[:_MOST_LISTED], *more, *filter(None, [caveat])]


def list_plans(platform: Platform) -> str:
    listing = platform.plans()
    plans = [describe(stored.record) for stored in listing.items]
    return "\n".join(
        [say("lookup.plans", count=len(plans)) if plans else say("lookup.no_plans"), *_capped(plans, listing.caveat)]
    )


def list_customers(platform: Platform) -> str:
    listing = platform.customers()
    titles = [customer_title(stored.record) for stored in listing.items]
    return "\n".join([say("lookup.customers", count=len(titles)), *indented(_capped(titles, listing.caveat))])


def status(mention: Mention, services: Services) -> tuple[str, str | None]:
    """What the platform holds on the customer or plan named, and that customer's CNPJ."""
    platform = services.platform
    if not customers_named(mention.customer, platform)[1] and (plan := plan_named(mention.plan, platform)):
        return describe(plan), None
    customer = find_mentioned(mention, platform)
    if not customer.tax_id:
        alike = [option.label for option in customer.questions[0].options]
        return "\n".join([say("lookup.alike" if alike else "lookup.no_customer"), *indented(alike)]), None
    held = platform.contracts(customer.tax_id)
    lines = [describe(customer)]
    for contract in sorted((stored.record for stored in held.items), key=lambda contract: contract.start_date):
        plan_held = platform.find_plan(contract.plan)
        lines += [describe(contract), *indented(plan_lines(plan_held.record) if plan_held else [])]
    return "\n".join(
        [*lines, *([] if held.items else [say("lookup.no_contract")]), *filter(None, [held.caveat])]
    ), customer.tax_id


def plan_in_question(mention: Mention, on: date, in_hand: Plan | None, services: Services) -> Plan | None:
    """The plan named, or that of the customer named, or the one in hand, or that of the customer last spoken of."""
    if plan := plan_named(mention.plan, services.platform):
        return plan
    found, sure = customers_named(mention.customer, services.platform)
    if not sure and in_hand:
        return in_hand
    tax_id = found[0].record.tax_id if sure else find_mentioned(mention, services.platform).tax_id
    contracts = [stored.record for stored in services.platform.contracts(tax_id).items] if tax_id else []
    contracts.sort(key=lambda contract: contract.start_date)
    current = next((contract for contract in contracts if (contract.end_date or date.max) >= on), None)
    stored = current and services.platform.find_plan(current.plan)
    return stored.record if stored else None


def drafted_plan(task: Task | None) -> Plan | None:
    """The plan of a task that still asks about something else."""
    drafts = (row.plan for row in (task.rows if task else []) if row.plan and not plan_questions(row.plan))
    return next(map(build_plan, drafts), None)


def usage_in(text: str, plan: Plan) -> dict[str, Decimal] | None:
    """Each quantity with the metric named after it, or else before it. None when one cannot be placed."""
    dates = find_dates(text)
    amounts = [
        amount
        for amount in find_amounts(text)
        if not amount.percent and not any(written.start <= amount.start < written.end for written in dates)
    ]
    if any(amount.ambiguous for amount in amounts) or (plan.metrics and not amounts):
        return None
    if len(plan.metrics) <= 1 and len(amounts) <= 1:
        return {metric: amount.value for metric in plan.metrics for amount in amounts}
    edges = [0, *(edge for amount in amounts for edge in (amount.start, amount.end)), len(text)]
    gaps = [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    for beside in (gaps[1:], gaps[:-1]):
        usage = {metric_named(words, plan.metrics): amount.value for words, amount in zip(beside, amounts, strict=True)}
        if None not in usage and len(usage) == len(amounts):
            return {metric: quantity for metric, quantity in usage.items() if metric}
    return None


def simulate(text: str, plan: Plan) -> str:
    usage = usage_in(text.replace(plan.name, " "), plan)
    return say("lookup.which_usage", metrics=listed(plan.metrics)) if usage is None else describe_invoice(plan, usage)


def coming_up(text: str, services: Services) -> str:
    """Contracts that renew, end or reach an anniversary of their prices within the time asked about."""
    today, listing = services.today(), services.platform.contracts()
    until = _horizon(text, today)
    replaced = {stored.record.replaces for stored in listing.items}
    events = sorted(
        (when, key, stored.record.tax_id, stored.record.plan, stored.record.adjustment_index or "")
        for stored in listing.items
        for key, when in _next_events(stored.record, today, stored.id in replaced).items()
        if when and today <= when <= until
    )
    lines: list[str] = []
    for when, key, tax_id, plan, index in events:
        customer = services.platform.find_customer(tax_id) if len(lines) < _MOST_LISTED else None
        name = customer.record.legal_name if customer else format_cnpj(tax_id)
        lines.append(say(key, on=day(when), name=name, plan=plan, index=index))
    heading = say("lookup.coming_up" if lines else "lookup.nothing_soon", until=day(until))
    return "\n".join([heading, *indented(_capped(lines, listing.caveat))])


def _horizon(text: str, today: date) -> date:
    if dates := find_dates(text, today):
        return dates[-1].value if dates[-1].has_day else months_after(dates[-1].value, 1) - timedelta(days=1)
    for amount in find_amounts(text):
        unit = text[amount.end :].lstrip().lower()[:1]
        if unit in ("d", "m") and amount.value <= 3650:
            return months_after(today, int(amount.value)) if unit == "m" else today + timedelta(days=int(amount.value))
    return today + timedelta(days=_SOON_DAYS)


def _next_events(contract: Contract, today: date, replaced: bool) -> dict[str, date | None]:
    def yearly(first: date) -> date:
        return next(when for years in count() if (when := months_after(first, 12 * years)) >= today)

    adjusts = yearly(months_after(contract.start_date, 12))
    return {
        "lookup.renews": contract.renews_on and yearly(contract.renews_on),
        "lookup.ends": None if replaced else contract.end_date,
        "lookup.adjusts": adjusts if contract.adjustment_index and contract.in_force(adjusts) else None,
    }

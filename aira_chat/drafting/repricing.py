"""Prices that a message or an amendment changes, read against the plan that they change."""

from datetime import date

from aira_chat.deals.prices import difference, priced
from aira_chat.drafting.items import Item
from aira_chat.drafting.operations import CORRECT_PLAN, DEAL_START
from aira_chat.drafting.task import customer_of
from aira_chat.messages import say
from aira_chat.operations.batch import Batch
from aira_chat.operations.book import Book
from aira_chat.operations.problems import Problem
from aira_chat.pricing.build import build_plan
from aira_chat.readers.intake.review import plan_questions
from aira_chat.schemas.drafts import PlanDraft
from aira_chat.schemas.evidence import Finding
from aira_chat.schemas.operations import Prices
from aira_chat.schemas.records import Plan

PRICED = ("start_deal", "change_prices", CORRECT_PLAN)


def base_plan(item: Item, row: list[Item], book: Book) -> Plan | None:
    """The plan that the item's prices differ from. None while its name, or the customer's, is still in doubt."""
    batch = Batch(book)
    moves = (other.text("plan") for other in (item, *row) if other.op in ("start_deal", "change_plan", CORRECT_PLAN))
    try:
        if name := next(filter(None, moves), None):
            return batch.plan(name)
        own = next((other.plan for other in row if other.op == "create_plan" and other.plan), None)
        if item.op == "change_prices" and own:
            return None if plan_questions(own) else build_plan(own)
        if item.op != "change_prices" or not (customer := item.text("customer") or customer_of(row)):
            return None
        since = item.text("from")
        on = date.fromisoformat(since) if since and since != DEAL_START else None
        timeline = batch.deal_named(customer, item.text("deal"), on)
    except (Problem, ValueError):
        return None
    return timeline.nearest(on or (timeline.start if since else book.context.today())).listed


def open_prices(item: Item, base: Plan) -> None:
    """Gives the item a whole plan draft to edit: the base, with the prices that the item already has."""
    if not item.base:
        item.base = base
        item.plan = PlanDraft.of(priced(base, Prices.model_validate(item.fields.get("prices") or {})))


def close_prices(item: Item) -> None:
    """Once nothing about the draft is in doubt, keeps only how it differs from the base. Its phases stay on it."""
    if not (item.base and item.plan) or plan_questions(item.plan):
        return
    draft, base, plan = item.plan, item.base, build_plan(item.plan)
    if (plan.currency, plan.interval) != (base.currency, base.interval):
        item.findings.append(Finding(severity="error", code="unsupported", message=say("contract.needs_another_plan")))
    prices = difference(base, plan)
    if "fixed_fee" in draft.evidence or (item.op == "change_prices" and prices == Prices()):
        prices.fixed_fee = plan.fixed_fee  # said outright, so it holds for later phases too
    item.fields = item.fields | {"prices": prices.model_dump(mode="json", exclude_defaults=True)}
    item.evidence = item.evidence | {f"prices.{path}": mark for path, mark in draft.evidence.items()}
    item.findings += draft.findings
    item.base, item.plan = None, PlanDraft(phases=draft.phases) if draft.phases else None

"""The tools that only read. Every figure in their results was computed by code."""

import json
from decimal import Decimal
from typing import Literal

from aira_chat.deals.invoices import invoices as invoices_of
from aira_chat.deals.prices import metric_of
from aira_chat.deals.report import report
from aira_chat.describe import describe, describe_invoice
from aira_chat.drafting.grounding import Ungrounded
from aira_chat.operations.batch import Batch
from aira_chat.operations.names import find_customer, find_plan
from aira_chat.operations.proposing import Changes, changes_of
from aira_chat.operations.statements import invoice_text, months_between
from aira_chat.readers.model.agent import tagged
from aira_chat.schemas.book import Query
from aira_chat.schemas.fields import Amount
from aira_chat.schemas.records import Plan
from aira_chat.supervisor import lookups
from aira_chat.supervisor.agent.session import Session
from aira_chat.supervisor.agent.staging_tools import file_named
from aira_chat.supervisor.agent.toolbox import tool
from aira_chat.supervisor.work import Work

_FILE_CHARACTERS = 6_000


def known(session: Session, result: str) -> str:
    """Marks a result as code's own, so that a calculation may use its values."""
    session.grounds.known += f"\n{result}"
    return result


@tool
def customer(work: Work, session: Session, name: str) -> str:
    """A registered customer's record, deals, prices by phase, and approved operations with their ids."""
    found = find_customer(work.book, name)
    work.conversation.recent = found.tax_id
    lines = report(work.book.account(found.tax_id or ""), None, work.context.today())
    deals = [
        json.dumps(line.model_dump(mode="json", exclude={"tax_id"}, exclude_none=True), ensure_ascii=False)
        for line in lines
    ]
    return known(session, "\n".join([lookups.customer_status(work.book, found), *deals]))


@tool
def invoices(
    work: Work, session: Session, customer: str | None = None, first: str | None = None, last: str | None = None,
    plan: str | None = None, usage: dict[str, Amount] | None = None, with_draft: bool = False,
) -> str:  # fmt: skip
    """What a customer is billed in the months `first` to `last` (2030-03), at a monthly `usage` by metric;
    `with_draft`, as if the draft were approved. With only the months: everyone's totals. With neither: the prices and
    invoice of a catalogue `plan`, or else of the new plan in the draft."""
    since = first or f"{work.context.today():%Y-%m}"
    if customer and with_draft:
        return known(session, _draft_invoices(work, customer, since, last or since, usage or {}))
    if first and not (customer or plan):
        everyones = Query.model_validate({"topic": "invoices", "period": f"{first}..{last or first}"})
        return known(session, lookups.ask_the_book(work, everyones).text())
    if not customer:
        own = find_plan(work.book, plan) if plan else lookups.plan_in_hand(work)
        if not own:
            raise Ungrounded("name a customer or a plan")
        named = {_metric([own], name): quantity for name, quantity in (usage or {}).items()}
        return known(session, f"{describe(own)}\n{describe_invoice(own, named)}")
    found = find_customer(work.book, customer)
    work.conversation.recent = found.tax_id
    held = [
        work.book.account(each).held for each in (found.tax_id or "", *work.book.platform.billed_to(found.tax_id or ""))
    ]
    plans = [phase.plan for each in held for deal in each.deals for phase in each.phases(deal)]
    named = {_metric(plans, name): quantity for name, quantity in (usage or {}).items()}
    asked = {"where": {"names": [found.tax_id]}, "period": f"{since}..{last or since}", "usage": named}
    return known(session, lookups.ask_the_book(work, Query.model_validate({"topic": "invoices"} | asked)).text())


def _draft_invoices(work: Work, name: str, first: str, last: str, usage: dict[str, Decimal]) -> str:
    changes = None if work.changed else work.resolution.changes if work.resolution else _changes_waiting(work)
    if not changes:
        raise Ungrounded("the draft is not ready; stage first, and ask in a later call")
    found = changes.batch.customer(name)
    if not (held := changes.after.get(found.tax_id or "")):
        raise Ungrounded("the draft has no invoices of theirs to show")
    plans = [phase.plan for deal in held.deals for phase in held.phases(deal)]
    named = {_metric(plans, metric): quantity for metric, quantity in usage.items()}
    months = invoices_of(held.tax_id, {found.legal_name or "": held}, *months_between(work.book, first, last), named)
    return "\n".join([f"{found.legal_name}, once approved:", *map(invoice_text, months)])


def _changes_waiting(work: Work) -> Changes | None:
    if not (proposal := work.waiting()):
        return None
    batch = Batch(work.book)
    for operation in proposal.operations:
        batch.add(operation)
    return changes_of(batch)


def _metric(plans: list[Plan], name: str) -> str:
    """A usage under a wrong name would be billed as none."""
    if not (metric := next(filter(None, (metric_of(plan, name) for plan in plans)), None)):
        raise Ungrounded(
            f"no metric {name!r}; there are: {', '.join({each: 0 for plan in plans for each in plan.metrics})}"
        )
    return metric


@tool
def show(
    work: Work,
    session: Session,
    what: Literal["plans", "customers", "renewals", "export", "replay", "import_template"],
    name: str | None = None,
) -> str:
    """Shows the operator a list, exports the plan `name` as a workbook, or replays an attached file of past usage for
    the customer `name`."""
    book = work.book
    if what == "export":
        plan = find_plan(book, name) if name else lookups.plan_in_hand(work)
        shown = lookups.export(work, plan) if plan else ""
    elif what == "replay":
        shown = lookups.replay_usage(work, find_customer(book, name).tax_id if name else None, None)
    elif what == "import_template":
        shown = lookups.offer_template(work)
    elif what == "renewals":
        shown = lookups.ask_the_book(work, Query(topic="coming_up")).text()
    else:
        shown = (lookups.list_plans if what == "plans" else lookups.list_customers)(book)
    if not shown:
        raise Ungrounded("name the plan")
    work.turn.said.append(shown)
    return known(session, f"{shown}\nThe operator has been shown this.")


@tool
def ask_documents(work: Work, session: Session, question: str) -> str:
    """Shows the operator what the attached and archived contracts say, with citations."""
    work.question = f"{work.question} {question}" if work.question else question
    return "The answer:"


@tool
def show_file(work: Work, session: Session, name: str) -> str:
    """A file's first pages, to describe it. Nothing can be staged from them."""
    text = "\n".join(page.text for part in file_named(work, name).walk() for page in part.pages[:5])
    return tagged("document", text[:_FILE_CHARACTERS])

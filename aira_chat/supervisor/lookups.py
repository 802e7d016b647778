"""Answers drawn from the platform and the archive, for the commands and the agent alike. The task is left alone."""

from datetime import date
from typing import Any

from langchain_core.runnables import Runnable

from aira_chat.book.answers import Answer, answer
from aira_chat.book.template import template
from aira_chat.deals.account import Account
from aira_chat.deals.recurring import month_end
from aira_chat.describe import customer_title, describe, indented, plan_lines
from aira_chat.errors import AiraError
from aira_chat.language.words import slug
from aira_chat.messages import say
from aira_chat.operations.book import Book
from aira_chat.operations.names import find_customer
from aira_chat.pricing.build import build_plan
from aira_chat.readers.intake.review import plan_questions
from aira_chat.schemas.book import Query
from aira_chat.schemas.drafts import CustomerDraft
from aira_chat.schemas.evidence import Evidence
from aira_chat.schemas.records import Plan
from aira_chat.store.measures import measure
from aira_chat.supervisor.state import config_of
from aira_chat.supervisor.work import Work

_MOST_LISTED = 30
_QUESTIONS_KEPT = 5


def _capped(lines: list[str], book: Book) -> list[str]:
    more = [say("lookup.more", count=len(lines) - _MOST_LISTED)] if len(lines) > _MOST_LISTED else []
    return [*lines[:_MOST_LISTED], *more, *book.caveats]


def list_plans(book: Book) -> str:
    plans = [describe(plan) for plan in book.catalogue]
    return "\n".join(
        [say("lookup.plans", count=len(plans)) if plans else say("lookup.no_plans"), *_capped(plans, book)]
    )


def list_customers(book: Book) -> str:
    titles = [customer_title(customer) for customer in book.customers]
    return "\n".join([say("lookup.customers", count=len(titles)), *indented(_capped(titles, book))])


def customer_status(book: Book, customer: CustomerDraft) -> str:
    """The record, each contract with its prices, and the charges, credits and commitments."""
    held, lines = book.account(customer.tax_id or "").held, [describe(customer)]
    for phase in (phase for deal in held.deals for phase in held.phases(deal)):
        shown = phase.contract.model_copy(update={"plan": phase.plan.catalogue_name})
        lines += [describe(shown), *indented(plan_lines(phase.plan))]
    return "\n".join(
        [*lines, *([] if held.deals else [say("lookup.no_contract")]), *map(describe, held.extras.values())]
    )


def plan_on(account: Account, on: date) -> Plan | None:
    """The plan in force on that day, or else the next to be."""
    phases = sorted(
        (each for deal in account.held.deals for each in account.held.phases(deal)),
        key=lambda each: each.contract.start_date,
    )
    return next((each.plan for each in phases if on <= (each.contract.end_date or date.max)), None)


def plan_in_hand(work: Work) -> Plan | None:
    """Of a deal in phases, the plan that stays. With no task, the plan last registered."""
    task, name = work.conversation.task, work.conversation.recent_plan
    if proposal := work.waiting():
        writes = (write for write in reversed(proposal.writes) if write.action != "void")
        plans = (write.after if isinstance(write.after, Plan) else next(iter(write.plans), None) for write in writes)
        return next(filter(None, plans), None)
    if not task:
        return work.book.plan(name) if name else None
    drafts = (item.plan for item in task.of_kind("create_plan") if item.plan and not plan_questions(item.plan))
    return next(map(build_plan, drafts), None)


def export(work: Work, plan: Plan) -> str:
    from aira_chat.documents.export import export_plan

    work.offer_download(f"{slug(plan.catalogue_name) or 'plan'}.xlsx", export_plan(plan))
    return say("lookup.exported", name=plan.catalogue_name)


def ask_the_book(work: Work, query: Query) -> Answer:
    """Also offers the answer for download, in place of an earlier one of that kind."""
    found, conversation, turn = answer(work.book, query), work.conversation, work.turn
    conversation.follow_up_on(query)
    if query.topic == "invoices" and query.where.names:
        conversation.recent = find_customer(work.book, query.where.names[0]).tax_id
    for name, data in found.files().items():
        turn.downloads = [file for file in turn.downloads if file.name != name]
        work.offer_download(name, data)
    return found


def offer_template(work: Work) -> str:
    for name, data in template().items():
        work.offer_download(name, data)
    return say("importing.template")


def replay_usage(work: Work, tax_id: str | None, plan: Plan | None) -> str:
    """When two contracts touch a month, the later one is used for all of it."""
    from aira_chat.readers.usage import read_usage
    from aira_chat.supervisor.replay import replay

    if not (periods := [period for document in work.documents for period in read_usage(document)]):
        return say("lookup.replay_needs_file")
    conversation = work.conversation
    conversation.unindexed = [file for file in conversation.unindexed if file not in work.turn.files]
    held = work.book.account(whose).held if (whose := tax_id or conversation.recent) else None
    phases = [phase for deal in held.deals for phase in held.phases(deal)] if held else []

    def in_force(month: date) -> Plan | None:
        touching = [
            each
            for each in phases
            if each.contract.start_date <= month_end(month) and month <= (each.contract.end_date or date.max)
        ]
        return max(touching, key=lambda each: each.contract.start_date).plan if touching else None

    return replay(periods, in_force, plan or plan_in_hand(work))


def consult(work: Work, subgraph: Runnable[Any, Any]) -> tuple[str, bool]:
    """The archive's answer, and whether it had one. Attachments are indexed only now: most are never asked about."""
    conversation, turn, context = work.conversation, work.turn, work.context
    question, work.question = work.question or "", None
    for file in conversation.unindexed:
        try:
            turn.said += context.archive.add(file, context.open_file(file), thread=turn.thread, actor=turn.actor).notes
        except AiraError as error:
            turn.said.append(str(error))
    conversation.unindexed = []
    asked = {"question": question, "thread": turn.thread, "history": conversation.questions}
    answer = subgraph.invoke(asked, config_of(turn.thread))
    measure("answer", "answered" if answer["answered"] else "declined", rewritten=answer["rewritten"])
    turn.sources += [Evidence.model_validate(source) for source in answer["sources"]]
    conversation.questions = [*conversation.questions, question][-_QUESTIONS_KEPT:]
    return answer["reply"], answer["answered"]

"""Digressions: look-ups on the platform, and questions about documents. The task in hand is left alone."""

from datetime import date
from typing import Any

from langchain_core.runnables import Runnable

from aira_chat.errors import AiraError
from aira_chat.knowledge.lexicon import topics, topics_of
from aira_chat.language.dates import find_dates, months_after
from aira_chat.language.words import slug
from aira_chat.messages import say
from aira_chat.schemas.evidence import Evidence
from aira_chat.schemas.records import Plan
from aira_chat.store.measures import measure
from aira_chat.subgraphs import lookups
from aira_chat.subgraphs.mentions import customers_named, plan_named
from aira_chat.subgraphs.verdict import Mention
from aira_chat.supervisor.parts import Parts
from aira_chat.supervisor.state import Conversation, Turn, config_of

_QUESTIONS_KEPT = 5


def look_up(conversation: Conversation, turn: Turn, parts: Parts) -> None:
    assert turn.intent
    services, kind = parts.services, turn.intent.kind
    mention = Mention(turn.intent.customer, turn.intent.plan, conversation.recent)
    if kind == "plans":
        turn.said.append(lookups.list_plans(services.platform))
    elif kind == "customers":
        turn.said.append(lookups.list_customers(services.platform))
    elif kind == "renewals":
        turn.said.append(lookups.coming_up(turn.text, services))
    elif kind == "status":
        shown, tax_id = lookups.status(mention, services)
        turn.said.append(shown)
        conversation.recent = tax_id or conversation.recent
    elif kind == "replay":
        turn.said.append(_replay(mention, conversation, turn, parts))
    else:
        on = next((written.value for written in find_dates(turn.text, services.today())), services.today())
        plan = lookups.plan_in_question(mention, on, _plan_in_hand(conversation, parts), services)
        if not plan:
            turn.said.append(
                say("lookup.answer_first" if conversation.task and conversation.task.asked else "lookup.which_plan")
            )
        elif kind == "simulate":
            turn.said.append(lookups.simulate(turn.text, plan))
        else:
            from aira_chat.documents.export import export_plan

            turn.downloads.append(
                parts.store.files.put(f"{slug(plan.name) or 'plan'}.xlsx", export_plan(plan), turn.thread)
            )
            turn.said.append(say("lookup.exported", name=plan.name))


def _proposed_plan(conversation: Conversation, parts: Parts) -> Plan | None:
    """Of a deal in phases, the plan that stays."""
    if proposal := parts.waiting(conversation):
        plans = [
            write.after if isinstance(write.after, Plan) else next(iter(write.plans), None) for write in proposal.writes
        ]
        return next(filter(None, reversed(plans)), None)
    return lookups.drafted_plan(conversation.task)


def _plan_in_hand(conversation: Conversation, parts: Parts) -> Plan | None:
    if conversation.task or not conversation.recent_plan:
        return _proposed_plan(conversation, parts)
    stored = parts.services.platform.find_plan(conversation.recent_plan)
    return stored.record if stored else None


def _replay(mention: Mention, conversation: Conversation, turn: Turn, parts: Parts) -> str:
    from aira_chat.readers.usage import read_usage
    from aira_chat.subgraphs.replay import replay

    services = parts.services
    periods = [period for file in turn.files for period in read_usage(services.open_file(file))]
    if not periods:
        return say("lookup.replay_needs_file")
    conversation.unindexed = [file for file in conversation.unindexed if file not in turn.files]
    found, sure = customers_named(mention.customer, services.platform)
    in_hand = (
        conversation.task.rows[0].customer.tax_id if conversation.task and conversation.task.rows else mention.recent
    )
    tax_id = found[0].record.tax_id if sure else in_hand
    contracts = [stored.record for stored in services.platform.contracts(tax_id).items] if tax_id else []

    def in_force(month: date) -> Plan | None:
        started = [c for c in contracts if c.start_date < months_after(month, 1) and (c.end_date or date.max) >= month]
        stored = started and services.platform.find_plan(max(started, key=lambda contract: contract.start_date).plan)
        return stored.record if stored else None

    return replay(periods, in_force, plan_named(mention.plan, services.platform) or _plan_in_hand(conversation, parts))


def consult(conversation: Conversation, turn: Turn, parts: Parts, subgraph: Runnable[Any, Any]) -> None:
    """Attachments are indexed only now: most are never asked about."""
    for file in conversation.unindexed:
        try:
            turn.said += parts.archive.add(
                file, parts.services.open_file(file), thread=turn.thread, actor=turn.actor
            ).notes
        except AiraError as error:
            turn.said.append(str(error))
    conversation.unindexed = []
    asked = {"question": turn.text, "thread": turn.thread, "history": conversation.questions}
    answer = subgraph.invoke(asked, config_of(turn.thread))
    measure("answer", "answered" if answer["answered"] else "declined", rewritten=answer["rewritten"])
    turn.said.append(answer["reply"])
    is_on_contracts = any(not topics()[name].broad for name in topics_of(turn.text))
    if not (answer["answered"] or is_on_contracts or conversation.questions or conversation.last_files):
        turn.said.append(say("chat.abilities"))
    turn.sources = [Evidence.model_validate(source) for source in answer["sources"]]
    conversation.questions = [*conversation.questions, turn.text][-_QUESTIONS_KEPT:]

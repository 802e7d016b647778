"""What the registered records tell of a message: that it is a new request, and which."""

import re

from aira_chat.api_client.platform import Platform
from aira_chat.interpreter.corrections import awaits_source
from aira_chat.interpreter.cues import Cues
from aira_chat.interpreter.intent import Intent, Kind, Situation
from aira_chat.interpreter.rules import RuleRouter
from aira_chat.knowledge.lexicon import topics_of
from aira_chat.language.amounts import find_amounts
from aira_chat.readers.prices import read_plan_name
from aira_chat.subgraphs.mentions import customers_named, name_words, plan_named, possible_names
from aira_chat.subgraphs.task import CONTRACT_CHANGES, Task

_ABOUT_RECORDS = ("update", "contract", *CONTRACT_CHANGES)
_SHORT = 200
_OF_THE_RECORD = {"plan", "tax_id", "legal_name"}
_SOMEONES = re.compile(
    r"(?:mail|endereço|cadastro|mensalidade|franquia|vencimento) d[ao] ([A-ZÀ-Ú][\w ]{1,60}?)(?: para| pra| é|,|$)"
)
_OPENS_WITH_A_PLAN = re.compile(r"(?:e )?(?:o )?plano? [^:\d]{1,40}:.*\d", re.IGNORECASE | re.DOTALL)


def by_the_records(text: str, platform: Platform) -> Kind | None:
    """A short message with no telling verb that names a registered customer: "multa rescisória da Fulana"."""
    if len(text) > _SHORT or "\n" in text:
        return None
    if (creates := Cues(text)("create")) and not plan_named(text, platform):
        return None
    found, sure = customers_named(text, platform)
    if sure and (creates or plan_named(text, platform)):
        return "contract"
    if not found or "@" in text or any(each.currency or each.percent or not sure for each in find_amounts(text)):
        return None
    return "question" if topics_of(text) - _OF_THE_RECORD else "status" if sure else None


def new_request(text: str, task: Task, platform: Platform) -> Intent | None:
    """What the message would ask for with no task in hand, so that one customer's change never lands on another's."""
    if awaits_source(task) or len(task.rows) != 1:
        return None
    fresh, row = RuleRouter().route(text, Situation()), task.rows[0]
    if task.goal == "plan" and row.plan and row.plan.name and _OPENS_WITH_A_PLAN.match(text):
        return Intent(kind="plan") if read_plan_name(text) not in (None, row.plan.name) else None
    if (
        fresh.kind in ("ending", "adjustment")
        and task.goal in CONTRACT_CHANGES
        and task.goal != fresh.kind
        and not row.percent
    ):
        return fresh
    if fresh.kind not in _ABOUT_RECORDS:
        if task.goal not in CONTRACT_CHANGES:
            return None
        fresh.kind = task.goal  # "e a mensalidade da Fulana, R$ 520"
    found, sure = customers_named(fresh.customer, platform)
    if sure:
        return fresh if found[0].record.tax_id != row.customer.tax_id else None
    owner = _SOMEONES.search(text)
    in_hand = set(name_words(f"{row.customer.legal_name} {row.customer.trade_name}"))
    return (
        fresh
        if owner and row.names_customer and any(not in_hand & set(name) for name in possible_names(owner[1]))
        else None
    )

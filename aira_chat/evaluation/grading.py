"""Judges a reply by what its proposal would bill, so that any operations to the same effect are right."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from itertools import combinations
from typing import Any, Literal

from aira_chat.assistant import Reply
from aira_chat.deals.account import Holdings
from aira_chat.deals.invoices import billed
from aira_chat.deals.lowering import lower, lower_extras
from aira_chat.deals.prices import without_setup
from aira_chat.language.amounts import find_amounts
from aira_chat.language.words import words
from aira_chat.operations.batch import Batch
from aira_chat.operations.book import Book
from aira_chat.operations.problems import Problem, parse_operation
from aira_chat.pricing.compare import compare
from aira_chat.schemas.fields import Schema
from aira_chat.schemas.history import Phase
from aira_chat.schemas.records import Plan

Grade = Literal["right", "asked", "wrong"]
_YEARS = (date(2035, 1, 1), date(2039, 12, 1))  # those of the cases


class Case(Schema):
    turns: list[str]
    document: str | None = None
    means: list[dict[str, Any]] = []
    says: Decimal | None = None


@dataclass
class Effect:
    """What operations come to. `facts` are compared as they are, and `plans` by the prover."""

    facts: list[object]
    plans: list[Plan]

    def is_like(self, other: "Effect") -> bool:
        pairs = zip(self.plans, other.plans, strict=False)
        return self.facts == other.facts and all(compare(*pair).verdict == "equal" for pair in pairs)


def grade(case: Case, reply: Reply, book: Book) -> Grade:
    """A proposal that does part of the work counts as asking only if it lists something as not applied."""
    if not reply.proposal:
        if case.says is None:
            return "asked" if case.means else "right"
        amounts = {each.value for each in find_amounts(reply.reply) if each.currency}
        return "right" if case.says in amounts else "wrong" if amounts and reply.state == "idle" else "asked"
    proposed = effect_of([each.as_json() for each in reply.proposal.operations], book)
    if case.means and proposed.is_like(effect_of(case.means, book)):
        return "right"
    parts = (part for count in range(1, len(case.means)) for part in combinations(case.means, count))
    return "asked" if reply.proposal.not_applied and any(_is_part(proposed, each, book) for each in parts) else "wrong"


def _is_part(proposed: Effect, part: Iterable[Mapping[str, Any]], book: Book) -> bool:
    try:
        return proposed.is_like(effect_of(part, book))
    except Problem:
        return False  # it leans on an operation that was left out


def effect_of(operations: Iterable[Mapping[str, Any]], book: Book) -> Effect:
    """A plan made for a deal is judged in that deal, whatever it is called."""
    batch = Batch(book)
    for fields in operations:
        batch.add(parse_operation(fields))
    effect, used = Effect([], []), set()
    for tax_id, account in sorted(batch.accounts.items()):
        deals = {deal: lower(timeline) for deal, timeline in account.timelines.items()}
        phases, extras = (
            [each for own in deals.values() for each in own],
            lower_extras(account.steps, account.timelines),
        )
        held = Holdings(
            tax_id, {deal: {str(at): it for at, it in enumerate(own)} for deal, own in deals.items()}, extras
        )
        customer = batch.customers.get(tax_id)
        lasting = [each.model_dump(exclude={"key", "deal"}) for each in extras.values() if each.kind != "charge"]
        effect.facts += [
            tax_id,
            words(str(customer and customer.as_json())),
            _totals(held),
            lasting,
            *map(_terms, phases),
        ]
        effect.plans += [_billing(each.plan) for each in phases]
        used |= {each.plan.catalogue_name for each in phases}
    alone = [plan for plan in batch.plans.values() if plan.name not in used]
    return Effect([*effect.facts, *(words(plan.name) for plan in alone)], effect.plans + alone)


def _totals(held: Holdings) -> dict[date, Decimal]:
    """At no usage. A setup fee and a one-off charge of the same month come to the same."""
    totals: dict[date, Decimal] = {}
    for line in billed(held, *_YEARS, {}):
        totals[line.month] = totals.get(line.month, Decimal(0)) + line.amount
    return totals


def _terms(phase: Phase) -> dict[str, Any]:
    return phase.contract.model_dump(exclude={"plan", "deal", "paused"})


def _billing(plan: Plan) -> Plan:
    """Without what bills nothing, so that a pause is a whole discount and a free metric is a dropped one."""
    charges = [each for each in plan.charges if any(tier.unit_price or tier.flat_fee for tier in each.tiers)]
    return without_setup(plan).model_copy(update={"charges": charges} if not plan.limits else {})

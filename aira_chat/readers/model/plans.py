"""A model's two readings of a price rule, as grounded drafts."""

import re
from dataclasses import dataclass, field
from decimal import Decimal

from pydantic import ValidationError

from aira_chat.language.words import fold
from aira_chat.messages import say
from aira_chat.pricing.build import build_plan
from aira_chat.pricing.rating import rate
from aira_chat.readers.model.agent import Task
from aira_chat.readers.model.charges import Json, PlanParts
from aira_chat.readers.model.coverage import account_for, doubts, labels
from aira_chat.readers.model.forms import Stated
from aira_chat.readers.model.grounding import Grounding
from aira_chat.readers.model.plan_facts import gather
from aira_chat.readers.model.plan_forms import Example, PlansByCharge, PlansByFact, QuotedPlan, Refusal, Remarks
from aira_chat.schemas.drafts import PlanDraft
from aira_chat.schemas.edits import Question
from aira_chat.schemas.evidence import Evidence

_PERIOD_WORDS = {
    "quarter": r"trimestr|quarter|qtr|\b(?:3|tres|three)\b.{0,10}(?:meses|month)|90 dias",
    "semester": r"semestr|semester|semi.?an|half.?year|bi.?annu|twice a|\b(?:6|seis|six)\b.{0,10}(?:meses|month)",
    "year": r"\banos?\b|anu[aim]|annu|year|\byr\b|a\.a\b|\b(?:12|doze|twelve)\b.{0,10}(?:meses|month)",
}
_CURRENCY_WORDS = {"USD": r"(?<!r)\$|dol+ar", "EUR": r"€|euro", "GBP": r"£|libra|pound"}


@dataclass(frozen=True)
class Prices:
    """What one reader makes of a source: drafts, or why no plan can bill it, or neither."""

    drafts: list[PlanDraft] = field(default_factory=list)
    refusal: str | None = None
    refused: Evidence | None = None


def _by_charge(answer: PlansByCharge, grounding: Grounding) -> Prices:
    return _prices(answer.plans, answer.remarks, grounding)


def _by_fact(answer: PlansByFact, grounding: Grounding) -> Prices:
    return _prices([gather(plan, grounding) for plan in answer.plans], answer.remarks, grounding)


BY_CHARGE = Task("plan", ("amounts", "pricing", "plan_by_charge"), PlansByCharge, _by_charge)
BY_FACT = Task("plan", ("amounts", "pricing", "plan_by_fact"), PlansByFact, _by_fact)


def refusal_in(refusal: Refusal, grounding: Grounding) -> Prices:
    if not (at := grounding.quote(refusal.quote)):
        return Prices()
    cause = say(f"model.unsupported_{refusal.kind}")
    return Prices([], say("model.unsupported", quote=" ".join(at.quote.split()), place=at.place, cause=cause), at)


def _prices(plans: list[QuotedPlan], remarks: Remarks, grounding: Grounding) -> Prices:
    if remarks.unsupported:
        return refusal_in(remarks.unsupported, grounding)
    drafts = [draft for plan in plans if (draft := _draft(plan, grounding))]
    if remarks.doubts:
        drafts = drafts or [PlanDraft()]
    for draft in drafts:  # a doubt does not say which plan it is about, and the operator may keep only one
        draft.questions += doubts(remarks.doubts, draft, grounding)
        draft.findings += labels(remarks.leftovers, grounding.excerpt.source)
    account_for(remarks.leftovers, drafts, grounding)
    return Prices(drafts)


def _draft(plan: QuotedPlan, grounding: Grounding) -> PlanDraft | None:
    parts, used_before = PlanParts(grounding), len(grounding.amounts)
    metrics = [charge.metric for charge in plan.charges]
    data: Json = {
        "name": _name(plan, parts),
        "interval": _interval(plan, parts),
        "fixed_fee": _fees(plan.fixed_fees, "fixed_fee", parts),
        "setup_fee": _fees(plan.setup_fees, "setup_fee", parts),
        "charges": [parts.charge(charge, f"charges.{index}") for index, charge in enumerate(plan.charges)],
        "limits": [],
        "discounts": [parts.discount(each, metrics, f"discounts.{index}") for index, each in enumerate(plan.discounts)],
        "phases": [parts.phase(phase, f"phases.{index}") for index, phase in enumerate(plan.phases)],
    }
    questions = []
    for limit in plan.limits:
        if limit.minimum or limit.maximum:
            data["limits"].append(parts.limit(limit, metrics, f"limits.{len(data['limits'])}"))
        else:
            questions.append(Question.of("model.limit_without_amount", path="limits"))
    marked = {written.currency for written in grounding.amounts[used_before:] if written.currency}
    data["currency"] = _currency(plan.currency, marked, grounding)
    if len(marked - {data["currency"]}) and len(marked) > 1:
        questions.append(Question.of("model.two_currencies", path="currency"))
    data["source_points"] = [point for each in plan.examples if (point := _example(each, plan, parts))]
    try:
        draft = PlanDraft.model_validate(data | {"evidence": parts.evidence, "questions": questions})
    except ValidationError as error:
        first = error.errors()[0]
        grounding.fail(f"{'.'.join(map(str, first['loc']))} cannot be {first['input']}")
        return None
    if not grounding.problems:
        _check_examples(draft, grounding)
    return draft


def _check_examples(draft: PlanDraft, grounding: Grounding) -> None:
    try:
        plan = build_plan(draft)
    except ValidationError:
        return  # it has holes, which are asked about first
    for point in draft.source_points:
        if abs((total := rate(plan, point.usage).total) - point.total) > Decimal("0.01"):
            grounding.fail(
                f"your plan bills {total} for the example whose total is {point.total}; read both again", "example"
            )


def _name(plan: QuotedPlan, parts: PlanParts) -> str | None:
    """A name that the source does not hold is dropped: the product proposes one."""
    source = parts.grounding.excerpt.source
    if not (plan.name and (places := source.find(plan.name, skipping_words=False))):
        return None
    parts.evidence["name"] = source.evidence(places[0])
    parts.grounding.explained += places
    return plan.name


def _interval(plan: QuotedPlan, parts: PlanParts) -> str | None:
    if not (plan.interval and (evidence := parts.grounding.quote(plan.interval.quote))):
        return None
    shown = {period for period, cue in _PERIOD_WORDS.items() if re.search(cue, fold(evidence.quote))}
    monthly = re.search(r"\bmes\b|mensa|month\b|monthly|\bmo\b", fold(evidence.quote))
    if plan.interval.value not in shown | ({"month"} if monthly or not shown else set()):
        parts.grounding.fail(f'"{plan.interval.quote}" does not say that the period is a {plan.interval.value}')
    parts.evidence["interval"] = evidence
    return plan.interval.value


def _currency(named: str | None, marked: set[str], grounding: Grounding) -> str | None:
    """The signs on the amounts decide, unless the source says elsewhere what a bare "$" means."""
    text, code = grounding.excerpt.source.folded, (named or "").upper()
    if not code or code in marked:
        return code or (min(marked) if marked else None)
    cue = r"\breais\b|r\$" if code == "BRL" else _CURRENCY_WORDS.get(code)
    said = re.search(rf"\b{re.escape(code.lower())}\b" + (f"|{cue}" if cue else ""), text)
    bare_dollar = re.search(r"(?<![a-z])\$", text)
    if said and (not marked or bare_dollar):
        return code
    if marked or code != "BRL":
        grounding.fail(f"the amounts are not in {code}")
    return None


def _fees(fees: list[Stated], path: str, parts: PlanParts) -> Decimal | None:
    amounts, places = [], []
    for fee in fees:
        amounts.append(parts.unless_zero(fee, path) or Decimal(0))
        places += [parts.evidence.pop(path)] if path in parts.evidence else []
    if places:
        parts.evidence[path] = _sum_of(places) if len(places) > 1 else places[0]
    return sum(amounts, Decimal(0)) if amounts else None


def _sum_of(places: list[Evidence]) -> Evidence:
    return places[0].model_copy(update={"origin": "inferred", "quote": " + ".join(at.quote for at in places)})


def _example(example: Example, plan: QuotedPlan, parts: PlanParts) -> Json | None:
    units = {charge.metric: charge.unit for charge in plan.charges}
    usage = {parts.metric_named(each.metric, units): parts.grounding.amount(each.quantity) for each in example.usage}
    total = parts.grounding.amount(example.total)
    quantities = {metric: found for metric, found in usage.items() if found}
    # "Se o uso der R$ 500" gives no quantity to rate.
    in_money = any(found.written.currency and units.get(metric) != "money" for metric, found in quantities.items())
    if not total or not quantities or in_money:
        return None
    usage_given = {metric: found.value for metric, found in quantities.items()}
    return {"usage": usage_given, "total": total.value, "evidence": total.evidence}

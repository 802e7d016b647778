"""Settles a price rule between the built-in reading and the model's two."""

import json
from collections.abc import Callable, Sequence
from decimal import Decimal
from itertools import combinations

from aira_chat.llm.models import Tool
from aira_chat.messages import money, say
from aira_chat.pricing.build import build_plan
from aira_chat.pricing.compare import Comparison, describe_usage
from aira_chat.pricing.metric_words import metric_named
from aira_chat.pricing.rating import rate
from aira_chat.readers.intake.checks.agreement import agree, amounts, difference, stance
from aira_chat.readers.intake.checks.model_reader import ModelReader
from aira_chat.readers.intake.review import plan_questions
from aira_chat.readers.model.coverage import shown
from aira_chat.readers.model.plans import BY_CHARGE, BY_FACT, Prices
from aira_chat.schemas.drafts import Check, PlanDraft, field_label
from aira_chat.schemas.edits import Edit, Option, Question, dismissals
from aira_chat.schemas.evidence import Evidence, Finding
from aira_chat.schemas.plan_values import rule_of


def choose_prices(model: ModelReader, builtin: Prices, *, builtin_votes: bool, examples: Sequence[str]) -> Prices:
    """A built-in reading that only asks, or finds nothing, is incomplete: it abstains."""
    sure = builtin if builtin_votes and stance(builtin) in ("plans", "refusal") else None

    def confirmed_by(*others: Prices | None) -> Callable[[Prices], bool]:
        return lambda prices: stance(prices) == "plans" and any(other and agree(prices, other) for other in others)

    first = model.reading(
        BY_CHARGE, examples, lambda prices: stance(prices) in ("plans", "refusal"), confirmed_by(sure)
    )
    if first and sure and agree(first, sure):
        return _marked(first, "agreed", model.warnings())
    # The second reading gets no precedents, so that the two share nothing but the source.
    read = [reading for reading in (first, model.reading(BY_FACT, is_confirmed=confirmed_by(first, sure))) if reading]
    if not read:
        return _fallen_back(builtin, model)
    voters = [*read, sure] if sure else read
    rival = next((voter for voter in reversed(voters) if not agree(read[0], voter)), None)
    if len(voters) == 1:
        return _unconfirmed(read[0], builtin, model)
    if rival is None:
        return _agreed(read[0], voters[1], model)
    if len(read) == 2 and stance(read[0]) == stance(read[1]) == "question":
        return _agreed(read[0], read[1], model)  # whatever a judge said, the operator would be asked
    if sure and len(read) == 2 and agree(read[1], sure) and stance(read[0]) in ("plans", "no price"):
        return _marked(read[1], "agreed", [Finding.of("warning", "model.outvoted"), *model.warnings()])
    return _judged(read[0], rival, voters, sure, model)


def _agreed(one: Prices, other: Prices, model: ModelReader) -> Prices:
    return _marked(_cross_checked(one, other), "agreed", model.warnings())


def _cross_checked(kept: Prices, other: Prices) -> Prices:
    """A reading that asks becomes a plan once it is answered, so the rest of it must match the other's."""
    if stance(kept) == "question" and amounts(kept) != amounts(other):
        _confirm(kept, "model.confirm_amounts")
    return kept


def _judged(one: Prices, other: Prices, voters: list[Prices], sure: Prices | None, model: ModelReader) -> Prices:
    differ = difference(one, other) if stance(one) == stance(other) == "plans" else None
    told = differ.explanation if differ else f"reading 1: {stance(one)}; reading 2: {stance(other)}"
    sides = [(side, _described(side)) for side in (one, other)]
    # Two readings that agree are not put to the judge: when they are still opposed, the operator decides.
    is_a_tie = not any(agree(*pair) for pair in combinations(voters, 2))
    ruling = model.judge("judge_plans", sides, told, [_test_tool(one, other)]) if is_a_tie else None
    if ruling and ruling.winner is sure:
        return _noted(sure, ["judged"], [ruling.finding, *model.warnings()])
    if ruling and not sure:  # a judge can uphold a sound built-in reading, but never overturn it
        kept = _cross_checked(ruling.winner, other if ruling.winner is one else one)
        return _marked(kept, "judged", [ruling.finding, *model.warnings()])
    return _noted(_disputed(one, other, differ), [], model.warnings())


def _disputed(one: Prices, other: Prices, differ: Comparison | None) -> Prices:
    """The operator decides."""
    if differ and len(one.drafts) == len(other.drafts) == 1:
        options = [_option(index, side.drafts[0], differ) for index, side in enumerate((one, other))]
        question = Question.of("model.readings_differ", options=options, difference=differ.explanation)
        return Prices([one.drafts[0].model_copy(update={"questions": [question]})])
    kept, dropped = sorted(
        (one, other), key=lambda side: ["question", "plans", "refusal", "no price"].index(stance(side))
    )
    if stance(kept) != "plans":
        return _cross_checked(kept, dropped)
    objection = differ.explanation if differ else _refusal(dropped) or say("model.found_no_price")
    _confirm(kept, "model.confirm_despite", objection, dropped.refused)
    return kept


def _option(index: int, draft: PlanDraft, differ: Comparison) -> Option:
    detail = ""
    if example := differ.counterexample:
        total = money((example.one, example.other)[index], draft.currency or "BRL")
        detail = say("model.would_bill", usage=describe_usage(example.usage), total=total)
    label = say(("model.first_reading", "model.second_reading")[index])
    words = (["primeira", "first"], ["segunda", "second"])[index]
    return Option(label=label, detail=detail, words=words, edits=[Edit(path="", value=draft.model_dump(mode="json"))])


def _unconfirmed(only: Prices, builtin: Prices, model: ModelReader) -> Prices:
    """One reading alone is never ready, and neither refuses a rule nor hides one."""
    if stance(only) not in ("plans", "question") or stance(builtin) == "plans":
        return _fallen_back(builtin, model)
    _confirm(only, "model.confirm_single")
    return _marked(only, None, model.warnings())


def _fallen_back(builtin: Prices, model: ModelReader) -> Prices:
    if builtin.drafts or builtin.refusal:
        return _noted(builtin, [], model.warnings(fell_back=True))
    return _noted(Prices([PlanDraft()]), [], model.warnings(fell_back=True))  # an empty draft, to carry the warning


def _confirm(prices: Prices, key: str, objection: str = "", refused: Evidence | None = None) -> None:
    """Has the operator check a reading that nothing else vouches for."""
    go_on = Option(label=say("model.go_on"), words=["seguir", "continuar", "continue"], edits=dismissals(refused))
    for draft in prices.drafts:
        labelled = ((field_label(path), at) for path, at in draft.evidence.items() if at.quote)
        quotes = dict.fromkeys(f"  {label}: {shown(at)}" for label, at in labelled if "." not in label)
        draft.questions.append(Question.of(key, options=[go_on], rule="\n".join(quotes), objection=objection))


def _marked(prices: Prices, settled: Check | None, findings: list[Finding]) -> Prices:
    """A model's reading, with the checks that it passed."""
    for draft in prices.drafts:
        draft.checks += ["grounded", "covered"]
        if draft.source_points and not plan_questions(draft):
            draft.checks.append("example")
    return _noted(prices, [settled] if settled and stance(prices) == "plans" else [], findings)


def _noted(prices: Prices, checks: list[Check], findings: list[Finding]) -> Prices:
    if prices.refusal:
        warnings = [finding.message for finding in findings if finding.severity == "warning"]
        return Prices(refusal="\n".join([prices.refusal, *warnings]))
    for draft in prices.drafts:
        draft.checks += checks
    for draft in prices.drafts[:1]:
        draft.findings += findings
    return prices


def _refusal(prices: Prices) -> str | None:
    return prices.refusal or next((each.message for draft in prices.drafts for each in draft.refusals), None)


def _described(prices: Prices) -> str:
    if refusal := _refusal(prices):
        return f"Refuses: {refusal}"
    lines = [json.dumps(rule_of(draft, exclude_none=True), ensure_ascii=False) for draft in prices.drafts]
    lines += [f"Asks: {question.text}" for draft in prices.drafts for question in plan_questions(draft)]
    return "\n".join(lines) or "The source states no price."


def _test_tool(*sides: Prices) -> Tool:
    def test_plan(reading: int, usage: dict[str, Decimal]) -> str:
        """What reading 1 or 2 bills for one period, given a quantity for each of its metric names."""
        if reading not in (1, 2) or stance(sides[reading - 1]) != "plans":
            return "That reading has no whole plan."
        if not all(0 <= quantity < 10**15 and quantity == round(quantity, 6) for quantity in usage.values()):
            return "A quantity is out of range."
        totals = []
        for plan in map(build_plan, sides[reading - 1].drafts):
            named = {metric_named(name, plan.metrics) or name: quantity for name, quantity in usage.items()}
            unknown = set(named) - set(plan.metrics)
            totals.append(
                f"its metrics are {plan.metrics}" if unknown else f"{rate(plan, named).total} {plan.currency}"
            )
        return "\n".join(totals)

    return test_plan

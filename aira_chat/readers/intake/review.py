"""What must still be asked before a draft can become a record."""

from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from itertools import pairwise
from typing import Any

from pydantic import ValidationError

from aira_chat.messages import listed, money, number, say
from aira_chat.pricing.build import build_charge, build_plan
from aira_chat.pricing.metric_words import is_a_level
from aira_chat.pricing.rating import rate, rate_charge, to_cents
from aira_chat.schemas.drafts import ChargeDraft, CustomerDraft, PlanDraft, cause_of, field_label
from aira_chat.schemas.edits import Edit, Option, Question, dismissals
from aira_chat.schemas.evidence import Evidence, Finding
from aira_chat.schemas.fields import Mode

MODES: tuple[Mode, Mode] = ("graduated", "volume")
_MODE_WORDS = {
    "graduated": "progressivo progressiva graduado escalonado cascata marginal cumulativo graduated progressive",
    "volume": "volume atingida",
}
_CENT = Decimal("0.01")


def customer_questions(draft: CustomerDraft) -> list[Question]:
    """The reader's doubts, then one question for all the other missing fields."""
    in_doubt = {question.path for question in draft.questions}
    missing = [name for name in draft.missing if name not in in_doubt]
    if not missing or any(question.options for question in draft.questions):
        return draft.questions
    path = missing[0] if len(missing) == 1 else None
    fields = listed(map(field_label, missing))
    if draft.legal_name:
        return [*draft.questions, Question.of("review.missing_of", path=path, name=draft.legal_name, fields=fields)]
    return [*draft.questions, Question.of("review.missing", path=path, fields=fields)]


def plan_questions(draft: PlanDraft) -> list[Question]:
    """The reader's doubts, then the draft's holes. With none, `build_plan` succeeds."""
    holes = [
        question
        for index, charge in enumerate(draft.charges)
        for question in _charge_holes(charge, f"charges.{index}", draft)
    ]
    asked = {question.path for question in draft.questions}
    if questions := draft.questions + [hole for hole in holes if hole.path not in asked]:
        return questions
    if not draft.has_prices:
        return [Question.of("review.no_price")]
    try:
        return list(_failed_examples(draft))
    except ValidationError as error:
        return [Question.of("review.does_not_fit", cause=cause_of(error))]


def phase_questions(draft: PlanDraft) -> list[Question]:
    """A plan alone cannot hold an opening discount: only consecutive contracts can."""
    edits = [Edit(path="phases", value=[]), *dismissals(*_marks(draft, "phases"))]
    full_price = Option(label=say("review.full_price"), words=["sem", "without"], edits=edits)
    return [
        Question.of(
            "review.phase", path="phases", options=[full_price], percent=number(phase.percent_off), months=phase.months
        )
        for phase in draft.phases[:1]
    ]


def counting_questions(draft: PlanDraft) -> list[Question]:
    """How to count each level, such as seats: adding up its daily readings would bill it 30 times."""
    questions = []
    for metric, paths in _uncounted_levels(draft).items():
        options = [
            Option(
                label=say(f"review.count_{way}"),
                words=say(f"review.count_{way}_words").split(),
                edits=[Edit(path=path, value=way) for path in paths],
            )
            for way in ("last", "max", "unique", "sum")
        ]
        questions.append(Question.of("review.counting", path=paths[0], options=options, metric=metric))
    return questions


def counting_warnings(draft: PlanDraft) -> list[Finding]:
    return [Finding.of("warning", "review.counting_unstated", metric=metric) for metric in _uncounted_levels(draft)]


def _uncounted_levels(draft: PlanDraft) -> dict[str, list[str]]:
    """The paths of their aggregations. A saved or a registered plan brings its meters, which are already counted."""
    levels: dict[str, list[str]] = {}
    for index, charge in enumerate(draft.charges):
        path = f"charges.{index}.aggregation"
        was_read = any(draft.evidence.get(f"charges.{index}{part}", Evidence()).quote for part in ("", ".metric"))
        is_said = path in draft.evidence or (charge.meter and not was_read)
        # Only a model guesses a way of counting; a workbook states it.
        if not is_said and (is_a_level(charge.metric) if charge.aggregation == "sum" else not draft.formula_plan):
            levels.setdefault(charge.metric, []).append(path)
    return levels


def _marks(draft: PlanDraft, path: str) -> list[Evidence]:
    """The quoted words behind the values at or inside a path."""
    return [at for inside, at in draft.evidence.items() if at.quote and f"{inside}.".startswith(f"{path}.")]


def assumptions(draft: PlanDraft) -> list[Finding]:
    unstated = [name for name in ("currency", "interval") if getattr(draft, name) is None]
    return [Finding.of("info", f"review.assumed_{name}") for name in unstated]


def _charge_holes(charge: ChargeDraft, path: str, draft: PlanDraft) -> list[Question]:
    if not charge.tiers:
        return [Question.of("review.price", path=f"{path}.tiers.0", metric=charge.metric)]
    if holes := [*_missing_prices(charge, path, draft), *_bad_bounds(charge, path)]:
        return holes
    if charge.mode is None and len(charge.tiers) > 1:
        return _mode_question(charge, path, draft.currency or "BRL")
    return []


def _missing_prices(charge: ChargeDraft, path: str, draft: PlanDraft) -> Iterator[Question]:
    for index, tier in enumerate(charge.tiers):
        if tier.unit_price is None and tier.flat_fee is None:
            at = f"{path}.tiers.{index}.unit_price"
            if above := (charge.tiers[index - 1].up_to if index else charge.included):
                yield Question.of("review.price_above", path=at, metric=charge.metric, bound=number(above))
            else:
                yield Question.of("review.price", path=at, metric=charge.metric)
    if (bound := charge.tiers[-1].up_to) is not None:
        last = f"{path}.tiers.{len(charge.tiers) - 1}"
        edits = [Edit(path=f"{last}.up_to", value=None), *dismissals(*_marks(draft, last)[:1])]
        same = Option(label=say("review.same_price"), words=["mesmo", "same"], edits=edits)
        at = f"{path}.tiers.{len(charge.tiers)}"
        yield Question.of("review.price_above", path=at, options=[same], metric=charge.metric, bound=number(bound))


def _bad_bounds(charge: ChargeDraft, path: str) -> Iterator[Question]:
    """A tier may start at the bound before it ("0 a 100, 100 a 200") or just past it."""
    slack = max(charge.step, Decimal(1))
    first = charge.tiers[0].start
    if first is not None and first > slack + (charge.included if charge.bounds == "absolute" else 0):
        settled = Edit(path=f"{path}.tiers.0.start", value=None)
        options = [
            Option(label=say("review.first_tier_price"), edits=[settled]),
            Option(
                label=say("review.bill_at_least", units=number(first)),
                edits=[settled, Edit(path=f"{path}.minimum_units", value=str(first))],
            ),
        ]
        yield Question.of(
            "review.below_first", path=settled.path, options=options, metric=charge.metric, start=number(first)
        )
    for index, (lower, upper) in enumerate(pairwise(charge.tiers)):
        if lower.up_to is None or (upper.up_to is not None and upper.up_to <= lower.up_to):
            yield Question.of("review.does_not_fit", path=f"{path}.tiers", cause=say("common.tiers_order"))
        elif charge.bounds == "absolute" and lower.up_to < charge.included and upper.flat_fee and not lower.flat_fee:
            yield Question.of("review.does_not_fit", path=f"{path}.tiers", cause=say("review.fee_inside_allowance"))
        elif upper.start is not None and not lower.up_to <= upper.start <= lower.up_to + slack:
            settled = Edit(path=f"{path}.tiers.{index + 1}.start", value=None)
            options = [
                Option(
                    label=say("review.tier_ends_at", tier=index + 1, bound=number(bound)),
                    words=[number(bound)],
                    edits=[Edit(path=f"{path}.tiers.{index}.up_to", value=str(bound)), settled],
                )
                for bound in (lower.up_to, upper.start - charge.step)
                if bound >= 0
            ]
            key = "review.gap" if upper.start > lower.up_to else "review.overlap"
            end, start = number(lower.up_to), number(upper.start)
            yield Question.of(key, path=settled.path, options=options, metric=charge.metric, end=end, start=start)


def _mode_question(charge: ChargeDraft, path: str, currency: str) -> list[Question]:
    """Asked with what each mode bills for one example, and not at all when they bill alike."""
    try:
        built = {mode: build_charge(charge.model_copy(update={"mode": mode})) for mode in MODES}
    except ValidationError as error:
        return [Question.of("review.does_not_fit", path=f"{path}.tiers", cause=cause_of(error))]
    bounds = [tier.up_to + charge.included for tier in built["volume"].tiers if tier.up_to is not None]
    for usage in (example for bound in bounds for example in (bound + max(bound // 2, Decimal(1)), bound + 1)):
        totals: dict[str, str] = {
            mode: money(
                to_cents(sum((line.amount for line in rate_charge(rule, Fraction(usage))), Fraction(0))), currency
            )
            for mode, rule in built.items()
        }
        if totals["graduated"] != totals["volume"]:
            options = [
                Option(
                    label=say(f"review.{mode}"),
                    detail=say("review.would_bill", usage=number(usage), metric=charge.metric, total=totals[mode]),
                    words=_MODE_WORDS[mode].split(),
                    edits=[Edit(path=f"{path}.mode", value=mode)],
                )
                for mode in MODES
            ]
            values: dict[str, Any] = {"metric": charge.metric, "usage": number(usage), **totals}
            return [Question.of("review.mode", path=f"{path}.mode", options=options, **values)]
    return []


def _failed_examples(draft: PlanDraft) -> Iterator[Question]:
    """A formula's points are left to its proof; a worked example in prose must come out right."""
    plan = build_plan(draft)
    for index, point in enumerate([] if draft.formula_plan else draft.source_points):
        total = rate(plan, point.usage).total
        if abs(total - point.total) > _CENT:
            edits = [Edit(path=f"source_points.{index}", value=None), *dismissals(point.evidence)]
            yield Question.of(
                "review.example",
                options=[Option(label=say("review.ignore_example"), edits=edits)],
                evidence=point.evidence,
                usage=listed(f"{number(quantity)} {metric}" for metric, quantity in point.usage.items()),
                stated=money(point.total, plan.currency),
                computed=money(total, plan.currency),
            )

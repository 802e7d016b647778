"""From a total and its usage cells to a proved draft, a question or a refusal. Serves workbooks and pasted formulas."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from fractions import Fraction
from typing import get_args

from aira_chat import limits
from aira_chat.errors import Unreadable, Unsupported
from aira_chat.messages import number, say
from aira_chat.pricing.budget import OutOfSteps, limited
from aira_chat.pricing.compiler import Compiled, HasGaps, Usage, compile_cell
from aira_chat.pricing.falls import falling_totals
from aira_chat.pricing.findings import describe, describe_gap
from aira_chat.pricing.forms.terms import ONE
from aira_chat.pricing.formula.book import Book, Refusal
from aira_chat.pricing.formula.values import Address
from aira_chat.pricing.gaps import Fill, Gap
from aira_chat.schemas.drafts import PlanDraft, SourcePoint
from aira_chat.schemas.edits import Edit, Option, Question
from aira_chat.schemas.evidence import Evidence, Finding
from aira_chat.schemas.records import Plan

_MOST_POINTS = 40


class Doubt(Exception):
    """Reading stops here until the operator answers."""

    def __init__(self, question: Question, findings: Iterable[Finding] = ()) -> None:
        self.question, self.findings = question, list(findings)


def option(label: str, hint: str, value: str, *, detail: str = "", words: Iterable[str] = ()) -> Option:
    return Option(label=label, detail=detail, words=list(words), edits=[Edit(path=f"hints.{hint}", value=value)])


@contextmanager
def refusing(source: str, place: Callable[[Address], str]) -> Iterator[None]:
    """Bounds the work, and turns the compiler's refusals into sentences that say where the fault is."""
    try:
        with limited(limits.FORMULA_STEPS):
            yield
    except Refusal as refusal:
        values = {key: describe(value) if key == "gives" else value for key, value in refusal.values.items()}
        where = place(refusal.cell) if refusal.cell else source
        failure = Unreadable if refusal.key in ("formula.too_deep", "formula.too_long") else Unsupported
        raise failure(say("formula.refusal", place=where, reason=say(refusal.key, **values))) from None
    except OutOfSteps:
        raise Unreadable(say("formula.too_much_work", place=source, limit=number(limits.FORMULA_STEPS))) from None


def compile_usage(
    book: Book,
    total: Address,
    usages: Sequence[Usage],
    hints: Mapping[str, str],
    *,
    whole: Collection[Address],
    stated: Collection[Fraction] = (),
) -> tuple[Compiled, list[Finding]]:
    """The cells in `whole` hold a whole number, so a table that runs "0 to 100, 101 to 200" may mean just that."""
    fill: Fill | None = next((way for way in get_args(Fill) if way == hints.get("gap")), None)
    coarse = [replace(u, step=ONE) if u.cell in whole or hints.get("gap") == "whole" else u for u in usages]
    changed = [after.metric for before, after in zip(usages, coarse, strict=True) if before.step != after.step]
    attempts = [usages, coarse] if changed else [usages]
    outcomes: list[Compiled | HasGaps | Refusal] = []
    for attempt in attempts:
        try:
            outcomes.append(compiled := compile_cell(book, total, attempt, stated, fill))
        except (HasGaps, Refusal) as failure:
            outcomes.append(failure)
            continue
        if len(attempts) == 1 or not any(finding.severity == "error" for finding in falling_totals(compiled.plan)):
            notes = [Finding.of("info", "sheets.whole_units", metric=name) for name in changed]
            return compiled, notes if attempt is coarse else []
    if isinstance(outcomes[0], Compiled):
        return outcomes[0], []
    raise outcomes[0]


def gap_question(gaps: list[Gap], evidence: Evidence, place: str) -> Question:
    options = [
        option(say(f"sheets.fill_{way}"), "gap", way, words=say(f"sheets.fill_{way}_words").split())
        for way, fits in [
            ("before", any(gap.first for gap in gaps)),
            ("after", any(gap.last is not None for gap in gaps)),
            ("whole", all(gap.last is not None and gap.first % 1 and gap.last < gap.first // 1 + 1 for gap in gaps)),
            ("zero", True),
        ]
        if fits
    ]
    listing = "; ".join(map(describe_gap, gaps[:4]))
    return Question.of("sheets.gap", path="hints.gap", options=options, evidence=evidence, place=place, gaps=listing)


def may_be_a_rate(draft: PlanDraft, said: Collection[str]) -> bool:
    """Whether the formula gives a price that is yet to be multiplied by the usage. `said` tags the words about it."""
    tiers = [tier for charge in draft.charges for tier in charge.tiers]
    if not tiers or any(tier.unit_price for tier in tiers):
        return False
    return "unit" in said or all((tier.flat_fee or 0) + (draft.fixed_fee or 0) < 1 for tier in tiers)


def scale_question(place: str, evidence: Evidence) -> Question:
    options = [option(say("sheets.is_the_invoice"), "scale", "invoice")]
    return Question.of("sheets.scale", path="hints.scale", options=options, evidence=evidence, place=place)


def proved_draft(compiled: Compiled, hints: Mapping[str, str], total: Evidence, **stated: object) -> PlanDraft:
    """`stated` holds what the source says of the name, the currency, the interval and the setup fee."""
    stated = {field: value for field, value in stated.items() if value is not None}
    plan = Plan.model_validate(compiled.plan.model_dump(mode="json") | stated)
    draft = PlanDraft.of(plan)
    for field in {"name", "currency", "interval", "setup_fee"} - set(stated):
        setattr(draft, field, None)
    draft.hints, draft.formula_plan, draft.checks = dict(hints), plan, ["proved"]
    paths = ["total", "fixed_fee", *(f"charges.{index}" for index in range(len(plan.charges)))]
    paths += (f"limits.{index}" for index in range(len(plan.limits)))
    draft.evidence = dict.fromkeys(paths, total)
    along_one = [(usage, amount) for usage, amount in compiled.points if sum(map(bool, usage.values())) <= 1]
    shown = sorted(along_one[:_MOST_POINTS], key=lambda point: list(point[0].values())[::-1])
    draft.source_points = [
        SourcePoint.model_validate({"usage": usage, "total": amount}) for usage, amount in shown if 0 <= amount < 10**14
    ]
    return draft

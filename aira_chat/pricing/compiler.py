"""Compiles a cell into a plan, and proves that both bill alike."""

import random
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from fractions import Fraction

from pydantic import ValidationError

from aira_chat.messages import money, number
from aira_chat.pricing import budget
from aira_chat.pricing.compare import describe_usage
from aira_chat.pricing.falls import falls_of
from aira_chat.pricing.forms import algebra, terms
from aira_chat.pricing.forms.algebra import Form
from aira_chat.pricing.forms.curves import END, Curve, Metric
from aira_chat.pricing.forms.plans import plan_form
from aira_chat.pricing.forms.terms import ONE, ZERO, NoForm
from aira_chat.pricing.formula.book import Book, Refusal
from aira_chat.pricing.formula.evaluator import Evaluator, Notes
from aira_chat.pricing.formula.values import Address
from aira_chat.pricing.gaps import Fill, Gap, Mender
from aira_chat.pricing.probes import Point, probes
from aira_chat.pricing.rating import rate, to_cents
from aira_chat.pricing.writing.plans import in_decimals, write_plan
from aira_chat.schemas.records import Plan

CENT = Fraction(1, 100)
CHECK_STEPS = 80_000  # the numeric check stops here, which only a sheet of hundreds of tiers reaches
_ANY_ROUNDING = Fraction(10**9)


@dataclass(frozen=True)
class Usage:
    """The cell holds `offset` plus the usage: a meter's reading is the last one plus what was used."""

    cell: Address
    metric: str
    step: Fraction = ONE
    offset: Fraction = ZERO


@dataclass(frozen=True)
class Compiled:
    """`points` are the source's own totals at the usages checked. `slack` bounds what its roundings can add up to."""

    plan: Plan
    form: Form
    points: list[tuple[Point, Fraction]]
    slack: Fraction
    has_endless_decimals: bool
    notes: Notes
    mender: Mender


class HasGaps(Exception):
    def __init__(self, gaps: list[Gap]) -> None:
        self.gaps = gaps


def compile_cell(
    book: Book, total: Address, usages: Sequence[Usage], stated: Collection[Fraction] = (), fill: Fill | None = None
) -> Compiled:
    """Raises `Refusal`, or `HasGaps` when no `fill` says what to bill where the source gives no number.

    Rounding to the cent is first treated as exact. Where the sheet multiplies its error up, it is kept as packages.
    """
    refusals: list[Refusal] = []
    loose: list[Compiled] = []
    for smooth in CENT, ZERO, _ANY_ROUNDING:
        try:
            compiled = _compile(Evaluator(book, smooth), total, usages, stated, fill)
        except Refusal as refusal:
            refusals.append(refusal)
            if refusal.key not in ("formula.rounding", "formula.pattern", "formula.coupled", "formula.disagrees"):
                break
        else:
            if compiled.slack <= CENT:
                return compiled
            loose += [compiled] * (compiled.slack <= CENT * (1 + compiled.notes.roundings))
    if loose:
        return loose[0]
    raise refusals[0]


def _compile(
    evaluator: Evaluator, total: Address, usages: Sequence[Usage], stated: Collection[Fraction], fill: Fill | None
) -> Compiled:
    mender = Mender(fill or "zero")
    metrics = {usage.metric: Metric(usage.metric, usage.step, mender) for usage in usages}
    evaluator.enter({usage.cell: algebra.add(metrics[usage.metric].usage, usage.offset) for usage in usages})
    value = evaluator.result(total)
    if not (algebra.varies(value) or isinstance(value, Fraction)):
        raise Refusal("formula.no_number", total, gives=value)
    try:
        form = algebra.summed(value)
        if mender.gaps and fill is None:
            raise HasGaps(list(mender.gaps.values()))
        form = _seamless(form)
        exact = write_plan(form, list(metrics), {*stated, *evaluator.notes.bounds})
        if not algebra.same(plan_form(exact, metrics), form):
            raise NoForm("coupled")
        plan = in_decimals(exact, "-")
    except NoForm as error:
        raise _explained(error, total, value, evaluator) from None
    except ValidationError:
        raise Refusal("formula.too_large", total) from None
    slack = algebra.slack_of(form)
    points = _checked(evaluator.book, total, usages, exact, list(probes(list(metrics.values()), form)), mender, slack)
    endless = any(
        vars(a) != vars(b)
        for x, y in zip(exact.charges, plan.charges, strict=True)
        for a, b in zip(x.tiers, y.tiers, strict=True)
    )
    return Compiled(plan, form, points, slack, endless, evaluator.notes, mender)


def _seamless(form: Form) -> Form:
    """Closes drops of under half a cent between tiers, as left by rounded deductions or by bounds such as 2.500,01."""
    parts = algebra.parts_of(form)
    for curve in parts if all(isinstance(part.variable, Metric) for part in parts) else ():
        shifts, shift = [], ZERO
        for (_, end, before), after in zip(curve, curve.leaves[1:], strict=False):
            shifts.append((end, shift))
            here, next_step = (terms.at(before - after, n) for n in (end, end + 1))
            if 0 < here <= CENT / 2 - shift and next_step > 0 and terms.period(before, after) == 1:
                shift += here
        if shift:
            form = algebra.summed(form, Curve.of(curve.variable, [*shifts, (END, shift)], slack=shift))
    return form


def _checked(
    book: Book,
    total: Address,
    usages: Sequence[Usage],
    plan: Plan,
    points: list[Point],
    mender: Mender,
    slack: Fraction,
) -> list[tuple[Point, Fraction]]:
    """The second check, which uses no normal form: the source is calculated and the plan is rated at each point."""
    random.Random(0).shuffle(points)  # so that stopping early leaves no region out
    points.sort(key=lambda point: sum(map(bool, point.values())) > 1)  # one metric at a time is the cheapest
    calculator, stop = Evaluator(book), budget.spent() + min(CHECK_STEPS, budget.left() / 3)
    checked = []
    for point in (point for point in points if not mender.touched(point)):
        calculator.enter({usage.cell: usage.offset + point[usage.metric] for usage in usages})
        source, invoice = calculator.result(total), rate(plan, point)
        if not isinstance(source, Fraction) or abs(source - invoice.exact) > slack:
            raise Refusal("formula.disagrees", total, usage=describe_usage(point))
        checked.append((point, source))
        budget.spend(len(invoice.tiers))
        if budget.spent() > stop:
            break
    return checked


def _explained(error: NoForm, total: Address, value: Form, evaluator: Evaluator) -> Refusal:
    """Names the cell to blame and, for a total that falls, the amounts on both sides."""
    if error.reason == "coupled":
        tied = (at for at, form in evaluator.values.items() if any(p.variable.order[0] for p in algebra.parts_of(form)))
        return Refusal("formula.coupled", next(tied, total))
    form = algebra.summed(value)
    for curve in algebra.metric_curves(form):
        if isinstance(metric := curve.variable, Metric) and (n := _first_fall(curve)) is not None:
            low, high = n * metric.step, (n + 1) * metric.step
            before, after = (algebra.value_at(form, {metric.name: usage}) for usage in (low, high))
            if before > after:
                amounts = {"before": money(to_cents(before)), "after": money(to_cents(after))}
                return Refusal(
                    "formula.falls", total, metric=metric.name, low=number(low), high=number(high), **amounts
                )
    return Refusal(f"formula.{error.reason}", total)


def _first_fall(curve: Curve) -> int | None:
    found = [fall.n for fall in falls_of(curve) if not fall.is_discount]
    for start, end, leaf in curve:
        parts = terms.as_term(leaf)
        jumps = [((s.at(start) + 1) * s.run - s.shift - 1) // s.rise for s, _ in parts.stairs]
        found += [n for n in (start, *jumps) if n < min(end, END) and terms.at(leaf, n) > terms.at(leaf, n + 1)]
    return min(found, default=None)

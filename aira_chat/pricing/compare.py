"""Whether two plans bill alike at every usage and, when they do not, one usage that shows it."""

from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from itertools import chain, islice
from typing import Literal

from aira_chat.language.stems import stems
from aira_chat.language.words import words
from aira_chat.messages import listed, money, number, say
from aira_chat.pricing.forms import algebra
from aira_chat.pricing.forms.curves import Metric
from aira_chat.pricing.forms.plans import grid, plan_form
from aira_chat.pricing.forms.terms import NoForm
from aira_chat.pricing.probes import LARGEST_USAGE, Point, probes
from aira_chat.pricing.rating import rate
from aira_chat.schemas.fields import to_decimal
from aira_chat.schemas.records import Charge, Plan

# Words that say nothing of what is counted.
_FILLERS = frozenset(
    words("""a as o os de da das do dos e em no na por mes of the per in month
    uso usage unidade unidades unit units quantidade quantity numero number total""")
)
_PLAIN_GAP = 1  # a difference that shows at a glance is preferred to an earlier one of a few cents
_MOST_PROBES, _MOST_RATED = 20_000, 300


@dataclass(frozen=True)
class Counterexample:
    """`usage` goes by the first plan's names for the metrics; `one` and `other` are the two totals."""

    usage: dict[str, Decimal]
    one: Decimal
    other: Decimal


@dataclass(frozen=True)
class Comparison:
    """Plans that differ only in currency, interval, setup fee or way of counting have no counterexample."""

    verdict: Literal["equal", "different", "unknown"]
    explanation: str
    counterexample: Counterexample | None = None


def compare(one: Plan, other: Plan) -> Comparison:
    if one.currency != other.currency:
        return Comparison("different", say("pricing.other_currency", one=one.currency, other=other.currency))
    if one.interval != other.interval:
        one_period, other_period = (say(f"pricing.every_{plan.interval}") for plan in (one, other))
        return Comparison("different", say("pricing.other_interval", one=one_period, other=other_period))
    names = align(one, other)
    unmatched = [name for name in one.metrics if name not in names.values()], set(other.metrics) - set(names)
    usage = None if all(unmatched) else _compare_usage(one, other, {name: name for name in other.metrics} | names)
    if usage and usage.verdict == "different":
        return usage
    if one.setup_fee != other.setup_fee:
        one_fee, other_fee = (money(plan.setup_fee, plan.currency) for plan in (one, other))
        return Comparison("different", say("pricing.other_setup_fee", one=one_fee, other=other_fee))
    for theirs, mine in names.items():
        if {c.aggregation for c in _charges(one, mine)} != {c.aggregation for c in _charges(other, theirs)}:
            return Comparison("different", say("pricing.other_aggregation", metric=mine))
    return usage or _compare_unaligned(one, other, unmatched[0], sorted(unmatched[1]))


def _charges(plan: Plan, metric: str) -> list[Charge]:
    return [charge for charge in plan.charges if charge.metric == metric]


def _stems(name: str) -> frozenset[str]:
    return frozenset(stem[:6] for word in words(name) if word not in _FILLERS for stem in stems(word))


def align(one: Plan, other: Plan) -> dict[str, str]:
    """For each metric of `other` that has a counterpart in `one`, that counterpart's name."""
    keys: list[Callable[[Plan, str], Hashable]] = [
        lambda _, name: name,
        lambda plan, name: _charges(plan, name)[0].meter,
        lambda _, name: _stems(name),
    ]
    tests: list[Callable[[str, str], bool]] = [
        *(lambda a, b, key=key: key(one, a) == key(other, b) for key in keys),
        lambda a, b: bool(_stems(a) & _stems(b)) and (_stems(a) <= _stems(b) or _stems(b) <= _stems(a)),
        lambda a, b: len(one.metrics) == len(other.metrics) == 1 and not (_stems(a) and _stems(b)),
    ]
    names: dict[str, str] = {}
    for test in tests:
        mine, theirs = [a for a in one.metrics if a not in names.values()], [b for b in other.metrics if b not in names]
        pairs = [(a, b) for a in mine for b in theirs if test(a, b)]
        names |= {b: a for a, b in pairs if sum(a == x or b == y for x, y in pairs) == 1}
    return names


def _compare_unaligned(one: Plan, other: Plan, mine: list[str], theirs: list[str]) -> Comparison:
    """Whichever metric is which, zero usage means the same to both, and one left over on each side can only pair up."""
    found = _verified(one, other, {}, dict.fromkeys(one.metrics, Fraction(0)))
    if not found and len(mine) == len(theirs) == 1:
        found = _compare_usage(one, other, align(one, other) | {theirs[0]: mine[0]})
    if found and found.verdict == "different":
        return found
    return Comparison("unknown", say("pricing.unaligned", one=listed(mine), other=listed(theirs)))


def _compare_usage(one: Plan, other: Plan, names: dict[str, str]) -> Comparison:
    metrics = {
        name: Metric(name, grid([*_charges(one, name), *(c for c in other.charges if names[c.metric] == name)]))
        for name in dict.fromkeys([*one.metrics, *names.values()])
    }
    try:
        forms = plan_form(one, metrics), plan_form(other, {theirs: metrics[mine] for theirs, mine in names.items()})
        difference = algebra.summed(algebra.subtract(*forms))
    except NoForm:  # packages too fine to place a limit among them
        return Comparison("unknown", say("pricing.unknown"))
    if difference == 0:
        return Comparison("equal", say("pricing.equal"))
    points = chain(islice(probes(list(metrics.values()), difference, *forms), _MOST_PROBES), _far(list(metrics)))
    suspects = []
    for point in points:
        gap = abs(algebra.value_at(difference, point))
        if gap >= _PLAIN_GAP and (found := _verified(one, other, names, point)):
            return found
        if gap:
            suspects.append((gap, point))
    suspects.sort(key=lambda suspect: -min(suspect[0], Fraction(1, 100)))
    verified = (_verified(one, other, names, point) for _, point in suspects[:_MOST_RATED])
    return next(filter(None, verified), Comparison("unknown", say("pricing.unknown")))


def _far(names: list[str]) -> Iterator[Point]:
    """Ever larger usages, at which the smallest difference in price adds up."""
    usage = 1000
    while usage < LARGEST_USAGE:
        for others in (0, usage):
            yield from (dict.fromkeys(names, Fraction(others)) | {name: Fraction(usage)} for name in names)
        usage *= 10


def _verified(one: Plan, other: Plan, names: Mapping[str, str], point: Point) -> Comparison | None:
    """Both plans are rated afresh, so a counterexample never rests on the normal forms."""
    totals = rate(one, point).total, rate(other, {theirs: point[mine] for theirs, mine in names.items()}).total
    if totals[0] == totals[1]:
        return None
    one_total, other_total = (money(total, one.currency) for total in totals)
    text = say("pricing.different", usage=describe_usage(point), one=one_total, other=other_total)
    return Comparison("different", text, Counterexample({name: to_decimal(q) for name, q in point.items()}, *totals))


def describe_usage(point: Mapping[str, Fraction | Decimal]) -> str:
    used = [say("pricing.quantity", quantity=number(q), metric=name) for name, q in point.items() if q]
    return listed(used) if used else say("pricing.no_usage")

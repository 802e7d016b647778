"""The usages worth trying on a form: both sides of each breakpoint, minimum and cap."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import zip_longest

from aira_chat.pricing.budget import spend
from aira_chat.pricing.forms import algebra, terms
from aira_chat.pricing.forms.algebra import Form
from aira_chat.pricing.forms.curves import END, Curve, Metric, Subtotal

Point = dict[str, Fraction]
LARGEST_USAGE = 10**14


def edges(curve: Curve) -> list[int]:
    """Each piece's two ends, and both sides of its first package boundaries."""
    found = set()
    for start, end, leaf in curve:
        found |= {start, min(start + 1, end), end}
        if isinstance(leaf, terms.Term):
            for stair, _ in leaf.stairs:
                for ahead in (1, 2):
                    last = ((stair.at(start) + ahead) * stair.run - stair.shift - 1) // stair.rise
                    found |= {n for n in (last, last + 1) if n <= end}
    return sorted(found - {END})


def probes(metrics: list[Metric], *forms: Form) -> Iterator[Point]:
    """Each metric in turn, first with the others at zero, then with them at a middling and at a high usage."""
    marks: dict[Metric, set[int]] = {metric: {0, int(1 / metric.step) or 1} for metric in metrics}
    for curve in (curve for form in forms for curve in algebra.metric_curves(form)):
        marks[curve.variable].update(edges(curve))  # type: ignore[index]
    axes = {m: sorted(n * m.step for n in ns if n * m.step < LARGEST_USAGE) for m, ns in marks.items()}
    for axis in axes.values():
        axis += [Fraction(min(int(axis[-1]) * times + 100, LARGEST_USAGE)) for times in (2, 30)]
    for metric, axis in axes.items():
        axis[-2:] = [usage // metric.step * metric.step for usage in axis[-2:]]
    places = (0, 0.5, 0.99) if len(metrics) > 1 else (0,)
    for place in places:
        others = {metric.name: axis[int(place * len(axis))] for metric, axis in axes.items()}
        lines = [_line(metric, axis, others, forms) for metric, axis in axes.items()]
        yield from (point for points in zip_longest(*lines) for point in points if point)
    if not metrics:
        yield {}


def _line(metric: Metric, axis: list[Fraction], others: Point, forms: tuple[Form, ...]) -> Iterator[Point]:
    for usage in axis:
        spend(len(others) / 20)
        yield others | {metric.name: usage}
    for curve in (curve for form in forms for curve in _subtotal_curves(form)):
        if metric.name in curve.variable.order[1]:
            subtotal = algebra.identity(curve.variable)
            for end in curve.ends[:-1]:
                yield from _crossing(subtotal, end, metric, others)


def _subtotal_curves(form: Form) -> Iterator[Curve]:
    for part in algebra.parts_of(form):
        if isinstance(part.variable, Subtotal):
            yield part
            for inner in sorted(part.variable.parts, key=lambda each: each.variable.order):
                yield from _subtotal_curves(inner)


def _crossing(subtotal: Curve, threshold: int, metric: Metric, others: Point) -> Iterator[Point]:
    """Where raising this metric takes the subtotal across the threshold, by bisection."""

    def above(n: int) -> bool:
        spend(len(others))
        return bool(algebra.value_at(subtotal, others | {metric.name: n * metric.step}) > threshold)

    low, high, at_first = 0, 1, above(0)
    while above(high) == at_first:
        low, high = high, high * 100
        if high * metric.step * 2 > LARGEST_USAGE:
            return
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if above(middle) == at_first else (low, middle)
    yield from (others | {metric.name: n * metric.step} for n in (low, high, high * 2))

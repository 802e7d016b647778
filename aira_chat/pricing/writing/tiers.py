"""The ways to write one metric's curve as charges. Each is only a proposal, until its own form is found equal."""

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from aira_chat.pricing.forms import algebra, terms
from aira_chat.pricing.forms.curves import END, Curve, Metric
from aira_chat.pricing.forms.plans import charge_form
from aira_chat.pricing.forms.terms import ZERO, Linear, Stair, as_term, at
from aira_chat.schemas.fields import Mode
from aira_chat.schemas.records import Charge, Tier

Exact = Any  # a Fraction, in a field that is declared as a Decimal
_MOST_LISTED = 60  # packages that may be written out as flat tiers


def _tier(up_to: Exact, price: Exact = ZERO, flat: Exact = ZERO, package: Exact = None) -> Tier:
    return Tier.model_construct(up_to=up_to, unit_price=price, flat_fee=flat, package_size=package)


def _charge(metric: Metric, mode: Mode, tiers: list[Tier], included: Exact = ZERO) -> Charge:
    """The bounds given count all usage. A free first tier becomes the allowance."""
    first = tiers[0]
    if mode == "graduated" and tiers[1:] and not (first.unit_price or first.flat_fee or tiers[1].flat_fee):
        included, tiers = first.up_to, tiers[1:]
    for tier in tiers[:-1]:
        tier.up_to -= included
    tiers[-1].up_to = None
    step: Exact = metric.step
    return Charge.model_construct(metric=metric.name, step=step, included=included, mode=mode, tiers=tiers)


def is_decimal(value: Fraction, places: int = 9) -> bool:
    return not 10**places % value.denominator


def _aligned(stair: Stair, n: Fraction | int) -> Fraction:
    """The first place, from `n` on, where a package is exactly full."""
    packages = math.ceil(Fraction(stair.rise * n + stair.shift + 1 - stair.run) / stair.run)
    return Fraction((packages + 1) * stair.run - stair.shift - 1, stair.rise)


def graduated(curve: Curve, metric: Metric) -> Charge | None:
    step, tiers = metric.step, list[Tier]()
    bound, level, previous = ZERO, ZERO, None  # where the tiers so far end, what they bill there, and the last slope

    def close(end: Fraction | int, value: Fraction, price: Fraction, flat: Fraction, package: Exact = None) -> None:
        nonlocal bound, level
        tiers.append(_tier(end * step, price, flat, package))
        bound, level = Fraction(end), value

    for start, end, leaf in curve:
        parts = as_term(leaf)
        if parts.stairs:
            if parts.slope or parts.stairs[1:]:
                return None
            (stair, height), previous = parts.stairs[0], None
            full = _aligned(stair, bound)
            full += Fraction(stair.run, stair.rise) * (at(leaf, math.floor(full)) < level)
            if full > bound:
                opening = min(full, Fraction(end))  # what is left of a package that began before this tier
                close(opening, value := at(leaf, math.floor(opening)), ZERO, value - level)
            if full < end:
                close(end, at(leaf, end), height, at(leaf, math.floor(full)) - level, step * stair.run / stair.rise)
            continue
        flat = parts.constant + parts.slope * bound - level
        if flat and previous is not None and previous != parts.slope:
            past = flat / (previous - parts.slope)  # two lines may meet between grid points
            if 0 < past < 1 and is_decimal((bound + past) * step, 3):
                bound, level, flat = bound + past, level + previous * past, ZERO
                tiers[-1].up_to += past * step  # type: ignore[operator]
        if flat < 0 and tiers:  # the first unit of this tier costs less than the rest
            close(start, value := at(leaf, start), (value - level) / step, ZERO)
            flat = ZERO
        if end > bound or not tiers:
            close(end, at(leaf, end), parts.slope / step, flat)
        previous = parts.slope
    return _charge(metric, "graduated", tiers)


def volume(curve: Curve, metric: Metric, free: int = 0) -> Charge | None:
    """The first `free` steps of usage are the allowance."""
    step, tiers = metric.step, list[Tier]()
    for _, end, leaf in curve:
        parts = as_term(leaf)
        if not parts.stairs:
            tiers.append(_tier(end * step, parts.slope / step, at(leaf, free)))
        elif parts.slope or parts.stairs[1:]:
            return None
        else:
            stair, height = parts.stairs[0]
            tiers.append(_tier(end * step, height, at(leaf, free), step * stair.run / stair.rise))
    if free and tiers[0].flat_fee == tiers[1].flat_fee:
        del tiers[0]
    return _charge(metric, "volume", tiers, free * step)


def _single(curve: Curve, metric: Metric) -> Iterator[Charge]:
    free = curve.ends[0] if curve.ends[1:] and isinstance(curve.leaves[0], Fraction) else 0
    yield from filter(None, [graduated(curve, metric), volume(curve, metric), free and volume(curve, metric, free)])


def _less(curve: Curve, charges: list[Charge], metric: Metric) -> Curve:
    rest = algebra.subtract(curve, algebra.total(charge_form(charge, metric) for charge in charges))
    return rest.tidy if isinstance(rest, Curve) else Curve(metric, (END,), (rest,))


def _packages(curve: Curve, metric: Metric, mode: Mode) -> list[Charge]:
    """A charge for each run of one package. Past the run, graduated keeps its amount and volume drops it."""
    runs: dict[tuple[Stair, Fraction], list[list[int]]] = {}
    for start, end, leaf in curve:
        for package in as_term(leaf).stairs:
            spans = runs.setdefault(package, [])
            spans.append([spans.pop()[0] if spans and spans[-1][1] == start - 1 else start, end])
    charges = []
    for (stair, height), spans in runs.items():
        for start, end in spans:
            if (full := _aligned(stair, max(start - 1, 0))) < end:
                size = metric.step * stair.run / stair.rise
                charges.append(_span(metric, mode, full, end, _tier(end * metric.step, height, ZERO, size)))
    return charges


def _span(metric: Metric, mode: Mode, start: Fraction | int, end: int, tier: Tier) -> Charge:
    return _charge(metric, mode, [tier] if end == END else [tier, _tier(None)], start * metric.step)


def _kinks(curve: Curve, metric: Metric) -> list[Charge]:
    """The rises in price per unit that come with no jump: a graduated charge on top of a volume one."""
    tiers, price = list[Tier](), ZERO
    for (_, end, before), after in zip(curve, curve.leaves[1:], strict=False):
        rise = as_term(after).slope - as_term(before).slope
        if rise > 0 and as_term(after).constant < as_term(before).constant:
            tiers.append(_tier(end * metric.step, price))
            price += rise / metric.step
    return [_charge(metric, "graduated", [*tiers, _tier(None, price)])] if tiers else []


def _slopes(curve: Curve, metric: Metric) -> list[Charge]:
    """A charge for each sloping piece, which bills nothing outside it. Unwieldy, but it can write any curve."""
    sloping = ((start, end, as_term(leaf).slope) for start, end, leaf in curve)
    return [
        _span(metric, "volume", a, b, _tier(b * metric.step, p / metric.step)) for a, b, p in sloping if p and a < b
    ]


def _listed(leaf: Linear, start: int, end: int) -> terms.Pieces:
    few = sum(stair.at(end) - stair.at(start) for stair, _ in as_term(leaf).stairs) <= _MOST_LISTED
    return terms.unstaired(leaf, start, end) if few else [(end, leaf)]


def simple_ways(curve: Curve, metric: Metric) -> Iterator[list[Charge]]:
    return ([charge] for charge in _single(curve, metric))


def layered_ways(curve: Curve, metric: Metric) -> Iterator[list[Charge]]:
    """Several charges on the one metric."""
    for shape in dict.fromkeys([curve, curve.split(_listed).tidy]):
        for packages in _packages(shape, metric, "graduated"), _packages(shape, metric, "volume"):
            lines = _less(shape, packages, metric)
            lines = lines.split(_listed).tidy
            for layer in [], _kinks(lines, metric), _slopes(lines, metric):
                rest = _less(lines, layer, metric).split(_flattened)
                if algebra.folded(rest) == ZERO:
                    yield [*layer, *packages]
                else:
                    yield from ([charge, *layer, *packages] for charge in _single(rest, metric))


def _flattened(leaf: Linear, start: int, end: int) -> terms.Pieces:
    return [(end, at(leaf, end) if start == end else leaf)]

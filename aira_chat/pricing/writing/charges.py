"""Chooses the plainest way to write one metric's curve."""

from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass
from fractions import Fraction

from aira_chat.pricing.forms import algebra, terms
from aira_chat.pricing.forms.curves import END, Curve, Metric
from aira_chat.pricing.forms.plans import charge_form
from aira_chat.pricing.forms.terms import ZERO, NoForm
from aira_chat.pricing.writing.tiers import Exact, is_decimal, layered_ways, simple_ways
from aira_chat.schemas.records import Charge

Ways = Callable[[Curve, Metric], Iterator[list[Charge]]]


@dataclass(frozen=True)
class Writing:
    """The charges, once clamped, bill the curve plus `lift`, which is taken out of the fixed fee."""

    charges: list[Charge]
    lift: Fraction
    minimum: Fraction | None
    maximum: Fraction | None


def write_curve(curve: Curve, fee: Fraction, stated: Container[Fraction], *, alone: bool) -> Writing:
    """`curve` is zero at no usage, and `fee` is what may still be taken out of the fixed fee.

    `stated` holds the amounts that the source calls a minimum or a cap. When the metric is `alone` in the plan, a table
    of flat prices keeps its first price instead of leaving it to the fixed fee.
    """
    metric = curve.variable
    assert isinstance(metric, Metric)
    keeps_first = alone and all(isinstance(leaf, Fraction) for leaf in curve.leaves)

    def clutter(writing: Writing) -> float:
        tiers = [tier for charge in writing.charges for tier in charge.tiers]
        count: float = 3 * len(writing.charges) + len(tiers) + sum(bool(tier.flat_fee) for tier in tiers)
        for bound, unstated in (writing.minimum, 1), (writing.maximum, 0.5):
            if bound is not None:
                count += -1.5 if bound in stated or bound + fee - writing.lift in stated else unstated
        return count - 2 * (keeps_first and writing.charges[0].mode == "volume")

    for ways in simple_ways, layered_ways:
        proposals = [
            w for w in _proposals(curve, metric, ways, fee if keeps_first else ZERO) if w.lift <= max(fee, ZERO)
        ]
        for writing in sorted(filter(_is_valid, proposals), key=clutter):
            total = algebra.total(charge_form(charge, metric) for charge in writing.charges)
            if algebra.same(algebra.clamped(total, writing.minimum, writing.maximum), algebra.add(curve, writing.lift)):
                return writing
    raise NoForm("pattern" if any(terms.as_term(leaf).stairs for leaf in curve.leaves) else "negative")


def _proposals(curve: Curve, metric: Metric, ways: Ways, least_lift: Fraction) -> Iterator[Writing]:
    constants = [leaf for leaf in curve.leaves if isinstance(leaf, Fraction)]
    sloping = len(constants) < len(curve.leaves)
    floors = [None, ZERO] if sloping and curve.leaves[0] == ZERO else [None]
    caps = [None, max(constants)] if sloping and constants and max(constants) > 0 else [None]
    for floor, cap in ((floor, cap) for floor in floors for cap in caps):
        if (bare := _unclamped(curve, floor, cap)) is None:
            continue
        for charges in ways(algebra.add(bare, -bare.at(0)), metric):
            lift = -bare.at(0) + _raise_flat_fees(charges[0], least_lift)
            yield Writing(charges, lift, None if floor is None else lift, None if cap is None else cap + lift)


def _unclamped(curve: Curve, floor: Fraction | None, cap: Fraction | None) -> Curve | None:
    """What the curve would be with no floor or cap: the pieces next to theirs, carried on."""
    pieces: terms.Pieces = []
    for _, end, leaf in curve:
        if leaf == cap and pieces:
            pieces[-1] = end, pieces[-1][1]
        elif leaf != floor:
            pieces.append((end, leaf))
    bare = Curve.of(curve.variable, pieces)
    return (
        bare if pieces and bare.ends[-1] == END and bare.at(0) <= 0 and algebra.varies(algebra.folded(bare)) else None
    )


def _raise_flat_fees(charge: Charge, at_least: Fraction) -> Fraction:
    """Adds one amount to every tier of a volume charge, so that none is negative, and returns it."""
    if charge.mode != "volume":
        return ZERO
    lift: Exact = max(at_least, -min(Fraction(tier.flat_fee) for tier in charge.tiers))
    for tier in charge.tiers:
        tier.flat_fee += lift
    return Fraction(lift)


def _is_valid(writing: Writing) -> bool:
    """No amount is negative, and every quantity can be written exactly."""
    tiers = [tier for charge in writing.charges for tier in charge.tiers]
    quantities = (
        [charge.included for charge in writing.charges]
        + [t.up_to or 0 for t in tiers]
        + [t.package_size or 0 for t in tiers]
    )
    amounts = [amount for tier in tiers for amount in (tier.unit_price, tier.flat_fee)]
    return min(amounts) >= 0 and all(is_decimal(Fraction(quantity)) for quantity in quantities)

"""Takes a form apart into a fixed fee, each metric's curve and the limits around them."""

from collections.abc import Container, Iterator
from dataclasses import dataclass
from fractions import Fraction

from aira_chat.pricing.forms import algebra, terms
from aira_chat.pricing.forms.algebra import Form
from aira_chat.pricing.forms.curves import Curve, Subtotal
from aira_chat.pricing.forms.terms import ZERO, NoForm, Term
from aira_chat.pricing.writing.charges import write_curve
from aira_chat.pricing.writing.tiers import Exact
from aira_chat.schemas.records import Charge, Limit, Plan


@dataclass
class Clamp:
    covers: list[str]
    minimum: Fraction | None
    maximum: Fraction | None


@dataclass
class Outline:
    """Each curve is zero at no usage. Inner clamps come first."""

    fee: Fraction
    curves: dict[str, Curve]
    clamps: list[Clamp]


def outline(form: Form) -> Outline:
    """Raises `NoForm` when the metrics are tied together by anything but minimums and caps."""
    form = algebra.summed(form)
    parts = algebra.parts_of(form)
    subtotals = [part for part in parts if isinstance(part.variable, Subtotal)]
    if not subtotals:
        curves = {part.variable.order[1][0]: algebra.add(part, -part.at(0)) for part in parts}
        return Outline(algebra.value_at(form, {}), curves, [])
    outermost = max(subtotals, key=lambda part: part.variable.order)
    covers = outermost.variable.order[1]
    for inner, low, high in _as_clamps(outermost):
        rest = algebra.summed(algebra.subtract(form, algebra.clamped(inner, low, high)))
        if any(name in covers for part in algebra.parts_of(rest) for name in part.variable.order[1]):
            continue
        inside, outside = outline(inner), outline(rest)
        clamp = Clamp(covers, *(None if bound is None else bound - inside.fee for bound in (low, high)))
        return Outline(
            inside.fee + outside.fee, inside.curves | outside.curves, [*inside.clamps, clamp, *outside.clamps]
        )
    raise NoForm("coupled")


def _as_clamps(curve: Curve) -> Iterator[tuple[Form, Fraction | None, Fraction | None]]:
    """The ways to read a subtotal's curve, give or take a multiple of the subtotal, as something clamped."""
    slopes = [terms.as_term(leaf).slope for leaf in curve.leaves]
    for offset in dict.fromkeys([ZERO, slopes[-1]] if len(slopes) in (2, 3) else []):
        leaves = [leaf - terms.term(ZERO, offset) for leaf in curve.leaves]
        lines = [leaf for leaf in leaves if isinstance(leaf, Term)]
        if len(lines) == 1 and not lines[0].stairs:
            ends = [leaf if isinstance(leaf, Fraction) else None for leaf in (leaves[0], leaves[-1])]
            low, high = ends if lines[0].slope > 0 else ends[::-1]
            yield (
                algebra.add(algebra.scaled(algebra.identity(curve.variable), lines[0].slope), lines[0].constant),
                low,
                high,
            )


def write_plan(form: Form, metrics: list[str], stated: Container[Fraction]) -> Plan:
    """The exact plan, with its charges in the order of `metrics`. `stated` holds the source's minimums and caps."""
    shape = outline(form)
    charges: list[Charge] = []
    own: list[Clamp] = []
    for name in filter(shape.curves.__contains__, metrics):
        writing = write_curve(shape.curves[name], shape.fee, stated, alone=len(shape.curves) == 1)
        charges += writing.charges
        shape.fee -= writing.lift
        for clamp in shape.clamps:
            _shift(clamp, writing.lift * (name in clamp.covers))
        if writing.minimum is not None or writing.maximum is not None:
            own.append(Clamp([name], writing.minimum, writing.maximum))
    if shape.fee < 0 or any((clamp.maximum or 0) < 0 for clamp in shape.clamps):
        raise NoForm("negative")
    clamps = [clamp for clamp in own + shape.clamps if (clamp.minimum or 0) > 0 or clamp.maximum is not None]
    with_fee = next((clamp for clamp in reversed(clamps) if _counts_fee(clamp, clamps, shape.fee, stated)), None)
    if with_fee:
        _shift(with_fee, shape.fee)
    limits = [_limit(clamp, metrics, clamp is with_fee) for clamp in clamps]
    fee: Exact = shape.fee
    return Plan.model_construct(fixed_fee=fee, charges=charges, limits=limits)  # type: ignore[call-arg]


def _shift(clamp: Clamp, amount: Fraction) -> None:
    clamp.minimum, clamp.maximum = (None if end is None else end + amount for end in (clamp.minimum, clamp.maximum))


def _counts_fee(clamp: Clamp, clamps: list[Clamp], fee: Fraction, stated: Container[Fraction]) -> bool:
    """Whether the source's own figure for this limit includes the fixed fee."""
    outermost = not any(set(clamp.covers) < set(other.covers) for other in clamps)
    bounds = filter(None, (clamp.minimum, clamp.maximum))
    return outermost and any(bound not in stated and bound + fee in stated for bound in bounds)


def _limit(clamp: Clamp, metrics: list[str], with_fixed_fee: bool) -> Limit:
    minimum: Exact = clamp.minimum if (clamp.minimum or 0) > 0 else None
    maximum: Exact = clamp.maximum
    covers = [name for name in metrics if name in clamp.covers]
    return Limit.model_construct(covers=covers, with_fixed_fee=with_fixed_fee, minimum=minimum, maximum=maximum)


def in_decimals(exact: Plan, name: str) -> Plan:
    """The same plan as a validated record, with each price kept to twelve places."""
    charges = [vars(charge) | {"tiers": [vars(tier) for tier in charge.tiers]} for charge in exact.charges]
    limits = [vars(limit) for limit in exact.limits]
    return Plan.model_validate({"name": name, "fixed_fee": exact.fixed_fee, "charges": charges, "limits": limits})

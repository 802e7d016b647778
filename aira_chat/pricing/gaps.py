"""Ranges of usage for which a formula gives no number, and last bounds that only mean "no limit"."""

import re
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Literal

from aira_chat.pricing.forms import terms
from aira_chat.pricing.forms.curves import END, Curve, Leaf, Metric, is_linear
from aira_chat.pricing.forms.terms import ZERO

Fill = Literal["before", "after", "zero"]  # the price of the tier before the gap, of the one after it, or nothing
_HUGE, _LARGE = 999_999_990, 9_999_990


@dataclass(frozen=True)
class Gap:
    """`last` is None when the gap has no end. `cost` is what the usage beside it bills."""

    metric: str
    first: Fraction
    last: Fraction | None
    gives: Leaf
    cost: Fraction


@dataclass
class Mender:
    """Makes a curve numeric throughout, and remembers what it changed."""

    fill: Fill = "zero"
    gaps: dict[tuple[str, Fraction], Gap] = field(default_factory=dict)
    unlimited: dict[str, Fraction] = field(default_factory=dict)

    def __call__(self, curve: Curve) -> Curve:
        metric = curve.variable
        assert isinstance(metric, Metric)
        curve = self._without_limit(curve, metric)
        if all(map(is_linear, curve.leaves)):
            return curve
        pieces = list(curve)
        mended = []
        for index, (start, end, leaf) in enumerate(pieces):
            if not is_linear(leaf):
                near = [pieces[i] for i in (index - 1, index + 1) if 0 <= i < len(pieces) and is_linear(pieces[i][2])]
                cost = max((terms.at(other, min(max(start, a), b)) for a, b, other in near), default=ZERO)
                gap = Gap(metric.name, start * metric.step, None if end == END else end * metric.step, leaf, cost)
                self.gaps[gap.metric, gap.first] = gap
                leaf = ZERO if self.fill == "zero" or not near else near[0 if self.fill == "before" else -1][2]
            mended.append((end, leaf))
        return Curve.of(metric, mended, curve.slack)

    def _without_limit(self, curve: Curve, metric: Metric) -> Curve:
        """Drops what lies past a bound such as 999999999, unless a real price follows it."""
        kept = len(curve.ends)
        while kept > 1 and _means_no_limit(curve.ends[kept - 2] * metric.step):
            bound, beyond = curve.ends[kept - 2], curve.leaves[kept - 1]
            real = isinstance(beyond, terms.Term) and bound + 1 < curve.ends[kept - 1]
            if real or (is_linear(beyond) and is_linear(curve.at(bound)) and terms.at(beyond, bound) > curve.at(bound)):
                break
            kept -= 1
        if kept == len(curve.ends):
            return curve
        self.unlimited[metric.name] = curve.ends[kept - 1] * metric.step
        return Curve(metric, (*curve.ends[: kept - 1], END), curve.leaves[:kept], curve.slack)

    def touched(self, usage: dict[str, Fraction]) -> bool:
        """Whether the mended curve may differ from the source at this usage."""
        inside = (
            g.first <= usage[g.metric] and (g.last is None or usage[g.metric] <= g.last) for g in self.gaps.values()
        )
        return any(inside) or any(usage[name] > bound for name, bound in self.unlimited.items())


def _means_no_limit(usage: Fraction) -> bool:
    return usage >= _HUGE or (usage >= _LARGE and bool(re.fullmatch("9+8?", str(int(usage)))))

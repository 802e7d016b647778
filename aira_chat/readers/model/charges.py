"""Quoted charges, limits and discounts to the parts of a draft. Code works out every bound and price."""

from collections.abc import Collection
from decimal import Decimal
from typing import Any

from aira_chat.language.words import slug, words
from aira_chat.readers.model.forms import Stated
from aira_chat.readers.model.grounding import Grounding, Sort
from aira_chat.readers.model.plan_forms import QuotedCharge, QuotedDiscount, QuotedLimit, QuotedPhase, QuotedTier, Scope
from aira_chat.schemas.evidence import Evidence

Json = dict[str, Any]
_STEM = 4  # letters: enough to match a plural or a verb with its noun
_LIST_WORDS = words("R$ US$ reais mil de a até acima ou mais em diante por cada from to up above over or more per each")


class PlanParts:
    """Each method returns plain data for the draft's schema, and files the evidence under the path given."""

    def __init__(self, grounding: Grounding) -> None:
        self.grounding = grounding
        self.evidence: dict[str, Evidence] = {}

    def amount(self, stated: Stated | None, path: str, sort: Sort = "plain") -> Decimal | None:
        if not (found := self.grounding.amount(stated, sort)):
            return None
        self.evidence[path] = found.evidence
        return found.value

    def unless_zero(self, stated: Stated | None, path: str) -> Decimal | None:
        """For a value whose zero bills the same as its absence, so that the words for it need hold no number."""
        if stated and not stated.then and not Decimal(stated.value):
            if evidence := self.grounding.quote(stated.quote):
                self.evidence[path] = evidence
            return Decimal(0)
        return self.amount(stated, path)

    def charge(self, quoted: QuotedCharge, path: str, *, is_new: bool = True) -> Json:
        if is_new:
            self._check_metric(quoted.metric)
        step = Decimal(1) if quoted.unit == "count" else Decimal("0.01")
        included = self.unless_zero(quoted.included, f"{path}.included") or Decimal(0)
        allowance = Decimal(0) if quoted.bounds_skip_included else included
        tiers: list[Json] = []
        for tier in quoted.tiers:
            at = f"{path}.tiers.{len(tiers)}"
            tiers.append(self._prices(tier, quoted, at) | self._bounds(tier, tiers, allowance, step, at))
        charge = {
            "metric": quoted.metric,
            "aggregation": quoted.aggregation,
            "step": step,
            "included": included,
            "minimum_units": self.amount(quoted.minimum_units, f"{path}.minimum_units"),
            "bounds": "billable" if quoted.bounds_skip_included else "absolute",
            "tiers": tiers,
        }
        if quoted.counting_quote and (counted := self.grounding.quote(quoted.counting_quote)):
            self.evidence[f"{path}.aggregation"] = counted
        if quoted.mode and (shown := self.grounding.quote(quoted.mode.quote)):
            charge["mode"], self.evidence[f"{path}.mode"] = quoted.mode.value, shown
            if sum(bool(tier.get("unit_price")) for tier in tiers) > 1 and _is_a_bare_list(shown.quote, quoted.metric):
                self.grounding.fail(f'"{quoted.mode.quote}" does not show the mode; quote what does, or give no mode')
        if tiers and _fee_waits_for_usage(quoted.tiers[0], tiers[0], included, allowance):
            self._open_with_a_free_tier(charge, allowance, path)
        return charge

    def limit(self, quoted: QuotedLimit, metrics: Collection[str], path: str) -> Json:
        ends = {name: self.amount(getattr(quoted, name), f"{path}.{name}") for name in ("minimum", "maximum")}
        return self._scope(quoted, metrics) | ends

    def discount(self, quoted: QuotedDiscount, metrics: Collection[str], path: str) -> Json:
        percent = self.amount(quoted.percent, f"{path}.percent", "percent") or 0
        return self._scope(quoted, metrics) | {"percent": percent, "scales_limits": quoted.scales_limits}

    def phase(self, quoted: QuotedPhase, path: str) -> Json:
        return {
            "months": self.amount(quoted.months, f"{path}.months") or 1,
            "percent_off": self.amount(quoted.percent_off, f"{path}.percent_off", "percent") or 0,
            "only_fixed_fee": quoted.only_fixed_fee,
        }

    def metric_named(self, name: str, metrics: Collection[str]) -> str:
        if (known := next((metric for metric in metrics if slug(metric) == slug(name)), None)) is None:
            self.grounding.fail(f'"{name}" is not the name of a metric of this plan')
        return known or name

    def _scope(self, quoted: Scope, metrics: Collection[str]) -> Json:
        if not (quoted.covers or quoted.with_fixed_fee):
            self.grounding.fail("a minimum, maximum or discount must cover some metric, or the fixed fee")
        covers = [self.metric_named(name, metrics) for name in quoted.covers]
        return {"covers": list(dict.fromkeys(covers)), "with_fixed_fee": quoted.with_fixed_fee}

    def _check_metric(self, metric: str) -> None:
        source = self.grounding.excerpt.source
        if not (source.find(metric) or any(word[:_STEM] in source.folded for word in words(metric) if len(word) > 1)):
            self.grounding.fail(f'the metric "{metric}" is not in the source\'s words')

    def _prices(self, tier: QuotedTier, charge: QuotedCharge, path: str) -> Json:
        prices: Json = {
            name: self.amount(getattr(tier, name), f"{path}.{name}") for name in ("flat_fee", "package_size")
        }
        if not (price := self.grounding.amount(tier.unit_price, "any")):
            return prices
        self.evidence[f"{path}.unit_price"] = price.evidence
        # Speech drops the "por cento" of a second rate; on money, a price with no currency is still a percentage.
        bare_rate = charge.unit == "money" and not (price.written.currency or tier.per or tier.package_size)
        if price.written.percent and charge.unit != "money":
            self.grounding.fail(f'a percentage needs a metric whose unit is money, and "{charge.metric}" is not one')
        if price.written.percent or bare_rate:
            return prices | {"unit_price": price.value, "per": 100}
        per = self.amount(tier.per, f"{path}.per")
        # A package's price is already for the whole package.
        return prices | {"unit_price": price.value, "per": per if per and per != prices["package_size"] else 1}

    def _bounds(self, tier: QuotedTier, before: list[Json], allowance: Decimal, step: Decimal, path: str) -> Json:
        """Also closes the tier before this one, when only this one says where they meet."""
        start = self.amount(tier.from_, f"{path}.start")
        if (above := self.amount(tier.above, f"{path}.start")) is not None:
            start = above + step
        if before and before[-1]["up_to"] is None and start is not None and start >= step:
            before[-1]["up_to"] = start - step
            self.evidence[f"{path.rpartition('.')[0]}.{len(before) - 1}.up_to"] = self.evidence[f"{path}.start"]
        size = self.amount(tier.size, f"{path}.up_to")
        below = self.amount(tier.below, f"{path}.up_to")
        up_to = self.amount(tier.up_to, f"{path}.up_to")
        if up_to is None and below is not None:
            up_to = max(below - step, Decimal(0))
        if up_to is None and size is not None:
            up_to = size + ((before[-1]["up_to"] or 0) if before else allowance)
        return {"start": start, "up_to": up_to}

    def _open_with_a_free_tier(self, charge: Json, allowance: Decimal, path: str) -> None:
        """A plan's first tier is entered even with no usage, so a fee that waits for usage needs a tier before it."""
        tiers = charge["tiers"]
        for tier in tiers:
            tier |= {name: max(tier[name] - allowance, 0) for name in ("start", "up_to") if tier[name] is not None}
        free = {"up_to": max((tiers[0]["start"] or 0) - charge["step"], 0), "unit_price": 0}
        mode = charge.get("mode") or ("graduated" if len(tiers) == 1 else None)
        charge |= {"bounds": "billable", "mode": mode, "tiers": [free, *tiers]}
        prefix = f"{path}.tiers."
        moved = {at: self.evidence.pop(at) for at in list(self.evidence) if at.startswith(prefix)}
        for at, evidence in moved.items():
            index, name = at.removeprefix(prefix).split(".")
            self.evidence[f"{prefix}{int(index) + 1}.{name}"] = evidence


def _is_a_bare_list(quote: str, metric: str) -> bool:
    """Ranges and prices alone could be billed either way, so a mode that rests on them is a guess."""
    own = {word[:_STEM] for word in words(metric)}
    return all(word.isdigit() or word in _LIST_WORDS or word[:_STEM] in own for word in words(quote))


def _fee_waits_for_usage(quoted: QuotedTier, first: Json, included: Decimal, allowance: Decimal) -> bool:
    from_the_outset = first["start"] is not None and first["start"] <= 1 and bool(allowance)
    inside_allowance = first["up_to"] is not None and first["up_to"] <= allowance
    if not first["flat_fee"] or from_the_outset or inside_allowance:
        return False
    return bool(included) or quoted.above is not None

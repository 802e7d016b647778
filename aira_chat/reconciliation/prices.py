"""How two plans differ, price by price, and what each difference comes to in a month."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from aira_chat.deals.prices import priced
from aira_chat.describe import plan_lines, usage_text
from aira_chat.messages import money, number, say
from aira_chat.pricing.compare import compare
from aira_chat.pricing.rating import rate, to_cents
from aira_chat.pricing.typical import typical_usages
from aira_chat.schemas.drafts import field_label
from aira_chat.schemas.fields import MONTHS
from aira_chat.schemas.operations import Prices
from aira_chat.schemas.records import Charge, Plan


@dataclass
class Gap:
    """One value that differs. `in_words` are the document's and the platform's, as the operator would write them."""

    field: str
    label: str
    document: str | None
    platform: str | None
    in_words: tuple[str, ...]
    monthly: Decimal | None = None
    usage: dict[str, Decimal] | None = None
    metric: str | None = None

    @property
    def is_a_price(self) -> bool:
        return bool(self.metric) or self.field in ("currency", "interval", "fixed_fee", "limits", "paused")


def monthly_total(plan: Plan, usage: dict[str, Decimal] | None = None) -> Decimal:
    return to_cents(rate(plan, usage or {}).exact / MONTHS[plan.interval])


def price_gaps(ours: Plan, theirs: Plan) -> Iterator[Gap]:
    """None for plans that the prover finds to bill alike, however each is written."""
    if ours == theirs or compare(ours, theirs).verdict == "equal":
        return
    if ours.currency != theirs.currency:
        yield Gap("currency", field_label("currency"), ours.currency, theirs.currency, (ours.currency, theirs.currency))
    elif ours.interval != theirs.interval:
        in_words = (plan_lines(ours)[0], plan_lines(theirs)[0])
        monthly = monthly_total(ours) - monthly_total(theirs)
        yield Gap("interval", field_label("interval"), ours.interval, theirs.interval, in_words, monthly)
    else:
        gaps = [fee_gap("fixed_fee", ours, theirs)] if ours.fixed_fee != theirs.fixed_fee else []
        for metric in dict.fromkeys([*ours.metrics, *theirs.metrics]):
            gaps += _metric_gaps(metric, ours, theirs)
        if ours.limits != theirs.limits and _limits(ours) != _limits(theirs):
            texts = (_limits(ours), _limits(theirs))
            gaps.append(Gap("limits", field_label("limits"), texts[0] or None, texts[1] or None, texts))
        for gap in gaps:
            yield _costed(gap, with_value_of(ours, theirs, gap), theirs)


def fee_gap(name: str, ours: Plan, theirs: Plan) -> Gap:
    one, other = getattr(ours, name), getattr(theirs, name)
    in_words = (money(one, ours.currency), money(other, theirs.currency))
    return Gap(name, field_label(name), _plain(one), _plain(other), in_words)


def _metric_gaps(metric: str, ours: Plan, theirs: Plan) -> list[Gap]:
    one, other = (_only(plan, [each for each in plan.charges if each.metric == metric]) for plan in (ours, theirs))
    if compare(one, other).verdict == "equal":
        return []
    if len(one.charges) == len(other.charges) == 1:
        (mine,), (its,) = one.charges, other.charges
        values = {
            "included": (mine.included, its.included),
            "unit_price": (mine.tiers[0].unit_price, its.tiers[0].unit_price),
        }
        if _with(mine, its, "included", "unit_price") == mine:
            return [
                _value_gap(metric, name, pair, ours.currency) for name, pair in values.items() if len(set(pair)) > 1
            ]
    texts = tuple(_usage_prices(plan).removeprefix(f"{metric}: ") for plan in (one, other))
    return [Gap(f"metrics.{metric}", metric, texts[0] or None, texts[1] or None, texts, metric=metric)]


def _value_gap(metric: str, name: str, pair: tuple[Decimal, Decimal], currency: str) -> Gap:
    in_words = tuple(number(each) if name == "included" else money(each, currency) for each in pair)
    label = f"{metric}, {field_label(name)}"
    return Gap(f"metrics.{metric}.{name}", label, _plain(pair[0]), _plain(pair[1]), in_words, metric=metric)


def _with(source: Charge, charge: Charge, *names: str) -> Charge:
    """The charge with the source's allowance, or its price where both have a single one."""
    if "unit_price" in names and len(source.tiers) == len(charge.tiers) == 1:
        tier = charge.tiers[0].model_copy(update={"unit_price": source.tiers[0].unit_price})
        charge = charge.model_copy(update={"tiers": [tier], "mode": source.mode})
    return charge.model_copy(update={"included": source.included}) if "included" in names else charge


def with_value_of(source: Plan, plan: Plan, gap: Gap) -> Plan:
    """The plan with the source's value for that one price."""
    if not gap.metric:
        return priced(plan, Prices.model_validate({gap.field: getattr(source, gap.field)}))
    own = [each for each in source.charges if each.metric == gap.metric]
    if name := gap.field.removeprefix(f"metrics.{gap.metric}").lstrip("."):
        charges = [_with(own[0], each, name) if each.metric == gap.metric else each for each in plan.charges]
        return plan.model_copy(update={"charges": charges})
    return priced(plan, Prices(new_charges=own) if own else Prices(metrics={gap.metric: None}))


def _costed(gap: Gap, mended: Plan, theirs: Plan) -> Gap:
    """At no usage if it shows there, or else at a middling one, or else at one that the prover finds."""
    usages = [
        {gap.metric: each.get(gap.metric, Decimal(0))} if gap.metric else each
        for each in typical_usages(mended, theirs)
    ]
    if all(monthly_total(mended, each) == monthly_total(theirs, each) for each in usages):
        example = compare(mended, theirs).counterexample
        usages = [example.usage] if example else []
    for usage in usages:
        if monthly := monthly_total(mended, usage) - monthly_total(theirs, usage):
            gap.monthly, gap.usage = monthly, {name: quantity for name, quantity in usage.items() if quantity}
            break
    return gap


def gap_text(gap: Gap, span: str, currency: str) -> str:
    document, platform = (each or "—" for each in gap.in_words)
    text = say("reconcile.difference", field=gap.label, document=document, platform=platform, span=span)
    if not gap.monthly:
        return text
    at = say("reconcile.at_usage", usage=usage_text(gap.usage)) if gap.usage else ""
    key = "reconcile.bills_less" if gap.monthly > 0 else "reconcile.bills_more"
    return f"{text} {say(key, amount=money(abs(gap.monthly), currency), at=at and f' {at}')}"


def _only(plan: Plan, charges: list[Charge]) -> Plan:
    return Plan(name=plan.name, currency=plan.currency, charges=charges)


def _limits(plan: Plan) -> str:
    bare = len(plan_lines(plan.model_copy(update={"limits": []})))
    return "; ".join(sorted(plan_lines(plan)[bare:]))


def _usage_prices(plan: Plan) -> str:
    return "; ".join(line.strip() for line in plan_lines(plan)[1:])


def _plain(amount: Decimal) -> str:
    return f"{amount.normalize():f}"

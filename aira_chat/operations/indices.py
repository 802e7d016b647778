"""The rate of an adjustment by index: its twelve months, compounded. Whatever cannot be looked up is asked."""

from datetime import date
from decimal import Decimal
from fractions import Fraction
from math import prod
from typing import Any

from aira_chat.api_client.indices import Unanswered, index_key, is_published
from aira_chat.deals.timeline import Timeline
from aira_chat.language.dates import months_after
from aira_chat.messages import listed, month, number, say
from aira_chat.operations.batch import Batch
from aira_chat.operations.problems import Unclear, choice
from aira_chat.pricing.rating import to_cents
from aira_chat.schemas.edits import Edit
from aira_chat.schemas.operations import AdjustPrices

_LONGEST_DELAY = 2  # months by which the last twelve published may end sooner, and still be offered


def fill_rate(operation: AdjustPrices, timeline: Timeline, batch: Batch) -> None:
    """Gives the operation its percentage. One that the operator gave is taken as given."""
    own, name = timeline.nearest(operation.start).terms["adjustment_index"], batch.name_of(timeline.tax_id)
    if operation.index and own and index_key(own) != index_key(operation.index):
        batch.note("warning", "indices.other_index", name=name, own=own, index=operation.index)
    years = _whole_years(timeline.anniversary, operation.start)
    if years > 1 and (own or operation.index):
        batch.note("warning", "indices.earlier_years", name=name, since=_named(timeline.anniversary))
    if operation.percent is not None:
        return
    due = months_after(timeline.anniversary, 12 * years) if years else operation.start
    last = date.fromisoformat(f"{operation.through}-01") if operation.through else months_after(due, -1)
    operation.percent, operation.through = _looked_up(operation.index or "", last, batch), f"{last:%Y-%m}"


def _whole_years(since: date, until: date) -> int:
    """Counted by months, so that an adjustment from the 1st is that of an anniversary on the 15th."""
    return max(0, (until.year - since.year) * 12 + until.month - since.month) // 12


def _twelve_through(last: date) -> list[date]:
    return [months_after(last.replace(day=1), -back) for back in range(11, -1, -1)]


def _named(first_day: date) -> str:
    return month(f"{first_day:%Y-%m}")


def _looked_up(index: str, last: date, batch: Batch) -> Decimal:
    months = _twelve_through(last)
    values: dict[str, Any] = {"index": index, "first": _named(months[0]), "last": _named(last)}
    if not (batch.book.context.settings.registries and is_published(index)):
        raise Unclear("percent", "indices.which_rate", **values)
    try:
        rates = batch.book.indices.rates(index, months)
    except Unanswered:
        raise Unclear("percent", "indices.unanswered", **values) from None
    if missing := [each for each in months if each not in rates]:
        sooner = months_after(missing[0], -1)
        is_only_late = len(missing) <= _LONGEST_DELAY and missing == months[-len(missing) :]
        options = [choice(say("indices.use_published", last=_named(sooner)), "through", f"{sooner:%Y-%m}")]
        named = listed(map(_named, missing))
        raise Unclear("percent", "indices.missing", options * is_only_late, months=named, **values)
    percent = to_cents((prod(1 + Fraction(rate) / 100 for rate in rates.values()) - Fraction(1)) * 100)
    values["percent"] = number(percent, least_places=2)
    values["months"] = "; ".join(f"{_named(each)} {number(rates[each], least_places=2)}%" for each in months)
    if percent < 0:
        options = [
            choice(say("indices.may_fall", percent=values["percent"]), "percent", str(percent)),
            choice(say("indices.must_hold"), "percent", "0"),
        ]
        for option, answers in zip(options, (["sim", "yes"], ["não", "no"]), strict=True):
            option.edits.append(Edit(path="through", value=f"{last:%Y-%m}"))
            option.words = answers
        raise Unclear("percent", "indices.negative", options, **values)
    batch.note("info", "indices.used", **values)
    return percent

"""One metric's prices to its tiers."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from aira_chat.language.stems import same_thing, stems
from aira_chat.messages import listed, number, say
from aira_chat.readers.prices.metrics import Metric
from aira_chat.readers.prices.notes import Notes, one_of, option, priced
from aira_chat.readers.prices.statements import Statement
from aira_chat.readers.prices.tokens import Token
from aira_chat.schemas.drafts import ChargeDraft, TierDraft
from aira_chat.schemas.evidence import Evidence

Field = Literal["unit_price", "flat_fee"]

# With no "cada" or "por", a price this small is that of one unit.
_TOO_SMALL_FOR_A_FEE = 10
_NO_LIMIT = "99999999"


@dataclass
class TierReader:
    """Fills `charge.tiers`, whose draft will stand at `path`. `roundings` are the text's cues on part packages."""

    charge: ChargeDraft
    metric: Metric
    path: str
    roundings: Sequence[Statement]
    notes: Notes

    def read(self, rates: Sequence[Statement]) -> None:
        unsure: list[int] = []
        previous: Statement | None = None
        for rate in rates:
            tiers = self.charge.tiers
            field = self._field(rate)
            fits_the_last = (
                previous and _shares_a_tier(previous, rate) and getattr(tiers[-1], field or "unit_price") is None
            )
            if not (fits_the_last or self._open_tier(rate)):
                self._clash(rate, previous)
                continue
            self._put(rate, field or "unit_price")
            unsure += [len(tiers) - 1] * (field is None)
            previous = rate
        if unsure:
            self._ask_unit_or_flat(unsure, rates[0])

    @property
    def _last_tier(self) -> str:
        return f"{self.path}.tiers.{len(self.charge.tiers) - 1}"

    def _field(self, rate: Statement) -> Field | None:
        if rate.names_a_unit:
            return "unit_price"
        if "fee" in rate.tags:
            return "flat_fee"
        before = self.charge.tiers[-1].unit_price if self.charge.tiers else None
        if self.metric.per_unit or (
            before is not None and rate.price <= before and not self.charge.tiers[-1].package_size
        ):
            return "unit_price"
        if "overage.plain" in rate.tags and (rate.sentence.in_table or same_thing(rate.label, self.metric.noun)):
            return "unit_price"
        if "period" in rate.tags and "overage" not in rate.tags:
            return "flat_fee" if rate.price >= _TOO_SMALL_FOR_A_FEE else None
        return "unit_price" if rate.price < _TOO_SMALL_FOR_A_FEE else None

    def _open_tier(self, rate: Statement) -> bool:
        """Adds the tier that the statement's range opens, closing the one before. False when it has no place."""
        tiers, step, span = self.charge.tiers, self.charge.step, rate.token("range")
        reached = tiers[-1].up_to if tiers else self.charge.included
        if span is None:
            fits = not tiers or (reached is not None and "overage" in rate.tags)
            tiers += [TierDraft()] * fits
            return fits
        start = span.value + step if span.value is not None and span.note == "above" else span.value
        if reached is None:
            if start is None or start < step:
                return False
            tiers[-1].up_to = start - step
        tiers.append(TierDraft(start=start, up_to=_end(span, reached or Decimal(0), step)))
        return True

    def _put(self, rate: Statement, field: Field) -> None:
        tier, at = self.charge.tiers[-1], self._last_tier
        self.notes.evidence[at] = _with_its_bounds(rate)
        setattr(tier, field, self.notes.price(f"{at}.{field}", rate))
        if "percent" in rate.tags:
            tier.per = Decimal(100)
        elif pack := rate.token("pack"):
            self._pack(rate, pack, at)
        elif field == "unit_price" and self.metric.is_continuous and self._rounding(rate) == {"rounding.started"}:
            tier.package_size = Decimal(1)
        if not _counts_one_thing(rate, self.metric):
            self.notes.leftover(rate)

    def _rounding(self, rate: Statement) -> set[str]:
        own = [cue for cue in self.roundings if cue.sentence is rate.sentence]
        return {name for cue in own or self.roundings for name in cue.tags if name.startswith("rounding.")}

    def _pack(self, rate: Statement, pack: Token, at: str) -> None:
        tier, rounding, size = self.charge.tiers[-1], self._rounding(rate), pack.value or Decimal(1)
        # "Pacote de 500 por R$ 45 ao mês" may be a fee with an allowance.
        repeats = "overage" in rate.tags or "range" in rate.tags or "period" not in rate.tags
        if size == 1 and not rounding:
            return
        if rounding == {"rounding.prorata"}:
            tier.per = size
            return
        tier.package_size = size
        if rounding != {"rounding.started"} and not (pack.note and repeats and not rounding):
            whole = option(say("prices.whole_packages"), {f"{at}.package_size": str(size)}, "inteiro iniciado whole")
            share = option(say("prices.pro_rata"), {f"{at}.package_size": None, f"{at}.per": str(size)}, "prorated")
            self.notes.ask("prices.packages", rate, f"{at}.package_size", [whole, share], size=number(size))

    def _clash(self, rate: Statement, previous: Statement | None) -> None:
        """A second price where there is room for one. The same price said again is no clash."""
        if previous is None or previous.token("range") or rate.token("range") or _shape(rate) != _shape(previous):
            self.notes.leftover(rate)
        elif rate.price != previous.price:
            at = f"{self._last_tier}.{'flat_fee' if self.charge.tiers[-1].unit_price is None else 'unit_price'}"
            choices = one_of(at, [(priced(each), each.price, each) for each in (previous, rate)])
            amounts = listed(choice.label for choice in choices)
            self.notes.ask("prices.two_prices", rate, at, choices, what=self.charge.metric, amounts=amounts)
        elif rate.sentence is previous.sentence or stems(rate.label) not in (
            (),
            stems(previous.label),
            stems(self.metric.noun),
        ):
            self.notes.leftover(rate)

    def _ask_unit_or_flat(self, unsure: list[int], about: Statement) -> None:
        as_flat: dict[str, str | None] = {}
        for index in unsure:
            at = f"{self.path}.tiers.{index}"
            as_flat |= {f"{at}.flat_fee": str(self.charge.tiers[index].unit_price), f"{at}.unit_price": None}
        choices = [
            option(say("prices.per_unit"), {}, "unidade cada unit each"),
            option(say("prices.flat"), dict(as_flat), "fixo fechado flat"),
        ]
        amounts = listed(priced(about, self.charge.tiers[index].unit_price) for index in unsure[:4])
        at = f"{self.path}.tiers.{unsure[0]}.flat_fee"
        self.notes.ask("prices.unit_or_flat", about, at, choices, amounts=amounts, metric=self.charge.metric)


def _with_its_bounds(rate: Statement) -> Evidence:
    """A price's cell, widened to the cells of its row that give its range."""
    sentence, span = rate.sentence, rate.token("range")
    if not (sentence.in_table and span) or span.start > sentence.start:
        return rate.evidence
    is_in_the_row = "\n" not in sentence.source.page.text[span.start : sentence.start]
    return sentence.source.evidence(span.start, sentence.end) if is_in_the_row else rate.evidence


def _end(span: Token, reached: Decimal, step: Decimal) -> Decimal | None:
    if span.high is None or str(span.high).startswith(_NO_LIMIT):
        return None
    return {"next": reached + span.high, "under": max(span.high - step, Decimal(0))}.get(span.note, span.high)


def _shares_a_tier(previous: Statement, rate: Statement) -> bool:
    """A tier's fixed part and its unit price: two cells of one row, or "taxa de R$ 300 + R$ 15 por sensor"."""
    before, span = previous.token("range"), rate.token("range")
    if before and span:
        return before.start == span.start
    return (
        before is not None
        and previous.sentence is rate.sentence
        and rate.tokens[0].tag == "plus"
        and "overage" not in rate.tags
    )


def _shape(rate: Statement) -> tuple[bool, Decimal]:
    return "percent" in rate.tags, rate.number("pack")


def _counts_one_thing(rate: Statement, metric: Metric) -> bool:
    """ "Até 10 lojas, R$ 5 por usuário" is tiered by one thing and priced by another."""
    span = rate.token("range")
    if "percent" in rate.tags:
        in_money = span is None or span.in_money or max(span.value or 0, span.high or 0) >= 10_000
        return (
            bool(metric.noun)
            and in_money
            and not rate.tags & {"pack", "each", "fee"}
            and not ("apiece" in rate.tags and rate.tags & {"base", "range"})
        )
    if span and span.in_money != metric.is_money:
        return False
    if metric.is_money and "fee" not in rate.tags:
        return False
    return all(same_thing(rate.nouns[0], noun) for noun in rate.nouns[1:])

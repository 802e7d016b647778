"""Grounding: a value that a model returns must stand in the source, at the place that it quotes."""

from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from typing import Literal, NamedTuple

from aira_chat.language.amounts import Written
from aira_chat.readers.model.forms import Operation, Stated, Step
from aira_chat.readers.model.numbers import amounts_near, readings
from aira_chat.readers.model.passages import Excerpt
from aira_chat.readers.model.source import Span
from aira_chat.schemas.evidence import Evidence
from aira_chat.schemas.fields import plain, to_decimal

Failed = Literal["grounding", "coverage", "example"]
Sort = Literal["plain", "percent", "any"]  # "plain" is money or a quantity: a late fine of 2% is no fee of R$ 2


class Problem(NamedTuple):
    """`detail` is for the model, which gets one chance to mend it."""

    check: Failed
    detail: str


@dataclass(frozen=True)
class Found:
    """`value` is `written`'s, after the operations that the model named."""

    value: Decimal
    written: Written
    evidence: Evidence


@dataclass
class Grounding:
    """Looks up the quotes of one answer, and keeps what was used and what was wrong."""

    excerpt: Excerpt
    problems: list[Problem] = field(default_factory=list)
    amounts: list[Written] = field(default_factory=list)
    quoted: list[Span] = field(default_factory=list)
    operands: list[Span] = field(default_factory=list)  # the quotes of the operations that were applied
    explained: list[Span] = field(default_factory=list)  # quotes that account for every number inside them

    def fail(self, detail: str, check: Failed = "grounding") -> None:
        if Problem(check, detail) not in self.problems:
            self.problems.append(Problem(check, detail))

    def places(self, quote: str) -> list[Span]:
        """The places that the model was shown come first."""
        found = self.excerpt.source.find(quote)
        if not found:
            self.fail(f'"{quote}" is not in the source; copy its words exactly')
        return sorted(found, key=lambda span: not self.excerpt.shows(span))

    def quote(self, quote: str, *, explains: bool = False) -> Evidence | None:
        places = self.places(quote)
        (self.explained if explains else self.quoted).extend(places)
        return self.excerpt.source.evidence(places[0]) if places else None

    def amount(self, stated: Stated | None, sort: Sort = "plain") -> Found | None:
        if stated is None or not (found := self.written(stated.quote, stated.value, sort)):
            return None
        value: Decimal | None = found.value
        for step in stated.then:
            value = None if value is None else self.apply(step, value)
        return None if value is None else Found(value, found.written, found.evidence)

    def apply(self, step: Step, value: Decimal) -> Decimal | None:
        if not (operand := self.written(step.quote, step.value, "percent" if "percent" in step.operation else "any")):
            return None
        self.operands.append(self.quoted[-1])
        result = _operate(step.operation, Fraction(value), Fraction(operand.value))
        if result is None or not 0 <= result < 10**15:
            self.fail(f"{plain(value)} {step.operation} {step.value} gives no usable amount")
            return None
        return to_decimal(result)

    def written(self, quote: str, value: str, sort: Sort) -> Found | None:
        source, places = self.excerpt.source, self.places(quote)
        for place in places:
            for written in readings(source, place):
                if written.value == Decimal(value) and _is_of(sort, written):
                    self.amounts.append(written)
                    self.quoted.append(place)
                    whole = Span(min(place.start, written.start), max(place.end, written.end))
                    return Found(written.value, written, source.evidence(whole))
        if places:
            held = ", ".join(plain(each.value) + "%" * each.percent for each in amounts_near(source, places[0]))
            self.fail(
                f'"{quote}" holds {held or "no number"}, which is not the {value} that this field was given; '
                "quote the words that state it, or leave it out"
            )
        return None


def _is_of(sort: Sort, written: Written) -> bool:
    return {"plain": not written.percent, "percent": not written.currency, "any": True}[sort]


def _operate(operation: Operation, value: Fraction, operand: Fraction) -> Fraction | None:
    return {
        "plus": value + operand,
        "minus": value - operand,
        "times": value * operand,
        "divided_by": value / operand if operand else None,
        "percent_more": value * (1 + operand / 100),
        "percent_off": value * (1 - operand / 100),
    }[operation]

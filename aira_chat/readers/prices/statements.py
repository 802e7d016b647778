"""What one clause of a price rule says."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from typing import Literal

from aira_chat.language.stems import stems
from aira_chat.readers.prices.asides import SEPARATORS
from aira_chat.readers.prices.sentences import Sentence
from aira_chat.readers.prices.tokens import Token, tags_of
from aira_chat.schemas.evidence import Evidence

Kind = Literal[
    "fee",
    "setup",
    "rate",  # a price of usage, or of one tier
    "minimum",
    "cap",
    "discount",
    "amount",  # a price with nothing to say what it is for
    "allowance",
    "least",  # a minimum quantity
    "phase",
    "example",
    "denial",  # "sem mensalidade"
    "cue",  # a period, currency, tier mode or rounding that stands alone
    "heading",  # names the metric of the lines below
    "remark",  # words with no amount, which may or may not qualify the price
    "leftover",
]
PRICED = ("fee", "setup", "rate", "minimum", "cap", "discount", "amount")
_DENIES = {"fee": "fee", "product": "fee", "included": "allowance", "grace": "phase", "usage": "rate"}
_DENIES |= {tag: tag for tag in ("setup", "minimum", "cap", "discount", "overage")}
_NOUNS = ("word", "unit", "product")
_COUNTING = ("apiece", "base", "pack", "quantity", "range")


@dataclass(eq=False)
class Statement:
    """`label` is the unknown words just before the price, as in "Boleto a R$ 1,60 cada".

    `left_out` is set on a statement that was read but kept out of the plan, and names the question that says why.
    """

    kind: Kind
    sentence: Sentence
    tokens: Sequence[Token]
    label: str = ""
    left_out: str = ""

    @cached_property
    def tags(self) -> set[str]:
        return tags_of(self.tokens)

    def token(self, *tags: str) -> Token | None:
        return next((token for token in self.tokens if token.tag in tags), None)

    def number(self, *tags: str) -> Decimal:
        token = self.token(*tags)
        return token.value if token and token.value is not None else Decimal(0)

    @property
    def price(self) -> Decimal:
        return self.number("money", "percent")

    @property
    def anchor(self) -> Token:
        """Its price, or else its first token."""
        return self.token("money", "percent") or self.tokens[0]

    @property
    def currency(self) -> str:
        return self.anchor.note if self.anchor.tag == "money" else ""

    @property
    def names_a_unit(self) -> bool:
        return bool(self.tags & {"apiece", "each", "pack", "percent"})

    @property
    def denied(self) -> str:
        """The kind of statement that a denial rules out, or "overage"."""
        kinds = [_DENIES[token.tag] for token in self.tokens if token.tag in _DENIES]
        return kinds[0] if kinds and "rollover" not in self.tags else ""

    @cached_property
    def stems(self) -> set[str]:
        """Those of every word in it that could name a thing."""
        nouns = [token.noun or token.text for token in self.tokens if token.noun or token.tag in _NOUNS]
        return {stem for noun in [*nouns, self.sentence.item] for stem in stems(noun)}

    @property
    def nouns(self) -> list[str]:
        """What the clause says it counts, the unit of the price first."""
        return [token.noun for tag in _COUNTING for token in self.tokens if token.tag == tag and token.noun]

    @property
    def whole(self) -> "Statement":
        """The same statement, with all the words of its sentence."""
        return replace(self, tokens=self.sentence.tokens)

    def as_left_out(self, why: str) -> "Statement":
        return replace(self, kind="leftover", left_out=why)

    @property
    def evidence(self) -> Evidence:
        if self.sentence.in_table:
            return self.sentence.evidence
        words = [token for token in self.tokens if token.tag not in (*SEPARATORS, "taken")] or self.tokens
        return self.sentence.source.evidence(min(word.start for word in words), max(word.end for word in words))

    @property
    def quote(self) -> str:
        return " ".join(self.evidence.quote.split())


def of_kind(statements: Sequence[Statement], *kinds: str) -> list[Statement]:
    return [statement for statement in statements if statement.kind in kinds]

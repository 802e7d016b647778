"""The evidence and the questions that a reading gathers as it goes."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from pydantic import JsonValue

from aira_chat.messages import listed, money, number, say
from aira_chat.readers.prices.statements import Statement
from aira_chat.schemas.edits import Edit, Option, Question
from aira_chat.schemas.evidence import Evidence
from aira_chat.schemas.fields import MONTHS

_LONGEST_QUOTE = 240


def quoted(evidence: Evidence) -> str:
    text = " ".join(evidence.quote.split())
    return text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE]}…"


def option(label: str, edits: dict[str, JsonValue], words: str = "") -> Option:
    return Option(label=label, words=words.split(), edits=[Edit(path=at, value=value) for at, value in edits.items()])


def priced(statement: Statement, amount: Decimal | None = None) -> str:
    """The statement's price, or another amount in its currency, as the operator reads it."""
    amount = statement.price if amount is None else amount
    return f"{number(amount)}%" if statement.anchor.tag == "percent" else money(amount, statement.currency or "BRL")


def unit_label(value: str) -> str:
    """An interval in the operator's words, or a currency's code."""
    return say(f"prices.{value}") if value in MONTHS else value


@dataclass
class Notes:
    evidence: dict[str, Evidence] = field(default_factory=dict)
    questions: list[Question] = field(default_factory=list)
    _asked: set[str] = field(default_factory=set)

    def saw(self, path: str, statement: Statement) -> None:
        self.evidence[path] = statement.evidence

    def price(self, path: str, statement: Statement) -> Decimal:
        """The statement's price, to be put at `path`. A price that can be read two ways is asked about."""
        self.saw(path, statement)
        token = statement.token("money", "percent")
        if token and token.rival is not None:
            readings = [
                option(priced(statement, value), {path: str(value)}) for value in (statement.price, token.rival)
            ]
            self.ask(
                "prices.two_readings", statement, path, readings, amounts=listed((r.label for r in readings), "or")
            )
        return statement.price

    def ask(
        self, key: str, about: Statement, path: str | None = None, options: Sequence[Option] = (), **values: object
    ) -> None:
        evidence = about.sentence.evidence
        question = Question.of(
            key, path=path, options=list(options), evidence=evidence, quote=quoted(evidence), **values
        )
        if question.text not in self._asked:
            self._asked.add(question.text)
            self.questions.append(question)

    def leftover(self, statement: Statement, path: str | None = None) -> None:
        """Quotes what was not understood, and lets the operator say that it does not matter."""
        text = statement.sentence.source.page.text
        if statement.kind == "leftover":
            parts = [
                token.text if statement.sentence.in_table else text[token.start : token.end]
                for token in statement.tokens
            ]
            pieces = list(dict.fromkeys(" ".join(part.split()) for part in parts))[:6]
        else:
            pieces = [quoted(statement.evidence)]
        key = "prices.leftover" if statement.kind == "leftover" else "prices.unplaced"
        self.ask(key, statement, path, [no_effect()], words=listed(f"“{piece}”" for piece in pieces))


def no_effect() -> Option:
    return option(say("prices.no_effect"), {}, say("prices.no_effect_words"))

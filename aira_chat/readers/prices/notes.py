"""The evidence and the questions that a reading gathers as it goes."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import takewhile

from pydantic import JsonValue

from aira_chat.messages import listed, money, number, say
from aira_chat.readers.prices.asides import SEPARATORS
from aira_chat.readers.prices.statements import Statement
from aira_chat.readers.prices.tokens import tagset
from aira_chat.schemas.edits import Edit, Option, Question
from aira_chat.schemas.evidence import Evidence
from aira_chat.schemas.fields import MONTHS

_LONGEST_QUOTE = 240
_SMALL_WORDS = tagset("not if or but only qualifier per upto under above during all next former")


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
    _asked: set[tuple[str, str | None]] = field(default_factory=set)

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
        if (question.text, path) not in self._asked:
            self._asked.add((question.text, path))
            self.questions.append(question)

    def leftover(self, statement: Statement, path: str | None = None) -> None:
        """Quotes what was not understood, and lets the operator say that it does not matter."""
        phrase = _phrase_around(statement) if statement.kind == "leftover" else ""
        if phrase and len(phrase) < 0.8 * len(quoted(statement.sentence.evidence)):
            self.ask("prices.leftover", statement, path, [no_effect()], words=phrase)
        else:
            self.ask("prices.unplaced", statement, path, [no_effect()])


def _phrase_around(leftover: Statement) -> str:
    """From the first unread word to the last; a small word such as "não" or "se" brings the rest of its clause."""
    sentence, last = leftover.sentence, max(leftover.tokens, key=lambda token: token.end)
    if sentence.in_table:
        return ""
    start, end = min(token.start for token in leftover.tokens), last.end
    if last.tag in _SMALL_WORDS:
        following = (word for word in sentence.words if word.start >= last.end)
        end = max((word.end for word in takewhile(lambda word: word.tag not in SEPARATORS, following)), default=end)
    return quoted(sentence.source.evidence(start, end))


def no_effect() -> Option:
    return option(say("prices.no_effect"), {}, say("prices.no_effect_words"))

"""The evidence and the questions that a reading gathers as it goes."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import takewhile

from pydantic import JsonValue

from aira_chat.language.words import excerpt
from aira_chat.messages import listed, money, number, say
from aira_chat.readers.prices.asides import SEPARATORS
from aira_chat.readers.prices.statements import Statement
from aira_chat.readers.prices.tokens import tagset
from aira_chat.schemas.drafts import PlanDraft
from aira_chat.schemas.edits import Edit, Option, Question
from aira_chat.schemas.evidence import Evidence

_SMALL_WORDS = tagset("not if or but only qualifier per upto under above during all next former")


def quoted(evidence: Evidence) -> str:
    return excerpt(evidence.quote)


def option(label: str, edits: dict[str, JsonValue], words: str = "") -> Option:
    return Option(label=label, words=words.split(), edits=[Edit(path=at, value=value) for at, value in edits.items()])


def one_of(path: str, stated: Sequence[tuple[str, Decimal, Statement]]) -> list[Option]:
    """An option for each label and value. Picking one dismisses the statements of the other values."""
    options = {label: option(label, {path: str(value)}) for label, value, _ in stated}
    for label, choice in options.items():
        choice.edits += [edit for name, _, other in stated if name != label for edit in dismiss(other).edits]
    return list(options.values())


def priced(statement: Statement, amount: Decimal | None = None) -> str:
    """The statement's price, or another amount in its currency, as the operator reads it."""
    amount = statement.price if amount is None else amount
    return f"{number(amount)}%" if statement.anchor.tag == "percent" else money(amount, statement.currency or "BRL")


@dataclass
class Notes:
    """`placed` holds the statements whose values went into the draft, and `doubted` those that were not understood."""

    evidence: dict[str, Evidence] = field(default_factory=dict)
    questions: list[Question] = field(default_factory=list)
    placed: set[Statement] = field(default_factory=set)
    doubted: dict[Statement, str] = field(default_factory=dict)
    _asked: set[tuple[str, str | None]] = field(default_factory=set)

    def saw(self, path: str, statement: Statement) -> None:
        self.evidence[path] = statement.evidence
        self.placed.add(statement)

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

    def leftover(self, statement: Statement, path: str | None = None, why: str = "") -> None:
        """Quotes what is not in the plan, and lets the operator go on without it."""
        part = _part(statement)
        is_a_part = statement.kind == "leftover" and 0 < len(part) < 0.8 * len(quoted(statement.sentence.evidence))
        self.doubted[statement] = why = why or statement.left_out or ("leftover" if is_a_part else "unplaced")
        self.ask(f"prices.{why}", statement, path, [dismiss(statement)], words=part or statement.quote)


def _part(leftover: Statement) -> str:
    """From the first unread word to the last; a small word such as "não" or "se" brings the rest of its clause."""
    sentence, last = leftover.sentence, max(leftover.tokens, key=lambda token: token.end)
    if sentence.in_table:
        return ""
    if leftover.left_out or leftover.kind != "leftover":
        return quoted(leftover.evidence)
    start, end = min(token.start for token in leftover.tokens), last.end
    if last.tag in _SMALL_WORDS:
        following = (word for word in sentence.words if word.start >= last.end)
        end = max((word.end for word in takewhile(lambda word: word.tag not in SEPARATORS, following)), default=end)
    return quoted(sentence.source.evidence(start, end))


def dismiss(statement: Statement) -> Option:
    return Option.dismissing(statement.sentence.evidence, part=_part(statement))


def as_unit_prices(
    draft: PlanDraft, amount: Statement, amounts: Sequence[Statement]
) -> tuple[str | None, list[Option]]:
    """For the first named amount, an option that makes them all unit prices; for the others, the path that it fills."""
    named = {each: name for each in amounts if (name := each.sentence.item or each.label)}
    paths = {each: f"charges.{at}" for at, each in enumerate(named, len(draft.charges))}
    if amount is not next(iter(named), None):
        return paths.get(amount), []
    charges: dict[str, JsonValue] = {
        paths[each]: {"metric": name.lower(), "tiers": [{"unit_price": str(each.price)}]}
        for each, name in named.items()
    }
    prices = listed(say("prices.each", amount=priced(each), item=name.lower()) for each, name in named.items())
    return None, [option(prices, charges, say("prices.each_words"))]

"""The clauses that hold a price. What a clause says follows from the tokens in it, in whatever order they come."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile

from aira_chat.readers.prices.asides import SEPARATORS
from aira_chat.readers.prices.coverage import BESIDE_A_PRICE, is_a_billing_period
from aira_chat.readers.prices.sentences import Sentence
from aira_chat.readers.prices.statements import Kind, Statement
from aira_chat.readers.prices.tokens import Token, tags_of, tagset

# The first kind with one of its tags in the clause.
_KINDS: tuple[tuple[Kind, set[str]], ...] = (
    ("rate", tagset("percent")),
    ("minimum", tagset("minimum")),
    ("cap", tagset("cap")),
    ("setup", tagset("setup once")),
    ("rate", tagset("apiece each range pack overage package")),
    ("fee", tagset("fee period product.recurring")),
)
# What each kind accounts for. Any other token that counts is a leftover.
_FITS: dict[Kind, set[str]] = {
    "fee": tagset("fee period"),
    "setup": tagset("setup once fee.plain"),
    "rate": tagset("fee period apiece each base range pack overage"),
    "minimum": tagset("minimum period fee"),
    "cap": tagset("cap period overage.plain"),
    "discount": tagset("discount fee period all base"),
    "phase": tagset("discount fee period.month all opening duration during per"),
    "amount": set(),
}
_ONE_EACH = ("apiece", "range", "pack", "base", "opening", "duration")
_CUT_FIRST = ("taken", "semicolon", "plus", "and", "with", "comma", "or", "cap")
_BREAKS = SEPARATORS | {"taken"}
_PLURAL_VERB = re.compile(r"[a-zà-ú]+(?:am|[^g]em)")
_PAYABLE = {"plus": tagset("word unit usage product pay"), "and": tagset("unit usage product pay fee setup")}


def priced_statements(sentence: Sentence, tokens: list[Token]) -> Iterator[Statement]:
    for clause in _clauses(tokens):
        prices = _prices_in(clause)
        if len(prices) > 1:
            yield Statement("leftover", sentence, [clause[at] for at in prices])
        else:
            yield from _statements(sentence, clause, prices[0])


def _prices_in(tokens: Sequence[Token]) -> list[int]:
    return [at for at, token in enumerate(tokens) if token.tag in ("money", "percent")]


def _clauses(tokens: list[Token]) -> Iterator[list[Token]]:
    """One clause a price, cut at the strongest separator between each two."""
    start = 0
    for one, other in pairwise(_prices_in(tokens)):
        between = [token.tag for token in tokens[one:other]]
        if cut := next((tag for tag in _CUT_FIRST if tag in between), None):
            yield tokens[start : one + between.index(cut)]
            start = one + between.index(cut)
    yield tokens[start:]


def _statements(sentence: Sentence, clause: list[Token], price: int) -> Iterator[Statement]:
    before, after = _reach(clause[:price][::-1])[::-1], _reach(clause[price + 1 :])
    strays = set(_strays(clause, price, range(price - len(before), price + 1 + len(after))))
    own = [token for token in clause if token not in strays]
    kind = _kind(tags_of(own))
    fits = _FITS[kind] | {"money", "percent", "currency", "was"}
    if before and before[-1].tag in ("for", "to", "was"):
        fits |= {"change.move"}  # "sobe para R$ 50" gives the new price; "sobe R$ 50" does not
    repeated = [token for tag in _ONE_EACH for token in [token for token in clause if token.tag == tag][1:]]
    unfit = [token for token in clause if token.names & BESIDE_A_PRICE and not token.names & fits]
    yield Statement(kind, sentence, own, label_of(before))
    if leftovers := sorted({*strays, *repeated, *unfit}, key=lambda token: token.start):
        yield Statement("leftover", sentence, leftovers)
    if "included" in (tags := [token.tag for token in clause]):
        yield Statement("remark", sentence, clause[tags.index("included") :])


def _kind(tags: set[str]) -> Kind:
    if {"discount", "percent"} <= tags:
        return "phase" if tags & {"opening", "duration"} else "discount"
    return next((kind for kind, telling in _KINDS if tags & telling), "amount")


def _until_a_break(tokens: Sequence[Token]) -> list[Token]:
    return list(takewhile(lambda token: token.tag not in _BREAKS, tokens))


def _reach(tokens: Sequence[Token]) -> list[Token]:
    """Outwards from a price as far as a separator; past a comma too, if no word there could own what follows."""
    near = _until_a_break(tokens)
    rest = tokens[len(near) :]
    beyond = _until_a_break(rest[1:])
    if rest and rest[0].tag == "comma" and not tags_of(beyond) & {"word", "pay.verb", "included"}:
        return [*near, rest[0], *beyond]
    return near


def _strays(clause: list[Token], price: int, near: range) -> Iterator[Token]:
    """Tokens that share the price's clause, but may well be about something else."""
    near_tags = tags_of(clause[at] for at in near)
    next_break = price + 1 + len(_until_a_break(clause[price + 1 :]))
    for at, token in enumerate(clause):
        if token.tag in ("apiece", "each"):
            # "R$ 500 mensais por boleto" may only say how it is paid.
            is_stray = at not in near or (
                token.note == "means" and "period" in near_tags and "overage" not in near_tags
            )
        elif token.tag == "setup" and at < price and _says_the_same(clause[at + 1 : price]):
            is_stray = False  # "ativação (única): R$ 900"
        elif token.tag in ("minimum", "cap", "setup"):
            is_stray = at not in near or at >= next_break  # "R$ 500 por mês, e tem um mínimo"
        elif token.tag == "overage" and at > price:
            is_stray = at not in near and not near_tags & {
                "apiece",
                "each",
                "pack",
                "percent",
            }  # "e o excedente à parte"
        elif token.tag == "period":
            is_stray = at not in near and token.note != "month" and not is_a_billing_period(clause, at)
        elif token.tag == "word":
            is_stray = at == price - 1 and bool(_PLURAL_VERB.fullmatch(token.text))  # "repassam R$ 3 por boleto"
        elif token.tag in _PAYABLE and at > price:
            yield from _unpriced_item(clause[at:])
            continue
        else:
            is_stray = token.tag == "but" and at > price
        if is_stray:
            yield token


def _says_the_same(tokens: list[Token]) -> bool:
    return {token.tag for token in tokens} - {"comma", "colon", "pay", "of"} in ({"once"}, {"setup"})


def _unpriced_item(tokens: list[Token]) -> list[Token]:
    """Something else to pay, with no price of its own: the end of "R$ 900 por mês mais comissão"."""
    item = _until_a_break(tokens[1:])
    tags = tags_of(item)
    is_explained = tags & {"aside", "included", "unlimited", "period", "estimate"}
    return [tokens[0], *item] if tags & _PAYABLE[tokens[0].tag] and not is_explained else []


def label_of(tokens: Sequence[Token]) -> str:
    """The last run of unknown words, if it is short enough to be a name."""
    nouns = ("word", "unit", "product")
    last = max((at for at, token in enumerate(tokens) if token.tag in nouns), default=-1)
    run = list(takewhile(lambda token: token.tag in (*nouns, "of"), reversed(tokens[: last + 1])))
    while run and run[-1].tag == "of":
        run.pop()
    return " ".join(token.text for token in reversed(run)) if len(run) <= 4 else ""

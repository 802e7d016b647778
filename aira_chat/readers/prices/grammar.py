"""A sentence to statements. A token that matters and fits no statement is a leftover, and so a question."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile

from aira_chat.readers.prices.asides import SEPARATORS
from aira_chat.readers.prices.patterns import Match, Pattern
from aira_chat.readers.prices.sentences import Sentence
from aira_chat.readers.prices.statements import Kind, Statement
from aira_chat.readers.prices.tokens import Token, tags_of

AMOUNTS = {"money", "percent", "number", "ordinal", "quantity", "range", "pack"}
PRICE_WORDS = {"alarm.price", "alarm.", "included.noun", "free", "overage.plain", "minimum", "cap", "discount", "grace"}
PRICE_WORDS |= {"rollover", "greater", "tax", "setup"}
_ALWAYS = AMOUNTS | PRICE_WORDS | {"alarm", "fee", "unused", "opening", "package", "rounding", "mode", "remove", "sign"}
# These are everyday words, which count only in a sentence that states something of the price.
_BESIDE_A_PRICE = _ALWAYS | {
    "not",
    "if",
    "or",
    "once",
    "period",
    "time",
    "duration",
    "date",
    "during",
    "about",
    "apiece",
}
_BESIDE_A_PRICE |= {"each", "per", "upto", "under", "above", "onward", "next", "overage", "all", "base", "qualifier"}
_BESIDE_A_PRICE |= {"change.move", "currency", "was", "former"}

_FITS: dict[Kind, set[str]] = {
    "fee": {"fee", "period"},
    "setup": {"setup", "once", "fee.plain"},
    "rate": {"fee", "period", "apiece", "each", "base", "range", "pack", "overage"},
    "minimum": {"minimum", "period", "fee"},
    "cap": {"cap", "period", "overage.plain"},
    "discount": {"discount", "fee", "period", "all", "base"},
    "phase": {"discount", "fee", "period.month", "all", "opening", "duration", "during"},
    "amount": set(),
}
_PLURAL_VERB = re.compile(r"[a-zà-ú]+(?:am|[^g]em)")  # "eles repassam R$ 3 por boleto" may be no price of ours
_NAME_TAGS = ("word", "unit", "of", "dash")
_ONE_EACH = ("apiece", "range", "pack", "base", "opening", "duration")
_CUT_FIRST = ("semicolon", "plus", "and", "with", "comma", "or")

_GLUE = "[filler of the colon dash to in for pay]{0,5}"
_DENIABLE = "[fee setup minimum cap included discount overage rollover grace product]"
_AMOUNT = "[quantity number range]"
_STRETCH = "[opening duration]"
_TIDYING = [
    (Pattern(source), tag)
    for source, tag in (
        (f"tax {_GLUE} included | included {_GLUE} (all the?)? tax", "taken"),
        ("if (?= [filler the usage]{0,2} [overage range])", "filler"),
        (f"(?<=overage) [the to of]{{0,2}} included (?! {_GLUE} {_AMOUNT})", "filler"),
        ("(?<=[word unit]) only $ | from (?=money) | (?<=[money period]) [the to] product", "qualifier"),
        ("(?<=[apiece each]) for (?= the? [word unit])", "qualifier"),
        ("only (?= [in if for with to] [the]? [word unit period time])", "qualifier"),
        ("(?<= [money percent period apiece each]) in (?= the? [word unit time])", "qualifier"),
        ("per (?= money) | all (?= [the invoice period]) | (?<=[word filler]) or (?=word) | number party", "filler"),
    )
]
_STANDALONE: list[tuple[Pattern, Kind]] = [
    (Pattern(source), kind)  # type: ignore[misc]
    for source, kind in (
        (f"(fee {_GLUE})? [free grace] {_GLUE} (fee {_GLUE})? [during per]? the? {_STRETCH}", "phase"),
        (f"not {_GLUE} fee {_GLUE} [during per]? the? {_STRETCH}", "phase"),
        (f"{_STRETCH} comma? {_GLUE} ((fee {_GLUE})? [free grace] ({_GLUE} fee)? | not {_GLUE} fee)", "phase"),
        (
            f"(unused [filler of the word unit included period]{{0,4}})? not {_GLUE} rollover ([for to] the? next? time next?)?",
            "denial",
        ),
        (f"[not remove free] {_GLUE} {_DENIABLE} (period | fee | pay | not (?! {_GLUE} {_DENIABLE}))*", "denial"),
        (f"setup {_GLUE} [free remove] | [setup fee minimum cap] colon not filler? $", "denial"),
        (f"not {_GLUE} (usage pay? | pay apiece)", "denial"),
        ("(fraction [filler of the word unit pay]{0,5})? rounding", "cue"),
        ("mode (the? [word unit])?", "cue"),
        (
            f"included [filler of the colon dash for period change word unit]{{0,7}}? was? {_AMOUNT} period? included? apiece?",
            "allowance",
        ),
        (
            f"{_AMOUNT} period? apiece? [filler colon dash pay in the]{{0,3}} [included free] period? apiece? (?! {_GLUE} {_AMOUNT})",
            "allowance",
        ),
        (f"free {_GLUE} {_AMOUNT} period? apiece?", "allowance"),
        ("(?<= [money period fee]) comma? with [quantity range] period? apiece? (?! colon? money)", "allowance"),
        ("minimum [filler of colon period pay change for was]{0,4} quantity period?", "least"),
    )
]


def statements_in(sentence: Sentence) -> list[Statement]:
    if example := _example(sentence):
        return [example]
    tokens = sentence.tokens
    for pattern, tag in _TIDYING:
        tokens = pattern.replace(tokens, lambda match, tag=tag: [_stand_in(match, tag)])  # type: ignore[misc]
    found: list[Statement] = []
    for pattern, kind in _STANDALONE:
        tokens = pattern.replace(
            tokens, lambda match, kind=kind: _take(Statement(kind, sentence, match.tokens), match, found)
        )  # type: ignore[misc]
    if tags_of(tokens) & {"money", "percent"}:
        found += [statement for clause in _clauses(tokens) for statement in _priced(sentence, clause)]
    else:
        found += _unpriced(sentence, tokens, found)
    return found if sentence.in_table else sorted(found, key=lambda statement: _anchor(statement).start)


def _anchor(statement: Statement) -> Token:
    return statement.token("money", "percent") or statement.tokens[0]


def _stand_in(match: Match, tag: str) -> Token:
    return Token(tag, match.tokens[0].start, match.tokens[-1].end, " ".join(token.text for token in match.tokens))


def _take(statement: Statement, match: Match, found: list[Statement]) -> list[Token] | None:
    if statement.kind == "denial" and statement.tags & {"included.verb", "overage.then"}:
        return None  # "não inclui" denies something else
    if statement.kind == "phase" and not statement.number("opening", "duration"):
        return None
    found.append(statement)
    return [_stand_in(match, "taken")]


def _example(sentence: Sentence) -> Statement | None:
    """ "Por exemplo, 1.500 boletos dão R$ 1.499,00". Rating the plan will check it."""
    counts = [token for token in sentence.tokens if token.tag == "quantity"]
    totals = [token for token in sentence.tokens if token.tag == "money"]
    opens_with_it = "example" in tags_of(sentence.tokens[:3])
    if not (opens_with_it and counts and totals) or sentence.tags & {"range", "percent", "minimum", "cap", "discount"}:
        return None
    return Statement("example", sentence, [*counts, totals[-1]])


def _clauses(tokens: list[Token]) -> Iterator[list[Token]]:
    """One clause a price, cut at the strongest separator between each two."""
    prices = [index for index, token in enumerate(tokens) if token.tag in ("money", "percent")]
    start = 0
    for one, other in pairwise(prices):
        between = [token.tag for token in tokens[one:other]]
        if cut := next((tag for tag in ("taken", *_CUT_FIRST) if tag in between), None):
            yield tokens[start : one + between.index(cut)]
            start = one + between.index(cut)
    yield tokens[start:]


def _kind(tags: set[str]) -> Kind:
    if {"discount", "percent"} <= tags:
        return "phase" if tags & {"opening", "duration"} else "discount"
    if "percent" in tags:
        return "rate"
    for tag, kind in (("minimum", "minimum"), ("cap", "cap"), ("setup", "setup"), ("once", "setup")):
        if tag in tags:
            return kind  # type: ignore[return-value]
    if tags & {"apiece", "each", "range", "pack", "overage", "package"}:
        return "rate"
    return "fee" if tags & {"fee", "period", "product.recurring"} else "amount"


def _priced(sentence: Sentence, clause: list[Token]) -> Iterator[Statement]:
    prices = [index for index, token in enumerate(clause) if token.tag in ("money", "percent")]
    if len(prices) > 1:
        yield Statement("leftover", sentence, [clause[index] for index in prices])
        return
    own = _own_part(clause, prices[0])
    # A unit in another part of the clause may be that of something else: "R$ 500 por mês, pagos por boleto".
    strays = [token for token in clause if token.tag in ("apiece", "each") and token not in own]
    strays += _other_items(clause, prices[0]) + [token for token in clause[prices[0] :] if token.tag == "but"]
    strays += [
        token for token in clause[: prices[0]][-1:] if token.tag == "word" and _PLURAL_VERB.fullmatch(token.text)
    ]
    if "period" in tags_of(own):  # and so may a way to pay: "R$ 500 mensais por boleto"
        strays += [
            token for token in own if token.tag == "apiece" and token.note == "means" and "overage" not in tags_of(own)
        ]
    kind = _kind(tags_of(token for token in clause if token not in strays))
    fits = _FITS[kind] | {"money", "percent", "currency"} | {"was"}
    if prices[0] and clause[prices[0] - 1].tag in ("for", "to", "was"):
        fits |= {"change.move"}  # "sobe para R$ 50" gives the new price; "sobe R$ 50" does not
    repeated = [token for tag in _ONE_EACH for token in [token for token in clause if token.tag == tag][1:]]
    unfit = [token for token in clause if token.names & _BESIDE_A_PRICE and not token.names & fits]
    yield Statement(
        kind, sentence, [token for token in clause if token not in strays], label_of(own, clause[prices[0]])
    )
    if leftovers := sorted({*strays, *repeated, *unfit}, key=lambda token: token.start):
        yield Statement("leftover", sentence, leftovers)
    if "included" in tags_of(clause):
        yield Statement("remark", sentence, clause[[token.tag for token in clause].index("included") :])


def _other_items(clause: list[Token], price: int) -> list[Token]:
    """Something else to pay, named beside the price but with none of its own: "R$ 900 por mês mais comissão"."""
    tags = [token.tag for token in clause]
    joins = [index for index, tag in enumerate(tags) if tag in ("plus", "and") and index > price]
    for join in joins:
        item = list(takewhile(lambda token: token.tag not in (*SEPARATORS, "taken"), clause[join + 1 :]))
        named = tags_of(item) & (
            {"word", "unit", "usage", "product", "pay"}
            if tags[join] == "plus"
            else {"unit", "usage", "product", "pay", "fee", "setup"}
        )
        if named and not tags_of(item) & {"aside", "included", "unlimited", "period", "estimate"}:
            return [clause[join], *item]
    return []


def _own_part(clause: list[Token], price: int) -> list[Token]:
    """The tokens that no separator parts from the price. Commas count only after a word that could own a unit."""

    def reach(tokens: Sequence[Token]) -> list[Token]:
        near = list(takewhile(lambda token: token.tag not in (*SEPARATORS, "taken"), tokens))
        rest = tokens[len(near) :]
        if rest and rest[0].tag == "comma":
            beyond = list(takewhile(lambda token: token.tag not in (*SEPARATORS, "taken"), rest[1:]))
            if not tags_of(beyond) & {"word", "pay.verb", "included"}:
                return [*near, rest[0], *beyond]
        return near

    return [*reversed(reach(clause[:price][::-1])), clause[price], *reach(clause[price + 1 :])]


def label_of(tokens: Sequence[Token], price: Token | None = None) -> str:
    """The last run of unknown words before the price, if it is short enough to be a name."""
    run: list[Token] = []
    for before, token in pairwise([None, *takewhile(lambda token: token is not price, tokens)]):
        if token and token.tag in ("word", "unit", "product"):
            linked = before is not None and before.tag == "of" and bool(run) and run[-1].end + 2 >= before.start
            run = (
                [*run, before, token] if linked and before else [*run, token] if run and run[-1] is before else [token]
            )
    return " ".join(token.text for token in run) if len(run) <= 4 else ""


def _unpriced(sentence: Sentence, tokens: list[Token], found: list[Statement]) -> Iterator[Statement]:
    tags = tags_of(tokens)
    kinds = {statement.kind for statement in found}
    is_heading = sentence.words[-1].tag == "colon"
    cues = [
        token for token in tokens if token.tag == "currency" or (token.tag == "period" and _sets_period(token, tokens))
    ]
    if cues:
        yield Statement("cue", sentence, cues)
    if is_heading and not kinds - {"cue"}:
        yield Statement(
            "heading", sentence, tokens, label_of(list(takewhile(lambda token: token.tag in _NAME_TAGS, tokens)))
        )
    counts = _BESIDE_A_PRICE if kinds - {"cue"} else _ALWAYS
    if kinds == {"cue"} or cues:
        counts = counts | {"not", "if", "or", "qualifier", "date", "duration"}
    counts = counts - {"fee", "apiece", "each"} if is_heading else counts
    leftovers = [token for token in tokens if token.names & counts and token not in cues]
    if not (found or cues or is_heading or "aside" in tags or "estimate" in tags):
        leftovers += _vague_prices(tokens, tags)
    if leftovers:
        yield Statement("leftover", sentence, sorted(set(leftovers), key=lambda token: token.start))
    elif not (is_heading or "cue" in kinds):
        yield Statement("remark", sentence, tokens)


def _sets_period(period: Token, tokens: list[Token]) -> bool:
    """ "Cobrança trimestral" and a bare "(mensal)" do; "relatório trimestral" does not."""
    at = tokens.index(period)
    near = [token for token in tokens[max(at - 4, 0) : at] if token.tag not in ("filler", "of", "the")]
    if near and near[-1].tag == "contract":
        return False
    if period.note == "other":
        return bool(tags_of(near[-2:]) & {"pay", "invoice"})
    return (
        period.note == "month" or not near or near[-1].tag != "word" or bool(tags_of(near) & {"pay", "invoice", "plan"})
    )


def _vague_prices(tokens: list[Token], tags: set[str]) -> list[Token]:
    """Talk of charging with no amount: "visitas são cobradas conforme tabela", "o preço é por loja"."""
    priced = "pay" in tags or tokens[0].tag in ("apiece", "each") if tokens else False
    hedges = {"apiece", "each", "not", "if", "qualifier", "date", "duration", "during", "above", "upto", "change.move"}
    return [token for token in tokens if "pay.charge" in token.names or (priced and token.names & hedges)]

"""A sentence to statements. A token that matters and fits no statement is a leftover, and so a question."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import takewhile

from aira_chat.readers.prices.coverage import (
    ALWAYS,
    BESIDE_A_PRICE,
    HEDGES,
    is_a_billing_period,
    is_routine,
    vague_prices,
)
from aira_chat.readers.prices.patterns import Build, Match, Pattern, rewrite, rules
from aira_chat.readers.prices.priced import label_of, priced_statements
from aira_chat.readers.prices.sentences import Sentence
from aira_chat.readers.prices.statements import Kind, Statement
from aira_chat.readers.prices.tokens import Token, tags_of

_GLUE = "[filler of the colon dash to in for pay]{0,5}"
_DENIABLE = "[fee setup minimum cap included discount overage rollover grace product]"
_AMOUNT = "[quantity number range]"
_STRETCH = "[opening duration]"
_FOR_A_STRETCH = f"[during per]? the? {_STRETCH}"
_UNUSED = "unused [filler of the word unit included period]{0,4}"
_OF_SOMETHING = "[filler of the colon dash for period change count word unit]{0,7}?"
_OF_THE_FEE = f"([of in for] [the to]? fee (?! {_GLUE} money))?"
_BUT_FOR_USAGE = "(comma? filler{0,3} pay only [the to of]? (usage | overage | [word unit]{1,2}) | comma free $)?"
_A_PART = "[the to of and pay]{0,4} [fee included overage setup minimum cap] period?"
_ASKS_FOR_A_PLAN = {"plan", "name", "apiece", "pay", "filler", "the", "with", "comma"}
_EACH_PERIOD = "period? apiece?"


def _stand_in(tag: str, match: Match) -> list[Token]:
    return [Token(tag, match.tokens[0].start, match.tokens[-1].end, " ".join(token.text for token in match.tokens))]


def _subject_to(match: Match) -> list[Token] | None:
    return _HARMLESS(match) if match.tokens[0].note == "subject" else None


def _not_cumulative(match: Match) -> list[Token] | None:
    """Said of an allowance, "não cumulativa" denies a rollover; it is no tier mode."""
    if "cumulativ" not in match.tokens[-1].text.lower():
        return None
    return match.tokens[:-1] if "quantity" in tags_of(match.tokens) else _TAKEN(match)


def _without_it(match: Match) -> list[Token]:
    return [token for token in match.tokens if token not in match["It"]]


def _past_the_allowance(match: Match) -> list[Token] | None:
    """ "$2 per kg over"."""
    return [replace(match.tokens[0], tag="overage", note="plain")] if match.tokens[0].text == "over" else None


def _after_the_setup(match: Match) -> list[Token] | None:
    """The "then" of "setup of $500, then $99 a month" speaks of time, not of usage."""
    return _without_it(match) if match["It"][0].note == "then" else None


# A `taken` token marks where something was read; a `qualifier` narrows a price in a way that is not read.
_HARMLESS, _TAKEN, _QUALIFIER = (partial(_stand_in, tag) for tag in ("filler", "taken", "qualifier"))
_IN_CONTEXT: list[tuple[Pattern, Build]] = rules(
    (f"tax {_GLUE} included | included {_GLUE} (all the?)? tax ([comma and] [tax pay]){{0,4}}", _TAKEN),
    (f"kept ({_A_PART}){{1,4}} (?= [comma semicolon] | $)", _TAKEN),
    ("included [filler period and comma of quantity]{0,7} mode", _not_cumulative),
    ("(?<=apiece) <It: above> (?= comma | $)", _past_the_allowance),
    ("^ [the to]? word{1,3} filler{0,2} included in the? <It: fee> (?= $ | and filler)", _without_it),
    ("^ of [word product usage] of <It: unit> word? comma [the to] party", _without_it),  # "Pela cessão da máquina,"
    ("(?<=with) number (?= tier) | (?<=mode) comma? only [for to in the word unit of filler]{1,6} tier", _HARMLESS),
    ("(^ | (?<=colon)) of usage (?= comma [the to] party)", _HARMLESS),  # "Pelo uso, a contratante paga"
    ("[setup once] [pay of money comma and]{1,5} <It: overage> (?= comma? money period $)", _after_the_setup),
    ("alarm (?= the? period? [minimum cap])", _subject_to),
    ("if (?= [filler the usage]{0,2} range | [filler the usage count period]{0,3} overage)", _HARMLESS),
    (f"(?<=overage) [the to of filler]{{0,2}} included (?! {_GLUE} {_AMOUNT})", _HARMLESS),
    ("(?<=overage) [the filler] cap (?! of? [money quantity number])", _HARMLESS),  # "que exceder o limite"
    ("per (?=money) | all (?=[invoice period]) | (?<=[word filler]) or (?=word) | number party", _HARMLESS),
    ("only (?= [in if for with to] the? [word unit period time]) | (?<=[word unit]) only $", _QUALIFIER),
    ("(?<=[money percent period apiece each]) in (?= the? [word unit time])", _QUALIFIER),
    ("(?<=[apiece each]) for (?= the? [word unit]) | (?<=word) in usage", _QUALIFIER),
    ("from (?=money) | (?<=[money period]) [the to] product", _QUALIFIER),
)
# Statements with no price in them, taken out before the rest is split into clauses.
_STANDALONE: list[tuple[Pattern, Kind]] = rules(
    (f"(fee {_GLUE})? [free grace] {_GLUE} (fee {_GLUE})? {_FOR_A_STRETCH} {_OF_THE_FEE} {_BUT_FOR_USAGE}", "phase"),
    (f"not {_GLUE} fee {_GLUE} {_FOR_A_STRETCH} {_BUT_FOR_USAGE}", "phase"),
    (
        f"{_STRETCH} comma? {_GLUE} ((fee {_GLUE})? [free grace] ({_GLUE} fee)? | not {_GLUE} fee) {_BUT_FOR_USAGE}",
        "phase",
    ),
    (
        f"(included (?=unused|not))? ({_UNUSED})? not {_GLUE} rollover ([for to] the? next? [time period] next?)?",
        "denial",
    ),
    (f"[not remove free] {_GLUE} {_DENIABLE} (period | fee | pay | not (?! {_GLUE} {_DENIABLE}))*", "denial"),
    (
        f"setup (colon comma)? {_GLUE} [free remove] | [setup fee minimum cap grace discount] colon not filler? $",
        "denial",
    ),
    ("^ fee period? colon not filler? $", "denial"),
    (f"not {_GLUE} (usage pay? | pay apiece)", "denial"),
    ("(fraction [filler of the word unit pay]{0,5})? rounding", "cue"),
    ("mode (the? [word unit])?", "cue"),
    (f"included {_OF_SOMETHING} was? {_AMOUNT} period? included? apiece?", "allowance"),
    (
        f"{_AMOUNT} {_EACH_PERIOD} [filler colon dash pay in the]{{0,3}} [included free] {_EACH_PERIOD}"
        f" (?! {_GLUE} {_AMOUNT})",
        "allowance",
    ),
    (f"free {_GLUE} {_AMOUNT} {_EACH_PERIOD}", "allowance"),
    (f"(?<=[money period fee]) comma? with [quantity range] {_EACH_PERIOD} (?! colon? money)", "allowance"),
    ("^ dash? (range | cap of quantity) period? (in the? word)? (?= semicolon | $)", "allowance"),
    ("minimum [filler of colon period pay change for was]{0,4} quantity period?", "least"),
)


def statements_in(sentence: Sentence) -> list[Statement]:
    if example := _example(sentence):
        return [example]
    if is_routine(sentence.tokens):
        return [Statement("remark", sentence, [*sentence.tokens, Token("taken", sentence.end, sentence.end)])]
    found: list[Statement] = []

    def take(kind: Kind, match: Match) -> list[Token] | None:
        statement = Statement(kind, sentence, match.tokens)
        denies_something_else = kind == "denial" and statement.tags & {"included.verb", "overage.then"}  # "não inclui"
        if denies_something_else or (kind == "phase" and not statement.number("opening", "duration")):
            return None
        found.append(statement)
        return _TAKEN(match)

    tokens = rewrite(sentence.tokens, [*_IN_CONTEXT, *((rule, partial(take, kind)) for rule, kind in _STANDALONE)])
    if tags_of(tokens) & {"money", "percent"}:
        found += priced_statements(sentence, tokens)
    else:
        found += _unpriced(sentence, tokens, {statement.kind for statement in found})
    return found if sentence.in_table else sorted(found, key=lambda statement: statement.anchor.start)


def _example(sentence: Sentence) -> Statement | None:
    """A worked example, such as "por exemplo, 1.500 boletos dão R$ 1.499,00". Rating the plan will check it."""
    counts = [token for token in sentence.tokens if token.tag == "quantity"]
    totals = [token for token in sentence.tokens if token.tag == "money"]
    opens_with_it = "example" in tags_of(sentence.tokens[:3])
    if not (opens_with_it and counts and totals) or sentence.tags & {"range", "percent", "minimum", "cap", "discount"}:
        return None
    return Statement("example", sentence, [*counts, totals[-1]])


def _unpriced(sentence: Sentence, tokens: list[Token], taken: set[Kind]) -> Iterator[Statement]:
    """What is left of a sentence with no price: cues, a heading, leftovers, or a mere remark."""
    cues = [token for at, token in enumerate(tokens) if _is_a_cue(tokens, at)]
    if not taken and {"plan", "apiece"} <= {token.tag for token in tokens} <= _ASKS_FOR_A_PLAN:
        yield Statement("heading", sentence, tokens)  # "um plano que cobra por consulta"
        return
    is_heading = sentence.words[-1].tag == "colon"
    if cues:
        yield Statement("cue", sentence, cues)
    if is_heading and taken <= {"cue"}:
        name = list(takewhile(lambda token: token.tag in ("word", "unit", "of", "dash"), tokens))
        yield Statement("heading", sentence, tokens, label_of(name))
    counts = BESIDE_A_PRICE if taken - {"cue"} else ALWAYS | HEDGES if taken or cues else ALWAYS
    counts = counts - {"fee", "apiece", "each"} if is_heading else counts
    leftovers = {token for token in tokens if token.names & counts} - set(cues)
    if not (taken or cues or is_heading or tags_of(tokens) & {"aside", "estimate"}):
        leftovers.update(vague_prices(tokens))
    if leftovers:
        yield Statement("leftover", sentence, sorted(leftovers, key=lambda token: token.start))
    elif tokens and not (is_heading or "cue" in taken):
        yield Statement(
            "remark", sentence, [replace(token, tag="taken") if token in cues else token for token in tokens]
        )


def _is_a_cue(tokens: list[Token], at: int) -> bool:
    token = tokens[at]
    return token.tag == "currency" or (
        token.tag == "period" and (token.note == "month" or is_a_billing_period(tokens, at))
    )

"""Sets apart what a sentence says of late fines, notice, due dates and the like, whose numbers are not prices."""

from collections.abc import Sequence
from itertools import takewhile

from aira_chat.readers.prices.tokens import Token, split_at, tags_of, tagset

SEPARATORS = {"comma", "semicolon", "and", "plus", "with"}
_TERMS = tagset("""
    number ordinal duration date opening time period.other not upto above next during first per if or pay invoice
    alarm.doubt alarm.subject
""")
_TAKES_MONEY = {"penalty", "termination", "liability", "expenses", "total"}
# These bear on the price whatever else the sentence is about,
_NEVER_ASIDE = tagset("""
    rollover unused overage.plain discount grace included.noun setup mode currency quantity range free pack
""")
# but for what a subject commonly speaks of: "o excedente será reajustado", "rescindir sem ônus".
_USUAL_IN = {"aside.adjustment": {"overage.plain"}, "aside.termination": {"free"}}
_PRICES = {"money", "percent"}


def without_asides(tokens: Sequence[Token]) -> list[Token]:
    """The tokens that may still bear on the price. Each aside's own token stays, to tell what the sentence is about."""
    kept: list[Token] = []
    set_apart: list[Token] = []
    subject, settled = "", True
    for index, token in enumerate(tokens):
        if token.tag == "aside":
            denied = index > 0 and tokens[index - 1].tag == "not"
            kept = _without_lead(kept, token)
            if denied or token.note != "terms" or not subject:
                subject, settled = ("terms", True) if denied else (token.note, token.note == "terms")
            kept.append(token)
        elif token.tag in SEPARATORS:
            subject, set_apart = "" if settled else subject, []
            kept.append(token)
        elif not subject or not _belongs(subject, token, tokens[index + 1 : index + 8]):
            if token.tag in _PRICES:  # the words before a price that stays are about that price
                kept += [word for word in set_apart if subject != "terms" or word.tag in ("not", "upto", "above", "if")]
                subject, set_apart = "", []
            kept.append(token)
        elif token.tag in (*_PRICES, "duration"):
            settled, set_apart = True, []
        else:
            set_apart.append(token)
    return kept if tags_of(kept) & _PRICES else _without_the_rest(kept)


def _without_lead(before: list[Token], aside: Token) -> list[Token]:
    """ "2% de multa", "12 meses de fidelidade", "sem multa"."""
    takes = {"duration", "not"} | ({"percent"} if aside.note in ("penalty", "service") else set())
    lead = list(takewhile(lambda token: token.tag in {"of", "period", *takes}, reversed(before[-3:])))
    while lead and lead[-1].tag not in takes:
        lead.pop()
    del before[len(before) - len(lead) :]
    return before


def _belongs(subject: str, token: Token, following: Sequence[Token]) -> bool:
    if subject == "terms":
        is_a_day = token.tag in ("range", "quantity") and (token.high or token.value or 0) <= 31 and not token.noun
        return bool(token.names & _TERMS) or is_a_day
    clause = tags_of(takewhile(lambda token: token.tag not in SEPARATORS, following))
    if token.tag == "money":
        return subject in _TAKES_MONEY and not clause & {"apiece", "each", "period.month", "overage"}
    if token.tag == "fee":
        return "money" not in clause
    return not token.names & (_NEVER_ASIDE - {"quantity", "range"})


def _without_the_rest(tokens: list[Token]) -> list[Token]:
    """With no price in it, a sentence on a fine or on notice is about that alone, but for what always counts."""
    if not any(token.tag == "aside" and token.note != "terms" for token in tokens):
        return tokens
    counts = _NEVER_ASIDE.difference(*(_USUAL_IN.get(name, ()) for name in tags_of(tokens)))
    return [
        token
        for clause, tags in ((clause, tags_of(clause)) for clause in split_at(tokens, SEPARATORS))
        for token in clause
        if token.tag == "aside" or tags & counts or ({"pay", "period"} <= tags and "aside" not in tags)
    ]

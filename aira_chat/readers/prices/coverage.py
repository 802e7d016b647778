"""The coverage rule: which tokens a reading must account for, or else ask about."""

from collections.abc import Sequence

from aira_chat.readers.prices.tokens import Token, tags_of, tagset

AMOUNTS = tagset("money percent number ordinal quantity range pack")
PRICE_WORDS = tagset("""
    alarm.price alarm. included.noun free overage.plain minimum cap discount grace rollover greater tax setup
""")
ALWAYS = AMOUNTS | PRICE_WORDS | tagset("alarm fee unused opening package rounding mode remove sign")
# Everyday words, which count only in a sentence that states something of the price.
HEDGES = tagset("not if or qualifier date duration")
BESIDE_A_PRICE = (ALWAYS | HEDGES) | tagset("""
    once period time during about apiece each per upto under above onward next overage all base currency
    change.move was former
""")
_BESIDE_PAYING = tagset("apiece each not if qualifier date duration during above upto change.move")
_ROUTINE = tagset("""
    filler the of to for in and or with comma colon party contract word unit.means pay.noun pay.verb invoice aside.terms
    period.month duration upto above per not if all
""")


def is_routine(tokens: Sequence[Token]) -> bool:
    """Whether it only says how or within how many days invoices are sent, paid or disputed."""
    tags = tags_of(tokens)
    allowed = _ROUTINE | {"alarm.doubt"} if {"aside.terms", "if"} <= tags else _ROUTINE  # a due date on a holiday
    lasts_months = any(token.tag == "duration" and token.value for token in tokens)
    return "word.routine" in tags and not lasts_months and all(token.names & allowed for token in tokens)


def vague_prices(tokens: Sequence[Token]) -> list[Token]:
    """Talk of charging with no amount: "visitas são cobradas conforme tabela", "o preço é por loja"."""
    of_paying = "pay" in tags_of(tokens) or bool(tags_of(tokens[:1]) & {"apiece", "each"})
    return [token for token in tokens if "pay.charge" in token.names or (of_paying and token.names & _BESIDE_PAYING)]


def is_a_billing_period(tokens: Sequence[Token], at: int) -> bool:
    """That of "cobrança trimestral" or of a bare "(mensal)", but not of "relatório trimestral" or "contrato anual"."""
    before = [token for token in tokens[max(at - 4, 0) : at] if token.tag not in ("filler", "of", "the")]
    if before and before[-1].tag == "contract":
        return False
    if tags_of(before[-3:]) & {"pay", "invoice", "plan", "tier"}:
        return True
    if tags_of(tokens[at + 1 : at + 4]) & {"pay", "invoice"}:
        return True
    return tokens[at].note != "other" and "word" not in tags_of([*before[-1:], *tokens[at + 1 : at + 3]])

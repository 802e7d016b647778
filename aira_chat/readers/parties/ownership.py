"""Tells whether the CNPJ that fell to the customer may be someone else's, as happens in chats and e-mails."""

import re

from aira_chat.readers.parties import lexicon
from aira_chat.readers.parties.labels import field_of, is_label
from aira_chat.readers.parties.mentions import Mention, Text
from aira_chat.readers.parties.names import FIRM, LABELLED
from aira_chat.readers.parties.party import Party

_ASKED_AND_DENIED = re.compile(r"[^\n?]{0,80}\?[^?]{0,60}?^(?:[^\n]{1,30}: )?(?:nao|no|negativo)\b", re.MULTILINE)
_QUERIED = re.compile(r"[^\n.!?]{0,80}\?")
_DISOWNED = re.compile(rf"\b{lexicon.DISOWNED}\b")
_THIRD_PARTY = re.compile(rf"\b{lexicon.THIRD_PARTIES}\b")
_AWAITED = re.compile(rf"\b{lexicon.AWAITED}\b")
_QUALIFIED = re.compile(rf"[,(;–-]\s*(?:e\s|cujo\s)?{lexicon.QUALIFIERS}\b|\binscrit[ao]\b")
_SPEAKER = re.compile(r"\n([^\n:]{1,30}): ")
_CLOCK = re.compile(r"\d\d:\d\d")
_NEW_SUBJECT = re.compile(r"\b(?:razao|nome|endereco|e-?mail|telefone)\b[^\n?]{0,60}\?")
_NEXT_WORDS, _REACH = 80, 600  # characters


def may_be_anothers(text: Text, customer: Party, parties: list[Party]) -> bool:
    """A CNPJ that stands apart from the customer's name is trusted only while nothing offers it another owner."""
    cnpj = customer.cnpj
    if not cnpj:
        return False
    if _ASKED_AND_DENIED.match(text.folded, cnpj.end):
        return True
    if customer.name:
        start, end = _gap(text, customer.name, cnpj)
        if _side_by_side(text, customer.name, start, end):
            return "\n" in text.text[start:end] and _is_disowned(text, cnpj, _NEXT_WORDS)
    elif customer.score > 1 and not customer.blank:  # with no name to stand by, it stands by its role
        return _is_disowned(text, cnpj, _NEXT_WORDS)
    listed_below = [party for party in parties if "heading" in party.signs and party.start > cnpj.end]
    others = [party for party in parties if party is not customer and not party.cnpj and party not in listed_below]
    is_a_request = text.typed and "\n" not in text.text.strip()  # its question mark asks us, not the customer
    return bool(
        any(party.blank and party.blank.kind == "blank" for party in (customer, *others))
        or any(party.name and party.name.weight >= FIRM for party in others)
        or _THIRD_PARTY.search(text.sentence_before(cnpj.start).rpartition("\n")[2])
        or (_QUERIED.match(text.folded, cnpj.end) and not is_a_request)
        or _is_disowned(text, cnpj, _REACH)
        or _AWAITED.search(text.free, max(0, cnpj.start - _REACH), cnpj.end + _REACH)
    )


def _is_disowned(text: Text, cnpj: Mention, reach: int) -> bool:
    """Whether the words that follow give it to someone else, before the talk turns to another field."""
    new_subject = _NEW_SUBJECT.search(text.folded, text.line_end(cnpj.end), cnpj.end + reach)
    return bool(_DISOWNED.search(text.free, cnpj.end, new_subject.start() if new_subject else cnpj.end + reach))


def _gap(text: Text, name: Mention, cnpj: Mention) -> tuple[int, int]:
    """From the CNPJ to the nearest place where the name is written."""
    again = text.folded.rfind(text.folded[name.start : name.end], name.end, cnpj.start)
    return again + name.end - name.start if again >= 0 else min(name.end, cnpj.end), max(name.start, cnpj.start)


def _side_by_side(text: Text, name: Mention, start: int, end: int) -> bool:
    """In one form, or in one sentence that describes the company."""
    between = text.text[start:end]
    if _CLOCK.search(between):
        return False
    label = re.split(r"[\n|;]", between.rstrip()[-60:])[-1]
    if field_of(label) == "tax_id" and (name.weight >= LABELLED or "\n\n" not in between):
        return True
    if not all(map(is_label, _SPEAKER.findall(between))):
        return False
    adjacent = len(between) < 15 and "\n\n" not in between
    return adjacent or bool(_QUALIFIED.search(text.folded, start, end) and not any(text.stops(start, end)))

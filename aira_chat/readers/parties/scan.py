"""Runs the finders in turn, the surest first, so that each takes its words from those that follow."""

import re

from aira_chat.readers.parties import cues, identifiers, names
from aira_chat.readers.parties.addresses import find_addresses
from aira_chat.readers.parties.forms import find_labelled
from aira_chat.readers.parties.mentions import Mention, Text, is_blank
from aira_chat.readers.parties.roles import find_roles

_TRADE_NAME = re.compile(r"\b(?:nome\s(?:de\s)?fantasia|trading\sas|d/?b/?a)\s(?:e\s|de\s)?")


def scan(text: Text) -> list[Mention]:
    """Every mention, in the order of the text."""
    labelled = find_labelled(text)
    emails = text.take(identifiers.find_emails(text))
    cnpjs = text.take(identifiers.find_cnpjs(text))
    blanks = identifiers.find_blank_cnpjs(text)
    trade_names = text.take(_trade_names(text, labelled))
    companies = names.find_firm_names(text, labelled)
    addresses = find_addresses(text, labelled)
    aliases = text.take(cues.find_aliases(text))
    companies += names.find_guessed_names(text, cnpjs, [])
    leads, marks = cues.find_leads(text), cues.find_marks(text)
    roles = find_roles(text, [*companies, *cnpjs])
    introducing = [
        *(role for role in roles if role.kind == "label" or (text.typed and role.weight > 0)),
        *(lead for lead in leads if lead.weight > 0),
        *(mark for mark in marks if mark.kind == "addressee"),
    ]
    companies += names.find_guessed_names(text, [], [cues.opening_after(text, cue.end) for cue in introducing])
    found = [*marks, *leads, *roles, *companies, *trade_names, *cnpjs, *blanks, *addresses, *emails, *aliases]
    return sorted(found, key=lambda mention: mention.start)


def _trade_names(text: Text, labelled: list[Mention]) -> list[Mention]:
    found = []
    for value in labelled:
        if value.kind == "trade_name" and not is_blank(value.value):
            words = re.split(r"[,;|\0)]|\.(?:\s|$)", text.free[value.start : value.end])[0]
            found.append(text.mention("trade_name", value.start, value.start + len(words)))
    for at in _TRADE_NAME.finditer(text.free):
        if name := names.name_after(text, at.end()):
            found.append(text.mention("trade_name", name.start, name.end))
    return [name for name in found if name.value]

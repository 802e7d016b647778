"""Joins what different passages say of one company."""

import re
from operator import ne

from aira_chat.language.brazil import bare_cnpj
from aira_chat.language.names import distinctive
from aira_chat.readers.parties.cues import opening_after, weight_after
from aira_chat.readers.parties.mentions import Mention, Text
from aira_chat.readers.parties.names import GUESSED
from aira_chat.readers.parties.party import Party

_MOST_PARTIES = 200


def merge(parties: list[Party]) -> list[Party]:
    """One party for each company, however often the text comes back to it."""
    _mend_typos(parties)
    merged: list[Party] = []
    for party in sorted(parties, key=lambda party: not party.cnpj):
        if twin := next((other for other in merged if other.is_also(party)), None):
            twin.absorb(party)
            twin.start = min(twin.start, party.start)
        elif (party.identified or party.trade_name or party.nearby or party.distant) and len(merged) < _MOST_PARTIES:
            merged.append(party)
    for part in [
        party for party in merged if not (party.name and party.cnpj) and (party.roles or "billing" in party.signs)
    ]:
        side = part.roles or {"customer"}
        wholes = [party for party in merged if party is not part and party.roles == side and _completes(part, party)]
        if len([party for party in wholes if party.identified]) == 1:
            next(party for party in wholes if party.identified).absorb(part)
            merged.remove(part)
    return sorted(merged, key=lambda party: party.start)


def _mend_typos(parties: list[Party]) -> None:
    """A CNPJ that fails its check is a sound one of the same text mistyped, if only a digit or two differ."""
    sound = {party.tax_id: party.cnpj for party in parties[:_MOST_PARTIES] if party.tax_id}
    for party in parties:
        if party.cnpj and not party.tax_id and len(typed := bare_cnpj(party.cnpj.value)) == 14:
            near = [
                cnpj
                for tax_id, cnpj in sound.items()
                if tax_id[8:12] == typed[8:12] and sum(map(ne, tax_id, typed)) <= 2
            ]
            party.cnpj = near[0] if len(near) == 1 else party.cnpj


def _completes(part: Party, whole: Party) -> bool:
    """Whether two passages about one role may be about one company. A guessed name is often a signer's."""
    named_apart = part.name and whole.name and (part.name.weight > GUESSED or not whole.cnpj)
    return not named_apart and not (part.cnpj and whole.cnpj)


def hear_references(text: Text, parties: list[Party], leads: list[Mention]) -> None:
    """What the text says of a party under a short name, as in "a Alfa pagará à Beta"."""
    short_names: dict[str, list[Party]] = {}
    for party in parties:
        opening = distinctive(party.name.value)[:2] if party.name else []
        for short in {*party.aliases, *opening[:1], " ".join(opening)} - {""}:
            short_names.setdefault(short, []).append(party)
    owners = {short: named[0] for short, named in short_names.items() if len(named) == 1}
    if not owners:
        return
    led = {opening_after(text, lead.end): lead.weight for lead in leads if not text.text.startswith("\n\n", lead.end)}
    for at in re.finditer(rf"\b(?:{'|'.join(map(re.escape, sorted(owners, key=len, reverse=True)))})\b", text.free):
        if text.text[at.start()].isupper() or text.before(at.start(), 3) in (" a ", " o "):
            for weight in (led.get(at.start(), 0), weight_after(text, at.end())):
                owners[at[0]].note(max(-2, min(weight, 2)))

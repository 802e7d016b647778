"""Which of the addresses and e-mails in a text are a party's own."""

import re

from aira_chat.readers.parties import lexicon
from aira_chat.readers.parties.addresses import ELSEWHERE, INTRODUCED, agree, with_state
from aira_chat.readers.parties.cities import city_at
from aira_chat.readers.parties.cues import ROLE
from aira_chat.readers.parties.mentions import Mention, Text
from aira_chat.readers.parties.names import distinctive, is_public
from aira_chat.readers.parties.party import Party
from aira_chat.readers.parties.places import states_with
from aira_chat.schemas.brazil import state_code
from aira_chat.text import fold

_MUNICIPAL = re.compile(r"municip|prefeitura|vereadores|autonomo")
_PLACE_NEXT = re.compile(r"\b(?:d[aeo]|prefeitura|municipal)\s+")
_STATE_AFTER = re.compile(r"\s?[/,-]\s?(?:estado\sd[aeo]\s)?([a-z]+(?:\s[a-z]+){0,3})")
_HEADER = re.compile(r"\W{0,3}(from|de|to|para|cc|cco|bcc|reply-to)\s?:")
_BILLS = re.compile(rf"\b{lexicon.SENT_BILLS}\b")
_NOT_THEIRS = re.compile(rf"\b{lexicon.NOT_THEIR_MAIL}\b")
_OF_ROLE = re.compile(rf"\b(?:d[ao]|ao?|para\s[ao]|se\s[ao])\s(?:({lexicon.CUSTOMER_ROLES})|{lexicon.PROVIDER_ROLES})\b")


def address_of(text: Text, party: Party, parties: list[Party]) -> dict[str, Mention]:
    """The best address, with its holes filled from other passages that agree with it."""
    alone = not any(other.identified for other in parties if other is not party)
    strays = [each for other in parties if alone and not other.identified and other.score >= 0 for each in other.nearby]
    found = party.nearby + [each for each in party.distant + strays if each.weight >= INTRODUCED or (alone and "street" in each.parts)]
    addresses = [each for each in found if each.kind == "address" and each.weight != ELSEWHERE]
    addresses.sort(key=lambda each: (-each.weight if "street" in each.parts else 0, each not in party.nearby, each.start))
    parts: dict[str, Mention] = {}
    for address in addresses:
        if not parts or (agree(parts, address.parts) and ("street" in parts or "street" not in address.parts)):
            parts = address.parts | parts
    return with_state(parts if "city" in parts else _town_hall(text, party) | parts)


def _town_hall(text: Text, party: Party) -> dict[str, Mention]:
    """A municipal body sits in the municipality that it is named for."""
    if not party.name or not is_public(party.name.value) or not _MUNICIPAL.search(fold(party.name.value)):
        return {}
    whole = Text(text.text[: party.name.end + 40])
    for at in _PLACE_NEXT.finditer(text.folded, party.name.start, party.name.end):
        city = city_at(whole, at.end())
        if city and not re.search(r"\b(?:fundo|secretaria) municipal de $", text.before(city.start)) and (city.end >= party.name.end or re.match(r"\s*[/-]", text.folded[city.end : city.end + 4])):
            city.inferred = True
            after = _STATE_AFTER.match(text.folded, city.end)
            codes = [state_code(" ".join(after[1].split()[:count])) for count in (4, 3, 2, 1)] if after else []
            state = next((code for code in codes if code in states_with(city.value)), None)
            return {"city": city} | ({"state": Mention("state", city.start, city.end, state, inferred=True)} if state else {})
    return {}


def emails_of(text: Text, party: Party, parties: list[Party]) -> list[Mention]:
    """Those meant for invoices, if any are; else the others that are surely the party's."""
    others = [other for other in parties if other is not party and not _same_company(party, other)]
    everyone = [each for owner in parties for each in owner.nearby + owner.distant if each.kind == "emails"]
    foreign = {_domain(each) for other in others if other.score < -1 for each in other.nearby if each.kind == "emails" and not _is_for_bills(text, each)}
    foreign |= {_domain(each) for each in everyone if _in_header(text, each) or any(_bears_name(each, other) for other in others)}
    foreign -= lexicon.FREE_MAIL
    if not any("provider" in other.signs and _bears_name(each, other) for other in others for each in everyone if _bears_name(each, party)):
        foreign -= {_domain(each) for each in everyone if _bears_name(each, party)}  # a group's companies share a domain
    alone = not any(other.identified for other in others)
    sure, for_bills = [], []
    for email in sorted(everyone, key=lambda each: each.start):
        sentence = text.sentence_before(email.start)
        roles = list(_OF_ROLE.finditer(sentence))
        if _bears_name(email, party) and not any(_bears_name(email, other) for other in others):
            pass
        elif _domain(email) in foreign or _in_header(text, email) or _NOT_THEIRS.search(sentence.rpartition("\n")[2]):
            continue
        elif roles and email not in party.nearby:
            if not (roles[-1][1] and party.score >= 0):
                continue
        elif not (email in party.nearby or (alone and not _is_signature(email, others))):
            if not _is_for_bills(text, email) or any(email in other.nearby and other.signs for other in others):
                continue
        (for_bills if _is_for_bills(text, email) else sure).append(email)
    chosen = for_bills or [each for each in sure if not _in_header(text, each)] or sure[:1]
    chosen = sorted(for_bills + sure, key=lambda each: each.start) if text.typed else chosen
    return list({each.value: each for each in reversed(chosen)}.values())[::-1]


def _same_company(one: Party, other: Party) -> bool:
    return bool(one.tax_id and other.tax_id and one.tax_id[:8] == other.tax_id[:8])


def _is_signature(email: Mention, others: list[Party]) -> bool:
    return any(email in other.nearby + other.distant and -ROLE <= other.score < 0 for other in others)


def _domain(email: Mention) -> str:
    return email.value.partition("@")[2].split(".")[0].replace("-", "")


def _bears_name(email: Mention, party: Party) -> bool:
    """Whether the domain is made of the company's name: its first word, or two of its words."""
    domain = _domain(email)
    for name in filter(None, (party.name, party.trade_name)):
        own = distinctive(name.value)
        held = [word for word in own if word in domain]
        if held and sum(map(len, held)) >= max(4, 0.6 * len(domain)):
            return True
    return False


def _in_header(text: Text, email: Mention) -> bool:
    return bool(_HEADER.match(text.folded, text.line_start(email.start)))


def _is_for_bills(text: Text, email: Mention) -> bool:
    words = text.before(email.start, len(text.sentence_before(email.start, 130)))
    line = words.rpartition("\n")[2]
    return bool(_BILLS.search(line if ":" in line else "\n".join(words.split("\n")[-2:]).rpartition("@")[2]))

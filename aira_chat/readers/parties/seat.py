"""Which of the addresses in a text is a party's own."""

import re

from aira_chat.language.brazil import state_code
from aira_chat.language.places import states_with
from aira_chat.language.words import fold
from aira_chat.readers.parties.addresses import ELSEWHERE, INTRODUCED, SEAT, agree, with_state
from aira_chat.readers.parties.cities import city_at
from aira_chat.readers.parties.mentions import Mention, Text
from aira_chat.readers.parties.names import FIRM, is_public
from aira_chat.readers.parties.party import Party

_MUNICIPAL = re.compile(r"municip|prefeitura|vereadores|autonomo")
_DEPARTMENT = re.compile(r"\b(?:fundo|secretaria) municipal de $")  # "Saúde" is a city too
_BRANCH = re.compile(r"\b(?:sua|pela|e|com)\sfilial\b")
_HALL = re.compile(r"(?:municipio|(?:prefeitura|camara)\smunicipal)\sde\s(\w+(?:\s\w+){0,4})(?:\s?[/-]\s?\w\w)?$")
_PLACE_NEXT = re.compile(r"\b(?:d[aeo]|prefeitura|municipal)\s+")
_STATE_AFTER = re.compile(r"\s?[/,-]\s?(?:estado\sd[aeo]\s)?([a-z]+(?:\s[a-z]+){0,3})")


def address_of(text: Text, party: Party, parties: list[Party]) -> dict[str, Mention]:
    """The best address, with its holes filled from other passages that agree with it."""
    greeted = [other for other in parties if "addressee" in other.signs and other.name and other.name.weight < FIRM]
    alone = not any(
        other.cnpj or (other.identified and other not in greeted) for other in parties if other is not party
    )
    strays = [each for other in parties if alone and not other.identified and other.score >= 0 for each in other.nearby]
    own = next((each.parts for each in party.nearby if each.parts), {})
    found = party.nearby + [
        each
        for each in party.distant + strays
        if each.weight >= INTRODUCED or (alone and "street" in each.parts and agree(own, each.parts))
    ]
    addresses = [each for each in found if each.kind == "address" and each.weight != ELSEWHERE]
    addresses = [each for each in addresses if not _is_the_head_office(text, each, party)]
    near = {each.start for each in party.nearby}
    addresses.sort(key=lambda each: (-each.weight if "street" in each.parts else 0, each.start not in near, each.start))
    parts: dict[str, Mention] = {}
    for address in addresses:
        if not parts or (agree(parts, address.parts) and ("street" in parts or "street" not in address.parts)):
            parts = address.parts | parts
    return with_state(parts if "city" in parts else _town_hall(text, party) | parts)


def _is_the_head_office(text: Text, address: Mention, party: Party) -> bool:
    """As in "com sede em ..., por sua filial de CNPJ ...": the CNPJ is the branch's, and the address is not."""
    if not party.cnpj or party.cnpj.value[8:12] == "0001":
        return False
    return address.weight == SEAT and bool(
        _BRANCH.search(text.folded, address.end, min(party.cnpj.start, address.end + 300))
    )


def _town_hall(text: Text, party: Party) -> dict[str, Mention]:
    """A municipal body sits in the municipality that it is named for."""
    if not party.name or not is_public(party.name.value) or not _MUNICIPAL.search(fold(party.name.value)):
        return {}
    name, up_to_name = party.name, Text(text.text[: party.name.end + 40])
    for at in _PLACE_NEXT.finditer(text.folded, name.start, name.end):
        city = city_at(up_to_name, at.end())
        ends_name = city and (city.end >= name.end or text.folded[city.end :].lstrip().startswith(("/", "-")))
        if city and ends_name and not _DEPARTMENT.search(text.before(city.start)):
            city.inferred = True
            return {"city": city} | _state_after(text, city)
    if hall := _HALL.match(text.folded, name.start, name.end):  # spelt otherwise than in the official list
        city = text.mention("city", *hall.span(1))
        city.inferred = True
        return {"city": city} | _state_after(text, city)
    return {}


def _state_after(text: Text, city: Mention) -> dict[str, Mention]:
    after = _STATE_AFTER.match(text.folded, city.end)
    words = after[1].split() if after else []
    for count in range(len(words), 0, -1):
        code = state_code(" ".join(words[:count]))
        known = states_with(city.value)
        if code and (code in known if known else code in text.text[city.end : city.end + 5]):
            return {"state": Mention("state", city.start, city.end, code, inferred=True)}
    return {}

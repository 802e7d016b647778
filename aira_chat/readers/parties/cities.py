"""Cities and states in running text."""

import re
from collections.abc import Iterator

from aira_chat.language.brazil import STATES, state_code
from aira_chat.language.places import capital_of_cep, may_have_cep, states_with
from aira_chat.language.words import fold
from aira_chat.readers.parties.labels import is_label
from aira_chat.readers.parties.mentions import Mention, Text

_NAMES = "|".join(fold(name).replace(" ", r"\s") for name in sorted(STATES.values(), key=len, reverse=True))
_STATE = re.compile(
    rf"(?<=[a-z])(?:[\s,;/(|·-]{{1,4}}(?:uf:?\s)?(?P<code>{'|'.join(STATES).lower()})"
    rf"|(?:\s?[,/(-]\s{{0,2}}|\s(?!para\b)|[\s,-]{{1,3}}(?:no\s)?(?:estado\sd[aeo]|state\sof)\s)"
    rf"(?P<name>{_NAMES}))(?![\w@]|-\d{{3}}\b)"
)
_INTRODUCED = re.compile(
    r"\b(?:(?:cidade|municipio)(?:\se\scomarca)?\sd[eo]|city\sof|em|in|(?:la|sao|somos)\sde)\s+(?=[a-z])"
)
_CAPITAL = re.compile(
    r"\b(?P<said>(?:capital\sdo|cidade\se)\sestado\sd[eo]\s)?(?P<name>sao\spaulo|rio\sde\sjaneiro)"
    r"(?(said)|[\s,/(-]{1,3}capital\b(?!\ssocial))"
)
_BOUNDARY = re.compile(r"[,;:/(|·\0]|\n\n|\s-\s")
_CEP_NEXT = re.compile(r"[\s,.-]{1,4}(?:brasil\W{1,3})?(?:cep\W{0,3})?(\d\d\.?\d{3})-?\d{3}")
_WORD = re.compile(r"[a-z0-9]+")
_LONGEST_CITY = 7  # words


def find_cities(text: Text) -> list[Mention]:
    """Places with a `city` part, and a `state` part where one is written."""
    found: list[Mention] = []
    position = 0
    while state := _STATE.search(text.free, position):
        place = _with_state(text, state)
        if place and (not found or place.start >= found[-1].end):
            found.append(place)
        position = state.end() if place else state.start() + 1
    starts = {index for place in found for index in range(place.start, place.end)}
    # In "em Ipanema, Rio de Janeiro/RJ" the first is a neighbourhood, though a town has its name.
    return found + [place for place in _without_state(text) if starts.isdisjoint((place.start, place.end + 2))]


def _place(city: Mention, state: Mention | None = None) -> Mention:
    parts = {"city": city, **({"state": state} if state else {})}
    return Mention("address", city.start, (state or city).end, parts=parts)


def _with_state(text: Text, at: re.Match[str]) -> Mention | None:
    group = "code" if at["code"] else "name"
    state = Mention("state", *at.span(group), state_code(at[group]) or "")
    if group == "name" and _is_a_city(text, at):
        return None
    start = at.start() - len(_BOUNDARY.split(text.free[max(0, at.start() - 60) : at.start()])[-1])
    for word in list(_WORD.finditer(text.free, start, at.start()))[-_LONGEST_CITY:]:
        if state.value in states_with(text.free[word.start() : at.start()]):
            return _place(text.mention("city", word.start(), at.start()), state)
    # A district, or a misspelt city, is still taken where the form leaves no doubt.
    written = text.text[start : at.start()].rpartition("\n")[2]
    unknown = re.search(r"(?:^\s*|\bem )([A-ZÀ-Þ][^\W\d]+(?: [^\W\d][\w']*){0,4})$", written)
    plain = group == "code" and re.fullmatch(r" ?[/–-] ?[A-Z]{2}", text.text[at.start() : at.end()])
    in_address = re.search(r"\d|\0", text.free[max(0, start - 60) : start])
    if unknown and plain and in_address and len(unknown[1]) > 4 and not is_label(unknown[1]):
        place = _place(text.mention("city", at.start() - len(unknown[1]), at.start()), state)
        place.inferred = True
        return place
    return None


def _is_a_city(text: Text, name: re.Match[str]) -> bool:
    """In "Santana, São Paulo/SP" the state's name is the city's, and what comes before it is a neighbourhood."""
    cep = _CEP_NEXT.match(text.folded, name.end())
    if cep and capital_of_cep(cep[1].replace(".", "")) == name["name"]:
        return True
    if states_with(name["name"]) and re.search(r"\bbairro\s[^,\n]{1,40}$", text.before(name.start())):
        return True
    following = _STATE.match(text.free, name.end())
    return bool(
        following
        and state_code(following["code"] or following["name"]) in states_with(name["name"])
        and "(" not in following[0]
    )


def _without_state(text: Text) -> Iterator[Mention]:
    for at in _CAPITAL.finditer(text.free):
        span = at.span("name")
        yield _place(text.mention("city", *span), Mention("state", *span, state_code(at["name"]) or ""))
    for at in _INTRODUCED.finditer(text.free):
        if text.text[at.end()].isupper() and (city := city_at(text, at.end())):
            yield _place(city)


def city_after(text: Text, cep: Mention) -> Mention | None:
    """A city with no state that closes an address, after a CEP that bears it out."""
    gap = re.compile(r"[ ,-]{1,3}(?=[a-z])").match(text.free, cep.end)
    city = city_at(text, gap.end()) if gap else None
    closes = city and text.free[city.end : city.end + 1] in ("", "\n", ".")
    return city if city and closes and may_have_cep(city.value, cep.value) else None


def city_at(text: Text, start: int) -> Mention | None:
    """The longest municipality's name that starts here and is not the start of some longer name."""
    ends = [word.end() for word in _WORD.finditer(text.free, start, start + 60)][:_LONGEST_CITY]
    for end in reversed(ends):
        if not re.search(r"[,.;/\0]", text.free[start:end]) and states_with(text.free[start:end]):
            return (
                None if re.match(r" [A-ZÀ-Þ][a-zà-ÿ]", text.text[end : end + 3]) else text.mention("city", start, end)
            )
    return None

"""Cities and states in running text."""

import re
from collections.abc import Iterator

from aira_chat.readers.parties.mentions import Mention, Text
from aira_chat.readers.parties.places import states_with
from aira_chat.schemas.brazil import STATES, state_code
from aira_chat.text import fold

_NAMES = "|".join(fold(name).replace(" ", r"\s") for name in sorted(STATES.values(), key=len, reverse=True))
_STATE = re.compile(
    rf"(?<=[a-z])(?:[\s,;/(-]{{1,4}}(?:uf:?\s)?(?P<code>{'|'.join(STATES).lower()})"
    rf"|(?:\s?[,/(-]\s{{0,2}}|\s(?!para\b)|[\s,-]{{1,3}}(?:no\s)?(?:estado\sd[aeo]|state\sof)\s)"
    rf"(?P<name>{_NAMES}))(?![\w@]|-\d{{3}}\b)"
)
_INTRODUCED = re.compile(r"\b(?:(?:cidade|municipio)(?:\se\scomarca)?\sd[eo]|city\sof|em|in)\s+(?=[a-z])")
_CAPITAL = re.compile(r"\b(?:capital\sdo|cidade\se)\sestado\sd[eo]\s(sao\spaulo|rio\sde\sjaneiro)")
_BOUNDARY = re.compile(r"[,;:/(\0]|\n\n|\s-\s")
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
    return found + [place for place in _without_state(text) if place.start not in starts]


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
    if unknown and plain and len(unknown[1]) > 4 and re.search(r"\d|\0", text.free[max(0, start - 60) : start]):
        place = _place(text.mention("city", at.start() - len(unknown[1]), at.start()), state)
        place.inferred = True
        return place
    return None


def _is_a_city(text: Text, name: re.Match[str]) -> bool:
    """In "Santana, São Paulo/SP" the state's name is the city's, and what comes before it is a neighbourhood."""
    following = _STATE.match(text.free, name.end())
    return bool(
        following
        and state_code(following["code"] or following["name"]) in states_with(name["name"])
        and "(" not in following[0]
    )


def _without_state(text: Text) -> Iterator[Mention]:
    for at in _CAPITAL.finditer(text.free):
        yield _place(text.mention("city", *at.span(1)), Mention("state", *at.span(1), state_code(at[1]) or ""))
    for at in _INTRODUCED.finditer(text.free):
        if text.text[at.end()].isupper() and (city := city_at(text, at.end())):
            yield _place(city)


def city_at(text: Text, start: int) -> Mention | None:
    """The longest municipality's name that starts here and is not the start of some longer name."""
    ends = [word.end() for word in _WORD.finditer(text.free, start, start + 60)][:_LONGEST_CITY]
    for end in reversed(ends):
        if not re.search(r"[,.;/\0]", text.free[start:end]) and states_with(text.free[start:end]):
            return (
                None if re.match(r" [A-ZÀ-Þ][a-zà-ÿ]", text.text[end : end + 3]) else text.mention("city", start, end)
            )
    return None

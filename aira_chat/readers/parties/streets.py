"""The street line of an address: street, number, complement and neighbourhood."""

import re
from collections.abc import Iterator

from aira_chat.language.places import CAPITALS, may_have_cep, states_with
from aira_chat.language.words import fold
from aira_chat.readers.parties import lexicon
from aira_chat.readers.parties.mentions import Mention, Text, is_blank

_TYPE = re.compile(
    rf"(?<![\w/.-])(?:({lexicon.STREET_TYPES})|{lexicon.LOOSE_STREET_TYPES})(?:\.\s?|\s|-(?=\d))(?=[\w\"])"
)
_NAME_AND_NUMBER = re.compile(r"^[a-z][a-z. ]{4,45}, \d{1,5}(?=[\n,]| -)", re.MULTILINE)
_OPENS_ADDRESS = re.compile(r"(?:^|\n|[:,·|-]\s|\d\d\s|\b(?:n[ao]|a|em|at|e|para)\s)$")
_END = re.compile(
    rf"\0|;\s|[|(]|\b{lexicon.ADDRESS_ENDS}\b|\n[^\n:,]{{1,30}}:|\b(?:cep|c\.e\.p|(?:n[ao]\s)?(?:cidade|municipio)\s"
    rf"(?:d[eo]|e)\b|bairro:|complemento:)"
)
_SEPARATOR = re.compile(r"[,;](?!\d\b)|\s-\s?|-\s|\n(?!\d+\b)|·|•|\s/\s")
_NUMBER_WORD = r"(?:\b(?:n\.?\s?[o°]|numero|num|nr|nro|n|number)\b|\bn°|#)[.:°\s]{0,3}"
_VALUE = (
    r"(s\s?/\s?n\.?[o°]?(?![a-z])|sn\b|sem\snumero|\d{1,2}\.\d{3}\b|\d{1,5}(?:-\d{1,3}|/\d{1,5}|-?[a-z])?(?![\w°]))"
)
_NUMBER = re.compile(rf"\s*(?:{_NUMBER_WORD})?{_VALUE}")
_NUMBER_INSIDE = re.compile(rf"\s(?:{_NUMBER_WORD})?{_VALUE}(?!\s(?:de|do|da)\b)")
_COMPLEMENT = re.compile(
    rf"(?:\b\d{{1,3}}\s?(?:[oa°]|th|nd|rd|st)?\.?\s?(?=andar|and\b|piso|pav|floor)|\b{lexicon.COMPLEMENTS}(?:\b"
    rf"|(?=\d)))"
)
_SHORT_COMPLEMENT = re.compile(rf"(?:\s*(?:\d+[oa°]\s)?{lexicon.COMPLEMENTS}\.?(?:\s?\d+[a-z]?\b|\s[a-z]\b)?)+")
_NEIGHBORHOOD = re.compile(r"(?:n[ao]\s)?(?:bairro|b\.)\s(?:d[aeo]\s(?=\S+$))?")
_FILLER = re.compile(r"(?:(?:^|\s)(?:em|n[ao]|de|in|e|nesta|capital|brasil|brazil|zip|postcode))+\W*$")
_NUMBERED = re.compile(r"^(?:rod|est).*\b[a-z]{2,3}(?<!sul)[\s-]?$|\b(?:quadra|qd|q|trecho|km)\.?$")
_LOT = re.compile(r"(?<!\bs[a-z]{2})\s(?:quadra|qd|lote|lt|bloco|bl|conjunto|sala)\b\.?\s?\w")
_NO_NUMBER = re.compile(r"\s(s/n[o°]?|sn)$")
_REACH = 200


def street_starts(text: Text) -> Iterator[tuple[int, bool]]:
    """Where a street may start, and whether its first word can be nothing else."""
    for at in _NAME_AND_NUMBER.finditer(text.free):
        if text.text[at.start()].isupper() and not any(kind[1] for kind in _TYPE.finditer(at[0])):
            yield at.start(), False
    for at in _TYPE.finditer(text.free):
        capital = text.text[at.start()].isupper()
        opens = (capital or text.text[at.end()].isdigit()) and _OPENS_ADDRESS.search(text.before(at.start(), 8))
        if at[1] or opens or at[0] == "r. ":
            yield at.start(), bool(at[1]) and (capital or not text.text[at.end()].islower())


def read_street(text: Text, start: int, nearby: dict[str, Mention]) -> dict[str, Mention]:
    """The parts of the line that starts here. Its city and CEP are taken already: they are `nearby`."""
    end = min(next(text.stops(start + 4, start + _REACH), start + _REACH), len(text.text))
    stop = _END.search(text.free, start + 4, end)
    closed = bool(
        stop and re.match(r"\0|\(\0|c\.?e\.?p|n[ao]\s|cidade|municipio", text.free[stop.start() : stop.start() + 9])
    )
    end = stop.start() if stop else end
    if not closed or text.text.count("\n", start, end) > 3:
        end, closed = min(end, text.line_end(start + 12)), False
    segments = list(_segments(text, start, end))
    if not segments or is_blank(segments[0].value):
        return {}
    if len(segments) > 2 and "\n" in text.text[segments[0].end : segments[1].start] and _wrapped(text, segments):
        segments[:2] = [text.mention("", segments[0].start, segments[1].end)]
    parts, rest = _street_and_number(text, segments)
    return parts | _after_the_number(text, rest, closed, nearby)


def _segments(text: Text, start: int, end: int) -> Iterator[Mention]:
    for separator in [*_SEPARATOR.finditer(text.free, start, end), None]:
        stop = separator.start() if separator else end
        filler = None if separator else _FILLER.search(text.free[start:stop].rstrip())
        if (segment := text.mention("", start, start + filler.start() if filler else stop)).value:
            yield segment
        start = separator.end() if separator else end


def _wrapped(text: Text, segments: list[Mention]) -> bool:
    """A street's name that goes on in the next line, where its number follows."""
    numberless = not any(char.isdigit() for char in segments[0].value + segments[1].value)
    return numberless and bool(_NUMBER.match(text.free, segments[2].start, segments[2].end))


def _number(text: Text, at: re.Match[str]) -> Mention:
    number = text.mention("number", *at.span(1))
    number.value = "s/n" if at[1].startswith("s") else number.value.replace(".", "")
    return number


def _street_and_number(text: Text, segments: list[Mention]) -> tuple[dict[str, Mention], list[Mention]]:
    first, *rest = segments
    for index, segment in enumerate(rest[:3]):
        at = _NUMBER.match(text.free, segment.start, segment.end)
        marked = at and (at.start(1) > segment.start or at[1].startswith("s"))
        if at and (index == 0 or marked) and not _COMPLEMENT.match(text.free, segment.start, segment.end):
            others = [*rest[:index], text.mention("", at.end(), segment.end), *rest[index + 1 :]]
            return {"street": text.mention("street", first.start, first.end), "number": _number(text, at)}, others
    name = first.start + len(first.value.split()[0])
    complement = _COMPLEMENT.search(text.free, name + 3, first.end)
    limit = complement.start() if complement else first.end
    numbers = [
        at for at in _NUMBER_INSIDE.finditer(text.free, name + 1, limit) if not _is_part_of_name(text, first, at)
    ]
    if numbers:
        at = numbers[-1]
        street = text.mention("street", first.start, at.start())
        return {"street": street, "number": _number(text, at)}, [text.mention("", at.end(), first.end), *rest]
    if not (lot := _LOT.search(text.free, name + 2, first.end)):
        return {"street": text.mention("street", first.start, first.end)}, rest
    parts = {"street": text.mention("street", first.start, lot.start())}
    if at := _NO_NUMBER.search(text.free, lot.end(), first.end):
        parts["number"] = _number(text, at)
    return parts, [text.mention("", lot.start(), at.start() if at else first.end), *rest]


def _is_part_of_name(text: Text, street: Mention, at: re.Match[str]) -> bool:
    """As in "Rodovia BR 101" or "SHS Quadra 6"."""
    return bool(_NUMBERED.search(text.folded[street.start : at.start()]))


def _after_the_number(
    text: Text, segments: list[Mention], closed: bool, nearby: dict[str, Mention]
) -> dict[str, Mention]:
    """Unmarked words are a neighbourhood only when a city or a CEP `closed` the line, or when they are capitalised."""
    parts: dict[str, Mention] = {}
    complements, plain = [], []
    for segment in segments:
        folded = fold(segment.value)
        if not any(map(str.isalnum, folded)) or is_blank(folded):
            continue
        if marked := _NEIGHBORHOOD.match(folded):
            parts["neighborhood"] = _cut(text, "neighborhood", segment, marked.end())
        elif _COMPLEMENT.match(folded) or (folded[0].isdigit() and len(folded) < 8 and closed):
            short = _SHORT_COMPLEMENT.match(folded)
            glued = short and short[0][-1].isdigit() and re.match(r" [a-z]{4}", folded[short.end() :])
            complements.append(
                text.mention("", segment.start, segment.start + short.end()) if short and glued else segment
            )
            plain += [_cut(text, "", segment, short.end())] if short and glued else []
        elif len(folded.split()) <= 6 and (
            closed or segment.value[0].isupper() or folded == "centro" or states_with(folded)
        ):
            plain.append(segment)
        else:
            break
    if plain and _is_city(plain[-1].value, len(plain) > 1 or "neighborhood" in parts, nearby):
        parts["city"] = _cut(text, "city", plain.pop(), 0)
    if plain and "neighborhood" not in parts:
        parts["neighborhood"] = _cut(text, "neighborhood", _unwrapped(text, plain), 0)
        complements += plain
    if complements:
        complements.sort(key=lambda segment: segment.start)
        value = ", ".join(segment.value for segment in complements)
        parts["complement"] = Mention("complement", complements[0].start, complements[-1].end, value)
    return parts


def _cut(text: Text, kind: str, segment: Mention, offset: int) -> Mention:
    return text.mention(kind, segment.start + offset, segment.end)


def _unwrapped(text: Text, plain: list[Mention]) -> Mention:
    """Takes the last segment from the list, with the one before it when only a line's end parts them."""
    last = plain.pop()
    if plain and text.text[plain[-1].end : last.start] == "\n" and text.text[last.end : last.end + 1] == ",":
        return text.mention("", plain.pop().start, last.end)
    return last


def _is_city(name: str, after_neighborhood: bool, nearby: dict[str, Mention]) -> bool:
    """A city written with no state. Many neighbourhoods share a city's name, so something else must bear it out."""
    if "city" in nearby:
        return False
    if "zip_code" in nearby:
        return may_have_cep(name, nearby["zip_code"].value)
    return bool(states_with(name) and (after_neighborhood or fold(name) in CAPITALS))

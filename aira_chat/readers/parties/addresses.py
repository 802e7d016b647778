"""Addresses: their parts are found one by one, and parts that stand together make one address."""

import re
from bisect import bisect_left
from collections.abc import Iterable

from aira_chat.language.brazil import state_code
from aira_chat.language.places import state_of_cep, states_with
from aira_chat.readers.parties.cities import city_after, find_cities
from aira_chat.readers.parties.identifiers import find_ceps
from aira_chat.readers.parties.labels import is_gap, is_label
from aira_chat.readers.parties.lexicon import ADDRESS_CUES
from aira_chat.readers.parties.mentions import TAKEN, Mention, Text, is_blank
from aira_chat.readers.parties.streets import read_street, street_starts

ADDRESS_FIELDS = ("street", "number", "complement", "neighborhood", "city", "state", "zip_code")
ELSEWHERE, PLAIN, INTRODUCED, SEAT = 0, 1, 2, 3  # an address's weight; a move weighs more still

_CUES = {re.compile(rf"\b{words}\b"): weight for words, weight in ADDRESS_CUES.items()}
_BARE_CEP = re.compile(r"[\s,.;|(-]{1,4}(\d{5} ?\d{3})(?![\d/-])")
_DATELINE = re.compile(r"[\s,-]{1,3}(?:em\s)?(?:\d\d?|_+)(?:o?\sde\s|/\d)")
_HOUSE_NUMBER = re.compile(
    r"(?:n[º°o.]*\s?)?(\d[\d.]{0,5}(?:[ -]?[A-Za-z]|-\d+)?|s/?n[º°]?|sem n[úu]mero)\.?", re.IGNORECASE
)


def find_addresses(text: Text, labelled: Iterable[Mention]) -> list[Mention]:
    """Each with its `parts`, and weighed by the words that introduce it. Takes them from the text."""
    labelled = [value for value in labelled if value.kind in ADDRESS_FIELDS and not is_blank(value.value)]
    ceps = text.take(find_ceps(text))
    pieces = [_piece(cep) for cep in ceps]
    cities = [place for place in find_cities(text) if not _names_a_street(text, place)]
    pieces += text.take(cities)
    pieces += map(_piece, text.take([city for cep in ceps if (city := city_after(text, cep))]))
    bare = (at for place in cities if (at := _BARE_CEP.match(text.free, place.end)))
    pieces += [
        _piece(cep) for cep in text.take([Mention("zip_code", *at.span(1), at[1].replace(" ", "")) for at in bare])
    ]
    parts = ((value.weight, _labelled_part(text, value)) for value in labelled)
    pieces += text.take([Mention("address", label, part.end, parts={part.kind: part}) for label, part in parts if part])
    pieces.sort(key=lambda piece: piece.start)
    pieces += text.take(_streets(text, [value for value in labelled if value.kind == "street"], pieces))
    return [
        address for address in _gathered(text, sorted(pieces, key=lambda piece: piece.start)) if _is_one(text, address)
    ]


def _piece(part: Mention) -> Mention:
    return Mention("address", part.start, part.end, parts={part.kind: part})


def _names_a_street(text: Text, place: Mention) -> bool:
    """As in "Rua Belo Horizonte, MG"; or a line of capitals that merely ends like a place."""
    return bool(re.search(r"\b(?:rua|avenida|av\.?|alameda|rodovia)\s$", text.before(place.start, 10)))


def house_number(written: str) -> str | None:
    at = _HOUSE_NUMBER.fullmatch(written.strip())
    return ("s/n" if at[1][0] in "sS" else at[1].replace(".", "")) if at else None


def _labelled_part(text: Text, value: Mention) -> Mention | None:
    free = re.split(rf"{TAKEN}|;|\s\||\bcep\b", text.free[value.start : value.end])[0]
    part = text.mention(value.kind, value.start, value.start + len(free.rstrip(". ")))
    if value.kind == "state":
        part.value = state_code(part.value) or ""
    elif value.kind == "number":
        part.value = house_number(part.value) or ""
    return part if value.kind not in ("street", "zip_code") and 0 < len(part.value) < 60 else None


def _streets(text: Text, labelled: list[Mention], pieces: list[Mention]) -> list[Mention]:
    starts = {at: sure for at, sure in street_starts(text) if not is_label(text.text[at : text.line_end(at)])}
    for value in labelled:
        if text.free[value.start] != TAKEN and not any(start in starts for start in range(value.start, value.end)):
            starts[value.start] = 1 < len(value.value.split()) < 9 and (
                value.value[0].isupper() or any(map(str.isdigit, value.value))
            )
        elif value.start in starts:
            starts[value.start] = True
    found: list[Mention] = []
    for start, sure in sorted(starts.items()):
        if found and start < found[-1].end:
            continue
        index = bisect_left(pieces, start, key=lambda piece: piece.start)
        near = [piece for piece in pieces[max(0, index - 1) : index + 2] if -30 < piece.end - start < 190]
        parts = read_street(text, start, {kind: part for piece in near for kind, part in piece.parts.items()})
        if not parts or len(parts["street"].value) > 70:
            continue
        end = max(part.end for part in parts.values())
        placed = any(0 <= piece.start - end < 20 for piece in near)
        if (
            sure
            or (placed and len(parts) > 1)
            or ("number" in parts and text.text[start].islower() and len(parts["street"].value) < 40)
        ):
            found.append(Mention("address", start, end, parts=parts))
    return found


def _gathered(text: Text, pieces: list[Mention]) -> list[Mention]:
    addresses: list[Mention] = []
    for piece in pieces:
        last = addresses[-1] if addresses else None
        if last and _continues(text, last, piece):
            last.parts |= piece.parts
            last.end, last.inferred = max(last.end, piece.end), False
        else:
            piece.weight = _introduction(text, piece.start, last.end if last else 0)
            addresses.append(piece)
    return addresses


def _continues(text: Text, address: Mention, piece: Mention) -> bool:
    between = text.free[address.end : piece.start]
    if address.parts.keys() & piece.parts.keys() or len(between) >= 45 or TAKEN in between:
        return False
    if "\n\n" in between:  # a form, or a double-spaced page
        return is_gap(between) and agree(address.parts, piece.parts) and not _DATELINE.match(text.folded, piece.end)
    return _weight(between) not in (ELSEWHERE, SEAT + 1)


def _weight(words: str) -> int | None:
    """The last cue decides, except that "endereço" or "situado" does not undo an "entrega" just before it."""
    cues = sorted((at.end(), -at.start(), weight) for cue, weight in _CUES.items() for at in cue.finditer(words))
    if not cues:
        return None
    telling = [weight for end, _, weight in cues if weight != INTRODUCED and cues[-1][0] - end < 30]
    return telling[-1] if telling else cues[-1][2]


def _introduction(text: Text, start: int, previous: int) -> int:
    words = text.sentence_before(start, min(110, max(0, start - previous)))
    weight = _weight("\n".join(words.split("\n")[-2:]))
    return PLAIN if weight is None else weight


def _is_one(text: Text, address: Mention) -> bool:
    """A city alone is an address only where the words say so, and never in the date of a signature."""
    if address.parts.keys() - {"city", "state", "number"}:
        return True
    if address.inferred or "city" not in address.parts or _DATELINE.match(text.folded, address.end):
        return address.parts.keys() == {"state"}
    return (
        address.weight >= INTRODUCED or "state" in address.parts or text.before(address.start, 3).rstrip().endswith(":")
    )


def agree(one: dict[str, Mention], other: dict[str, Mention]) -> bool:
    """Whether two sets of parts may belong to one address."""
    if any(one[kind].value.lower() != other[kind].value.lower() for kind in one.keys() & other.keys()):
        return False
    parts = one | other
    return (
        not ("zip_code" in parts and "state" in parts)
        or state_of_cep(parts["zip_code"].value) == parts["state"].value
        or {"zip_code", "state"} <= one.keys()
    )


def with_state(parts: dict[str, Mention]) -> dict[str, Mention]:
    """Adds the state that the city and the CEP leave no doubt about."""
    if "state" in parts or "city" not in parts:
        return parts
    states = states_with(parts["city"].value)
    if "zip_code" in parts:
        states = [state for state in states if state == state_of_cep(parts["zip_code"].value)]
    city = parts["city"]
    return (
        parts | {"state": Mention("state", city.start, city.end, states[0], inferred=True)}
        if len(states) == 1
        else parts
    )


def parse_address(written: str, field: str = "street") -> dict[str, str]:
    """The parts of an address that stands alone, as in a cell. `field` is the part that it starts with."""
    text = Text(written[:400])
    found = find_addresses(text, [Mention(field, 0, len(text.text), text.text)])
    parts = {kind: part for address in reversed(found) for kind, part in address.parts.items()}
    return {kind: part.value for kind, part in with_state(parts).items()}

"""Text to tagged tokens: amounts, dates, phrases of the lexicon, punctuation and unknown words."""

import re
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, replace
from decimal import Decimal

from aira_chat.language.amounts import Written, find_amounts
from aira_chat.language.dates import find_dates
from aira_chat.language.sentences import stops
from aira_chat.language.words import fold
from aira_chat.messages import Language
from aira_chat.readers.prices.lexicon import WORD, Meaning, lexicon
from aira_chat.readers.prices.plain import without_plain_numbers

_MARKS = {",": "comma", "(": "comma", ")": "comma", "|": "comma", ":": "colon", "=": "colon", ";": "semicolon"}
_MARKS |= {".": "stop", "!": "stop", "?": "stop", "-": "dash", "×": "alarm", "%": "alarm"}
_ACCENT_MATTERS = {"é": "eh", "há": "tem"}  # folded, these verbs would be "and" and "hectare"
_ONCE = re.compile(r"1(?: vez|x)\b", re.IGNORECASE)
_SMALLEST, _LARGEST = Decimal("1e-9"), Decimal("1e11")
_THREE_PLACES = {"pt": re.compile(r"[1-9]\.\d{3}(?![\d.,])"), "en": re.compile(r"[1-9],\d{3}(?![\d.,])")}
_FOREIGN_DECIMAL = {"pt": re.compile(r"\d\.\d\d?(?!\d)"), "en": re.compile(r"\d,\d\d?(?!\d)")}


@dataclass(frozen=True, slots=True)
class Token:
    """`note` refines the tag: a period's length, a price's currency. `rival` is another way to read `value`.

    Phrases are tokens too. A range runs from `value` to `high`; `noun` is what a range, quantity or unit counts.
    """

    tag: str
    start: int
    end: int
    text: str = ""
    note: str = ""
    value: Decimal | None = None
    rival: Decimal | None = None
    high: Decimal | None = None
    noun: str = ""
    in_money: bool = False

    @property
    def names(self) -> set[str]:
        """The tag alone and with its note, as in "fee" and "fee.month"."""
        return {self.tag, f"{self.tag}.{self.note}"}


def tagset(names: str) -> set[str]:
    return set(names.split())


def tags_of(tokens: Iterable[Token]) -> set[str]:
    return {name for token in tokens for name in token.names}


def split_at(tokens: Iterable[Token], separators: Container[str]) -> list[list[Token]]:
    """Each part ends with its separator."""
    parts: list[list[Token]] = [[]]
    for token in tokens:
        parts[-1].append(token)
        if token.tag in separators:
            parts.append([])
    return parts


def tokenise(text: str, language: Language, offset: int = 0) -> list[Token]:
    """`offset` is where the text starts in its page."""
    rest = without_plain_numbers(text)
    dates = [Token("date", at.start, at.end, text[at.start : at.end]) for at in find_dates(rest, language=language)]
    rest = _blanked(rest, dates)
    amounts = list(_amounts(rest, language))
    tokens = [*dates, *amounts, *_words(_blanked(rest, amounts), language)]
    if offset:
        tokens = [replace(token, start=token.start + offset, end=token.end + offset) for token in tokens]
    return sorted(tokens, key=lambda token: token.start)


def _blanked(text: str, tokens: list[Token]) -> str:
    """Filled with a mark, not with spaces, so that no phrase is found across what was taken out."""
    characters = list(text)
    for token in tokens:
        characters[token.start : token.end] = "\0".ljust(token.end - token.start)
    return "".join(characters)


def _amounts(text: str, language: Language) -> Iterator[Token]:
    found = [at for at in find_amounts(text, language) if not _is_a_word(text, at)]
    mixed = any(_FOREIGN_DECIMAL[language].search(text, at.start, at.end) for at in found)
    index = 0
    while index < len(found):
        token = _amount(text, found[index], language, mixed)
        index += 1
        if index < len(found) and (end := _end_of_repeat(text, found[index - 1], found[index])):
            token = _with_repeat(token, _amount(text, found[index], language, mixed), end)
            index += 1
        yield token


def _is_a_word(text: str, written: Written) -> bool:
    """The "1" of "1 vez", and the "Três" of "Fazenda Três Rios"."""
    quote = text[written.start : written.end]
    around = f"{text[max(written.start - 20, 0) : written.start]}\0{text[written.end : written.end + 3]}"
    in_a_name = quote.isalpha() and quote.istitle() and re.search(r"\b[A-ZÀ-Ú]\w+ \0|\0 [A-ZÀ-Ú][a-zà-ú]", around)
    return bool(in_a_name) or bool(_ONCE.match(text, written.start))


def _amount(text: str, written: Written, language: Language, mixed: bool) -> Token:
    quote = text[written.start : written.end]
    is_money = written.currency or re.search(r"cents?$", quote)
    tag = "percent" if written.percent else "money" if is_money else "ordinal" if written.ordinal else "number"
    rival = None
    if written.ambiguous:
        rival = written.value * 1000
    elif mixed and tag == "money" and _THREE_PLACES[language].search(quote):
        rival = written.value / 1000
    is_negative = re.fullmatch(r"[^\n] -", text[max(written.start - 3, 0) : written.start]) and tag != "number"
    is_absurd = written.value != 0 and not _SMALLEST <= written.value < _LARGEST
    is_mistyped = tag == "money" and text[written.end : written.end + 1].isalpha()  # "R$ 3OO"
    if is_negative or is_absurd or is_mistyped:
        tag = "alarm"
    return Token(tag, written.start, written.end, quote, written.currency or "", written.value, rival)


def _end_of_repeat(text: str, first: Written, second: Written) -> int | None:
    """Where the brackets close, when the second amount says the first again: "R$ 50,00 (cinquenta reais)"."""
    if first.spelled == second.spelled or text[first.end : second.start].strip() != "(":
        return None
    closing = re.compile(r"\s{0,3}\)").match(text, second.end)
    return closing.end() if closing else None


def _with_repeat(token: Token, repeat: Token, end: int) -> Token:
    """Words that agree with either reading of the digits settle it; words that disagree are a rival."""
    tag = repeat.tag if token.tag == "number" else token.tag
    token = replace(token, tag=tag, end=end, note=token.note or repeat.note)
    if repeat.value in (token.value, token.rival):
        return replace(token, value=repeat.value, rival=None)
    return replace(token, rival=repeat.value)


def _words(text: str, language: Language) -> Iterator[Token]:
    matches = list(WORD.finditer(fold(text.replace("…", " "))))
    words = [_ACCENT_MATTERS.get(text[match.start() : match.end()].lower(), match[0]) for match in matches]
    index, full_stops = 0, set(stops(text))
    while index < len(words):
        meaning, after = lexicon(language).longest(words, index) or (_unlisted(words[index]), index + 1)
        start, end = matches[index].start(), matches[after - 1].end()
        if "\t" in text[start:end] or "\n\n" in text[start:end]:
            meaning, after = lexicon(language).longest([words[index]], 0) or (_unlisted(words[index]), 1)
            end, after = matches[index].end(), index + 1
        if meaning.tag and (meaning.tag != "stop" or start in full_stops):
            yield Token(meaning.tag, start, end, text[start:end], meaning.note)
        index = after


def _unlisted(word: str) -> Meaning:
    if word[0].isdigit():
        return Meaning("alarm", "doubt")  # digits that are no amount, such as "1.2.3"
    return Meaning("word" if word[0].isalpha() else _MARKS.get(word, ""))

"""The one parser for amounts as people write them: "R$ 1.500,00", "1,5 mil", "30 centavos", "dois por cento"."""

import re
from dataclasses import dataclass, replace
from decimal import Decimal

from aira_chat.language.number_words import SCALES, read_whole
from aira_chat.language.words import fold, guess_language
from aira_chat.messages import Language

_TOKEN = re.compile(r"(?:r|us|u)\s?\$|[0-9]{1,18}(?:[.,][0-9]{1,18}){0,6}|[a-z]+|\S")
_SIGNS = {"r$": "BRL", "brl": "BRL", "us$": "USD", "u$": "USD", "usd": "USD", "$": "USD", "€": "EUR", "eur": "EUR"}
_SIGNS |= {"£": "GBP", "gbp": "GBP"}
_CURRENCY_WORDS = {
    **dict.fromkeys(("real", "reais", "pila", "pilas", "conto", "contos", "brl"), "BRL"),
    **dict.fromkeys(("dolar", "dolares", "dollar", "dollars", "usd"), "USD"),
    **dict.fromkeys(("euro", "euros", "eur", "€"), "EUR"),
    "gbp": "GBP",
}
_CENTS = {"centavo": "BRL", "centavos": "BRL", "cent": None, "cents": None}
_PARTS = {"decimo": 10, "decimos": 10, "centesimo": 100, "centesimos": 100, "milesimo": 1000, "milesimos": 1000}
_SHORT_SCALES = {"k": 10**3, "mi": 10**6, "bi": 10**9}
_ORDINAL_MARKS = {"o", "a", "°", "st", "nd", "rd", "th"}  # folding turns º and ª into o and a
_MISTYPED = re.compile(r"\d[OoIlEe]{1,2}\d")
_ALSO_ARTICLES = {"um", "uma", "one"}


@dataclass(frozen=True)
class Written:
    """`value` is in percent points when `percent`. `ambiguous` marks a separator that could be read two ways."""

    value: Decimal
    start: int
    end: int
    currency: str | None = None
    percent: bool = False
    ordinal: bool = False
    ambiguous: bool = False
    spelled: bool = False


def read_digits(digits: str, language: Language) -> tuple[Decimal, bool] | None:
    """The value of digits with separators, and whether it is in doubt. None for the likes of "1.2.3"."""
    marks = re.findall(r"[.,]", digits)
    groups = re.split(r"[.,]", digits)
    if not marks:
        return Decimal(digits), False

    def thousands(parts: list[str]) -> bool:
        return len(parts[0]) <= 3 and parts[0][0] != "0" and all(len(part) == 3 for part in parts[1:])

    as_decimal = Decimal(f"{''.join(groups[:-1])}.{groups[-1]}")
    if len(set(marks)) == 2:
        return (as_decimal, False) if marks.count(marks[-1]) == 1 and thousands(groups[:-1]) else None
    if not thousands(groups):
        return (as_decimal, False) if len(marks) == 1 else None
    if len(marks) > 1 or marks[0] == ("." if language == "pt" else ","):
        return Decimal("".join(groups)), False
    # A third decimal place is rarely a zero, so "1,500" in Portuguese may well be an English thousand.
    return as_decimal, digits.endswith("0")


class _Scanner:
    def __init__(self, text: str, language: Language) -> None:
        self.text, self.language = text, language
        self.matches = list(_TOKEN.finditer(fold(text)))
        # Folded, the verb of "acima de quinze é doze" would join two numbers.
        self.tokens = ["eh" if text[slice(*at.span())] in "éÉ" else "".join(at[0].split()) for at in self.matches]

    def at(self, index: int) -> str:
        return self.tokens[index] if 0 <= index < len(self.tokens) else ""

    def touches(self, index: int) -> bool:
        """Whether the token follows the one before it with no space."""
        return 0 < index < len(self.tokens) and self.matches[index].start() == self.matches[index - 1].end()

    def on_the_line(self, index: int) -> bool:
        """A sign or unit in the next cell or line of a table belongs to another number."""
        if index >= len(self.tokens):
            return False
        return not re.search(r"[\t\n]", self.text[self.matches[index - 1].end() : self.matches[index].start()])

    def bare(self, index: int) -> tuple[Written, int] | None:
        """A number in digits or words, without its units."""
        if self.at(index)[:1].isdecimal():
            read = read_digits(self.at(index), self.language)
            return read and (Written(read[0], 0, 0, ambiguous=read[1]), index + 1)
        if self.at(index) in ("meio", "half") and self.at(index + 1) in (*SCALES, "por", "centavo", "percent"):
            return Written(Decimal("0.5"), 0, 0, spelled=True), index + 1
        if not (whole := read_whole(self.tokens, index)):
            return None
        value, index = Decimal(whole[0]), whole[1]
        if self.at(index) in ("virgula", "point"):
            places, index = "", index + 1
            while len(places) < 12 and (part := read_whole(self.tokens, index)):
                places, index = places + str(part[0]), part[1]
            value += Decimal(f"0.{places or 0}")
        elif (self.at(index), self.at(index + 1)) == ("e", "meio"):
            value, index = (value * Decimal("1.5") if value == 10**6 else value + Decimal("0.5")), index + 2
        elif self.at(index) in _PARTS:
            value, index = value / _PARTS[self.at(index)], index + 1
        elif self.at(index) in ("inteiro", "inteiros"):
            rest = read_whole(self.tokens, index + 2)
            if rest and self.at(rest[1]) in _PARTS:
                value, index = value + Decimal(rest[0]) / _PARTS[self.at(rest[1])], rest[1] + 1
        return Written(value, 0, 0, spelled=True), index

    def scaled(self, found: Written, index: int) -> tuple[Written, int]:
        word = self.at(index)
        scale = SCALES.get(word) or _SHORT_SCALES.get(word)
        if word == "m" and self.touches(index) and self.text[self.matches[index].start()] == "M":
            scale = 10**6
        if scale and self.on_the_line(index):
            return replace(found, value=found.value * scale), index + 1
        return found, index

    def with_cents(self, found: Written, index: int) -> tuple[Written, int]:
        """ "dois reais e dez centavos", "6 reais e 40", "nove e noventa"."""
        if self.at(index) not in ("e", "and") or not (rest := self.bare(index + 1)) or found.value % 1:
            return found, index
        cents, after = rest[0].value, rest[1]
        if self.at(after) in _CENTS and cents < 100:
            return replace(found, value=found.value + cents / 100), after + 1
        closes = not self.at(after).isalpha() or self.at(after) in ("o", "a", "por", "cada", "ta", "e", "eh")
        spoken = found.spelled == rest[0].spelled and (found.spelled or self.at(index - 1) in _CURRENCY_WORDS)
        if (
            spoken
            and closes
            and self.at(index) == "e"
            and 10 <= cents < 100
            and not cents % 1
            and self.at(after) != "%"
        ):
            return replace(found, value=found.value + cents / 100), after
        return found, index

    def with_unit(self, found: Written, index: int) -> tuple[Written, int]:
        word, following = self.at(index), self.at(index + 1)
        if word in ("%", "percent", "porcento"):
            return replace(found, percent=True), index + 1
        if (word, following) in (("por", "cento"), ("per", "cent")):
            return replace(found, percent=True), index + 2
        if word in ("bps", "bp") or (word, following) == ("basis", "points"):
            return replace(found, value=found.value / 100, percent=True), index + 1 + (word == "basis")
        if word in _ORDINAL_MARKS and self.touches(index) and not found.currency:
            return replace(found, ordinal=True), index + 1
        if word in _CENTS:
            after = index + 3 if (following, self.at(index + 2)) == ("de", "real") else index + 1
            value = found.value if found.currency and found.value < 1 else found.value / 100
            return replace(found, value=value, currency=found.currency or _CENTS[word]), after
        unit = index + (word in ("de", "us") and following in _CURRENCY_WORDS)
        if self.at(unit) in _CURRENCY_WORDS and (found.spelled or self.on_the_line(unit)):
            found, index = replace(found, currency=found.currency or _CURRENCY_WORDS[self.at(unit)]), unit + 1
        return self.with_cents(found, index)

    def amount(self, start: int) -> tuple[Written, int] | None:
        sign = _SIGNS.get(self.at(start))
        if not (read := self.bare(start + bool(sign))):
            return None
        if not sign and self.touches(start) and self.at(start - 1).isalpha() and self.at(start - 1) != "x":
            return None  # part of a code, such as M2M
        currency = "BRL" if self.at(start) == "$" and self.language == "pt" else sign
        found, index = self.with_unit(*self.scaled(replace(read[0], currency=currency), read[1]))
        if index == start + 1 and self.at(start) in _ALSO_ARTICLES:
            return None
        return replace(found, start=self.matches[start].start(), end=self.matches[index - 1].end()), index


def find_amounts(text: str, language: Language | None = None) -> list[Written]:
    """Every number in the text. A lone "um" or "one" is taken for an article."""
    scanner = _Scanner(text, language or guess_language(text) or "pt")
    found, index = [], 0
    while index < len(scanner.tokens):
        if read := scanner.amount(index):
            found.append(read[0])
        index = read[1] if read else index + 1
    return found


def _is_garbled(text: str, found: Written) -> bool:
    """Negative, or mistyped as in "1O0" and "1e3"."""
    before = fold(text[: found.start])
    return before.endswith("-") or before.strip() == "-" or bool(_MISTYPED.search(text))


def parse_amount(text: str, language: Language | None = None) -> Decimal:
    """The one amount in the text. Raises `ValueError` for none, several, a negative or a doubtful one."""
    if fold(text).strip() in _ALSO_ARTICLES:
        return Decimal(1)
    found = find_amounts(text, language)
    if len(found) != 1 or found[0].ambiguous or _is_garbled(text, found[0]):
        raise ValueError(f"not exactly one amount: {text!r}")
    return found[0].value

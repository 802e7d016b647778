"""A message whose words are consumed by patterns, so that what no pattern took can be told to the operator."""

import re
from copy import copy
from datetime import date
from decimal import Decimal
from functools import cache, lru_cache
from typing import Self

from aira_chat.deals.recurring import month_end
from aira_chat.language.amounts import Written, find_amounts
from aira_chat.language.dates import WrittenDate, find_dates
from aira_chat.language.words import blanked, fold, words
from aira_chat.messages import language
from aira_chat.schemas.evidence import Evidence

# In the text that patterns see, each of these stands for every character of a date, an amount, or what was taken.
_DATE, _AMOUNT, _PERCENT, TAKEN = "\x01", "\x02", "\x03", "\x04"
_PLACEHOLDERS = {
    "date": f"{_DATE}+",
    "amount": f"{_AMOUNT}+",
    "percent": f"{_PERCENT}+",
    "name": rf"[^\s{TAKEN},;:?!(][^{TAKEN},;:?!(\n]{{0,120}}?",
}
END_OF_NAME = rf"(?= ?(?:[{TAKEN},;:?!(\n]|\.?$))"
# Greetings, courtesy, and the small words around a value. None of them denies, limits or conditions anything.
FILLER = frozenset(
    """
    oi ola opa bom boa dia tarde noite por favor pf pfv pfvr obrigado obrigada valeu ok sim entao agora ja ai aqui la
    pode poderia consegue voce vc me quero queria preciso gostaria vamos segue seguem chegou veio anexo arquivo
    o a os as um uma e eh de da do das dos em no na nos nas com para pra pro que mas esse essa esses essas este esta
    estes estas isso desse dessa desses dessas deste desta disso dele dela fica ficou ser sera passa certo correto
    muda mude mudar troca troque trocar altera altere alterar atualiza corrige corrija ops errei desculpa verdade
    hi hello please thanks can could you i we want need the an of to is and with this that these it its change make
    actually sorry here attached
    """.split()
)


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    """ "<date:from>" is a group named `from` that matches a date. A pattern starts and ends on the edge of a word."""
    filled = re.sub(r"<(date|amount|percent|name):(\w+)>", lambda at: f"(?P<{at[2]}>{_PLACEHOLDERS[at[1]]})", pattern)
    return re.compile(rf"(?<![a-z0-9@])(?:{filled})(?![a-z0-9@])")


@lru_cache(8)  # each family of commands looks at the same message
def _marked(text: str, today: date, _language: str) -> tuple[str, dict[int, WrittenDate], dict[int, Written]]:
    seen, plain, dates, amounts = fold(text), text, {}, {}
    for written in find_dates(text, today):
        plain = blanked(plain, written.start, written.end, "|")
        if not written.ambiguous:
            dates[written.start] = written
            seen = blanked(seen, written.start, written.end, _DATE)
    for amount in find_amounts(plain):
        if not amount.ambiguous:
            amounts[amount.start] = amount
            seen = blanked(seen, amount.start, amount.end, _PERCENT if amount.percent else _AMOUNT)
    return seen, dates, amounts


class Words:
    """An amount or a date that could be read two ways is not marked, so no pattern takes it."""

    def __init__(self, text: str, today: date) -> None:
        self.text = re.sub(r"[^\S\n]+", " ", re.sub(r"[\x00-\x08]", " ", text)).strip()
        self.seen, self._dates, self._amounts = _marked(self.text, today, language())

    def copied(self) -> Self:
        return copy(self)

    def find(self, pattern: str) -> re.Match[str] | None:
        return _compiled(pattern).search(self.seen)

    def take(self, pattern: str) -> re.Match[str] | None:
        """Consumes the first match. If the pattern has a group named `only`, it consumes that alone."""
        if found := self.find(pattern):
            self.consume(*found.span("only" if "only" in found.re.groupindex else 0))
        return found

    def consume(self, start: int, end: int) -> None:
        if start >= 0:
            self.seen = blanked(self.seen, start, end, TAKEN)

    def said(self, found: re.Match[str], group: str | int = 0) -> str:
        return self.text[slice(*found.span(group))].strip(" \"“”'")

    def evidence(self, found: re.Match[str], group: str | int = 0) -> Evidence:
        return Evidence(origin="typed", quote=self.said(found, group))

    def written(self, found: re.Match[str], group: str) -> Written:
        return self._amounts[found.start(group)]

    def amount(self, found: re.Match[str], group: str) -> Decimal:
        return self.written(found, group).value

    def written_date(self, found: re.Match[str], group: str) -> WrittenDate:
        return self._dates[found.start(group)]

    def day(self, found: re.Match[str], group: str, *, last: bool = False, near: date | None = None) -> date:
        """A month with no day means its first or its `last`. A date with no year is the one nearest to `near`, or,
        for a last day, the next after it.
        """
        written = self.written_date(found, group)
        value = written.value
        if near and not written.has_year and (value.month, value.day) != (2, 29):
            years = [value.replace(year=near.year + more) for more in (0, 1, -1)]
            value = min(years, key=lambda each: (last and month_end(each) < near, abs(each - near)))
        return month_end(value) if last and not written.has_day else value

    @property
    def has_money(self) -> bool:
        return any(each.currency or each.percent for at, each in self._amounts.items() if self.seen[at] != TAKEN)

    def rest(self) -> str:
        """The text with spaces for what was consumed, so that a reader's offsets into it still hold."""
        return "".join(" " if mark == TAKEN else letter for letter, mark in zip(self.text, self.seen, strict=True))

    def left(self, harmless: frozenset[str] = frozenset()) -> list[str]:
        """Each stretch that nothing consumed, and that holds more than filler."""
        stretches = (
            self.text[slice(*at.span())].strip(" \n,;:.-!()/") for at in re.finditer(f"[^{TAKEN}]+", self.seen)
        )
        return [each for each in stretches if any(word not in FILLER and word not in harmless for word in words(each))]

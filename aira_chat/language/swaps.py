"""Corrections that name no field, only the wrong value and the right one: "não é 260, é 620"."""

import re
from collections.abc import Iterator

from aira_chat.language.sentences import Span
from aira_chat.language.words import fold

_OLD, _NEW = r"(?P<old>(?:[^,]|,\d){1,80}?)", r"(?P<new>(?:[^,]|,\d){1,80}?)"
_IS = r"(?:e|eh|sao|fica|vai ser|fechamos em|o certo e|it.?s)"
_INSTEAD = r"(?:em vez d[eoa]s?|ao inves d[eoa]s?|no lugar d[eoa]s?|instead of)"
_FORMS = [
    re.compile(rf"(?:(?:opa|ops|ah|na verdade|desculpa|errei|sorry)\W{{1,3}})?{form}[\s.!]*".replace(" ", r"\s"))
    for form in (
        rf"(?:nao (?:e|eh|sao)|(?:it.?s )?not) {_OLD},? {_IS} {_NEW}",
        rf"(?:{_IS} )?{_NEW},? (?:e )?(?:nao|not) {_OLD}",
        rf"(?:troc|mud|alter|corri[gj]|substitu|chang|replac)\w+ (?:de )?{_OLD} (?:por|para|pra|to|with) {_NEW}",
        rf"{_OLD}\s?(?:-+>|=>|→)\s?{_NEW}",
        rf"(?:{_IS} )?{_NEW},? {_INSTEAD} {_OLD}",
        rf"{_INSTEAD} {_OLD}, (?:{_IS} )?{_NEW}",
        rf"onde (?:esta|se le|consta) {_OLD},? (?:leia-se|deve constar) {_NEW}",
        rf"(?:digitei|coloquei|pus|falei|escrevi) {_OLD},? mas (?:e|eh|era|sao|eram) {_NEW}",
        rf"{_OLD} (?:es)?ta errad[oa], {_IS} {_NEW}",
    )
]
_LONGEST = 200


def swaps_in(text: str) -> Iterator[tuple[Span, Span]]:
    """Where the old value and the new one may stand. Only a draft that holds the old value can confirm one."""
    for form in _FORMS if len(text) <= _LONGEST else ():
        if found := form.fullmatch(fold(text)):
            yield found.span("old"), found.span("new")

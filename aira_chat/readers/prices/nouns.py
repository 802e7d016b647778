"""Telling when two mentions name the same metric."""

import re
from functools import lru_cache

from aira_chat.language.words import words
from aira_chat.readers.prices.lexicon import lexicon

_LINKS = {"de", "do", "da", "dos", "das", "of"}
_ABBREVIATIONS = {"gbs": "gb", "kgs": "kg", "kms": "km", "nfs": "nf", "min": "minut", "ha": "hectar", "msg": "mensage"}
_ENDINGS = re.compile(r"(?:oes|aes|ao|ais|al|eis|el|ns|m|ies|y|[aeo]s?|s)$")


@lru_cache(maxsize=4096)
def stems(noun: str) -> tuple[str, ...]:
    """Its words without number or gender, so that "mensagens enviadas" meets "mensagem enviada"."""
    return tuple(
        _ENDINGS.sub("", word) if len(word) > 3 else _ABBREVIATIONS.get(word, word)
        for word in words(noun)
        if word not in _LINKS
    )


def same_thing(one: str, other: str) -> bool:
    """Whether one says all that the other does: "consultas" and "consulta de CPF"."""
    first, second = set(stems(one)), set(stems(other))
    return bool(first and second) and (first <= second or second <= first)


def is_measure(noun: str) -> bool:
    return any(lexicon("pt").longest([word], 0) == (("unit", "measure"), 1) for word in words(noun))

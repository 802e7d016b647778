"""Words without their endings."""

import re
from functools import lru_cache

from aira_chat.language.words import fold, words
from aira_chat.messages import Language

_LINKS = {"de", "do", "da", "dos", "das", "of"}
_ABBREVIATIONS = {"gbs": "gb", "kgs": "kg", "kms": "km", "nfs": "nf", "min": "minut", "ha": "hectar", "msg": "mensage"}
_ENDINGS = re.compile(r"(?:oes|aes|ao|ais|al|eis|el|ns|m|ies|y|[aeo]s?|s)$")
_SNOWBALL = {"pt": "portuguese", "en": "english"}


@lru_cache(maxsize=4096)
def stems(noun: str) -> tuple[str, ...]:
    """Its words without number or gender, so that "mensagens enviadas" meets "mensagem enviada"."""
    kept = (word for word in words(noun) if word not in _LINKS)
    return tuple(_ENDINGS.sub("", word) if len(word) > 3 else _ABBREVIATIONS.get(word, word) for word in kept)


def same_thing(one: str, other: str) -> bool:
    """Whether one noun says all that the other does: "consultas" and "consulta de CPF"."""
    first, second = set(stems(one)), set(stems(other))
    return bool(first and second) and (first <= second or second <= first)


def root(word: str, language: Language) -> str:
    """For searching, and too bold for telling metrics apart: "processo" and "processamento" share one."""
    import Stemmer

    # A stemmer is cheap to make, and not safe to share between threads.
    return fold(Stemmer.Stemmer(_SNOWBALL[language], 0).stemWord(word))

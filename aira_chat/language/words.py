"""Comparing words whatever their case and accents."""

import re
import unicodedata
from typing import Literal


class _Folding(dict[int, str]):
    def __missing__(self, code: int) -> str:
        self[code] = unicodedata.normalize("NFKD", chr(code))[0].lower()[0]
        return self[code]


_FOLDING = _Folding({ord(dash): "-" for dash in "‐‑‒–—−"})


def fold(text: str) -> str:
    """Lower case without accents, one character for each, so offsets into the result hold for the original."""
    return text.translate(_FOLDING)


def words(text: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", fold(text))


def slug(text: str) -> str:
    return "_".join(words(text))


def excerpt(text: str, longest: int = 240) -> str:
    """On one line, and cut short when it is too long to quote."""
    text = " ".join(text.split())
    return text if len(text) <= longest else f"{text[:longest]}…"


def blanked(text: str, start: int, end: int, filler: str = " ") -> str:
    """Without that stretch, and with every other offset as it was."""
    return text[:start] + filler * (end - start) + text[end:]


_COMMON_WORDS = {
    "pt": set(
        "o os um uma de da das dos em na nas nos por para pra com sem que e ou mais ate cada nao sim mes esse essa "
        "este esta qual quais quanto como ao pelo pela sao ser cliente plano contrato cadastra cadastrar reais".split()
    ),
    "en": set(
        "the an of in on for with without and or is are each per up to from this that what which how who yes not "
        "month monthly customer plan contract register please can you we they it at by after first fee create".split()
    ),
}


def guess_language(text: str) -> Literal["pt", "en"] | None:
    """None when the words do not tell."""
    found = words(text[:5000])
    portuguese, english = (sum(word in _COMMON_WORDS[code] for word in found) for code in ("pt", "en"))
    if portuguese == english:
        return None
    return "pt" if portuguese > english else "en"


def storable(text: str) -> str:
    """Without the NULs and lone surrogates that databases refuse."""
    return text.replace("\0", "").encode(errors="replace").decode()

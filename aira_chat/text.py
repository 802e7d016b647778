"""Comparing words whatever their case and accents."""

import re
import unicodedata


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

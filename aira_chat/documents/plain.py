"""Plain text made regular: one kind of space and line end, and every table as tab-separated lines."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from aira_chat.documents.columns import blocks

_REPLACEMENTS = {
    **dict.fromkeys("\u00a0\u2002\u2003\u2007\u2009\u200a\u202f\u3000", " "),
    **dict.fromkeys("\r\v\f\x85\u2028\u2029", "\n"),
    **{ligature: unicodedata.normalize("NFKC", ligature) for ligature in "ﬀﬁﬂﬃﬄ"},
}
_ODD = re.compile(
    f"[{''.join(_REPLACEMENTS)}\x00-\x08\x0e-\x1f\x7f\u00ad\u200b-\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff\ud800-\udfff]"
)
_STRAY = r"[\x80-\xbf\u0152-\u2122]"  # how the later bytes of a UTF-8 letter look when taken for Windows text
_GARBLED = re.compile(rf"Ã(?!(?<=[A-ZÇ]Ã)(?:\xa0|[”’®™»…–—](?!\w))){_STRAY}|Â[\xa0-\xbf]|[âð]{_STRAY}{{2}}")
_RULE = re.compile(r"[|+:=\s-]*")
_PIECE = re.compile(r"\S+(?: {1,2}\S+)*")
_INDENT = re.compile(r"^(?:\t+|(?:\(?\w{1,3}[.)]|\d[\d.]{0,8}\.\d{1,2}\.|[-•*])\t)(?=[^\t\n]*$)", re.MULTILINE)


def clean(text: str) -> str:
    """NFC, with no invisible characters, and with words that were encoded twice mended: "GrÃ£os" is "Grãos"."""
    if _GARBLED.search(text):
        text = re.sub(r"[^ \t\r\n;,]+", _mended, text)
    text = _ODD.sub(lambda odd: _REPLACEMENTS.get(odd[0], ""), text.replace("\r\n", "\n"))
    return unicodedata.normalize("NFC", text)


def _mended(word: re.Match[str]) -> str:
    """Word by word, since ftfy would take a sound "IRMÃ" for garbled too when it stands beside a word that is."""
    from ftfy import fix_encoding

    return fix_encoding(word[0]) if _GARBLED.search(word[0]) else word[0]


def cell(text: str) -> str:
    """A cell on one line. Two spaces stand where its lines met."""
    return "  ".join(" ".join(line.split()) for line in clean(text).split("\n") if line.strip())


def untabbed_lists(text: str) -> str:
    """A tab that indents a paragraph, or follows its number, makes no table."""
    return _INDENT.sub(lambda indent: indent[0].replace("\t", " ").lstrip(), text)


def tidy(text: str) -> str:
    """Cleans the text, and rewrites the tables drawn with pipes or lined up with spaces."""
    lines = list(_unpiped(clean(text).split("\n")))
    return "\n".join(_unaligned(lines) if "   " in text else lines)


def _unpiped(lines: Iterable[str]) -> Iterator[str]:
    for piped, group in groupby(lines, lambda line: "|" in line or line.startswith(("+--", "+=="))):
        run = list(group)
        rows = [line.strip() for line in run if not ("-" in line and _RULE.fullmatch(line))] if piped else []
        if len(run) > 1 and rows and (len(rows) < len(run) or len({row.count("|") for row in rows}) == 1):
            for row in rows:
                yield "\t".join(part.strip() for part in row.removeprefix("|").removesuffix("|").split("|"))
        else:
            yield from run


class _Piece(NamedTuple):
    left: int
    right: int
    text: str


def _unaligned(lines: list[str]) -> Iterator[str]:
    pieces = [[] if "\t" in line else [_Piece(*at.span(), at[0]) for at in _PIECE.finditer(line)] for line in lines]
    index = 0
    for rows in blocks(pieces):
        if len(rows) == 1:
            yield lines[index]
        else:
            yield from ("\t".join(piece.text if piece else "" for piece in row) for row in rows)
        index += len(rows)

"""Where paragraphs and sentences end. The edge of a page or of a column is not a full stop."""

import re
from collections.abc import Iterator
from functools import lru_cache

from aira_chat.language.words import fold

Span = tuple[int, int]

_ABBREVIATIONS = set("art arts inc n no nr num aprox ref pag fl fls venc vencto tel ltda cia".split())
# Before a name, as in "Av. Brasil" or "Com. de Peças". Many are also whole words, which can end a sentence.
NAME_ABBREVIATIONS = frozenset(
    """
    cia com ind imp exp adm serv servs prod distr dist transp emp empr part assoc coop constr equip repres tec sta sto
    dr dra jr av rod al trav tv pca estr est prof profa gov dep sen pres cel gen gal mal cap ten sgt eng min des ver
    pref pe dom brig alm cons n no nr num sl cj conj ap apt apto bl ed edif qd lt lj jd vl pq km cx sr sra exmo
    ltda and res cond
    """.split()
)
_STOP = re.compile(r"\n\n|(?<!\.)[.!?](?![^\s*_\"”')!?])")
_WORD_BEFORE = re.compile(r"(?<![^\W_])[^\W_]{1,8}$")
_CLAUSE_NUMBER = re.compile(r"(?:^|\n) {0,8}\d\d?(?:\.\d\d?){0,3}$")
_NEW_ITEM = re.compile(
    r"\s*(?:[-*•–—✅❌>|#\[§]|\d\d?(?:\.\d\d?)*[.)]\s|\d\d?(?:\.\d\d?)+\s[A-ZÀ-Ú]|\(?[a-zivx]{1,3}\)|[IVX]+ [-–]"
    r"|CL[AÁ]USULA|Par[aá]grafo|[A-ZÀ-Ú][\w ]{1,25}:)"
)
_UNFINISHED = re.compile(r"(?:[,($]|\b(?:de|d[ao]s?|n[ao]s?|e|a|o|por|pel[ao]|com|para|que|em|of|the|per|and|to|for))$")
_FULL_LINE = 45  # characters


def stops(text: str, start: int = 0, end: int | None = None, *, among_names: bool = False) -> Iterator[int]:
    """The offset of each mark that ends a sentence. `among_names`, the dot of an initial or of "Av." ends none."""
    end = len(text) if end is None else end
    for stop in _STOP.finditer(text, max(start - 1, 0), end + 1):
        at = stop.end() - 1
        if start <= at < end and (stop[0] != "." or not _is_abbreviated(text, at, among_names)):
            yield at


def _is_abbreviated(text: str, dot: int, among_names: bool) -> bool:
    word = fold(found[0]) if (found := _WORD_BEFORE.search(text, max(dot - 8, 0), dot)) else ""
    if among_names:
        return word in NAME_ABBREVIATIONS or (len(word) == 1 and word.isalpha())
    is_short = word in _ABBREVIATIONS or text.endswith("S.A", 0, dot)
    return is_short and bool(re.match(r"\s?[a-zà-ú\d]", text[dot + 1 : dot + 3]))


def sentences(text: str, start: int = 0, end: int | None = None) -> list[Span]:
    """At least one span. A semicolon ends a sentence too, and a clause's number stays with the clause."""
    end = len(text) if end is None else end
    marks = {at for at in stops(text, start, end) if not _CLAUSE_NUMBER.search(text, max(at - 20, 0), at)}
    marks |= {found.start() for found in re.compile(r";|:(?=\n[^\d$R])").finditer(text, start, end)}
    spans = []
    for stop in sorted({*marks, end - 1}):
        piece = text[start : stop + 1]
        if any(map(str.isalnum, piece)):
            spans.append((stop + 1 - len(piece.lstrip()), start + len(piece.rstrip())))
        start = stop + 1
    return spans or [(end, end)]


def paragraphs(text: str, start: int = 0, end: int | None = None, *, laid_out: bool = False) -> Iterator[Span]:
    """Lines, joined again where a page's width broke them. Text that was `laid_out` on a page is broken anywhere."""
    found = re.compile(r"[^\n]+").finditer(text, start, len(text) if end is None else end)
    lines, opening = [line for line in found if line[0].strip()], None
    for line, following in zip(lines, [*lines[1:], None], strict=False):
        opening = line.start() if opening is None else opening
        is_next = following and following.start() == line.end() + 1
        if not (following and is_next and runs_on(line[0].strip(), following[0], text, laid_out=laid_out)):
            yield opening, line.end()
            opening = None


def runs_on(line: str, following: str, page: str, *, laid_out: bool, ends_page: bool = False) -> bool:
    """Whether the paragraph goes on from this line of the page into the next."""
    if line.endswith(":"):
        return bool(re.match(r"\s*(?:R|US)?\$", following))
    if line.endswith("$"):
        return True
    is_unfinished = bool(_UNFINISHED.search(line[-12:]))
    # The "15." of "no dia\n15. O atraso" numbers no clause.
    awaits_a_number = (is_unfinished or line.endswith(" dia")) and line[-2:] not in (" e", " ou") and line[-1] != ","
    is_new = _NEW_ITEM.match(following) and not (awaits_a_number and following.lstrip()[0].isdigit())
    if line[-1] in ".;!?" or "\t" in line + following or is_new:
        return False
    goes_on = is_unfinished or following.lstrip()[0].islower() or following.lstrip()[0] == "("
    width = _wrapped_width(page)
    if len(line) >= _FULL_LINE or (ends_page and (goes_on or following.lstrip()[0].isdigit())):
        return laid_out or goes_on or bool(width)
    # In a narrow column, the line ended because the next word would not fit.
    return bool(width and len(line) + len(following.split()[0]) > 0.72 * width) or (laid_out and is_unfinished)


@lru_cache(maxsize=8)
def _wrapped_width(page: str) -> int:
    """The length of a full line in prose that is broken at a margin, where many lines open in mid-sentence; else 0."""
    lines = [line.strip() for line in page.split("\n", 400)[:400] if line.strip() and "\t" not in line]
    lengths = sorted(map(len, lines))
    is_prose = len(lines) > 7 and sum(line[0].islower() for line in lines) > len(lines) / 5
    is_prose = is_prose and sum(line.endswith(".") for line in lines) > 1
    width = lengths[len(lengths) * 4 // 5] if is_prose else 0
    return width if width and lengths[-1] < 1.4 * width + 10 else 0

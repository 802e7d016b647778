"""CNPJs and CPFs in text, however they are spaced, dictated or misread by OCR."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from aira_chat.language.brazil import bare_cnpj, is_cnpj
from aira_chat.language.words import fold

# The usual ways to write one, sound or not.
CNPJ = re.compile(r"(?<!\w)\w\w\.\w{3}\.\s?\w{3}\s?/\s?\w{4}\s?-\s?\d\d|(?<!\d)\d{14}(?!\d)")
CPF = re.compile(r"\b\d{3}\.?\d{3}\.?\d{3}-?\d\d\b")
# These two are for folded text: the word, and the word with all that may stand between it and its number.
CNPJ_WORD = r"\b(?:c\.?n\.?p\.?j|cgc|tax id|cadastro nacional d[ae] pessoas? juridicas?)"
CNPJ_LABEL = CNPJ_WORD + r"(?:[\s.:/()=º°-]|\b(?:mf|me|cpf|sob|o|n|no|nr|numero|de|e|is)\b){0,30}"

_DIGITS = re.compile(r"(?<!\d)(?=(\d(?:[\s.,/-]{0,4}\d){13})(?!\d))")
_LETTERED = re.compile(
    r"(?<![a-z0-9])(?:[a-z0-9]{2}\s?\.\s?[a-z0-9]{3}\s?\.\s?[a-z0-9]{3}\s?/\s?[a-z0-9]{4}\s?-\s?\d\d"
    r"|[a-z0-9]{8}/?[a-z0-9]{4}-?\d\d|[a-z0-9]{2} [a-z0-9]{3} [a-z0-9]{3} \d{4} \d\d)(?![a-z0-9])"
)
_DICTATED = re.compile(
    r"(?<!\d)\d\d(?:\W|ponto){0,7}(?:\d{3}(?:\W|ponto){0,7}){2}barra\W\d{4}\W(?:traco\W|hifen\W)?\d\d(?!\d)"
)
_PUNCTUATED = re.compile(r"\w\w\.\w{3}\.\w{3}/\w{4}-\d\d")
_LOOKS_THE_PART = re.compile(r"/\s?\w{4}\s?-\s?\d\d$|\d{8}\W?00\d\d\W?\d\d$|\W000\d\W{1,3}\d\d$|^\w{8}000\d{3}$")
_LABELLED = re.compile(rf"{CNPJ_LABEL}(\d[\d./-]{{8,20}}\d)")
_AFTER_LABEL = re.compile(rf"{CNPJ_WORD}[^\d\n]{{0,30}}\s*$")
_LOOKALIKES = str.maketrans("oil|sb", "011158")


class WrittenCnpj(NamedTuple):
    """`value` is bare, and None for what is plainly meant for a CNPJ but fails its check."""

    start: int
    end: int
    value: str | None


def find_cnpjs(text: str, *, scanned: bool = False, expected: bool = False) -> list[WrittenCnpj]:
    """One in a hundred runs of digits passes the check by luck, so unless a CNPJ is `expected`, one with no label
    must also look the part. In `scanned` text, a letter that looks like a digit may be one.
    """
    found: list[WrittenCnpj] = []
    for each in sorted(_candidates(fold(text), scanned, expected), key=lambda each: (each.start, not each.value)):
        if not found or each.start >= found[-1].end:
            found.append(each)
    return found


def written_cnpjs(text: str) -> list[str]:
    """Each as it is written, sound or not."""
    return [text[start:end] for start, end, _ in find_cnpjs(text, expected=True)] or CNPJ.findall(text)


def _candidates(text: str, scanned: bool, expected: bool) -> Iterator[WrittenCnpj]:
    for start, end in [at.span(1) for at in _DIGITS.finditer(text)] + [at.span() for at in _LETTERED.finditer(text)]:
        written, before = text[start:end], text[max(0, start - 70) : start]
        is_likely = expected or _AFTER_LABEL.search(before) or _LOOKS_THE_PART.search(written)
        if is_cnpj(written) and is_likely and not re.search(r"\d[.-]$", before[-2:]):
            yield WrittenCnpj(start, end, bare_cnpj(written))
        elif _PUNCTUATED.fullmatch(written) and len(set(bare_cnpj(written))) > 2:
            mended = written.translate(_LOOKALIKES)
            is_misread = scanned and is_cnpj(mended) and sum(map(str.isalpha, written)) < 3
            yield WrittenCnpj(start, end, bare_cnpj(mended) if is_misread else None)
    for at in _DICTATED.finditer(text):
        if is_cnpj(digits := re.sub(r"\D", "", at[0])):
            yield WrittenCnpj(*at.span(), digits)
    for at in _LABELLED.finditer(text):
        digits = bare_cnpj(at[1])
        if at[1].isdigit() and len(digits) in (12, 13) and is_cnpj(digits.zfill(14)) and digits[-6:-4] == "00":
            yield WrittenCnpj(*at.span(1), digits.zfill(14))  # a spreadsheet dropped its leading zeros
        elif len(set(digits)) > 2:
            yield WrittenCnpj(*at.span(1), None)

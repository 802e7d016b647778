"""What a person sees in a file. Struck, hidden and raised text is not plain text, and a comment is no text at all.

A format wraps such text with `marked`. `as_seen` then takes it out of the page, and `Remarks` tells the operator.
"""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

from aira_chat.language.words import excerpt
from aira_chat.schemas.evidence import Evidence, Finding

Look = Literal["struck", "hidden", "raised"]
Remark = Literal["struck", "hidden", "comment", "raised_cents", "typed_over", "picture"]

# Unicode keeps these code points for a program's own use, so no file holds them.
_OPENINGS: dict[Remark, str] = {"struck": "\ufdd0", "hidden": "\ufdd1"}
_END = "\ufdd2"
_MARK = re.compile("[\ufdd0-\ufdd2]")
_STRETCH = re.compile(r"([\ufdd0\ufdd1])[^\ufdd0-\ufdd2]*\ufdd2(?:\s*\1[^\ufdd0-\ufdd2]*\ufdd2)*")
_ROW_OF_A_STRUCK_ITEM = re.compile(
    r"^(?:\d{1,3}\t)?(?:\ufdd0[^\ufdd0-\ufdd2$]*\ufdd2 *)+\t.*?[^\s\ufdd0-\ufdd2].*", re.MULTILINE
)
_RAISE = str.maketrans("0123456789()", "⁰¹²³⁴⁵⁶⁷⁸⁹⁽⁾")
_LOWER = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")
_UP = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_RAISED = re.compile(rf"⁽?[{_UP}]+(?:[,.][{_UP}]+)*⁾?")
_WHOLE_SUM = re.compile(r"(?:[A-Z]{0,2}\$|[€£]|\b(?:BRL|USD|EUR)) ?\d(?:[\d.,]*[.,]\d{3}|\d*)([.,]?) ?$")
_MOST_REMARKS = 20  # of each kind, in one file


def marked(text: str, look: Look | None) -> str:
    """Each line and cell is wrapped by itself, so that a table can still be cut up."""
    if look is None:
        return text
    if look == "raised":
        is_a_number = re.fullmatch(r"[\s\d(),.\[\]]*", text)
        return re.sub(r"[\[\]]", "", text).translate(_RAISE) if is_a_number else {"o": "º", "a": "ª"}.get(text, text)
    return re.sub(r"\S(?:[^\t\n]*\S)?", lambda part: _OPENINGS[look] + part[0] + _END, _MARK.sub("", text))


def unmarked(text: str) -> str:
    return text if text.isascii() else _MARK.sub("", text)


def is_plain(text: str) -> bool:
    return text.isascii() or not (_MARK.search(text) or _RAISED.search(text))


@dataclass
class Remarks:
    """The findings on one file, each with its quote and place."""

    file: str | None
    file_id: str | None = None
    findings: list[Finding] = field(default_factory=list)
    _counts: Counter[str] = field(default_factory=Counter)

    def add(self, kind: Remark, quote: str, page: int | None, cell: str | None = None) -> None:
        quote = " ".join(_MARK.sub("", quote).split())
        if not quote and kind != "picture":
            return
        evidence = Evidence(file=self.file, file_id=self.file_id, page=page, cell=cell, quote=quote[:2000])
        self._counts[kind] += 1
        if self._counts[kind] <= _MOST_REMARKS + 1:
            key = f"documents.{kind}" if self._counts[kind] <= _MOST_REMARKS else "documents.more_remarks"
            finding = Finding.of("warning", key, evidence=evidence, place=evidence.place, quote=excerpt(quote))
            self.findings += [finding] * (finding not in self.findings)


def as_seen(text: str, remarks: Remarks, page: int | None, cell: str | None = None) -> str:
    """Without the struck and hidden stretches, and with raised digits as cents or else dropped as note marks."""
    if is_plain(text):
        return text
    if _MARK.search(text):
        # A price left in the row of a struck item would pass for that of the row above.
        text = _ROW_OF_A_STRUCK_ITEM.sub(lambda row: marked(row[0], "struck"), text)
        for stretch in _STRETCH.finditer(text):
            remarks.add("struck" if stretch[1] == _OPENINGS["struck"] else "hidden", stretch[0], page, cell)
        lines = _STRETCH.sub(lambda stretch: re.sub(r"[^\t\n]+", _END, stretch[0]), text).split("\n")
        kept = (line for line in lines if _MARK.sub("", line).strip() or not _MARK.search(line))
        text = "\n".join(_closed_up(line) for line in kept)
    text = re.sub(rf"(?<=\d) (?=[,.]?[{_UP}])", "", text)
    return _RAISED.sub(lambda raised: _lowered(raised, remarks, page, cell), text)


def _closed_up(line: str) -> str:
    line = re.sub(rf"(?<![^\s]){_END} |(?: {_END})+(?![^\s.,;])", "", line)
    return _MARK.sub("", line)


def _lowered(raised: re.Match[str], remarks: Remarks, page: int | None, cell: str | None) -> str:
    text, digits = raised.string, raised[0].translate(_LOWER)
    before, after = text[max(raised.start() - 30, 0) : raised.start()], text[raised.end() : raised.end() + 10]
    price = _WHOLE_SUM.search(before) or (re.match(r" ?(?:reais|€)", after) and re.search(r"\b\d+([.,]?)$", before))
    if price and (len(digits) == 2 or price[1] == ",") and digits.isdigit():
        has_a_note = digits[0] != "0" and not price[1] and re.search(rf"(?m)^{raised[0]}(?![{_UP}])", text)
        if not has_a_note:
            cents = digits if price[1] else ("." if re.search(r",\d{3}$", before) else ",") + digits
            remarks.add("raised_cents", price[0] + cents, page, cell)
            return cents
    if re.search(r"(?<![^\W\d])[ck]?m$", before) and digits in ("2", "3"):
        return raised[0]
    if re.search(r"(?<![\d.,$])(?<!\$ )10$", before):  # a power of ten, which no reader may take for ten
        return f"^{digits}"
    return digits if re.fullmatch(r"(?s).*\d,", before) and len(digits) == 2 else ""

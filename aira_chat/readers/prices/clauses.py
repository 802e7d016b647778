"""Billing clauses that no field of a plan or a contract holds, and annexes that were named but not sent."""

import re
from collections.abc import Iterator

from aira_chat.documents.document import Document
from aira_chat.language.words import fold
from aira_chat.messages import say
from aira_chat.readers.prices.notes import quoted
from aira_chat.readers.prices.passages import about_prices, all_sentences
from aira_chat.readers.prices.sentences import Sentence, pages_on_money
from aira_chat.readers.prices.tokens import tags_of
from aira_chat.schemas.evidence import Finding, Severity

_SEVERITY: dict[str, Severity] = {"service": "warning", "expenses": "warning", "tax": "warning"}
_MOST_OF_A_KIND = 3
_ANNEX = re.compile(r"\b(?:anexo|apendice|annex|appendix|exhibit|schedule)[ _-]([ivx]{1,4}|\d{1,2}|[a-h])(?![a-z0-9])")
_ROMAN = {numeral: str(number) for number, numeral in enumerate("i ii iii iv v vi vii viii ix x".split(), 1)}


def unsupported_clauses(document: Document) -> list[Finding]:
    """One finding for each such clause, up to a few of a kind, after those on missing annexes."""
    parts = [(part, all_sentences(part)) for part in document.walk()]
    sentences = [sentence for _, own in parts for sentence in own]
    read = {sentence for part, own in parts for sentence in about_prices(part, own)}
    by_subject: dict[str, list[Sentence]] = {}
    for sentence in sentences:
        if subject := _subject(sentence, sentence in read):
            by_subject.setdefault(subject, []).append(sentence)
    findings = list(_missing_annexes(document, sentences))
    for subject, found in by_subject.items():
        about = say(f"prices.about_{subject}")
        findings += [
            Finding.of(_SEVERITY.get(subject, "info"), "prices.unheld", evidence=at, about=about, quote=quoted(at))
            for at in (sentence.evidence for sentence in found[:_MOST_OF_A_KIND])
        ]
        if (more := len(found) - _MOST_OF_A_KIND) > 0:
            findings.append(Finding.of("info", "prices.unheld_more", count=more, about=about))
    return findings


def _subject(sentence: Sentence, is_read: bool) -> str | None:
    tags = tags_of(sentence.words)
    has_amount = bool(tags & {"money", "percent"})
    if "aside.service" in tags and (tags & {"discount", "aside.penalty", "alarm.price", "invoice", "fee"}):
        return "service"
    if "aside.termination" in tags and (has_amount or tags & {"aside.penalty", "fee"}):
        return "termination"
    if "aside.expenses" in tags:
        return "expenses"
    if "tax" in tags and tags & {"pay.noun", "fee", "invoice"} and "included" not in tags:
        return "tax"
    if has_amount:
        return next((name for name in ("penalty", "adjustment", "total") if f"aside.{name}" in tags), None)
    return "charge" if "pay.charge" in tags and not tags & {"not", "aside"} and not is_read else None


def _missing_annexes(document: Document, sentences: list[Sentence]) -> Iterator[Finding]:
    parts = list(document.walk())
    present = {_key(match) for part in parts for match in _ANNEX.finditer(fold(part.name or ""))}
    present |= {key for part in parts for page in pages_on_money(part) for key in _headings(page.text)}
    missing: dict[str, Finding] = {}
    for sentence in sentences:
        # Its number is a plain one, so the annex's name may stand just outside the sentence's tokens.
        text = sentence.source.page.text[max(sentence.start - 15, sentence.paragraph) : sentence.end + 15]
        of_price = bool(tags_of(sentence.words) & {"pay", "fee", "tier", "included.noun"})
        for match in _ANNEX.finditer(fold(text)):
            name = text[match.start() : match.end()]
            if _key(match) not in present and not name[-1].islower() and (of_price or _key(match) not in missing):
                key = "prices.missing_price_annex" if of_price else "prices.missing_annex"
                severity: Severity = "warning" if of_price else "info"
                missing[_key(match)] = Finding.of(severity, key, evidence=sentence.evidence, annex=name)
    return iter(missing.values())


def _headings(text: str) -> set[str]:
    """Annexes whose name opens a line, unless that line is an item in a list of annexes."""
    lines = [line.strip(" #*\t") for line in fold(text).splitlines() if line.strip()]
    opens = [_ANNEX.match(line) for line in lines]
    return {
        _key(match)
        for at, match in enumerate(opens)
        if match and not lines[at].endswith((";", ".")) and not any(opens[max(at - 1, 0) : at] + opens[at + 1 : at + 2])
    }


def _key(match: re.Match[str]) -> str:
    return _ROMAN.get(match[1], match[1].lstrip("0"))

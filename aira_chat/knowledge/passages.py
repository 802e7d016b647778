"""Cuts a document into passages that follow its clauses and stay on their page."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from aira_chat.documents.document import Document, Page
from aira_chat.language.sentences import sentences
from aira_chat.language.words import fold
from aira_chat.schemas.evidence import Evidence

LONGEST = 600
_TITLE = 80
_CLAUSE = re.compile(
    r"(?:clausula|clause|section|secao|artigo|article|capitulo|anexo|annex|schedule)\s+\S|#{1,6} |\d{1,2}[.)] +\D"
)
_SUBCLAUSE = re.compile(r"\d{1,2}(?:\.\d{1,2}){1,3}[.)]? +\D|§|paragrafo\s")
_CLAUSE_TITLE = re.compile(r"[^.:\n]{0,30}?(?:[–—-]|\d[ªºao]?[.):])\s*[^\W\d][^.:\n]{2,50}(?=[.:]\s)")
_SHOUTED_TITLE = re.compile(r"[^a-zà-ú]{8,100}(?:\)|(?= ?[(:])|(?= [–—-] [A-ZÀ-Ú][a-zà-ú ]))")


@dataclass(frozen=True)
class Passage:
    """`heading` is the title of the passage's clause, and the start of its sentence if a page break cut that off."""

    evidence: Evidence
    heading: str = ""

    @property
    def text(self) -> str:
        quote = self.evidence.quote
        return quote if self.heading in quote else f"{self.heading}\n{quote}"


def cut(document: Document) -> Iterator[Passage]:
    """The passages of a document, then those of its attachments."""
    heading = unfinished = ""
    for page in document.pages:
        if page.sheet:
            heading = unfinished = ""
        quote = ""
        for start, end, title in _blocks(page):
            heading = heading if title is None else title
            for left, right in _pieces(page.text, start, end):
                lead = f"{heading}\n{unfinished}".strip() if title is None and not quote else heading
                yield Passage(document.evidence(page, left, right), lead)
                quote = page.text[left:right]
        unfinished = quote[sentences(quote)[-1][0] :] if quote[-1:].isalnum() else ""
    for attachment in document.attachments:
        yield from cut(attachment)


def _blocks(page: Page) -> Iterator[tuple[int, int, str | None]]:
    """Each clause or paragraph, with the title that it sets: None keeps the one before. A title joins what follows."""
    start = end = 0
    title: str | None = None
    has_body, previous = False, ""
    for found in re.finditer(r"\S[^\n]*", page.text):
        line = found[0].rstrip()
        after_gap = page.text.count("\n", end, found.start()) > 1
        settled = not previous or after_gap or previous.endswith((".", ";", "!", "?")) or "\t" in previous
        opens_clause = bool(_CLAUSE.match(fold(line))) and not line[0].islower() and "\t" not in line
        is_title = _is_title(line, opens_clause, settled)
        if has_body and (is_title or opens_clause or _opens_paragraph(line, previous, after_gap)):
            yield start, end, title
            title, has_body, previous = None, False, ""
        if not previous:
            start = found.start()
        if is_title:
            title = line
        elif opens_clause and (named := _CLAUSE_TITLE.match(line) or _SHOUTED_TITLE.match(line)):
            title = named[0]
        elif opens_clause and not line[0].isdigit():
            title = ""
        has_body, previous, end = has_body or not is_title, line, found.start() + len(line)
    if previous:
        yield start, end, title


def _is_title(line: str, opens_clause: bool, settled: bool) -> bool:
    words = re.sub(r"^\S*\s*[\dIVX]+[ªºao]?[.):]", "", line) if opens_clause else line
    if len(line) > _TITLE or re.search(r"[\t$%@,;]|[.:]\s+\S+\s+\S+\s+\S*[a-z]", words):
        return False
    if line.isupper():
        return opens_clause or (settled and not line.endswith("."))
    short = len(line.split()) <= (7 if opens_clause else 4) and not line.endswith(".")
    return short and (opens_clause or (settled and line[0].isupper() and not re.search(r"\d|: ", line)))


def _opens_paragraph(line: str, previous: str, after_gap: bool) -> bool:
    if previous.endswith(":") or line[0].islower():
        return False
    if _SUBCLAUSE.match(fold(line)) and "\t" not in line:
        return True
    if ("\t" in line) != ("\t" in previous):
        return "\t" in previous  # a table stays with the sentence that leads into it
    return after_gap or (previous.endswith(".") and line[0].isupper())


def _pieces(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Cuts what is too long at a sentence's end, or else at a line's or a word's."""
    while end - start > LONGEST:
        window = text[start : start + LONGEST]
        cuts = (sentences(window)[-1][0], window.rfind("\n") + 1, window.rfind(" ") + 1)
        size = next((at for at in cuts if at > LONGEST // 4), LONGEST)
        if piece := window[:size].rstrip():
            yield start, start + len(piece)
        start += size
        while text[start].isspace():
            start += 1
    yield start, end

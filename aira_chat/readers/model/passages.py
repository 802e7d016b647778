"""Which parts of a source a model is shown. A short one goes whole; of a long one, what bears on the task."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from aira_chat.language.tax_ids import CNPJ, CNPJ_WORD
from aira_chat.language.words import words
from aira_chat.llm.models import Tool
from aira_chat.readers.model.source import Source, Span
from aira_chat.readers.prices import pricing_passages

SHORT = 6_000  # characters
_OPENING = Span(0, 1_500)  # the title and, most often, the parties
_CUE_CHARACTERS = 8_000
_SNIPPETS = 5

_IDENTIFIERS = re.compile(rf"{CNPJ_WORD}|{CNPJ.pattern}|\w{{3}}[ ./]\d{{4}}\s?-\s?\d\d")
_CONTACTS = re.compile(r"\w@\w|\bcep\b|(?<![\d.])\d\d\.?\d{3}-\d{3}(?!\d)")
_PARTY_WORDS = re.compile(
    r"\b(?:razao social|denominacao|endereco|sede|sediada|estabelecida|ltda|s[./]a|eireli|address|bill.to|legal name)\b"
)
_TERM_WORDS = re.compile(
    r"\b(?:vigen|vigor|inici|comec|a partir d|prazo de|venc|renov|prorrog|reajust|termin|todo dia|ipca|igp|inpc"
    r"|effective|start|begin|commenc|term\b|due\b|net \d|renew|expir)"
)


@dataclass(frozen=True)
class Excerpt:
    """`spans` are shown to the model, and a reading of prices must account for all that is in `accountable`."""

    source: Source
    spans: tuple[Span, ...]
    accountable: tuple[Span, ...] = ()

    @property
    def whole(self) -> bool:
        return self.spans == (Span(0, len(self.source.text)),)

    @property
    def text(self) -> str:
        joined = "\n[...]\n".join(self.source[span].strip() for span in self.spans)
        # A document must not be able to close the tag that marks it as data.
        return re.sub(r"(?i)<(\s*/?\s*document)", r"‹\1", joined)

    def shows(self, span: Span) -> bool:
        return any(shown.overlaps(span) for shown in self.spans)

    def search_tool(self) -> list[Tool]:
        """Nothing for a source that is shown whole."""

        def search_document(terms: str) -> str:
            """Finds the passages of the source that hold these words, in the parts that were left out."""
            wanted = [re.compile(rf"\b{word}") for word in dict.fromkeys(words(terms)[:10]) if len(word) > 2]
            blocks = [Span(start, start + 600) for start in range(0, len(self.source.text), 300)]
            hidden = [span for span in blocks if not any(_holds(shown, span) for shown in self.spans)]
            hits = {span: sum(bool(word.search(self.source.folded, *span)) for word in wanted) for span in hidden}
            best = sorted((span for span in hits if hits[span]), key=lambda span: -hits[span])[:_SNIPPETS]
            return _joined(self.source, best).text or "Nothing found."

        return [] if self.whole else [search_document]


def about_prices(source: Source) -> list[Excerpt]:
    """The narrow excerpt, then a wider one; none for a source with no price. No passage is left out to save room."""
    starts = {(id(leaf.document), leaf.page.number): at for leaf, at in zip(source.leaves, source.starts, strict=True)}
    passages = tuple(
        Span(start + passage.start, start + passage.end)
        for passage in pricing_passages(source.document)
        for start in [starts[id(passage.document), passage.page]]
    )
    excerpts = _widening(source, [_OPENING, *passages], [span.widened(1_500) for span in passages])
    return [replace(excerpt, accountable=passages) for excerpt in excerpts if passages]


def about_parties(source: Source) -> list[Excerpt]:
    named = _around(source, _IDENTIFIERS, 450, _CUE_CHARACTERS) + _around(source, _CONTACTS, 200, _CUE_CHARACTERS // 3)
    ending = Span(max(len(source.text) - 1_500, 0), len(source.text))
    return _widening(source, [_OPENING, *named], [ending, *_around(source, _PARTY_WORDS, 300, _CUE_CHARACTERS)])


def about_terms(source: Source) -> list[Excerpt]:
    """No excerpt for a source with no word about a term."""
    if not (cues := _around(source, _TERM_WORDS, 200, 2 * _CUE_CHARACTERS)):
        return []
    return _widening(source, [*cues, Span(max(len(source.text) - 1_000, 0), len(source.text))], [])


def _widening(source: Source, narrow: list[Span], more: list[Span]) -> list[Excerpt]:
    if len(source.text) <= SHORT:
        return [Excerpt(source, (Span(0, len(source.text)),))]
    first, second = _joined(source, narrow), _joined(source, narrow + more)
    return [first] if first == second else [first, second]


def _around(source: Source, cue: re.Pattern[str], reach: int, characters: int) -> list[Span]:
    """Windows on the cue, up to a size. A line that repeats, such as a letterhead, is shown once."""
    spans: list[Span] = []
    seen: set[str] = set()
    for hit in source.search(cue):
        line = source[hit.widened(60)].split("\n")[source[Span(hit.widened(60).start, hit.start)].count("\n")]
        if line in seen:
            continue
        seen.add(line)
        window = hit.widened(reach)
        characters -= window.end - max(window.start, spans[-1].end if spans else 0)
        if characters < 0:
            break
        spans.append(window)
    return spans


def _joined(source: Source, spans: Iterable[Span]) -> Excerpt:
    merged: list[Span] = []
    for span in sorted(_to_word_edges(source.text, span) for span in spans):
        if merged and span.start <= merged[-1].end + 40:
            merged[-1] = Span(merged[-1].start, max(span.end, merged[-1].end))
        else:
            merged.append(span)
    return Excerpt(source, tuple(merged))


def _to_word_edges(text: str, span: Span) -> Span:
    """So that no number is cut in two."""
    before = re.search(r"\S*\Z", text[max(span.start - 40, 0) : span.start])
    after = re.match(r"\S*", text[span.end : span.end + 40])
    assert before and after
    return Span(span.start - len(before[0]), min(span.end + len(after[0]), len(text)))


def _holds(outer: Span, inner: Span) -> bool:
    return outer.start <= inner.start and inner.end <= outer.end

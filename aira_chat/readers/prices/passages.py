"""Finds the passages that may bear on the price, and what in them a reading must account for."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from aira_chat import limits
from aira_chat.documents.document import Document, Page
from aira_chat.errors import Unreadable
from aira_chat.messages import number, say
from aira_chat.readers.prices.grammar import AMOUNTS, PRICE_WORDS, statements_in
from aira_chat.readers.prices.nouns import stems
from aira_chat.readers.prices.sentences import Sentence, parts_of, sentences_in, sources_of
from aira_chat.readers.prices.statements import Statement
from aira_chat.readers.prices.tables import sentences_around_tables
from aira_chat.text import fold

_SHORT_TEXT = 3_000
_LEGAL_WORDS = re.compile(r"clausula|contratante|contratada|cnpj|razao social|\bforo\b|hereby|agreement|governing law")
_MONEY_TALK = {"pay.charge", "pay.noun", "fee", "invoice"}
_BILLED = {"pay.charge", "fee", "metric"}
# Away from a contract's prices, a sentence bears on them when it has a word from each side of one of these pairs.
# "metric" stands for a mention of something that the contract prices.
_TELLTALES = (
    (
        {"included.noun", "grace", "discount"},
        _MONEY_TALK | {"metric", "usage", "duration", "opening", "percent", "quantity", "unused"},
    ),
    ({"rollover", "unused"}, {"metric", "included.noun"}),
    ({"overage.plain", "free", "alarm.price", "greater", "opening", "rounding", "minimum", "cap"}, _BILLED),
    ({"mode"}, _MONEY_TALK | {"tier", "metric"}),
    ({"minimum", "cap"}, {"invoice", "usage"}),
    ({"setup"}, {"pay.charge"}),
    ({"metric"}, {"quantity", "range", "pay.charge", "pay.verb", "unlimited"}),
    ({"currency", "period.quarter", "period.semester", "period.year"}, {"pay.charge", "invoice", "fee"}),
    ({"currency", "alarm.price"}, {"pay.noun"}),
    ({"fee"}, {"apiece", "pay.charge", "sign"}),
    ({"tax"}, {"plus", "overage.plain"}),
)


@dataclass(frozen=True)
class Passage:
    """`page` is a page's number in `document`, which may be an attachment of the one that was asked about."""

    page: int
    start: int
    end: int
    document: Document


@dataclass(frozen=True)
class Span:
    """`kind` is "money", "percent" or "number", or else a word's tag in the lexicon, such as "minimum"."""

    start: int
    end: int
    kind: str


def all_sentences(document: Document) -> list[Sentence]:
    return [sentence for source in sources_of(document) for sentence in sentences_around_tables(source)]


def pricing_sentences(document: Document) -> list[Sentence]:
    """All of a message or an e-mail. Of a contract, the paragraphs with a price and whatever else speaks of one."""
    return [sentence for part in parts_of(document) for sentence in _pricing_sentences(part)]


def statements_of(sentences: Sequence[Sentence]) -> list[Statement]:
    """Raises `Unreadable` for far more prices, or questions about them, than a set of plans could have."""
    statements: list[Statement] = []
    for sentence in sentences:
        statements += statements_in(sentence)
        if len(statements) > limits.PRICE_CLAUSES:
            raise Unreadable(
                say("prices.too_many_clauses", place=sentence.evidence.place, limit=number(limits.PRICE_CLAUSES))
            )
    return statements


def _pricing_sentences(document: Document) -> list[Sentence]:
    sentences = all_sentences(document)
    text = "\n".join(page.text for page in document.pages)
    if len(text) <= _SHORT_TEXT and len(set(_LEGAL_WORDS.findall(fold(text)))) < 2:
        return sentences
    priced = [sentence for sentence in sentences if _states_a_price(sentence)]
    paragraphs = {_paragraph(sentence) for sentence in priced}
    nouns = (token.noun for sentence in priced for token in sentence.tokens if token.tag in ("apiece", "pack", "range"))
    metrics = {stem for noun in [*nouns, *(sentence.item for sentence in priced)] for stem in stems(noun)[:1]}
    return [
        sentence
        for sentence, following in zip(sentences, [*sentences[1:], None], strict=False)
        if _paragraph(sentence) in paragraphs
        or _speaks_of_price(sentence, metrics)
        or (following and _paragraph(following) in paragraphs and sentence.words[-1].tag == "colon")
    ]


def _paragraph(sentence: Sentence) -> tuple[int, int]:
    return sentence.source.page.number, sentence.paragraph


def _states_a_price(sentence: Sentence) -> bool:
    """A contract writes its currency, or at least its cents; its bare numbers are laws, files and clauses."""
    sums = [token for token in sentence.tokens if token.tag == "money"]
    if any(token.note or "," in token.text or sentence.in_table or "fee" in sentence.tags for token in sums):
        return True
    return (
        "percent" in sentence.tags
        and bool(sentence.tags & {"pay", "range", "fee", "discount"})
        and not _is_an_aside(sentence)
    )


def _is_an_aside(sentence: Sentence) -> bool:
    return any(token.tag == "aside" and token.note != "terms" for token in sentence.tokens)


def _speaks_of_price(sentence: Sentence, metrics: set[str]) -> bool:
    nouns = (token.noun or token.text for token in sentence.tokens if token.noun or token.tag in ("word", "unit"))
    tags = sentence.tags | ({"metric"} if any(stem in metrics for noun in nouns for stem in stems(noun)) else set())
    return not _is_an_aside(sentence) and any(tags & one and tags & other for one, other in _TELLTALES)


def pricing_passages(document: Document) -> list[Passage]:
    """Runs of neighbouring sentences, in order. None when the document has no amount in any of them."""
    sentences = pricing_sentences(document)
    if not any(sentence.tags & (AMOUNTS | {"fee"}) for sentence in sentences):
        return []
    return [
        passage for _, on_a_page in groupby(sentences, lambda s: id(s.source)) for passage in _runs(list(on_a_page))
    ]


def _runs(sentences: list[Sentence]) -> Iterator[Passage]:
    source = sentences[0].source
    spans = sorted(_whole_lines(sentence) for sentence in sentences)
    start, end = spans[0]
    for next_start, next_end in spans[1:]:
        if source.page.text[end:next_start].strip():
            yield Passage(source.page.number, start, end, source.document)
            start = next_start
        end = max(end, next_end)
    yield Passage(source.page.number, start, end, source.document)


def _whole_lines(sentence: Sentence) -> tuple[int, int]:
    """From the start of its paragraph, which for a cell is the table's heading; to the end of a cell's row."""
    row_end = sentence.source.page.text.find("\n", sentence.end) % (len(sentence.source.page.text) + 1)
    return min(sentence.paragraph, sentence.start), row_end if sentence.in_table else sentence.end


def significant_spans(text: str) -> list[Span]:
    """Each number and price-changing word, less the plain ones: dates, ids, late fines, "sem setup"."""
    spans = []
    for sentence in sentences_in(sources_of(Document(None, "", "text", [Page(1, text)]))[0]):
        denied = [token for found in statements_in(sentence) if found.kind == "denial" for token in found.tokens]
        kept = [token for token in sentence.tokens if token.tag not in ("estimate", "since") and token not in denied]
        priced = bool(sentence.tags & {"money", "percent"})
        for word in sentence.words:
            phrase = next((token for token in kept if token.start <= word.start < token.end), None)
            if phrase is None or (phrase.tag == "duration" and not priced) or phrase.tag == "period":
                continue
            if word.tag in AMOUNTS:
                spans.append(Span(word.start, word.end, word.tag if word.tag in ("money", "percent") else "number"))
            elif word.names & PRICE_WORDS and phrase.tag == word.tag:
                spans.append(Span(word.start, word.end, word.tag))
    return spans

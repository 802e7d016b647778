"""Finds the passages that may bear on the price, and what in them a reading must account for."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise, zip_longest

from aira_chat import limits
from aira_chat.documents.document import Document, Page
from aira_chat.errors import Unreadable
from aira_chat.language.stems import stems
from aira_chat.language.words import fold
from aira_chat.messages import number, say
from aira_chat.readers.prices.coverage import AMOUNTS, PRICE_WORDS
from aira_chat.readers.prices.grammar import statements_in
from aira_chat.readers.prices.sentences import Sentence, pages_on_money, sentences_in, sources_of
from aira_chat.readers.prices.statements import Statement
from aira_chat.readers.prices.tables import sentences_around_tables
from aira_chat.readers.prices.tokens import tagset

_SHORT_TEXT = 3_000
_LEGAL_WORDS = re.compile(
    r"clausula|contratante|contratada|doravante|pessoa juridica de direito|cnpj|razao social|\bforo\b"
    r"|hereby|agreement|governing law"
)
_JUST_AFTER = 3  # sentences
# Away from a contract's prices, a sentence bears on them when it has a tag from each side of one of these pairs.
# "metric" stands for a mention of something that the contract prices, and "after" for standing just after a price.
_TELLTALES = [
    (tagset(one), tagset(other))
    for one, other in (
        ("included.noun grace discount", "pay.charge pay.noun fee invoice metric usage unused"),
        ("included.noun grace discount", "duration opening percent quantity"),
        ("rollover unused", "metric included.noun"),
        ("overage.plain free alarm.price greater opening rounding minimum cap", "pay.charge fee metric"),
        ("mode", "pay.charge pay.noun fee invoice tier metric"),
        ("minimum cap", "invoice usage"),
        ("setup", "pay.charge"),
        ("metric", "quantity range pay.charge pay.verb unlimited"),
        ("currency period.quarter period.semester period.year", "pay.charge invoice fee"),
        ("currency alarm.price", "pay.noun"),
        ("fee", "apiece pay.charge sign"),
        ("tax", "plus overage.plain"),
        ("after", "pay.charge apiece metric minimum cap free overage.plain alarm.price greater quantity"),
    )
]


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
    """Raises `Unreadable` for more text on money than can be read in a few seconds."""
    sources = sources_of(document)
    if sum(end - start for source in sources for start, end in source.regions) > limits.PRICE_CHARACTERS:
        raise Unreadable(say("prices.too_much_text", file=document.name, limit=number(limits.PRICE_CHARACTERS)))
    return [sentence for source in sources if source.regions for sentence in sentences_around_tables(source)]


def pricing_sentences(document: Document) -> list[Sentence]:
    return [sentence for part in document.walk() for sentence in about_prices(part, all_sentences(part))]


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


def about_prices(document: Document, sentences: list[Sentence]) -> list[Sentence]:
    """All of a message or an e-mail. Of a contract, the paragraphs with a price and whatever else speaks of one."""
    text = "\n".join(page.text for page in pages_on_money(document))
    if len(text) <= _SHORT_TEXT and len(document.pages) <= 20 and not _is_a_whole_contract(text):
        return sentences
    priced = [sentence for sentence in sentences if _states_a_price(sentence)]
    paragraphs = {_paragraph(sentence) for sentence in priced}
    nouns = (token.noun for sentence in priced for token in sentence.tokens if token.tag in ("apiece", "pack", "range"))
    exceeding = (
        one.text
        for each in priced
        for one, other in pairwise(each.tokens)
        if other.tag == "overage" and one.tag in ("word", "unit")
    )
    metrics = {
        stem for noun in [*nouns, *exceeding, *(sentence.item for sentence in priced)] for stem in stems(noun)[:1]
    }
    chosen, since_a_price = [], _JUST_AFTER
    for sentence, following in zip_longest(sentences, sentences[1:]):
        introduces = following and _paragraph(following) in paragraphs and sentence.words[-1].tag == "colon"
        since_a_price = 0 if _paragraph(sentence) in paragraphs else since_a_price + 1
        if not since_a_price or introduces or _speaks_of_price(sentence, metrics, since_a_price <= _JUST_AFTER):
            chosen.append(sentence)
    return chosen


def _is_a_whole_contract(text: str) -> bool:
    """One with its parties or its venue. A few pasted clauses were picked for their prices, and are read in full."""
    said = set(_LEGAL_WORDS.findall(fold(text)))
    return len(said) > 1 and bool(said & {"cnpj", "razao social", "foro", "governing law"})


def _paragraph(sentence: Sentence) -> tuple[int, int]:
    return sentence.source.page.number, sentence.paragraph


def _states_a_price(sentence: Sentence) -> bool:
    """A contract writes its currency, or at least its cents; its bare numbers are laws, files and clauses."""
    sums = [token for token in sentence.tokens if token.tag == "money"]
    if any(token.note or "," in token.text or sentence.in_table or "fee" in sentence.tags for token in sums):
        return True
    is_a_rate = "percent" in sentence.tags and sentence.tags & {"pay", "base", "range", "fee", "discount"}
    return bool(is_a_rate) and not _is_an_aside(sentence)


def _is_an_aside(sentence: Sentence) -> bool:
    return any(token.tag == "aside" and token.note != "terms" for token in sentence.tokens)


def _speaks_of_price(sentence: Sentence, metrics: set[str], is_just_after: bool) -> bool:
    tags = set(sentence.tags)
    if Statement("remark", sentence, sentence.tokens).stems & metrics:
        tags.add("metric")
    if is_just_after and tags & {"pay", "fee"}:
        tags.add("after")
    return not _is_an_aside(sentence) and any(tags & one and tags & other for one, other in _TELLTALES)


def pricing_passages(document: Document) -> list[Passage]:
    """Runs of neighbouring sentences, in order. None when the document has no amount in any of them."""
    sentences = pricing_sentences(document)
    if not any(sentence.tags & (AMOUNTS | {"fee"}) for sentence in sentences):
        return []
    return [
        passage
        for _, on_a_page in groupby(sentences, lambda sentence: sentence.source)
        for passage in _runs(list(on_a_page))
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
    edge = source.page.runs_into[0] if source.page.runs_into else end + 1
    yield Passage(source.page.number, start, min(end, edge - 1), source.document)
    if end > edge:
        yield Passage(source.page.number + 1, 0, end - edge, source.document)


def _whole_lines(sentence: Sentence) -> tuple[int, int]:
    """From the start of its paragraph, which for a cell is the table's heading; to the end of a cell's row."""
    text = sentence.source.page.text
    row_end = end if (end := text.find("\n", sentence.end)) >= 0 else len(text)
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

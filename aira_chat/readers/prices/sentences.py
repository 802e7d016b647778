"""Splits a document into sentences of tokens, and picks those that may bear on the price."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby

from aira_chat.documents.continued import flowing_pages
from aira_chat.documents.document import Document, Page
from aira_chat.language.sentences import paragraphs
from aira_chat.language.words import fold
from aira_chat.messages import Language
from aira_chat.readers.prices.asides import without_asides
from aira_chat.readers.prices.lexicon import language_of
from aira_chat.readers.prices.names import with_names
from aira_chat.readers.prices.phrases import join_phrases
from aira_chat.readers.prices.tokens import Token, tags_of, tokenise
from aira_chat.schemas.evidence import Evidence

_LONG_DOCUMENT = 30_000
_HINT_OF_MONEY = re.compile(
    r"[$€£%]|\d[.,]\d\d\b|reais|centavo|dolar|dollar|euro|cobra|fatura|mensa[il]|anuid|por mes|preco|valor|tarifa"
    r"|taxa|faixa"
    r"|franquia|exced|desconto|carencia|isen[ct]|gratu?i|acumul|saldo|ilimitad|limite de|inclus[oa]|progressiv|anexo"
    r"|\bfees?\b|charge|bill|price|invoice|discount|overage|allowance|free|month|roll|tier|includ|annex|exhibit"
)
_WORD_OF_MONEY = re.compile(rf"{_HINT_OF_MONEY.pattern}|^mes\b|^limite")
_CELL_EDGE = re.compile(r"[\t|]")
_LONGEST_SENTENCE = 500  # in tokens; keeps the work on a text with no full stop linear


@dataclass(frozen=True, eq=False)
class Source:
    """A page, with the document or attachment that it belongs to. Of a long document, pages are only `skimmed`."""

    document: Document
    page: Page
    language: Language
    skimmed: bool = False

    @cached_property
    def regions(self) -> list[tuple[int, int]]:
        """The whole page; or, when skimming, the paragraphs with a hint of money, and the tables beside them."""
        text = self.page.text
        if not self.skimmed:
            return [(0, len(text))]
        folded, spans = fold(text), list(self.paragraphs())
        hinted = {span for span in spans if _HINT_OF_MONEY.search(folded, *span)}
        rows = {span for span in spans if _CELL_EDGE.search(text, *span)}
        wanted = hinted | rows if hinted & rows else hinted
        runs = (list(run) for is_wanted, run in groupby(spans, wanted.__contains__) if is_wanted)
        return [(run[0][0], run[-1][1]) for run in runs]

    @cached_property
    def tokens(self) -> list[Token]:
        text = self.page.text
        return [token for start, end in self.regions for token in tokenise(text[start:end], self.language, start)]

    def paragraphs(self, start: int = 0, end: int | None = None) -> Iterator[tuple[int, int]]:
        return paragraphs(self.page.text, start, end, laid_out=self.document.is_laid_out)

    def between(self, start: int, end: int) -> list[Token]:
        first, last = (bisect_left(self.tokens, at, key=lambda token: token.start) for at in (start, end))
        return self.tokens[first:last]

    def evidence(self, start: int, end: int) -> Evidence:
        return self.document.evidence(self.page, start, end)


@dataclass(eq=False)
class Sentence:
    """`paragraph` is the offset of its line, and `block` that of its run of lines with no blank one between.

    A table's cell is a sentence too, in the words of its heading; it may name its `plan` and the `item` that it prices.
    """

    source: Source
    start: int
    end: int
    words: Sequence[Token]
    paragraph: int = 0
    block: int = 0
    plan: str | None = None
    item: str = ""
    in_table: bool = False
    tokens: list[Token] = field(init=False)
    tags: set[str] = field(init=False)

    def __post_init__(self) -> None:
        self.tokens = without_asides(join_phrases(with_names(self.words)))
        self.tags = tags_of(self.tokens)

    @property
    def evidence(self) -> Evidence:
        return self.source.evidence(self.start, self.end)


def sources_of(document: Document, hint: re.Pattern[str] = _WORD_OF_MONEY) -> list[Source]:
    pages = document.skimmed(hint)
    language = language_of(" ".join(page.text for page in pages[:2]))
    is_long = bool(document.name) and (len(pages) > 20 or sum(len(page.text) for page in pages) > _LONG_DOCUMENT)
    return [Source(document, page, language, is_long) for page in flowing_pages(document, pages)]


def pages_on_money(document: Document) -> list[Page]:
    return document.skimmed(_WORD_OF_MONEY)


def sentences_in(source: Source, start: int = 0, end: int | None = None) -> Iterator[Sentence]:
    text = source.page.text
    block = previous_end = start
    for line_start, line_end in source.paragraphs(start, end):
        block = line_start if text.count("\n", previous_end, line_start) > 1 else block
        previous_end = line_end
        words: list[Token] = []
        for token in [*source.between(line_start, line_end), Token("stop", line_end, line_end)]:
            if token.tag != "stop":
                words.append(token)
            if words and (token.tag == "stop" or len(words) == _LONGEST_SENTENCE):
                yield Sentence(source, words[0].start, max(token.end, words[-1].end), words, line_start, block)
                words = []

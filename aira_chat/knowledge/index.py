"""BM25 over a table of postings. The same SQL runs on SQLite and PostgreSQL, whose own text search has no BM25."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

from sqlalchemy import Connection, Select, case, delete, func, insert, select, update

from aira_chat.knowledge import lexicon
from aira_chat.knowledge.names import name_words
from aira_chat.knowledge.passages import Passage
from aira_chat.messages import Language
from aira_chat.store.knowledge_tables import documents, postings

NAME = "@"  # marks a word of a document's names, or a CNPJ, among its terms
_K1, _B = 1.2, 0.5
_TYPICAL_TERMS = 30  # stands for BM25's mean length, so that a weight is computed once, when its passage is added

Place = tuple[int, int]  # a document's number, and a passage's position in it
_BATCH = 5_000

Within = Select[int]  # the numbers of the documents to search


def write(
    connection: Connection, number: int, passages: Sequence[Passage], language: Language, names: Iterable[str]
) -> None:
    """Replaces a document's postings."""
    rows = [(NAME + word, 0, 0.0) for word in set(names)]
    for position, passage in enumerate(passages):
        counts = lexicon.terms(passage.text, lexicon.language_of(passage.text, language))
        damping = _K1 * (1 - _B + _B * counts.total() / _TYPICAL_TERMS)
        rows += [(term, position, count * (_K1 + 1) / (count + damping)) for term, count in counts.items()]
    connection.execute(delete(postings).where(postings.c.document == number))
    for start in range(0, len(rows), _BATCH):
        batch = rows[start : start + _BATCH]
        values = [{"term": term, "document": number, "position": at, "weight": weight} for term, at, weight in batch]
        connection.execute(insert(postings), values)
    mark = update(documents).where(documents.c.number == number)
    connection.execute(mark.values(postings=len(rows), lexicon=lexicon.version()))


def name_terms(names: Iterable[str], cnpjs: Iterable[str]) -> list[str]:
    return [*cnpjs, *(word for name in names for word in name_words(name))]


def best(connection: Connection, weights: Mapping[str, float], within: Within, limit: int) -> list[Place]:
    """A term is rare or common among the documents searched, since those are the ones to tell apart."""
    matching = (postings.c.term.in_(weights), postings.c.document.in_(within))
    counted = connection.execute(select(postings.c.term, func.count()).where(*matching).group_by(postings.c.term)).all()
    if not counted:
        return []
    total = connection.scalar(select(func.sum(documents.c.passages)).where(documents.c.number.in_(within))) or 0
    rarity = {term: weights[term] * math.log(1 + (total - count + 0.5) / (count + 0.5)) for term, count in counted}
    score = func.sum(postings.c.weight * case(rarity, value=postings.c.term))
    place = (postings.c.document, postings.c.position)
    ranked = select(*place).where(*matching).group_by(*place).order_by(score.desc(), place[0].desc(), place[1])
    return [(document, position) for document, position in connection.execute(ranked.limit(limit))]


def present(connection: Connection, terms: Collection[str], numbers: Collection[int]) -> dict[int, set[str]]:
    """Which of the terms each document holds anywhere."""
    held = select(postings.c.document, postings.c.term).distinct()
    found = defaultdict(set)
    for number, term in connection.execute(held.where(postings.c.term.in_(terms), postings.c.document.in_(numbers))):
        found[number].add(term)
    return found

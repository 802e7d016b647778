"""The documents that questions are answered from: everyone's, and each conversation's own."""

import builtins
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import asdict, dataclass, field
from datetime import date
from functools import lru_cache
from typing import Literal

from sqlalchemy import ColumnElement, Connection, Table, and_, delete, func, insert, or_, select, update

from aira_chat.documents.document import Document
from aira_chat.errors import AiraError, ModelFailure, Unreadable
from aira_chat.knowledge import index, lexicon
from aira_chat.knowledge.embeddings import Embedder
from aira_chat.knowledge.entries import EVERYONE, Entry, Hit, entries, stored_passages, text_hash
from aira_chat.knowledge.in_force import History, Period, period_of
from aira_chat.knowledge.names import identify
from aira_chat.knowledge.passages import Passage, cut
from aira_chat.knowledge.precedents import Precedents
from aira_chat.messages import Language, listed, say
from aira_chat.schemas.proposal import FileRef
from aira_chat.store.knowledge_tables import documents, passages, postings, vectors
from aira_chat.store.store import Store
from aira_chat.store.threads import Thread

_SHORTEST_ID = 6
_FUSION = 10  # reciprocal rank fusion's constant; the lists are short
_DENSE_SHARE = 0.5
_PERIODS_KEPT = 256


@dataclass(frozen=True)
class Added:
    """For a duplicate, `entry` is the document that was there. `notes` tell what could not be indexed."""

    outcome: Literal["added", "duplicate"]
    entry: Entry
    notes: list[str] = field(default_factory=list)

    @property
    def message(self) -> str:
        key = "knowledge.added" if self.outcome == "added" else "knowledge.duplicate"
        return " ".join([say(key, file=self.entry.name), *self.notes])


@dataclass(frozen=True)
class Removed:
    """`precedents` counts those that went with it. `copies` are the conversations that still hold the file."""

    entry: Entry
    precedents: int
    copies: list[Thread]

    @property
    def message(self) -> str:
        threads = [f"{thread.id} ({thread.owner})" for thread in self.copies]
        said = [say("knowledge.removed", file=self.entry.name)]
        said += [say("knowledge.precedents_removed", count=self.precedents)] if self.precedents else []
        said.append(say("knowledge.copies_remain", threads=listed(threads)) if threads else say("knowledge.no_copy"))
        return " ".join(said)


@dataclass(frozen=True)
class Found:
    hits: list[Hit]
    notes: list[str]


@dataclass(frozen=True)
class Fault:
    """A way in which the index disagrees with the archive."""

    entry: Entry
    part: Literal["passages", "postings", "vectors"]

    @property
    def message(self) -> str:
        return say(f"knowledge.fault_{self.part}", file=self.entry.name)


class Archive:
    def __init__(self, store: Store, embedder: Embedder | None = None) -> None:
        self._store = store
        self._engine = store.engine
        self._embedder = embedder
        self._dense = None
        self._period = lru_cache(_PERIODS_KEPT)(self._read_period)
        if embedder:
            from aira_chat.knowledge.dense import Dense

            self._dense = Dense(store.engine, embedder)

    def add(
        self,
        file: FileRef,
        document: Document,
        *,
        thread: str | None = None,
        customer: tuple[str, str] | None = None,
        actor: str,
    ) -> Added:
        """With a `thread`, only that conversation finds it. `customer` is a tax id and a legal name."""
        owner = documents.c.thread == (thread or EVERYONE)
        if same := self._entries(owner, documents.c.id == file.id):
            return self._duplicate(same[0], customer)
        cuts = list(cut(document))
        notes = [
            say("knowledge.page_skipped", page=page.number, cause=page.problem)
            for page in document.pages
            if page.problem
        ][:3]
        if not cuts:
            raise Unreadable(" ".join([say("knowledge.no_text", file=file.name), *notes]))
        text = _text_of(cuts)
        row = {"thread": thread or EVERYONE, "id": file.id, "name": file.name, "text_hash": text_hash(text)}
        with self._store.lock("archive"):
            if same := self._entries(owner, (documents.c.text_hash == row["text_hash"]) | (documents.c.id == file.id)):
                return self._duplicate(same[0], customer)
            if not thread:
                self._store.files.keep(file.id)
            blank = {"language": lexicon.language_of(text), "passages": len(cuts), "postings": 0, "lexicon": ""}
            values = row | blank | _ownership(file.name, text, customer) | {"actor": actor}
            with self._engine.begin() as connection:
                number = connection.scalar(insert(documents).returning(documents.c.number), values)
                (entry,) = entries(connection, documents.c.number == number)
                _write_passages(connection, entry, cuts)
                _write_postings(connection, entry, cuts)
        return Added("added", entry, notes + self._embed(entry, cuts))

    def list(self) -> list[Entry]:
        """Everyone's documents, oldest first."""
        return self._entries(documents.c.thread == EVERYONE)

    def remove(self, key: str) -> Removed:
        """By file name, or by the start of the id, with its precedents. The file goes unless a conversation uses it."""
        with self._store.lock("archive"):
            by_id = documents.c.id.startswith(key, autoescape=True) & (len(key) >= _SHORTEST_ID)
            found = self._entries(documents.c.thread == EVERYONE, (documents.c.name == key) | by_id)
            if not found:
                raise AiraError(say("knowledge.no_such_document", key=key))
            if len(found) > 1:
                raise AiraError(say("knowledge.which_document", key=key, ids=listed((e.id[:12] for e in found), "or")))
            (entry,) = found
            file = FileRef(id=entry.id, name=entry.name)
            precedents = Precedents(self._store).forget(file, _text_of(self._passages(entry)))
            self._delete(documents.c.number == entry.number)
            self._store.files.release(entry.id)
        twins = self._entries(documents.c.text_hash == entry.text_hash)
        return Removed(entry, precedents, self._store.threads.holding([entry.id, *(twin.id for twin in twins)]))

    def history(self, entry: Entry, thread: str, today: date) -> History:
        """The documents of this one's customer that the conversation can see."""
        near = [entry, *self.called(entry.cnpjs, thread)]
        near += self._entries(documents.c.thread == thread) if entry.thread != EVERYONE else []
        own = {each.number: each for each in near if each.same_customer(entry)}
        return History([(each, self._period(each.number, each.text_hash)) for each in own.values()], today)

    def _read_period(self, number: int, _text_hash: str) -> Period:
        """The hash is part of the cache's key, since a removed document's number may be given to another."""
        with self._engine.connect() as connection:
            cuts = [passage for _, passage in stored_passages(connection, passages.c.document == number)]
        return period_of(_text_of(cuts))

    def forget_thread(self, thread: str) -> None:
        self._delete(documents.c.thread == thread, documents.c.thread != EVERYONE)

    def attachments(self, thread: str, question: str) -> builtins.list[Entry]:
        """A conversation's own documents. Those that are new are marked as having come with this question."""
        own = and_(documents.c.thread == thread, documents.c.thread != EVERYONE)
        if self._entries(own, documents.c.first_question.is_(None)):
            with self._engine.begin() as connection:
                for before, after in ((question, ""), (None, question)):
                    marked = update(documents).where(own, documents.c.first_question == before)
                    connection.execute(marked.values(first_question=after))
        return self._entries(own)

    def general(self) -> builtins.list[Entry]:
        """Everyone's documents that are about no one customer."""
        return self._entries(documents.c.thread == EVERYONE, documents.c.general)

    def language(self) -> Language:
        """The one that most documents are in."""
        commonest = select(documents.c.language).group_by(documents.c.language).order_by(func.count().desc())
        with self._engine.connect() as connection:
            return "en" if connection.scalar(commonest.limit(1)) == "en" else "pt"

    def called(self, words: Collection[str], thread: str | None) -> builtins.list[Entry]:
        """The documents that have one of these words, or CNPJs, among their names."""
        named = select(postings.c.document).where(postings.c.term.in_([index.NAME + word for word in words]))
        return self._entries(_visible(thread), documents.c.number.in_(named))

    def search(
        self,
        question: str,
        *,
        thread: str | None = None,
        within: Collection[Entry] | Literal["general", "all"] = "all",
        weights: Mapping[str, float] | None = None,
        limit: int = 30,
    ) -> Found:
        """The best passages by BM25, fused with the nearest by meaning. `weights` replaces the question's terms."""
        if weights is None:
            weights = dict.fromkeys(lexicon.terms(question, lexicon.language_of(question)), 1.0)
        numbers = select(documents.c.number).where(_visible(thread))
        if within == "general":
            numbers = numbers.where(documents.c.general)
        elif not isinstance(within, str):
            numbers = numbers.where(documents.c.number.in_([entry.number for entry in within]))
        try:
            near, notes = self._dense.best(question, numbers, limit) if self._dense else {}, []
        except ModelFailure as failure:
            near, notes = {}, [say("knowledge.words_only", cause=failure)]
        with self._engine.connect() as connection:
            fused = Counter[index.Place]()
            for share, ranking in ((1.0, index.best(connection, weights, numbers, limit)), (_DENSE_SHARE, near)):
                fused.update({place: share / (_FUSION + rank) for rank, place in enumerate(ranking)})
            places = [place for place, _ in fused.most_common(limit)]
            return Found(list(_hits(connection, places, weights, near)), notes)

    def check(self) -> builtins.list[Fault]:
        """Empty when every document is indexed in full, by today's lexicon and embedding model."""

        def rows_in(table: Table) -> ColumnElement[int]:
            return select(func.count()).where(table.c.document == documents.c.number).scalar_subquery()

        stale = (rows_in(postings) != documents.c.postings) | (documents.c.lexicon != lexicon.version())
        faults = [Fault(entry, "passages") for entry in self._entries(rows_in(passages) != documents.c.passages)]
        faults += [Fault(entry, "postings") for entry in self._entries(stale)]
        if self._embedder:
            embedded = select(vectors.c.document).where(vectors.c.model == self._embedder.name)
            faults += [Fault(entry, "vectors") for entry in self._entries(documents.c.number.not_in(embedded))]
        return faults

    def repair(self) -> builtins.list[str]:
        """Indexes again whatever `check` finds, and says what could not be mended."""
        notes = []
        for fault in self.check():
            try:
                notes += self._mend(fault)
            except AiraError as error:
                notes.append(f"{fault.message} {error}")
        return list(dict.fromkeys(notes))

    def _mend(self, fault: Fault) -> builtins.list[str]:
        from aira_chat.documents.open import open_document

        entry = fault.entry
        if fault.part == "passages":
            cuts = list(cut(open_document(entry.name, self._store.files.get(entry.id))))
        else:
            cuts = self._passages(entry)
        if fault.part != "vectors":
            with self._engine.begin() as connection:
                if fault.part == "passages":
                    _write_passages(connection, entry, cuts)
                _write_postings(connection, entry, cuts)
        return self._embed(entry, cuts) if fault.part != "postings" and cuts else []

    def _duplicate(self, entry: Entry, customer: tuple[str, str] | None) -> Added:
        """A document added by itself learns its customer when it is later approved."""
        if customer and not entry.tax_id:
            cuts, this = self._passages(entry), documents.c.number == entry.number
            with self._engine.begin() as connection:
                connection.execute(
                    update(documents).where(this).values(_ownership(entry.name, _text_of(cuts), customer))
                )
                (entry,) = entries(connection, this)
                _write_postings(connection, entry, cuts)
        return Added("duplicate", entry)

    def _embed(self, entry: Entry, cuts: Collection[Passage]) -> builtins.list[str]:
        try:
            if self._dense:
                self._dense.write(entry.number, [passage.text for passage in cuts])
        except ModelFailure as failure:
            return [say("knowledge.words_only", cause=failure)]
        return []

    def _entries(self, *conditions: ColumnElement[bool]) -> builtins.list[Entry]:
        with self._engine.connect() as connection:
            return entries(connection, *conditions)

    def _passages(self, entry: Entry) -> builtins.list[Passage]:
        with self._engine.connect() as connection:
            return [passage for _, passage in stored_passages(connection, passages.c.document == entry.number)]

    def _delete(self, *conditions: ColumnElement[bool]) -> None:
        with self._engine.begin() as connection:
            connection.execute(delete(documents).where(*conditions))
        if self._dense:
            self._dense.forget()


def _visible(thread: str | None) -> ColumnElement[bool]:
    return documents.c.thread.in_([EVERYONE, thread or EVERYONE])


def _text_of(cuts: Collection[Passage]) -> str:
    return "\n".join(passage.evidence.quote for passage in cuts)


def _ownership(file_name: str, text: str, customer: tuple[str, str] | None) -> dict[str, object]:
    tax_id, legal_name = customer or (None, None)
    return {"tax_id": tax_id, "legal_name": legal_name, **asdict(identify(file_name, text, customer))}


def _write_passages(connection: Connection, entry: Entry, cuts: Collection[Passage]) -> None:
    rows = [
        {"document": entry.number, "position": position, "heading": cut.heading, "evidence": cut.evidence.model_dump()}
        for position, cut in enumerate(cuts)
    ]
    connection.execute(delete(passages).where(passages.c.document == entry.number))
    connection.execute(insert(passages), rows)
    connection.execute(update(documents).where(documents.c.number == entry.number).values(passages=len(rows)))


def _write_postings(connection: Connection, entry: Entry, cuts: list[Passage]) -> None:
    index.write(connection, entry.number, cuts, entry.language, index.name_terms(entry.names, entry.cnpjs))


def _hits(
    connection: Connection, places: list[index.Place], terms: Collection[str], cosines: Mapping[index.Place, float]
) -> Iterator[Hit]:
    """A conversation's copy of an archived document gives no second hit."""
    if not places:
        return
    numbers = {number for number, _ in places}
    owners = {entry.number: entry for entry in entries(connection, documents.c.number.in_(numbers))}
    at = or_(*((passages.c.document == number) & (passages.c.position == position) for number, position in places))
    found, elsewhere = dict(stored_passages(connection, at)), index.present(connection, terms, numbers)
    shared = {entry.text_hash for entry in owners.values() if entry.thread == EVERYONE}
    for place in places:
        entry = owners.get(place[0])
        if entry and place in found and (entry.thread == EVERYONE or entry.text_hash not in shared):
            yield Hit(entry, found[place], frozenset(elsewhere[entry.number]), cosines.get(place, 0.0))

"""Approved readings, kept as examples for a model that reads a similar source.

A precedent only goes into a prompt. Grounding looks at the document being read and nothing else, so a value copied
from a precedent does not pass it.
"""

import builtins
import json
import re
import zlib
from array import array
from collections.abc import Collection, Iterator
from dataclasses import dataclass, fields
from datetime import datetime
from itertools import pairwise

from sqlalchemy import delete, select

from aira_chat.errors import AiraError
from aira_chat.knowledge.entries import text_hash
from aira_chat.language.words import fold
from aira_chat.messages import say
from aira_chat.schemas.drafts import Draft
from aira_chat.schemas.edits import overlaps
from aira_chat.schemas.proposal import FileRef
from aira_chat.store.database import upsert
from aira_chat.store.knowledge_tables import precedents
from aira_chat.store.store import Store

_SIMILAR = 0.5  # two fillings of one template pass, and two contracts of one trade do not
_SAME = 0.95
_FEWEST_PAIRS = 8
_MOST = 2
_RECENT = 500
_LONGEST_SOURCE = 50_000
_LONGEST_EXAMPLE = 1_500
_LONGEST_QUOTE = 120
_NOT_VALUES = {*Draft.model_fields, "hints", "formula_plan", "source_points"}


@dataclass(frozen=True)
class Precedent:
    id: int
    kind: str
    file_name: str | None
    corrected: list[str]
    example: str
    actor: str
    added_at: datetime


@dataclass(frozen=True)
class Approved:
    """A precedent's values whole, and the id of the stored file that they were read from."""

    kind: str
    file_name: str | None
    source: str
    reading: dict[str, object]


class Precedents:
    def __init__(self, store: Store) -> None:
        self._engine = store.engine

    def add(
        self,
        kind: str,
        draft: Draft,
        source_text: str,
        corrected_paths: Collection[str],
        file_name: str | None,
        actor: str,
        source: str | None = None,
    ) -> None:
        """A later approval of the same source replaces the earlier one."""
        wording, values = _shingles(source_text)
        row = {
            "file_name": file_name,
            "corrected": sorted(set(corrected_paths)),
            "example": _example(draft, corrected_paths),
            "source": source,
            "reading": _values(draft),
            "wording": _packed(wording),
            "numbers": _packed(values),
            "actor": actor,
        }
        save = upsert(self._engine, precedents).on_conflict_do_update(index_elements=["kind", "text_hash"], set_=row)
        with self._engine.begin() as connection:
            connection.execute(save, {"kind": kind, "text_hash": text_hash(source_text), **row})

    def similar(self, kind: str, text: str) -> builtins.list[str]:
        """Examples from sources like this one, but never from this very one. Corrected readings come first."""
        others = select(precedents).where(precedents.c.kind == kind, precedents.c.text_hash != text_hash(text))
        with self._engine.connect() as connection:
            rows = connection.execute(others.order_by(precedents.c.id.desc()).limit(_RECENT)).all()
        wording, values = _shingles(text)
        found = []
        for row in rows if len(wording) >= _FEWEST_PAIRS else []:
            alike = _share(wording, row.wording)
            if alike >= _SIMILAR and min(alike, _share(values, row.numbers)) < _SAME:
                found.append((bool(row.corrected), alike, row.id, row.example))
        return [example for *_, example in sorted(found, reverse=True)[:_MOST]]

    def list(self) -> builtins.list[Precedent]:
        columns = [precedents.c[field.name] for field in fields(Precedent)]
        with self._engine.connect() as connection:
            return [Precedent(*row) for row in connection.execute(select(*columns).order_by(precedents.c.id))]

    def approved(self) -> builtins.list[Approved]:
        query = select(*(precedents.c[field.name] for field in fields(Approved))).order_by(precedents.c.id)
        whole = query.where(precedents.c.source.is_not(None), precedents.c.reading.is_not(None))
        with self._engine.connect() as connection:
            return [Approved(*row) for row in connection.execute(whole)]

    def remove(self, id: int) -> None:
        with self._engine.begin() as connection:
            if not 0 < id < 2**31 or not connection.execute(delete(precedents).where(precedents.c.id == id)).rowcount:
                raise AiraError(say("knowledge.no_such_precedent", id=id))

    def forget(self, file: FileRef, text: str) -> int:
        """Removes the readings of this document, under whatever name it was approved, and says how many."""
        wording, values = _shingles(text, len(text))
        with self._engine.begin() as connection:
            rows = connection.execute(select(precedents).where(precedents.c.file_name.is_not(None))).all()
            # Release 1 kept no file's id, and may have read the same file a little differently.
            own = [
                row.id
                for row in rows
                if row.source == file.id
                or min(_within(row.wording, wording), _within(row.numbers, values))
                >= (_SAME if row.file_name == file.name else 1)
            ]
            connection.execute(delete(precedents).where(precedents.c.id.in_(own)))
        return len(own)


def _shingles(text: str, longest: int = _LONGEST_SOURCE) -> tuple[set[int], set[int]]:
    """A text's wording, as word pairs with every number alike, and its values, as the pairs that hold a number."""
    wording, values = set(), set()
    for pair in pairwise(re.findall(r"\d(?:[.,/-]?\d)*|[a-z]+", fold(text[:longest]))):
        form = ["0" if word[0].isdigit() else word for word in pair]
        wording.add(zlib.crc32(" ".join(form).encode()))
        if "0" in form:
            values.add(zlib.crc32(" ".join(pair).encode()))
    return wording, values


def _packed(shingles: set[int]) -> bytes:
    return array("I", sorted(shingles)).tobytes()


def _share(shingles: set[int], packed: bytes) -> float:
    """How much of a text stands in a precedent's source. The text is often an excerpt, so the reverse is not asked."""
    return len(shingles.intersection(array("I", packed))) / len(shingles) if shingles else 1.0


def _within(packed: bytes, shingles: set[int]) -> float:
    """How much of a precedent's source stands in a text."""
    own = array("I", packed)
    return len(shingles.intersection(own)) / len(own) if own else 1.0


def _values(draft: Draft) -> dict[str, object]:
    return draft.model_dump(mode="json", exclude=_NOT_VALUES, exclude_defaults=True)


def _example(draft: Draft, corrected: Collection[str]) -> str:
    """A line for each value, with the words that it was read from. Corrections come first, so they are never cut."""
    corrections, readings = [], []
    for path, value in leaves(_values(draft)):
        line = f"{path} = {json.dumps(value, ensure_ascii=False)}"
        if any(overlaps(path, other) for other in corrected):
            corrections.append(f"{line} (corrected by the operator)")
        elif (evidence := draft.evidence.get(path)) and evidence.quote:
            readings.append(f"{line} (from {json.dumps(evidence.quote[:_LONGEST_QUOTE], ensure_ascii=False)})")
        else:
            readings.append(line)
    text = "\n".join(corrections + readings)
    return text if len(text) <= _LONGEST_EXAMPLE else text[:_LONGEST_EXAMPLE].rpartition("\n")[0]


def leaves(value: object, path: str = "") -> Iterator[tuple[str, object]]:
    if isinstance(value, dict | builtins.list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(inner, f"{path}.{key}".lstrip("."))
    else:
        yield path, value

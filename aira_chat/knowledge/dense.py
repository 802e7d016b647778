"""Passages by meaning: each document's vectors as one matrix, compared with the question's in memory."""

from collections.abc import Sequence
from itertools import islice

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, Engine, select

from aira_chat.errors import ModelFailure
from aira_chat.knowledge.embeddings import Embedder
from aira_chat.knowledge.index import Place, Within
from aira_chat.messages import say
from aira_chat.store.database import upsert
from aira_chat.store.knowledge_tables import documents, vectors

Matrix = NDArray[np.float32]


class Dense:
    def __init__(self, engine: Engine, embedder: Embedder) -> None:
        self._engine = engine
        self._embedder = embedder
        self._loaded: dict[str, Matrix] = {}  # by file id: the same bytes give the same vectors

    def write(self, number: int, texts: Sequence[str]) -> None:
        row = {"model": self._embedder.name, "matrix": self.embed(texts).astype(np.float16).tobytes()}
        save = upsert(self._engine, vectors).on_conflict_do_update(index_elements=["document"], set_=row)
        with self._engine.begin() as connection:
            connection.execute(save, {"document": number, **row})

    def embed(self, texts: Sequence[str]) -> Matrix:
        matrix = np.nan_to_num(np.array(self._embedder.embed([" ".join(text.split()) for text in texts]), np.float32))
        unit: Matrix = matrix / np.linalg.norm(matrix, axis=1, keepdims=True).clip(min=1e-9)
        return unit

    def forget(self) -> None:
        self._loaded = {}

    def best(self, question: str, within: Within, limit: int) -> dict[Place, float]:
        """The nearest passages, nearest first, each with its cosine."""
        vector = self.embed([question])[0]
        with self._engine.connect() as connection:
            matrices = self._matrices(connection, within)
        if not matrices:
            return {}
        if any(matrix.shape[1] != len(vector) for matrix in matrices.values()):
            raise ModelFailure(say("knowledge.other_dimensions", model=self._embedder.name))
        cosines = np.concatenate([matrix @ vector for matrix in matrices.values()])
        numbers, starts = list(matrices), np.cumsum([0, *map(len, matrices.values())])
        nearest = np.argsort(-cosines, kind="stable")[:limit]
        owners = np.searchsorted(starts, nearest, side="right") - 1
        return {(numbers[o], int(at - starts[o])): float(cosines[at]) for at, o in zip(nearest, owners, strict=True)}

    def _matrices(self, connection: Connection, within: Within) -> dict[int, Matrix]:
        embedded = documents.join(vectors)
        wanted = select(documents.c.number, documents.c.id).select_from(embedded).order_by(documents.c.number)
        ids = connection.execute(
            wanted.where(vectors.c.model == self._embedder.name, documents.c.number.in_(within))
        ).all()
        loaded = self._loaded
        missing = iter([number for number, id in ids if id not in loaded])
        stored = select(documents.c.id, documents.c.passages, vectors.c.matrix).select_from(embedded)
        while batch := list(islice(missing, 500)):
            for id, rows, data in connection.execute(stored.where(documents.c.number.in_(batch))):
                loaded[id] = np.frombuffer(data, np.float16).astype(np.float32).reshape(rows, -1)
        return {number: loaded[id] for number, id in ids if id in loaded}

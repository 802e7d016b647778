"""How often the right passage is found, how often the unanswerable is declined, and how long a search takes.

    python -m bench.retrieval quality [--set NAME] [--embeddings MODEL] [--verbose]
    python -m bench.retrieval speed [--sizes 1000 10000] [--embeddings MODEL]

MODEL is what AIRA_EMBEDDING_MODEL takes. Every set's documents are in the archive whichever is asked.
"""

import argparse
import tempfile
import time
import tomllib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import count, cycle, product
from pathlib import Path
from statistics import median
from typing import Any

from aira_chat.documents.document import Document, Page
from aira_chat.knowledge.archive import Archive
from aira_chat.knowledge.embeddings import Embedder, make_embedder
from aira_chat.schemas.evidence import Evidence
from aira_chat.settings import Settings
from aira_chat.store.store import Store
from aira_chat.subgraphs.knowledge import Asked, State, build_knowledge_graph

FIXTURES = Path(__file__).parents[1] / "fixtures" / "knowledge"
DEVELOPED_ON = ("first", "second", "third", "fourth")
SETS = (*DEVELOPED_ON, "unseen", "fresh")
Sample = dict[str, str]


def load(name: str) -> dict[str, Any]:
    return tomllib.loads((FIXTURES / f"{name}.toml").read_text("utf-8"))


def samples() -> list[Sample]:
    return [sample for name in SETS for sample in load(name)["documents"]]


@contextmanager
def empty_store() -> Iterator[Store]:
    with (
        tempfile.TemporaryDirectory() as home,
        closing(Store.open(Settings(home=Path(home), database_url=None))) as store,
    ):
        yield store


def add(store: Store, archive: Archive, sample: Sample) -> None:
    file = store.files.put(sample["name"], sample["text"].encode())
    pages = [Page(number, text) for number, text in enumerate(sample["text"].split("\f"), 1)]
    # The invented companies have no CNPJ, and any key that tells customers apart will do.
    customer = (sample["customer"], sample["customer"]) if "customer" in sample else None
    archive.add(file, Document(file.name, file.id, "text", pages), customer=customer, actor="bench")


def score(archive: Archive, name: str, verbose: bool = False) -> Counter[str]:
    graph, tally = build_knowledge_graph(archive, None), Counter[str]()
    for turns, *truth in load(name)["questions"]:
        *history, question = turns.split(" >> ")
        asked: Asked = {"question": question, "thread": "bench", "history": history}
        state = graph.invoke(asked, output_keys=list(State.__annotations__))
        cited = [Evidence.model_validate(source) for source in state["sources"]]
        if truth:
            top = [one.hit.passage.evidence for one in state["parts"][0].graded[:3]]
            outcome = "right" if _holds(cited[:1], *truth) else "wrong" if cited else "missed"
            tally.update(["answerable", outcome, *["top three"] * _holds(top, *truth)])
        else:
            outcome = "invented" if cited else "declined"
            tally.update(["unanswerable", outcome])
        if verbose and outcome not in ("right", "declined"):
            print(f"  {outcome}: {turns} -> {[source.quote[:80] for source in cited[:1]]}")
    return tally


def _holds(found: Sequence[Evidence], file: str, words: str) -> bool:
    return any(one.file == file and words in " ".join(one.quote.split()) for one in found)


def quality(embedder: Embedder | None, names: Sequence[str], verbose: bool) -> None:
    with empty_store() as store:
        archive = Archive(store, embedder)
        for sample in samples():
            add(store, archive, sample)
        if faults := archive.check():
            raise SystemExit(archive.repair() or faults[0].message)
        for name in names:
            tally = score(archive, name, verbose)
            print(
                f"{name}: of {tally['answerable']} answerable, {tally['top three']} in the top three;"
                f" {tally['right']} right, {tally['wrong']} with another passage, {tally['missed']} declined."
                f" Of {tally['unanswerable']} unanswerable, {tally['declined']} declined."
            )


class Remembering:
    """Embeds each passage once, since the large archive repeats them. A question is always embedded anew."""

    def __init__(self, embedder: Embedder) -> None:
        self.name, self._embedder = embedder.name, embedder
        self._known: dict[str, list[float]] = {}

    def embed(self, texts: Sequence[str]) -> list[list[float]]:
        if len(texts) == 1:
            return self._embedder.embed(texts)
        keys = [text.partition("Ref. ")[0] for text in texts]
        if new := [key for key in keys if key not in self._known]:
            self._known |= zip(new, self._embedder.embed(new), strict=True)
        return [self._known[key] for key in keys]


def speed(embedder: Embedder | None, sizes: Sequence[int]) -> None:
    """The archive is filled with copies of the samples, each under a customer of its own."""
    syllables = [consonant + vowel for consonant, vowel in product("bgkvxz", "aeiou")]
    names = ("".join(parts).title() + "x" for parts in product(syllables, repeat=3))
    copies = zip(count(1), names, cycle(sample for sample in samples() if "customer" in sample), strict=False)
    topics = ["índice de reajuste", "valor da multa por atraso", "dia de vencimento", "aviso prévio para cancelar"]
    with empty_store() as store:
        archive = Archive(store, Remembering(embedder) if embedder else None)
        for number, name, sample in copies:
            text = f"{sample['text']}\nRef. {name}"
            add(store, archive, {"name": f"{number}.txt", "customer": f"{name} Ltda", "text": text})
            if number in sizes:
                for label, searched in {"lexical": Archive(store), **({"fused": archive} if embedder else {})}.items():
                    named = _milliseconds(searched, [f"qual o {topic} da {name}?" for topic in topics])
                    whole = _milliseconds(searched, [f"qual o {topic}?" for topic in topics])
                    print(f"{number} documents, {label}: one customer {named:.0f} ms, whole archive {whole:.0f} ms")
            if number >= max(sizes):
                return


def _milliseconds(archive: Archive, questions: Sequence[str]) -> float:
    """The median for a whole answer, from the question to the reply."""
    graph, times = build_knowledge_graph(archive, None), []
    for question in [*questions] * 3:
        start = time.perf_counter()
        graph.invoke({"question": question, "thread": "bench", "history": []})
        times.append(time.perf_counter() - start)
    return 1000 * median(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=["quality", "speed"], nargs="?", default="quality")
    parser.add_argument("--set", choices=SETS)
    parser.add_argument("--embeddings")
    parser.add_argument("--sizes", type=int, nargs="+", default=[1_000, 10_000])
    parser.add_argument("--verbose", action="store_true")
    args = parser.parse_args()
    embedder = make_embedder(Settings(embedding_model=args.embeddings))
    if args.measure == "quality":
        quality(embedder, [args.set] if args.set else SETS, args.verbose)
    else:
        speed(embedder, args.sizes)


if __name__ == "__main__":
    main()

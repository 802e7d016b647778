from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import delete, func, select, update

from aira_chat.documents.document import Document, Page
from aira_chat.errors import AiraError, Unreadable
from aira_chat.store.knowledge_tables import documents, passages, postings
from tests.knowledge.library import ALFA, ALFA_CONTRACT, BETA_CONTRACT, Embedder, Library

DUE = "CLÁUSULA 2ª – PAGAMENTO. As faturas vencem no dia 10."
ADJUSTMENT = "CLÁUSULA 4ª – REAJUSTE. Os preços acompanham o IPCA."


@pytest.fixture
def library(store):
    return Library(store)


def execute(library, statement):
    with library.store.engine.begin() as connection:
        result = connection.execute(statement)
        return result.scalar() if result.returns_rows else None


def test_a_rare_word_outranks_a_common_one(library):
    library.add("a.txt", "O boleto é azul.\n\nO boleto é verde.\n\nO boleto é roxo.\n\nA catraca é cinza.")
    assert library.found("boleto catracas")[0] == "A catraca é cinza."


def test_duplicates_are_caught_by_bytes_and_by_text(library):
    assert library.add("a.txt", ALFA_CONTRACT).message == "a.txt entrou no acervo."
    assert library.add("copia.txt", ALFA_CONTRACT).message == "Esse documento já está no acervo, como a.txt."
    assert library.add("caixa.txt", ALFA_CONTRACT.upper().replace("\n\n", " \n")).outcome == "duplicate"
    assert library.add("outro.txt", ALFA_CONTRACT.replace("900,00", "90,000")).outcome == "added"
    assert [entry.name for entry in library.archive.list()] == ["a.txt", "outro.txt"]


def test_two_adds_at_once_give_one_document(library):
    with ThreadPoolExecutor() as pool:
        outcomes = pool.map(lambda name: library.add(name, ALFA_CONTRACT).outcome, ["a.txt", "b.txt", "c.txt"])
    assert sorted(outcomes) == ["added", "duplicate", "duplicate"]


def test_an_attachment_is_its_conversations_until_it_is_added(library):
    library.add("a.txt", ALFA_CONTRACT, thread="mine")
    assert library.found("vencimento", thread="mine")[0] == DUE
    assert library.found("vencimento", thread="theirs") == library.found("vencimento") == library.archive.list() == []
    assert library.archive.called(["alfa"], "theirs") == []

    entry = library.add("a.txt", ALFA_CONTRACT, customer=ALFA).entry
    assert library.found("vencimento", thread="mine").count(DUE) == 1
    library.archive.forget_thread("mine")
    library.store.files.forget("mine")
    assert library.found("vencimento", thread="theirs")[0] == DUE
    assert library.store.files.get(entry.id) == ALFA_CONTRACT.encode()


def test_a_forgotten_conversation_leaves_no_text_behind(library):
    library.add("a.txt", ALFA_CONTRACT, thread="mine")
    library.archive.forget_thread("mine")
    assert [execute(library, select(func.count()).select_from(t)) for t in (documents, passages, postings)] == [0, 0, 0]


def test_a_duplicate_teaches_the_archive_its_customer(library):
    library.add("a.txt", "Vence no dia 5.")
    assert library.add("a.txt", "Vence no dia 5.", customer=ALFA).entry.legal_name == ALFA[1]
    assert [entry.name for entry in library.archive.called(["alfa"], None)] == ["a.txt"]
    assert library.archive.check() == []


def test_removing_by_name_or_id_takes_the_file_too(library):
    first, second = (library.add("a.txt", text).entry for text in (ALFA_CONTRACT, BETA_CONTRACT))
    with pytest.raises(AiraError, match=f"Use o código: {first.id[:12]} ou {second.id[:12]}"):
        library.archive.remove("a.txt")
    for key in ("", "%%%%%%", first.id[:3]):
        with pytest.raises(AiraError, match="Não há no acervo"):
            library.archive.remove(key)
    assert library.archive.remove(first.id[:8]).entry == first
    assert library.archive.remove("a.txt").entry == second
    assert library.found("vencimento") == []
    with pytest.raises(AiraError):
        library.store.files.get(first.id)


def test_a_page_that_cannot_be_read_is_told(library):
    file, scan = library.store.files.put("a.pdf", b"a"), Page(2, "", problem="é uma imagem.")
    with pytest.raises(Unreadable, match=r"a\.pdf não tem texto que eu possa pesquisar\. A página 2"):
        library.archive.add(file, Document("a.pdf", file.id, "pdf", [scan]), actor="ana")
    added = library.archive.add(file, Document("a.pdf", file.id, "pdf", [Page(1, "Vence\0."), scan]), actor="ana")
    assert added.notes == ["A página 2 ficou fora da busca: é uma imagem."]


@pytest.mark.parametrize(
    ("damage", "part"),
    [
        (delete(postings).where(postings.c.position == 4), "postings"),
        (update(documents).values(lexicon="older"), "postings"),
        (delete(passages).where(passages.c.position == 4), "passages"),
    ],
)
def test_damage_to_the_index_is_found_and_repaired(library, damage, part):
    library.add("a.txt", ALFA_CONTRACT)
    before = library.found("vencimento da fatura")
    execute(library, damage)
    assert [(fault.entry.name, fault.part) for fault in library.archive.check()] == [("a.txt", part)]
    assert library.archive.repair() == library.archive.check() == []
    assert library.found("vencimento da fatura") == before


def test_meaning_finds_what_words_do_not(store):
    fused = Library(store, Embedder())
    fused.add("b.txt", BETA_CONTRACT)
    fused.add("a.txt", ALFA_CONTRACT)
    assert Library(store).found("carestia") == []
    assert fused.found("carestia")[0] == ADJUSTMENT
    assert ADJUSTMENT not in fused.found("carestia", within=fused.archive.list()[:1])


def test_a_failing_embedder_leaves_words_and_a_note(store):
    embedder = Embedder()
    embedder.down, library = True, Library(store, embedder)
    note = "A busca usa só as palavras, sem o sentido: fora do ar"
    assert library.add("a.txt", ALFA_CONTRACT).notes == library.archive.repair() == [note]
    found = library.archive.search("vencimento")
    assert (found.hits[0].passage.evidence.quote, found.notes) == (DUE, [note])
    embedder.down = False
    assert library.archive.repair() == library.archive.check() == []
    assert library.found("carestia")[0] == ADJUSTMENT


def test_another_models_vectors_are_never_compared(store):
    Library(store, Embedder()).add("a.txt", ALFA_CONTRACT)
    other = Library(store, Embedder("other"))
    assert other.found("carestia") == []
    assert [fault.message for fault in other.archive.check()] == [
        "a.txt não tem vetores do modelo de embeddings atual."
    ]
    assert "mudou o tamanho" in Library(store, Embedder(groups=[])).archive.search("carestia").notes[0]

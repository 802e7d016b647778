from datetime import date
from itertools import permutations

import pytest

from aira_chat.documents.open import open_document
from aira_chat.knowledge.precedents import Precedents
from aira_chat.schemas.drafts import CustomerDraft
from tests.knowledge.library import ALFA, ALFA_CONTRACT, Library

PARTIES = "Nuvem Clara Sistemas S.A., CNPJ 17.556.953/0001-33, e Alfa Norte Transportes Ltda, CNPJ 11.222.333/0001-81."


def paper(title, *clauses):
    return "\n\n".join([title, PARTIES, *clauses])


def contract(fee, term):
    return paper("CONTRATO DE RASTREAMENTO", f"1. A mensalidade é de R$ {fee},00.", f"2. {term}")


def amendment(*clauses):
    return paper("PRIMEIRO TERMO ADITIVO", *clauses)


OLD = contract(400, "A vigência é de 01/03/2020 a 28/02/2022.") + "\n\n3. O atraso gera multa de 2%."
RAISE = amendment("1. A mensalidade passa a R$ 450,00.", "Recife, 10 de maio de 2021.")
NEW = contract(980, "O contrato vigora por 36 meses a partir de 01/04/2026.")
FEE = "qual a mensalidade da Alfa Norte?"


def ask(store, question, documents, **options):
    library = Library(store)
    for name, text in documents:
        library.add(name, text, customer=ALFA)
    answer = library.ask(question, **options)
    return answer["reply"], [source["file"] for source in answer["sources"]]


@pytest.mark.parametrize("documents", permutations([("old.txt", OLD), ("raise.txt", RAISE), ("new.txt", NEW)]))
def test_dates_decide_whatever_the_order_of_upload(store, documents):
    reply, files = ask(store, FEE, documents)
    assert files == ["new.txt", "raise.txt"]
    assert reply.startswith("O documento mais recente sobre isso é new.txt")
    assert "terminou" not in reply and "tem aditivo" not in reply


@pytest.mark.parametrize(
    ("documents", "ended"),
    [
        ([OLD], "28/02/2022"),
        ([OLD, RAISE], "28/02/2022"),
        ([contract(400, "Vigora por 12 meses a partir da assinatura.\n\nNatal, 5 de junho de 2023.")], "04/06/2024"),
        ([OLD, amendment("1. A vigência fica prorrogada por mais 12 meses.", "Recife, 01/02/2022.")], "28/02/2023"),
        ([OLD, amendment("1. A vigência fica prorrogada até 31/12/2030.", "Recife, 01/02/2022.")], None),
        ([OLD, amendment("1. O contrato fica prorrogado enquanto durar a obra.")], None),
        ([OLD, amendment("1. A partir de 01/01/2025, o vencimento passa ao dia 5.")], None),
        ([OLD + "\n\n4. O contrato é renovado automaticamente."], None),
        ([NEW], None),
    ],
)
def test_a_contract_that_has_ended_is_said_to_have(store, documents, ended):
    reply, _ = ask(store, FEE, [(f"{at}.txt", text) for at, text in enumerate(documents)])
    assert f"terminou em {ended}" in reply if ended else "terminou" not in reply


def test_a_clause_that_only_the_old_contract_has_is_not_given_as_current(store):
    reply, files = ask(store, "qual a multa por atraso da Alfa Norte?", [("new.txt", NEW), ("old.txt", OLD)])
    assert files == ["old.txt"]
    assert "terminou em 28/02/2022" in reply and "contrato mais recente desse cliente, new.txt" in reply


def test_a_contract_that_has_not_begun_says_from_when_it_holds(store):
    reply, files = ask(store, FEE, [("new.txt", NEW), ("old.txt", OLD)], today=date(2021, 1, 1))
    assert (files, reply.endswith("new.txt só vale a partir de 01/04/2026.")) == (["new.txt", "old.txt"], True)


def test_a_termination_is_pointed_out(store):
    ending = paper("DISTRATO", "As partes põem fim ao ajuste.", "Recife, 2 de março de 2027.")
    assert "termo de encerramento posterior, fim.txt" in ask(store, FEE, [("fim.txt", ending), ("new.txt", NEW)])[0]


def test_with_no_dates_both_are_quoted_and_neither_is_called_current(store):
    reply, files = ask(store, FEE, [("a.txt", contract(400, "Foro de Natal.")), ("b.txt", NEW)])
    assert (sorted(files), "não dizem qual vale" in reply) == (["a.txt", "b.txt"], True)


def test_a_removed_document_takes_its_precedents_and_says_where_a_copy_remains(store):
    library, precedents, draft = Library(store), Precedents(store), CustomerDraft(legal_name=ALFA[1])
    store.threads.open("março", "bia", "")
    library.add("dela.txt", ALFA_CONTRACT + "\n", thread="março")
    library.add("a.txt", ALFA_CONTRACT, customer=ALFA)
    text = open_document("a.txt", ALFA_CONTRACT.encode()).pages[0].text
    precedents.add("customer", draft, text, [], "a.txt", "ana")
    precedents.add("plan", draft, text, [], "cópia.docx", "ana")
    precedents.add("plan", draft, text.replace("900,00", "750,00").replace("0,30", "0,25"), [], "outro.txt", "ana")
    precedents.add("plan", draft, NEW, [], "a.txt", "ana")
    assert library.archive.remove("a.txt").message == (
        "a.txt saiu do acervo. Precedentes lidos dele, também removidos: 2. "
        "Uma cópia continua nas conversas março (bia), até que sejam apagadas."
    )
    assert [each.file_name for each in precedents.list()] == ["outro.txt", "a.txt"]

import json
from collections import Counter
from contextlib import closing

import httpx
import pytest

from aira_chat.knowledge import web
from aira_chat.llm.chat import ChatModels
from aira_chat.messages import speaking
from aira_chat.settings import Settings
from aira_chat.store.store import Store
from aira_chat.subgraphs.knowledge import build_knowledge_graph
from bench import retrieval
from tests.fake_model import FakeModel, refusal
from tests.knowledge.library import ALFA, ALFA_AMENDMENT, ALFA_CONTRACT, BETA_CONTRACT, Library


@pytest.fixture
def empty():
    with closing(Store.open(Settings())) as store:
        yield Library(store)


@pytest.fixture
def library(empty):
    return empty.filled()


def cited(answer):
    return [(source["file"], source["quote"]) for source in answer["sources"]]


def files(answer):
    return [file for file, _ in cited(answer)]


def test_an_answer_gives_file_page_and_quote(library):
    answer = library.ask("qual o índice de reajuste da Alfa Norte?")
    quote = "CLÁUSULA 4ª – REAJUSTE. Os preços acompanham o IPCA."
    assert answer["reply"] == f"Em a.txt, p. 1 (Alfa Norte Transportes Ltda):\n“{quote}”"
    assert (answer["answered"], answer["rewritten"]) == (True, False)
    assert ALFA_CONTRACT[answer["sources"][0]["start"] : answer["sources"][0]["end"]] == quote


@pytest.mark.parametrize(
    ("questions", "file", "words"),
    [
        (["what is the late fee in Alfa's contract?"], "a.txt", "2%"),
        (["quando a fatura vence pra beta viva?"], "b.txt", "dia 25"),
        (["qual o vencimento do CNPJ 11.222.333/0001-81?"], "a.txt", "dia 10"),
        (["qual o CNPJ da Alfa?"], "a.txt", "11.222.333"),
        (["qual o CNPJ do fornecedor da Alfa?"], "a.txt", "17.556.953"),
        (["qual o reajuste da Beta Viva?", "e o vencimento?"], "b.txt", "dia 25"),
        (["qual o reajuste da Beta Viva?", "e da Alfa Norte?"], "a.txt", "IPCA"),
        (["qual a multa da Alfa?", "e qual o percentual?"], "a.txt", "2%"),
        (["qual o reajuste da Alfa?", "quem aprova desconto?"], "politica.txt", "diretoria"),
        (["qual o reajuste da Alfa?", "qual cliente tem SLA?"], "b.txt", "99,5%"),
        (["Bom dia! A Alfa Norte me ligou reclamando da cobrança. Qual é o vencimento?"], "a.txt", "dia 10"),
    ],
)
def test_questions_and_follow_ups(library, questions, file, words):
    ((found, quote),) = cited(library.ask(*questions))
    assert (found, words in quote) == (file, True)


@pytest.mark.parametrize(
    "questions",
    [
        ["qual a disponibilidade da Alfa Norte?"],
        ["qual a multa por atraso da Beta Viva?"],
        ["qual a multa por atraso da Alfa Sul?"],
        ["qual a multa por atraso da Gama?"],
        ["a gama tem multa por atraso?"],
        ["qual o reajuste da Alfa?", "e a disponibilidade?"],
        ["qual o reajuste da Alfa?", "e da unimed?"],
        ["qual o reajuste da Alfa?", "e da Gama?", "e o vencimento?"],
        ["qual o reajuste da Alfa?", "qual o vencimento e a multa da gama?"],
        ["qual o vencimento do CNPJ 81.644.992/0001-91?"],
    ],
)
def test_one_customer_is_never_answered_from_anothers_contract(library, questions):
    answer = library.ask(*questions)
    assert (answer["sources"], answer["answered"]) == ([], False)
    assert "“CLÁUSULA" not in answer["reply"] and "99,5%" not in answer["reply"]


def test_a_near_miss_is_shown_as_doubtful_and_is_no_source(library):
    answer = library.ask("qual a multa por rescisão da Alfa?")
    assert answer["sources"] == []
    assert answer["reply"].startswith("Não encontrei isso em a.txt.")
    assert "que pode tratar de outra coisa" in answer["reply"]


def test_asked_of_no_one_each_customer_gets_a_line(library):
    answer = library.ask("qual o dia de vencimento?")
    assert sorted(files(answer)) == ["a.txt", "b.txt"]
    assert "Diga o nome do cliente" in answer["reply"]


def test_two_things_asked_at_once(library):
    answer = library.ask("qual o vencimento da Alfa e o reajuste? e qual o foro?")
    assert [quote[:11] for _, quote in cited(answer)] == ["CLÁUSULA 2ª", "CLÁUSULA 4ª"]
    assert answer["reply"].endswith("Sobre “foro”, não encontrei nada.")


def test_a_slip_of_the_keyboard_is_mended_on_the_second_try(library):
    answer = library.ask("qual o reajsute da Alfa?")
    assert (files(answer), answer["rewritten"]) == (["a.txt"], True)


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("qual a mensalidade da Alfa?", ["z.txt", "y.txt"]),
        ("qual a mensalidade no contrato original da Alfa?", ["a.txt"]),
        ("quanto custa a consulta excedente da Alfa?", ["a.txt"]),
        ("quando começa o contrato da Alfa?", ["a.txt"]),
    ],
)
def test_the_latest_amendment_comes_first_for_what_it_changes(library, question, expected):
    library.add("z.txt", "2º ADITIVO\n\nA mensalidade passa a R$ 1.500,00.", customer=(ALFA[0], ""))
    library.add("y.txt", ALFA_AMENDMENT, customer=ALFA)
    answer = library.ask(question)
    assert files(answer) == expected
    assert answer["reply"].startswith("O aditivo mais recente") == (len(expected) == 2)
    assert ("tem aditivo (y.txt e z.txt)" in answer["reply"]) == (len(expected) == 1 and "original" not in question)


def test_a_new_attachment_becomes_the_subject(library):
    graph, history = build_knowledge_graph(library.archive, None), []

    def ask(question):
        answer = graph.invoke({"question": question, "thread": "t", "history": list(history)})
        history.append(question)
        return files(answer)

    assert ask("qual o reajuste da Beta Viva?") == ["b.txt"]
    library.add("um.txt", ALFA_CONTRACT.replace("IPCA", "IPC"), thread="t")
    assert ask("qual o reajuste?") == ask("e o vencimento?") == ["um.txt"]
    library.add("dois.txt", BETA_CONTRACT.replace("INPC", "IPC"), thread="t")
    assert ask("qual o reajuste?") == ask("e o vencimento deste contrato?") == ["dois.txt"]


def test_an_attached_amendment_goes_with_its_contract(empty):
    empty.add("um.txt", ALFA_CONTRACT, thread="t")
    empty.ask("qual o reajuste?")
    empty.add("dois.txt", ALFA_AMENDMENT, thread="t")
    assert files(empty.ask("qual a mensalidade?")) == ["dois.txt", "um.txt"]
    assert files(empty.ask("qual a mensalidade?", thread="other")) == []


@pytest.mark.parametrize("question", ["qual a multa?", "qual a multa e o vencimento e o reajuste?"])
def test_a_reply_is_short_whatever_the_documents(empty, question):
    clauses = ["A multa é de 2%", "O vencimento é no dia 5", "O reajuste é anual"]
    text = "\n\n".join(clause + ", e nada mais" * 60 for clause in clauses)
    for number in range(4):
        empty.add(f"{'x' * 200}{number}.txt", f"{text} {number}", customer=(str(number), "Longa " * 40))
    answer = empty.ask(question)
    assert answer["answered"] and len(answer["reply"]) <= 1200


@pytest.mark.parametrize("question", ["", "???", "\0 \ud800 ( [ \\\\ '; --", "Multa " * 8000, "a" * 50_000])
def test_an_odd_question_gets_a_short_reply(library, question):
    library.add("um.txt", BETA_CONTRACT, thread="t")
    answer = library.ask(question, question)
    assert not answer["answered"] and 0 < len(answer["reply"]) <= 1200


def test_the_reply_is_in_the_operators_language(library):
    with speaking("en"):
        assert library.ask("is there an SLA for Alfa Norte?")["reply"].startswith("I did not find that in a.txt.")


def choosing(words, **verdict):
    def choose(body):
        shown = json.loads(body["messages"][-1]["content"])["passages"]
        return {"passage": next(one["number"] for one in shown if words in one["text"]), "quote": words, **verdict}

    return choose


def ask_model(library, router, *questions, **script):
    model = FakeModel(router, **script)
    return library.ask(*questions, models=ChatModels(model.settings)), model


def test_a_model_answers_in_a_sentence_beside_its_quote(library, respx_mock):
    verdict = choosing("multa de 2%", answer="A multa é de 2%.")
    answer, model = ask_model(library, respx_mock, "qual a multa da Alfa?", CitedAnswer=verdict)
    assert answer["reply"] == "A multa é de 2%.\n\nEm a.txt, p. 1 (Alfa Norte Transportes Ltda):\n“multa de 2%”"
    assert model.asked == ["CitedAnswer"]
    assert "Beta" not in json.dumps(model.requests)


@pytest.mark.parametrize("sentence", ["A multa é de 20%.", "A multa é de 2%, mais o INPC."])
def test_a_sentence_with_a_figure_of_its_own_is_dropped(library, respx_mock, sentence):
    answer, _ = ask_model(
        library, respx_mock, "qual a multa da Alfa?", CitedAnswer=choosing("multa de 2%", answer=sentence)
    )
    assert answer["reply"].startswith("Em a.txt")


@pytest.mark.parametrize(
    "verdict",
    [choosing("900,00", quote="R$ 950,00"), choosing("900,00", quote="R$ 90"), {"passage": 99}, refusal(400)],
)
def test_an_ungrounded_or_failing_model_gives_way_to_the_best_passage(library, respx_mock, verdict):
    answer, _ = ask_model(library, respx_mock, "qual a mensalidade da Alfa?", CitedAnswer=verdict)
    assert "R$ 900,00" in answer["sources"][0]["quote"]
    assert "Procurei sem o modelo" in answer["reply"]


def test_a_model_translates_a_question_in_the_other_language(library, respx_mock):
    script = {"Restated": {"question": "qual o vencimento?"}, "CitedAnswer": choosing("dia 10")}
    answer, model = ask_model(library, respx_mock, "when does Alfa have to cough up?", **script)
    assert (cited(answer), model.asked) == ([("a.txt", "dia 10")], ["Restated", "CitedAnswer"])


@pytest.mark.parametrize(("second", "expected"), [(choosing("IPCA"), ["a.txt"]), ({"passage": None}, [])])
def test_a_model_rewrites_once(library, respx_mock, second, expected):
    script = {"Restated": {"question": "qual o reajuste?"}, "CitedAnswer": [{"passage": None}, second]}
    answer, model = ask_model(library, respx_mock, "a fatura da Alfa acompanha a carestia?", **script)
    assert (files(answer), answer["rewritten"], model.asked) == (
        expected,
        True,
        ["CitedAnswer", "Restated", "CitedAnswer"],
    )


def test_a_model_is_not_shown_other_contracts_for_an_unknown_customer(library, respx_mock):
    answer, model = ask_model(library, respx_mock, "qual a multa da Gama?", Restated={"question": "qual a multa?"})
    assert (answer["sources"], model.asked) == ([], ["Restated"])


@pytest.fixture
def tavily(respx_mock):
    result = {"title": "ISS", "url": "https://example.org/iss", "content": "A alíquota vai de 2% a 5%."}
    return respx_mock.post(web.URL).respond(json={"results": [result]})


def ask_web(library, *questions):
    return library.ask(*questions, web=web.make_web(Settings(tavily_key="key")))


def test_the_web_is_off_with_no_key():
    assert web.make_web(Settings()) is None


def test_the_web_is_a_labelled_last_resort_that_gets_only_the_question(library, tavily):
    answer = ask_web(library, "qual a alíquota de ISS em Recife?")
    assert "Resultado da internet" in answer["reply"] and "https://example.org/iss" in answer["reply"]
    assert (answer["sources"], answer["answered"]) == ([], False)
    sent = json.loads(tavily.calls.last.request.content)
    assert sent == {"query": "qual a alíquota de ISS em Recife?", "search_depth": "basic", "max_results": 3}


@pytest.mark.respx(assert_all_called=False)
@pytest.mark.parametrize(
    "question",
    [
        "quem aprova desconto?",
        "qual o ISS da Alfa Norte?",
        "qual o ISS neste contrato?",
        "é abusivo no Procon que o atraso gera multa de 2% e correção?",
    ],
)
def test_the_web_hears_nothing_of_customers_or_documents(library, tavily, question):
    ask_web(library, question)
    assert not tavily.called


@pytest.mark.parametrize("failure", [httpx.Response(432), httpx.Response(200, text="?"), httpx.ConnectError("no")])
def test_a_failing_web_search_is_a_note(library, tavily, failure):
    tavily.mock(side_effect=[failure])
    assert "A busca na internet falhou" in ask_web(library, "qual a alíquota de ISS?")["reply"]


def test_the_sets_that_the_lexicon_was_developed_on_stay_answered(empty):
    for sample in retrieval.samples():
        retrieval.add(empty.store, empty.archive, sample)
    tally = sum((retrieval.score(empty.archive, name) for name in retrieval.DEVELOPED_ON), Counter())
    assert (tally["answerable"], tally["unanswerable"], tally["invented"]) == (203, 50, 0)
    assert tally["right"] >= 190

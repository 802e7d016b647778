import pytest

from aira_chat import limits
from aira_chat.documents.document import Document, Page
from aira_chat.documents.open import open_document
from aira_chat.errors import Unreadable, Unsupported
from aira_chat.messages import speaking
from aira_chat.readers.intake.review import plan_questions
from aira_chat.readers.prices import read_plan_name, read_prices
from aira_chat.schemas.edits import Edit
from tests.readers.prices.shorthand import as_file, cases, line, reading

PLAIN = [case for group in cases("plain").values() for case in group.items()]
TABLES = [case for group in cases("tables").values() for case in group.items()]
TRAPS = [text for name, group in cases("traps").items() for text in group if name != "unsupported"]


@pytest.mark.parametrize(("text", "expected"), PLAIN + TABLES)
def test_reads_a_rule(text, expected):
    read = reading(as_file(text))
    assert ("?" if read.startswith("?") else read) == expected


@pytest.mark.parametrize("text", TRAPS)
def test_never_stands_behind_a_trap(text):
    for draft in read_prices(as_file(text), {}):
        questions = plan_questions(draft)
        assert questions
        assert not (draft.questions and draft.checks)
        for option in (option for question in questions for option in question.options):
            draft.edited(option.edits)


@pytest.mark.parametrize("text", cases("traps")["unsupported"])
def test_refuses_what_no_plan_can_state(text):
    with pytest.raises(Unsupported, match="Um plano"):
        read_prices(as_file(text), {})


@pytest.mark.parametrize(
    "text",
    [
        "",
        "quero criar um plano",
        "Auto Peças Sol Ltda, 18.051.387/0001-70, Rua Goiás, 205, CEP 86010-460, (43) 3333-1234",
        "Capital social de R$ 100.000,00. Multa de 2% por atraso.",
    ],
)
def test_gives_no_draft_for_a_text_with_no_price(text):
    assert read_prices(as_file(text), {}) == []


def test_every_value_points_at_its_words():
    text = "Plano Ouro: setup de R$ 900; R$ 299 por mês com 500 boletos inclusos e R$ 1,20 por boleto excedente"
    (draft,) = read_prices(as_file(text), {})
    quotes = {path: text[at.start : at.end] for path, at in draft.evidence.items()}
    assert all(at.quote == quotes[path] and at.file == "precos.txt" for path, at in draft.evidence.items())
    assert quotes["name"] == "Ouro"
    assert quotes["fixed_fee"] == "R$ 299 por mês"
    assert quotes["charges.0.included"] == "500 boletos inclusos"
    assert quotes["charges.0.tiers.0.unit_price"] == "R$ 1,20 por boleto excedente"
    assert draft.checks == ["covered"]


def test_a_cell_is_the_evidence_of_its_price():
    (draft,) = read_prices(as_file("Notas\tPreço por nota\naté 100\tR$ 2,00\nacima de 100\tR$ 1,50"), {})
    assert draft.evidence["charges.0.tiers.1.unit_price"].quote == "R$ 1,50"


def test_a_tier_points_at_its_bounds_and_the_metric_is_named_by_the_heading():
    table = "Entregas\tPreço por entrega\naté 100\tR$ 2,00\nacima de 100\tR$ 1,50"
    (draft,) = read_prices(as_file(table), {})
    assert draft.evidence["charges.0.tiers.1"].quote == "acima de 100\tR$ 1,50"
    assert draft.charges[0].metric == "Entregas"


def test_a_small_word_is_quoted_with_its_phrase():
    (draft,) = read_prices(as_file("A mensalidade é de R$ 900 se pagar no cartão"), {})
    assert "“se pagar no cartão”" in draft.questions[0].text


def test_a_leftover_is_quoted_and_can_be_waved_through():
    with speaking("en"):
        (draft,) = read_prices(as_file("R$ 500 por mês. São 18 lojas."), {})
    (question,) = draft.questions
    assert "“18 lojas”" in question.text
    (option,) = question.options
    assert option.label == "Leave it out of the plan"
    assert [each.message for each in draft.edited(option.edits).findings] == [
        "Not applied: “18 lojas”, in “São 18 lojas.”"
    ]


@pytest.mark.parametrize(
    ("text", "outcomes"),
    [
        ("mensalidade de R$ 1.800,00 (mil e seiscentos reais)", ["fee 1800", "fee 1600"]),
        ("mensalidade de R$ 1,500", ["fee 1.5", "fee 1500"]),
        ("R$ 200 de plataforma por mês e R$ 50 de suporte por mês", ["fee 200", "fee 50", "fee 250"]),
        ("R$ 5 a cada 1.000 chamadas", ["cham *:5/1000", "cham *:0.005"]),
        (
            "mensalidade de R$ 300, R$ 2 por boleto e mínimo de R$ 500 por mês",
            ["fee 300; bole *:2; min 500 all", "fee 300; bole *:2; min 500 bole"],
        ),
    ],
)
def test_each_answer_to_a_doubt_gives_its_plan(text, outcomes):
    (draft,) = read_prices(as_file(text), {})
    (question,) = plan_questions(draft)
    answered = [draft.edited(option.edits) for option in question.options]
    assert [line(each) for each in answered] == outcomes
    assert not any(map(plan_questions, answered))


def test_a_worked_example_that_does_not_come_out_is_a_question():
    (draft,) = read_prices(as_file("R$ 100 por mês mais R$ 2 por nota. Exemplo: 50 notas dão R$ 250,00."), {})
    assert [question.code for question in plan_questions(draft)] == ["review.example"]


def test_reads_prices_on_any_page_and_in_attachments():
    filler = Page(1, "A CONTRATADA prestará os serviços com zelo, em até 5 dias úteis, conforme a cláusula 7.\n" * 400)
    annex = Document("anexo.pdf", "1", "pdf", [Page(1, "Cada laudo emitido custará R$ 12,00.")])
    fee = Page(2, "A CONTRATANTE pagará mensalidade de R$\n700,00 (setecentos reais).")
    (draft,) = read_prices(Document("contrato.pdf", "0", "pdf", [filler, fee], attachments=[annex]), {})
    assert (line(draft), draft.questions) == ("fee 700; laud *:12", [])
    assert (draft.evidence["fixed_fee"].page, draft.evidence["charges.0.metric"].file) == (2, "anexo.pdf")


def test_a_page_that_could_not_be_read_is_a_question():
    pages = [Page(1, "R$ 500 por mês"), Page(2, "", problem="A página 2 é uma imagem.")]
    (draft,) = read_prices(Document("contrato.pdf", "0", "pdf", pages), {})
    assert [question.text for question in draft.questions] == ["A página 2 é uma imagem. Há algum preço nessa parte?"]


@pytest.mark.parametrize(
    ("limit", "text"),
    [
        ("PRICE_CLAUSES", "R$ 1 por mês. " * 4),
        ("PRICE_CHARACTERS", "R$ 1 por mês"),
        ("METRICS", "R$ 1 por nota, R$ 2 por laudo, R$ 3 por chip e R$ 4 por loja"),
        ("PLANS", "".join(f"Plano {name}: R$ 1 por mês\n" for name in ("Sul", "Norte", "Leste", "Oeste"))),
    ],
)
def test_refuses_a_document_past_a_limit(monkeypatch, limit, text):
    monkeypatch.setattr(limits, limit, 3)
    with pytest.raises(Unreadable, match=r"precos\.txt.*limite de 3 "):
        read_prices(as_file(text), {})


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("cadastra essa planilha como plano Corporativo", "Corporativo"),
        ("crie o plano Decrescente com a fórmula =SE(A2>100; A2*1,1; 1000)", "Decrescente"),
        ("coloca a Vetor no plano Essencial a partir de março", "Essencial"),
        ("novo plano Pro Anual 2: R$ 900", "Pro Anual 2"),
        ("plano ouro, R$ 50 por mês", "ouro"),
        ('o plano "Tudo em dia" custa R$ 10', "Tudo em dia"),
        ("um plano chamado Folha de Ponto, por favor", "Folha de Ponto"),
        ("create the Growth plan at $50 a month", "Growth"),
        ("cria um plano de R$ 500 por mês", None),
        ("o plano da Vetor", None),
        ("cada chamado custa R$ 50", None),
        ("R$ 3 por chamada de vídeo", None),
        ("plano novo", None),
        ("cria o plano Faixas: até 100 notas R$ 2 cada", "Faixas"),
        ("o plano Progressivo, com R$ 50 por mês", "Progressivo"),
        ("cadastra com o nome Safira", "Safira"),
        ("cria um plano: treinamento R$ 800", None),
    ],
)
def test_reads_a_plans_name(text, name):
    assert read_plan_name(text) == name


def test_a_table_that_does_not_say_what_its_prices_are_for_offers_unit_prices():
    (draft,) = read_prices(open_document("a.csv", "Serviço;Preço\nLaudo;3,20\nSelo;0,90".encode()), {})
    first, _ = draft.questions
    (option,) = (option for option in first.options if option.label == "R$ 3,20 por laudo e R$ 0,90 por selo")
    after = draft.edited([Edit(path="questions.0", value=None), *option.edits])
    assert (line(after), after.questions) == ("laud *:3.2; selo *:0.9", [])


def test_a_page_that_was_not_read_is_asked_about_even_when_no_other_has_a_price():
    pages = [Page(1, "Os preços estão no anexo."), Page(2, "", problem="Página ilegível.")]
    (draft,) = read_prices(Document("a.pdf", "id", "pdf", pages), {})
    assert [(question.code, question.evidence.page) for question in draft.questions] == [("prices.unread_page", 2)]


@pytest.mark.parametrize(
    ("text", "read"),
    [
        ("plano Anual: R$ 400 por mês mais R$ 0,50 por pedido", "fee 400; pedi *:0.5"),
        ("plano Semestral: mensalidade de R$ 400", "fee 400"),
        ("plano Anual: R$ 4.800 por ano", "year; fee 4800"),
        ("plano Mensal: R$ 400", "fee 400"),
        ("plano Anual: fixo de R$ 400", "? “Anual” é só o nome do plano. De quanto em quanto tempo ele é cobrado?"),
        ("A mensalidade é de $140.00.", "? Em que moeda está “A mensalidade é de $140.00.”?"),
    ],
)
def test_a_plans_name_gives_no_period_and_a_bare_sign_no_currency(text, read):
    assert reading(as_file(text)) == read

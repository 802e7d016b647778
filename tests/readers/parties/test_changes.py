import pytest

from aira_chat.documents.document import Document
from aira_chat.documents.open import open_document
from aira_chat.readers.parties import read_customer_changes
from aira_chat.schemas.drafts import CustomerDraft
from aira_chat.schemas.edits import Changes

FULL = CustomerDraft(
    tax_id="11222333000181",
    legal_name="Alfa Móveis Ltda",
    emails=["a@alfa.example"],
    street="Rua Um",
    number="10",
    complement="sala 2",
    neighborhood="Centro",
    city="Santos",
    state="SP",
    zip_code="11010000",
)


def changed(document, draft=FULL):
    document = Document.typed(document) if isinstance(document, str) else document
    return {edit.path: edit.value for edit in read_customer_changes(document, draft, None).edits}


@pytest.mark.parametrize(
    ("message", "values"),
    [
        ("o número é 250", {"number": "250"}),
        ("na verdade o número é 250, não 205", {"number": "250"}),
        ("troca o número de 10 para 12", {"number": "12"}),
        ("é no número 45", {"number": "45"}),
        ("a cidade tá errada, é Guarujá", {"city": "Guarujá"}),
        ("10 -> 12", {"number": "12"}),
        ("Guarujá em vez de Santos", {"city": "Guarujá"}),
        ("onde consta Centro, leia-se Gonzaga", {"neighborhood": "Gonzaga"}),
        ("põe loja 7 no complemento", {"complement": "loja 7"}),
        ("faltou o 5º andar", {"complement": "5º andar"}),
        ("agora é tudo no b@x.example", {"emails": ["b@x.example"]}),
        ("não usa o c@x.example, o de cobrança é b@x.example", {"emails": ["b@x.example"]}),
        ("- email: b@x.example\n- número: 515", {"emails": ["b@x.example"], "number": "515"}),
        ("Confirmo, porém o número do imóvel é 504.", {"number": "504"}),
        ("Correção: nº 388", {"number": "388"}),
        ("é s/n", {"number": "s/n"}),
        ("não é Santos, é Guarujá", {"city": "Guarujá"}),
        ("sim, mas troca o e-mail para b@x.example", {"emails": ["b@x.example"]}),
        ("adiciona o e-mail b@x.example", {"emails": ["a@alfa.example", "b@x.example"]}),
        ("troca a@alfa.example por b@x.example", {"emails": ["b@x.example"]}),
        ("remove o e-mail a@alfa.example", {"emails": []}),
        ("muda o e-mail da Alfa Móveis Ltda para b@x.example", {"emails": ["b@x.example"]}),
        ("a razão social é Beta Móveis e Decorações Ltda", {"legal_name": "Beta Móveis e Decorações Ltda"}),
        ("nome fantasia: Alfinha", {"trade_name": "Alfinha"}),
        ("o bairro é Gonzaga e o CEP é 11060-001", {"neighborhood": "Gonzaga", "zip_code": "11060001"}),
        ("o complemento é sala 304, bloco B", {"complement": "sala 304, bloco B"}),
        ("tira o complemento", {"complement": None}),
        ("change the city to Curitiba", {"city": "Curitiba", "state": "PR"}),
        ("the zip code is 01310-100", {"zip_code": "01310100"}),
        ("desculpa, o certo é 65.248.701/0001-90", {"tax_id": "65248701000190"}),
    ],
)
def test_corrections(message, values):
    assert changed(message) == values


def test_a_neighbourhood_may_be_called_cidade():
    values = changed("O endereço é Rua Dois, 415, Cidade Alta, Natal/RN, CEP 59025-200.", CustomerDraft())
    assert (values["neighborhood"], values["city"]) == ("Cidade Alta", "Natal")


def test_a_dictated_address():
    values = changed("Fica na Avenida Dois número 730 bairro Centro em Barreiras Bahia CEP 47800-358", CustomerDraft())
    assert (values["number"], values["city"], values["zip_code"]) == ("730", "Barreiras", "47800358")


def test_a_whole_new_address_clears_what_is_left_of_the_old():
    assert changed("muda o endereço da Alfa para Av. Brasil, 500, Campinas/SP, 13010-000") == {
        "street": "Av. Brasil",
        "number": "500",
        "city": "Campinas",
        "state": "SP",
        "zip_code": "13010000",
        "complement": None,
        "neighborhood": None,
    }


@pytest.mark.parametrize(
    ("missing", "message", "values"),
    [
        ("number", "é 12A", {"number": "12A"}),
        ("zip_code", "89219600", {"zip_code": "89219600"}),
        ("legal_name", "padaria do zé", {"legal_name": "padaria do zé"}),
        ("city", "fica em Bauru", {"city": "Bauru"}),
        ("state", "Minas Gerais", {"state": "MG"}),
        ("emails", "é oi@x.example", {"emails": ["oi@x.example"]}),
        ("legal_name", "deixa pra lá", {}),
        ("legal_name", "Bom dia", {}),
        ("number", "não sei", {}),
    ],
)
def test_a_bare_answer_fills_what_was_missing(missing, message, values):
    assert changed(message, FULL.model_copy(update={missing: [] if missing == "emails" else None})) == values


@pytest.mark.parametrize(
    "message",
    [
        "o que mais você sabe fazer?",
        "qual o CEP?",
        "R$ 500 por mês com 100 consultas",
        "o nome do plano é Ouro",
        "o número de consultas é 300",
        "lista os clientes de São Paulo/SP",
        "começa em 01/03/2027",
        "sim",
    ],
)
def test_other_talk_changes_nothing(message):
    assert read_customer_changes(Document.typed(message), FULL, None) == Changes()


@pytest.mark.parametrize("message", ["65248701000193", "o cnpj é 65.248.701/0001-93", "6524870100019"])
def test_a_bad_cnpj_is_asked_again(message):
    changes = read_customer_changes(Document.typed(message), CustomerDraft(), None)
    assert (changes.edits, [question.code for question in changes.questions]) == ([], ["parties.bad_cnpj"])


def test_a_file_speaks_only_for_its_own_customer():
    card = "CNPJ: {}\nE-mail: b@x.example"
    assert changed(open_document("a.txt", card.format("11222333000181").encode())) == {"emails": ["b@x.example"]}
    assert changed(open_document("a.txt", card.format("65248701000190").encode())) == {}


def test_a_city_that_was_taken_for_the_neighbourhood_moves():
    draft = CustomerDraft(street="rua das flores", number="10", neighborhood="campinas")
    assert changed("a cidade é Campinas", draft) == {"city": "Campinas", "state": "SP", "neighborhood": None}


def test_a_named_neighbourhood_leaves_the_city_that_follows_it():
    values = changed("Ficam na Rua Dois, nº 696, bairro Batista Campos, Belém/PA, CEP 66023-710", CustomerDraft())
    assert (values["neighborhood"], values["city"], values["state"]) == ("Batista Campos", "Belém", "PA")

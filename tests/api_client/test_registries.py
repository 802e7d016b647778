import httpx
import pytest

from aira_chat.api_client.registries import Registries, services
from aira_chat.schemas.drafts import CustomerDraft
from aira_chat.schemas.edits import Edit, Question
from tests.api_client.records import TAX_ID, tax_id

COMPANY = {
    "razao_social": "PADARIA SAO JOAO LTDA",
    "nome_fantasia": "",
    "descricao_tipo_de_logradouro": "AVENIDA",
    "logradouro": "AFONSO PENA 120",
    "numero": "120",
    "complemento": None,
    "bairro": "CENTRO",
    "municipio": "BELO HORIZONTE",
    "uf": "MG",
    "cep": "30130010",
    "email": "CONTAS@PADARIA.EXAMPLE",
    "descricao_situacao_cadastral": "ATIVA",
}
PLACE = {
    "logradouro": "Avenida Afonso Pena",
    "complemento": "até 600 - lado par",
    "bairro": "Centro",
    "localidade": "Belo Horizonte",
    "uf": "MG",
}


@pytest.fixture(autouse=True)
def no_memory():
    services.cache_clear()
    yield
    services.cache_clear()


@pytest.fixture
def company(respx_mock):
    return respx_mock.get(url__startswith="https://brasilapi.com.br/api/cnpj/v1/").respond(json=COMPANY)


@pytest.fixture
def place(respx_mock):
    return respx_mock.get(url__regex=r"https://viacep.com.br/ws/\d{8}/json/").respond(json=PLACE)


def complete(**values):
    return Registries().complete(CustomerDraft(**values))


def codes(draft):
    return [finding.code.removeprefix("registries.") for finding in draft.findings]


def test_a_cnpj_alone_is_completed_and_marked(company, place):
    draft = complete(tax_id=TAX_ID)

    assert (draft.legal_name, draft.emails) == ("PADARIA SAO JOAO LTDA", ["contas@padaria.example"])
    assert (draft.street, draft.number, draft.complement, draft.trade_name) == (
        "AVENIDA AFONSO PENA",
        "120",
        None,
        None,
    )
    assert (draft.missing, codes(draft)) == ([], ["filled"])
    assert {(each.origin, each.file) for each in draft.evidence.values()} == {("registry", "BrasilAPI")}
    assert company.calls.last.request.headers["User-Agent"] == "aira-chat"


def test_what_the_document_says_stays(company, place):
    draft = complete(tax_id=TAX_ID, legal_name="Padaria São João Limitada", street="Av. Afonso Pena", number="120")
    assert (draft.legal_name, draft.street, draft.zip_code) == (
        "Padaria São João Limitada",
        "Av. Afonso Pena",
        "30130010",
    )
    assert codes(draft) == ["filled"]


@pytest.mark.parametrize("other", [{"street": "Rua da Bahia"}, {"number": "12"}, {"city": "Contagem"}])
def test_two_addresses_are_never_mixed(company, other):
    draft = complete(tax_id=TAX_ID, **other)
    assert (draft.zip_code, draft.state, draft.legal_name) == (None, None, "PADARIA SAO JOAO LTDA")


def test_a_closed_company_and_another_name_are_flagged_but_do_not_block(company, place):
    company.respond(json=COMPANY | {"descricao_situacao_cadastral": "BAIXADA"})
    draft = complete(tax_id=TAX_ID, legal_name="Oficina Central S.A.")
    assert codes(draft) == ["not_active", "other_name", "filled"]
    assert "BAIXADA" in draft.findings[0].message
    assert {finding.severity for finding in draft.findings} == {"warning"}


def test_a_cep_gives_the_street_but_never_the_complement(place):
    place.respond(json=PLACE | {"logradouro": "Rua do Ferro"})
    draft = complete(zip_code="30130010")
    assert (draft.street, draft.city, draft.state, draft.complement) == ("Rua do Ferro", "Belo Horizonte", "MG", None)


@pytest.mark.parametrize("flag", [True, "true"])
def test_an_unknown_cep_comes_as_a_success(place, flag):
    place.respond(json={"erro": flag})
    assert codes(complete(zip_code="99999999")) == ["no_such_cep"]


def test_a_cep_from_another_city_fills_nothing(place):
    draft = complete(zip_code="30130010", city="Recife")
    assert (codes(draft), draft.state) == (["other_city"], None)


@pytest.mark.parametrize(
    "failure",
    [
        httpx.Response(404, json={"name": "NotFoundError", "type": "not_found"}),
        httpx.Response(429, text="Too Many Requests"),
        httpx.Response(504),
        httpx.Response(200, text="<html>"),
        httpx.Response(200, json=[1]),
        httpx.Response(200, json={"message": "maintenance"}),
        httpx.ReadTimeout("slow"),
    ],
)
def test_a_failure_changes_nothing(company, place, failure):
    company.mock(side_effect=[failure])
    place.mock(side_effect=[failure])
    draft = complete(tax_id=TAX_ID, zip_code="30130010")
    assert draft.model_copy(update={"findings": []}) == CustomerDraft(tax_id=TAX_ID, zip_code="30130010")
    assert [(finding.severity, finding.code) for finding in draft.findings] == [("info", "registries.silent")] * 2


def test_odd_values_are_passed_over(company):
    company.respond(json=COMPANY | {"email": "nao tem", "uf": "EX", "cep": {"a": 1}, "numero": 120})
    draft = complete(tax_id=TAX_ID)
    assert (draft.emails, draft.state, draft.zip_code, draft.number) == ([], None, None, "120")


def test_a_draft_is_looked_up_once_and_completed_alike(company, place):
    registries = Registries()
    once = registries.complete(CustomerDraft(tax_id=TAX_ID))
    assert registries.complete(once) == once
    assert (company.call_count, place.call_count) == (1, 1)


def test_suggestions_go_when_the_cnpj_is_corrected(company, place):
    registries = Registries()
    draft = registries.complete(CustomerDraft(tax_id=TAX_ID))
    company.respond(404)
    draft = registries.complete(draft.edited([Edit(path="tax_id", value=tax_id(1))]))
    assert (draft.legal_name, draft.street, draft.emails) == (None, None, [])


def test_a_field_emptied_or_in_question_is_left_alone(company, place):
    draft = CustomerDraft(tax_id=TAX_ID, questions=[Question(code="x", text="Qual?", path="legal_name")])
    draft = Registries().complete(draft.edited([Edit(path="neighborhood", value=None)]))
    assert (draft.legal_name, draft.neighborhood, len(draft.questions)) == (None, None, 1)


@pytest.mark.parametrize(("status", "calls"), [(504, 1), (404, 30)])
def test_a_long_list_neither_waits_on_an_outage_nor_crawls(company, status, calls):
    company.respond(status)
    registries = Registries()
    for number in range(40):
        registries.complete(CustomerDraft(tax_id=tax_id(number)))
    assert company.call_count == calls

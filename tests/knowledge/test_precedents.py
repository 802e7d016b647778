import pytest

from aira_chat.errors import AiraError
from aira_chat.knowledge.precedents import Precedents
from aira_chat.schemas.drafts import PlanDraft
from aira_chat.schemas.evidence import Evidence

OPENING = "Pelo presente instrumento as partes abaixo qualificadas ajustam a licença de uso do sistema de ponto. " * 3
PRICES = "A contratante pagará mensalidade de R$ {},00, além de taxa de implantação de R$ 500,00, devida uma única vez."
DRAFT = PlanDraft(fixed_fee="900", setup_fee="500", evidence={"fixed_fee": Evidence(quote="R$ 900,00")})


@pytest.fixture
def precedents(store):
    precedents = Precedents(store)
    precedents.add("plan", DRAFT, OPENING + PRICES.format(900), ["setup_fee"], "a.pdf", "ana")
    return precedents


def test_the_same_wording_with_other_values_brings_the_example(precedents):
    example = 'setup_fee = "500" (corrected by the operator)\nfixed_fee = "900" (from "R$ 900,00")'
    assert precedents.similar("plan", PRICES.format(750)) == [example]


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("plan", OPENING + PRICES.format(900)),
        ("plan", PRICES.format(900)),
        ("customer", PRICES.format(750)),
        ("plan", "O cliente pagará R$ 0,10 por mensagem enviada, com um mínimo de R$ 500,00 em cada fatura."),
        ("plan", "mensalidade de R$ 5"),
    ],
    ids=["same source", "its excerpt", "other kind", "other wording", "too short to tell"],
)
def test_nothing_else_does(precedents, kind, text):
    assert precedents.similar(kind, text) == []


def test_at_most_two_come_and_a_corrected_one_first(precedents):
    for fee in (100, 200):
        precedents.add("plan", PlanDraft(fixed_fee=fee), PRICES.format(fee), [], None, "ana")
    assert [example[:17] for example in precedents.similar("plan", PRICES.format(750))] == [
        'setup_fee = "500"',
        'fixed_fee = "200"',
    ]


def test_they_are_listed_replaced_and_removed(precedents):
    precedents.add("plan", DRAFT, OPENING + PRICES.format(900), [], "b.pdf", "bia")
    (only,) = precedents.list()
    assert (only.kind, only.file_name, only.corrected, only.actor) == ("plan", "b.pdf", [], "bia")
    precedents.remove(only.id)
    assert precedents.list() == precedents.similar("plan", PRICES.format(750)) == []
    for id in (only.id, 10**30):
        with pytest.raises(AiraError, match="Não há precedente"):
            precedents.remove(id)

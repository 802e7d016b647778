import pytest

from aira_chat.language.names import same_name
from aira_chat.language.sentences import sentences
from aira_chat.language.stems import same_thing
from aira_chat.language.tax_ids import find_cnpjs


@pytest.mark.parametrize(
    "parts",
    [
        ["2.1. Vale o art. 57 da lei.", "Paga-se R$ 1.200,50;", "nada mais."],
        ["A Alfa S.A. paga em dia.", "10 boletos são grátis!", "Certo?"],
        ["Plano A.", "Mensal ..... R$ 5"],
    ],
)
def test_sentences(parts):
    text = " ".join(parts)
    assert [text[start:end] for start, end in sentences(text)] == parts


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("25.714.752/0001-45 e 25 714 752 0001 45", ["25714752000145"] * 2),
        ("CNPJ 471825000194", ["00471825000194"]),
        ("25.714.752/0001-46", [None]),
        ("CPF 529.982.247-25", []),
    ],
)
def test_cnpjs(text, values):
    assert [found.value for found in find_cnpjs(text)] == values


def test_names_and_nouns():
    assert same_name("Alfa Móveis Ltda.", "ALFA MOVEIS") and not same_name("Alfa Ltda", "Alfa Norte Ltda")
    assert same_thing("mensagens enviadas", "mensagem") and not same_thing("processos", "processamento")

import pytest

from aira_chat.knowledge.lexicon import language_of, phrases
from aira_chat.knowledge.names import Mentions, identify
from tests.knowledge.library import ALFA, ALFA_CONTRACT, POLICY


@pytest.mark.parametrize(
    ("question", "name", "run"),
    [
        ("qual o foro da Alfa Norte?", "Alfa Norte Transportes Ltda", "alfa norte"),
        ("qual o foro da alfa?", "Alfa Norte Transportes Ltda", "alfa"),
        ("what is Alfa's due date?", "Alfa Norte Transportes Ltda", "alfa"),
        ("QUAL O FORO DA ALFA?", "Alfa Norte Transportes Ltda", "alfa"),
        ("qual o foro do Grupo Alfa?", "Alfa Norte Transportes Ltda", "alfa"),
        ("qual o foro da bom preço?", "Supermercado Bom Preço S.A.", "bom preco"),
        ("qual o foro da Alfa Sul?", "Alfa Norte Transportes Ltda", ""),
        ("qual o foro da alfa sul?", "Alfa Norte Transportes Ltda", ""),
        ("qual o foro da Clínica Aurora?", "Colégio Aurora Ltda", ""),
        ("quem paga os transportes?", "Alfa Norte Transportes Ltda", ""),
        ("qual o preço?", "Preço Justo Ltda", ""),
    ],
)
def test_what_stands_for_a_name(question, name, run):
    mentions = Mentions(question, list(phrases(question, language_of(question))))
    assert " ".join(word.text for word in mentions.of(name)) == run


def test_with_no_known_customer_a_contract_goes_by_all_its_parties():
    found = identify("a.txt", ALFA_CONTRACT, None)
    assert {"Nuvem Clara Sistemas", "Alfa Norte Transportes"} <= set(found.names)
    assert (found.cnpjs, found.general) == (["11222333000181", "17556953000133"], False)


def test_with_one_it_goes_by_the_customer_alone():
    assert identify("a.txt", ALFA_CONTRACT + "Nome fantasia: Rodão", ALFA).names == [ALFA[1], "a", "Rodão"]


@pytest.mark.parametrize(
    ("text", "general"),
    [
        (POLICY, True),
        ("Política de preços da Nuvem Clara S.A.", True),
        ("Fechamos com a Doce Lar Ltda por R$ 90.", False),
        ("Contrato\n\nA multa é de 2%.", False),
    ],
)
def test_only_a_document_about_no_customer_is_general(text, general):
    assert identify("a.txt", text, None).general is general


@pytest.mark.parametrize(
    ("title", "rank"),
    [("CONTRATO", 0), ("TERMO ADITIVO", 1), ("TERCEIRO TERMO ADITIVO", 3), ("2º Aditivo", 2), ("Amendment No. 4", 4)],
)
def test_amendments_are_counted_by_their_titles(title, rank):
    assert identify("a.txt", f"{title}\nAs partes ajustam.\nMudanças, só por aditivo.", ALFA).amendment == rank

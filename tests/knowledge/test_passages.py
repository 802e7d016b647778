from hypothesis import given, settings
from hypothesis import strategies as st

from aira_chat.documents.document import Document, Page
from aira_chat.knowledge.passages import LONGEST, cut


def document(*pages, name="a.pdf"):
    return Document(name, "id", "pdf", [Page(number, text) for number, text in enumerate(pages, 1)])


def passages(*pages):
    return [(one.evidence.page, one.heading, one.evidence.quote) for one in cut(document(*pages))]


def test_a_clause_stays_whole_across_its_wrapped_lines():
    assert passages(
        "CLÁUSULA 1ª – PREÇO. Pagará R$\n1.800,00 por mês.\nCLÁUSULA 2ª – FORO. Fica eleito o de Natal."
    ) == [
        (1, "CLÁUSULA 1ª – PREÇO", "CLÁUSULA 1ª – PREÇO. Pagará R$\n1.800,00 por mês."),
        (1, "CLÁUSULA 2ª – FORO", "CLÁUSULA 2ª – FORO. Fica eleito o de Natal."),
    ]


def test_a_subclause_keeps_its_title_on_the_next_page():
    assert passages("DO REAJUSTE\n4.1. Será anual.", "4.2. Vale o IPCA.") == [
        (1, "DO REAJUSTE", "DO REAJUSTE\n4.1. Será anual."),
        (2, "DO REAJUSTE", "4.2. Vale o IPCA."),
    ]


def test_a_sentence_cut_by_a_page_break_is_found_by_its_start():
    assert passages("O cancelamento exige, por escrito, aviso de", "60 dias.")[1] == (
        2,
        "O cancelamento exige, por escrito, aviso de",
        "60 dias.",
    )


def test_a_table_stays_with_its_lead_in():
    assert [quote for *_, quote in passages("Valem estes preços:\n1 a 50\tR$ 9\n51 a 99\tR$ 8\nVence no dia 5.")] == [
        "Valem estes preços:\n1 a 50\tR$ 9\n51 a 99\tR$ 8",
        "Vence no dia 5.",
    ]


def test_a_long_clause_is_cut_between_sentences():
    sentence = "O preço de cada consulta é de R$ 1.200,50 por mês."
    assert [quote for *_, quote in passages(" ".join([sentence] * 15))] == [" ".join([sentence] * n) for n in (11, 4)]


def test_an_attachment_is_cited_by_its_own_name():
    mail = document("Segue o contrato.", name="a.eml")
    mail.attachments.append(document("Vence no dia 5.", name="b.pdf"))
    assert [one.evidence.file for one in cut(mail)] == ["a.eml", "b.pdf"]


PIECES = [
    "CLÁUSULA 1ª",
    "DO PREÇO",
    "1.1 ",
    "§ 2º",
    "\n",
    "\n\n",
    "\t",
    ". ",
    ":",
    " ",
    "R$ 1,00",
    "x" * 350,
    " " * 700,
]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_every_word_is_in_exactly_one_passage_at_its_true_place(text):
    found = [one.evidence for one in cut(document(text))]
    assert "".join("".join(one.quote for one in found).split()) == "".join(text.split())
    assert all(0 < len(one.quote) <= LONGEST and text[one.start : one.end] == one.quote for one in found)

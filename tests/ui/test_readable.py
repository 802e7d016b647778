"""What is stored for programs, or in the other language, as the operator reads it."""

import pytest

from aira_chat.messages import naming_months, say, speaking
from aira_chat.ui.translation import restated, with_months_named
from tests.conversations.chat import contract
from tests.operations.desk import CEDRO, customer


def test_the_audit_trail_shows_a_request_s_values_by_their_labels(pages):
    pages.office.do(customer())
    text = pages.open("records").text
    assert "CEP 13010-050" in text.partition("Enviado · POST")[2]
    assert "{" not in text


def test_a_precedent_shows_each_value_and_its_words(pages):
    thread = pages.office.say("", contract("A mensalidade é de R$ 1.900,00."))
    pages.office.say("sim", thread=thread)
    pages.open("archive")
    shown = []
    for row in range(len(pages.office.context.precedents.list())):
        pages.app.session_state[f"table precedents  {len(pages.app.dataframe[-1].value)}"] = {
            "selection": {"rows": [row]}
        }
        shown.append(pages.run().text)
    assert any("Valor fixo 1.900 “" in text for text in shown)
    assert not any("fixed_fee" in text for text in shown)


@pytest.mark.parametrize(
    ("key", "values"),
    [
        ("contract.no_end", {}),
        ("chat.unused_words", {}),
        ("contract.known_customer", {"name": "Plano & Valor Ltda"}),
        ("schedule.overdue", {"count": 2, "since": "01/03/2040"}),
    ],
)
def test_a_sentence_is_said_again_in_the_page_s_language(key, values):
    with speaking("en"):
        english = say(key, **values)
    portuguese = say(key, **values)
    assert (restated(english), restated(portuguese)) == (portuguese, portuguese)
    with speaking("en"):
        assert restated(f"{portuguese}\nde Belém a Manaus") == f"{english}\nde Belém a Manaus"


def test_a_finding_s_days_name_their_month_unless_they_are_quoted():
    with naming_months():
        assert with_months_named("Em 03/04/2029, e não “em 04/03/2029”.") == "Em 3 abr 2029, e não “em 04/03/2029”."


def test_a_customer_s_page_has_their_documents(pages):
    pages.office.say("sim", thread=pages.office.say("", contract("A mensalidade é de R$ 1.900,00.")))
    pages.open("customer", id=CEDRO)
    assert [label for label in pages.buttons if label.startswith("contrato.txt")]
    assert "não está na plataforma" in pages.open("customer", id="1").text

import httpx
import pytest

from aira_chat import Settings
from aira_chat.api_client.indices import URL
from tests.book.team import BOOK, BURITI, CEDRO, publish
from tests.operations.desk import op

MARCH = "reajusta quem faz aniversário em março de 2041"
IPCA, IGPM = 433, 189
YEAR = ["0.50"] * 11 + ["1.00"]  # 1.005 ** 11 * 1.01 = 1.066960


@pytest.fixture
def chat(open_chat, respx_mock):
    return open_chat(Settings(registries=True), BOOK)


def test_each_deal_gets_its_own_index_from_its_own_anniversary(chat, respx_mock):
    ipca = publish(respx_mock, IPCA, "2040-02", ["9.00", *YEAR, "9.00"])
    publish(respx_mock, IGPM, "2040-03", ["1.00"] * 12)
    reply = chat.say(MARCH)
    assert chat.each("index", "percent", "from", "through") == [
        ("Cedro", "IPCA", "6.7", "2041-03-01", "2041-02"),
        ("Ipê", "IGP-M", "12.68", "2041-03-15", "2041-02"),
    ]
    assert "mar/2040 0,50%" in reply.reply
    assert "fev/2041 1,00%" in reply.reply
    assert [(row.name, row.unticked) for row in reply.proposal.left_out] == [("Aroeira Seguros Ltda", True)]
    chat.say("tira a Ipê")
    chat.approve()
    assert chat.mrr("2041-04-01")["Cedro"] == "1067"
    assert ipca.call_count == 1
    chat.say(MARCH)
    assert chat.each() == [("Ipê",)]


def test_an_adjustment_that_starts_later_still_takes_the_deals_own_twelve_months(chat, respx_mock):
    publish(respx_mock, IPCA, "2040-03", [*YEAR, "9.00", "9.00"])
    chat.propose(op("adjust_prices", "2041-05-01", index="IPCA"))
    assert chat.each("percent", "through") == [("Cedro", "6.7", "2041-02")]


def test_years_that_were_never_adjusted_are_named_and_not_made_up(chat, respx_mock):
    publish(respx_mock, IPCA, "2040-03", ["9.00"] * 12 + YEAR)
    chat.say("reajusta quem faz aniversário em março de 2042 pelo IPCA")
    assert chat.each("percent") == [("Cedro", "6.7")]
    assert "mar/2040" in chat.finding("indices.earlier_years").message
    assert "IGP-M" in chat.last.proposal.left_out[1].reason


def test_a_month_not_yet_published_is_asked_about_and_never_zero(chat, respx_mock):
    publish(respx_mock, IPCA, "2040-02", ["1.00"] * 12)
    publish(respx_mock, IGPM, "2040-03", YEAR)
    reply = chat.say(MARCH)
    assert (reply.state, "não tem fev/2041" in reply.reply) == ("question", True)
    chat.say("1")
    assert chat.each("percent", "through") == [("Cedro", "12.68", "2041-01"), ("Ipê", "6.7", "2041-02")]


@pytest.mark.parametrize(
    "answer",
    [
        httpx.Response(200, text="<html>fora do ar</html>"),
        httpx.Response(200, json={"erro": "x"}),
        httpx.Response(200, json=[{"data": "01/03/2040", "valor": "NaN"}]),
        httpx.Response(200, json=[{"data": f"01/{month:02}/2040", "valor": ""} for month in range(1, 13)]),
        httpx.Response(404),
        httpx.Response(503),
        httpx.ConnectError("no network"),
    ],
)
def test_without_a_whole_series_the_rate_is_asked(chat, respx_mock, answer):
    respx_mock.get(URL.format(IPCA)).mock(side_effect=[answer])
    reply = chat.say("reajusta a Cedro Alto pelo IPCA a partir de 01/03/2041")
    assert (reply.state, reply.question.path, reply.question.options) == ("question", "fields.percent", [])
    chat.say("4,5%")
    assert chat.each("percent") == [("Cedro", "4.5")]


def test_offline_each_index_and_year_is_asked_once(open_chat, respx_mock):
    chat = open_chat(given=[*BOOK, op("change_terms", customer=BURITI, set={"start_date": "2040-03-01"})])
    assert "IPCA, de mar/2040 a fev/2041" in chat.say(MARCH).question.text
    assert "IGP-M" in chat.say("4%").question.text
    chat.say("-2%")
    assert chat.each("percent") == [("Buriti", "4"), ("Cedro", "4"), ("Ipê", "-2")]
    assert not respx_mock.calls


@pytest.mark.parametrize(("answer", "percent", "fee"), [("sim", "-5.84", "847.44"), ("não", "0", "900")])
def test_a_negative_year_asks_whether_the_price_may_fall(chat, respx_mock, answer, percent, fee):
    publish(respx_mock, IPCA, "2040-03", YEAR)
    publish(respx_mock, IGPM, "2040-03", ["-0.50"] * 12)
    assert "-5,84%" in chat.say(MARCH).question.text
    chat.say(answer)
    assert chat.each("percent") == [("Cedro", "6.7"), ("Ipê", percent)]
    chat.approve()
    assert chat.mrr("2041-04-01")["Ipê"] == fee


def test_a_rate_that_the_operator_gives_is_taken_as_given(chat, respx_mock):
    chat.propose(op("adjust_prices", "2041-03-01", CEDRO, index="IGP-M", percent="-3"))
    assert chat.each("percent") == [("Cedro", "-3")]
    assert "por IPCA" in chat.finding("indices.other_index").message
    assert not respx_mock.calls

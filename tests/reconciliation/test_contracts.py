import pytest

from tests.operations.desk import CEDRO, IPE, customer, op, plan
from tests.reconciliation.signing import PRICES, amendment, as_signed, contract, do, found

WHOLE = ("2040-01-01", "2041-12-31")
TIERS = [{"up_to": "500", "unit_price": "2"}, {"unit_price": "1"}]
TEXTS = {"metric": "Mensagens", "tiers": [{"unit_price": "0.10"}]}


def prices(**metric):
    return {"metrics": {"Consultas": metric}}


@pytest.mark.parametrize(
    ("history", "expected"),
    [
        ([as_signed(prices={"fixed_fee": "800"})], [("fixed_fee", "1000", "800", *WHOLE, "200.00")]),
        ([as_signed(prices={"setup_fee": "50"})], [("setup_fee", "0", "50", "2040-01-01", "2040-01-01", None)]),
        (
            [as_signed(prices=prices(unit_price="2.5", included="50"))],
            [
                ("metrics.Consultas.included", "100", "50", *WHOLE, "-125.00"),
                ("metrics.Consultas.unit_price", "2", "2.5", *WHOLE, "-25.00"),
            ],
        ),
        (
            [as_signed(), op("change_prices", "2040-05-01", until="2040-06-30", prices={"fixed_fee": "1100"})],
            [("fixed_fee", "1000", "1100", "2040-05-01", "2040-06-30", "-100.00")],
        ),
        (
            [as_signed(), op("give_discount", "2040-03-01", percent="10", on="fee")],
            [("fixed_fee", "1000", "900", "2040-03-01", "2041-12-31", "100.00")],
        ),
        (
            [as_signed(), op("pause", "2040-03-01", until="2040-03-31")],
            [("paused", "false", "true", "2040-03-01", "2040-03-31", "1000.00")],
        ),
        (
            [as_signed(), op("adjust_prices", "2040-07-01", percent="5", on="fee")],
            [("fixed_fee", "1000", "1050", "2040-07-01", "2041-12-31", "-50.00")],
        ),
        (
            [as_signed(prices={"fixed_fee": "800"}), op("adjust_prices", "2041-01-01", percent="5")],
            [
                ("fixed_fee", "1000", "800", "2040-01-01", "2040-12-31", "200.00"),
                ("fixed_fee", "1050", "840", "2041-01-01", "2041-12-31", "210.00"),
            ],
        ),
        ([as_signed(due_day=5)], [("due_day", "10", "5", *WHOLE, None)]),
        ([as_signed(due_day=None, due_days=30)], [("due_day", "10", None, *WHOLE, None)]),
        ([as_signed(adjustment_index="IGP-M")], [("adjustment_index", "IPCA", "IGP-M", *WHOLE, None)]),
        ([as_signed(end_date=None)], [("end_date", "2041-12-31", None, "2042-01-01", None, "-1000.00")]),
        (
            [as_signed(), op("end_deal", last_day="2040-06-30")],
            [("end_date", "2041-12-31", "2040-06-30", "2040-07-01", "2041-12-31", "1000.00")],
        ),
        (
            [as_signed(start="2040-02-01")],
            [("start_date", "2040-01-01", "2040-02-01", "2040-01-01", "2040-01-31", "1000.00")],
        ),
        ([as_signed(prices=prices(tiers=TIERS))], ["metrics.Consultas"]),
        ([as_signed(prices={"metrics": {"Consultas": None}})], ["metrics.consultas"]),
        ([as_signed(prices={"new_charges": [TEXTS]})], ["metrics.Mensagens"]),
        ([as_signed(prices={"limits": [{"covers": ["Consultas"], "minimum": "300"}]})], ["limits"]),
        ([plan("Anual", interval="year"), as_signed(plan="Anual")], ["interval"]),
        ([plan("Dólar", currency="USD"), as_signed(plan="Dólar")], ["currency"]),
        (
            [
                as_signed(
                    start="2039-12-01", end_date="2040-12-31", due_day=1, prices={"fixed_fee": "1", "setup_fee": "9"}
                )
            ],
            ["start_date", "setup_fee", "end_date", "fixed_fee", "due_day"],
        ),
    ],
)
def test_each_kind_of_difference_is_found_and_mended(assistant, history, expected):
    do(assistant, customer(), plan(), *history)
    (result,) = assistant.reconcile([contract()])
    assert (result.status, result.tax_id) == ("differs", CEDRO), result.message
    assert [each[0] if isinstance(expected[0], str) else each for each in found(result)] == expected

    do(assistant, *result.operations)
    assert assistant.reconcile([contract()])[0].status == "matches"
    march = assistant.invoices(CEDRO, "2040-03", "2040-03", {"Consultas": 700, "Mensagens": 10})
    assert [str(each.total) for each in march if each.total] == ["2200.00"]


def test_a_difference_has_its_place_and_its_cost_in_words(assistant):
    do(assistant, customer(), plan(fee="800", price="3"), as_signed(due_day=5))
    fee, unit, due = assistant.reconcile([contract()])[0].differences
    assert fee.message == (
        "valor fixo: R$ 1.000,00 no documento, R$ 800,00 na plataforma, de 01/01/2040 a 31/12/2041. "
        "A plataforma cobra R$ 200,00 a menos por mês."
    )
    assert (unit.usage, unit.monthly) == ({"Consultas": 200}, -100)
    for difference, words in ((fee, "1.000,00"), (unit, "2,00"), (due, "10")):
        assert (difference.evidence.file, words in difference.evidence.quote) == ("contrato.txt", True)


@pytest.mark.parametrize(
    "history",
    [
        [as_signed()],
        [as_signed(adjustment_index="IPCA/IBGE", purchase_order="77")],
        [as_signed(prices=prices(included="0", tiers=[{"up_to": "100", "unit_price": "0"}, {"unit_price": "2"}]))],
        [plan("Dobro", "2000", "4"), as_signed(plan="Dobro"), op("give_discount", "2040-01-01", percent="50")],
        [as_signed(), op("add_charge", description="Treinamento", amount="300", month="2040-04")],
        [as_signed(), op("adjust_prices", "2041-01-01", percent="4.5")],
        [as_signed(start="2037-01-01", prices={"fixed_fee": "1"}), op("change_plan", "2040-01-01", plan="Pro")],
    ],
)
def test_what_bills_the_same_matches_however_it_was_entered(assistant, history):
    do(assistant, customer(), plan(), *history)
    (result,) = assistant.reconcile([contract()])
    assert (result.status, result.differences, result.operations) == ("matches", [], [])


def test_a_rise_on_the_anniversary_is_shown_but_not_undone(assistant):
    do(assistant, customer(), plan(), as_signed(), op("change_prices", "2041-01-01", prices={"fixed_fee": "1045"}))
    (result,) = assistant.reconcile([contract()])
    assert (result.status, result.operations) == ("differs", [])
    assert "pode ser o reajuste anual" in result.notes[-1]


def test_an_opening_discount_that_was_never_entered(assistant):
    signed = contract(f"{PRICES} Nos 3 primeiros meses, haverá desconto de 50% na mensalidade.")
    do(assistant, customer(), plan(), as_signed())
    (result,) = assistant.reconcile([signed])
    assert found(result) == [("fixed_fee", "500", "1000", "2040-01-01", "2040-03-31", "-500.00")]
    assert [each["op"] for each in result.operations] == ["give_discount"]
    assert "50%" in result.differences[0].evidence.quote


@pytest.mark.parametrize(
    ("clause", "fee", "status"),
    [
        ("A CONTRATANTE adere ao plano Pro, pelos preços de tabela.", "1000", "matches"),
        ("A CONTRATANTE adere ao plano Pro, pelos preços de tabela.", "900", "differs"),
        ("A CONTRATANTE adere ao plano Pro. A mensalidade é de R$ 900,00.", "900", "matches"),
        ("A CONTRATANTE adere ao plano Pro. A mensalidade é de R$ 900,00.", "1000", "differs"),
        (f"A CONTRATANTE adere ao plano Pro. {PRICES}", "1000", "matches"),
        ("A CONTRATANTE adere ao plano Pro, com 10% de desconto.", "1000", "question"),
        ("A CONTRATANTE adere ao plano Pro, sem as consultas. A mensalidade é de R$ 900,00.", "900", "question"),
    ],
)
def test_a_contract_that_names_a_plan_has_its_list_prices_where_it_is_silent(assistant, clause, fee, status):
    do(assistant, customer(), plan(), as_signed(prices={"fixed_fee": fee}))
    assert assistant.reconcile([contract(clause)])[0].status == status


@pytest.mark.parametrize(
    "clause",
    [
        "Os preços são os da proposta comercial.",
        f"{PRICES} A CONTRATANTE pagará também os valores do Anexo II.",
        f"{PRICES} Se o dólar subir, a mensalidade terá acréscimo de 7%.",
        PRICES.replace("consulta", "pesquisa"),
    ],
)
def test_what_was_not_read_in_full_never_matches(assistant, clause):
    do(assistant, customer(), plan(), as_signed())
    (result,) = assistant.reconcile([contract(clause)])
    assert (result.status, result.operations) == ("question", [])


def test_what_the_platform_lacks_is_not_registered(assistant):
    def status():
        (result,) = assistant.reconcile([contract()])
        return result.status, result.tax_id

    assert status() == ("not_registered", CEDRO)
    do(assistant, customer(), plan(), customer(IPE, "Ipê Roxo Ltda"), as_signed(tax_id=IPE))
    assert status() == ("not_registered", CEDRO)
    do(assistant, as_signed(start="2038-01-01", end_date="2039-06-30"))
    assert status() == ("not_registered", CEDRO)


def test_each_contract_finds_its_own_deal(assistant):
    other = contract("A mensalidade é de R$ 300,00.", name="suporte.txt")
    do(assistant, customer(), plan(), plan("Suporte", "300", None), as_signed(), as_signed(plan="Suporte"))
    results = assistant.reconcile(
        [contract(), other, amendment("A partir de 01/06/2040, a mensalidade passa a R$ 5,00.")]
    )
    assert [each.status for each in results] == ["matches", "matches", "question"]
    assert results[0].deal != results[1].deal


def test_a_second_contract_never_overwrites_the_first(assistant):
    other = contract("A mensalidade é de R$ 300,00.", "Este contrato vigora de 01/06/2040 a 31/12/2041.", name="b.txt")
    do(assistant, customer(), plan(), as_signed())
    results = assistant.reconcile([other, contract()])
    assert [(each.status, each.operations) for each in results] == [("question", []), ("matches", [])]


def test_a_renewal_takes_over_from_the_contract_before_it(assistant):
    renewal = contract(
        PRICES.replace("1.000", "1.300"), "Este contrato vigora de 01/01/2042 a 31/12/2042.", name="b.txt"
    )
    do(assistant, customer(), plan(), as_signed(end_date="2042-12-31"))
    first, second = assistant.reconcile([contract(), renewal])
    assert (first.status, found(second)) == (
        "matches",
        [("fixed_fee", "1300", "1000", "2042-01-01", "2042-12-31", "300.00")],
    )

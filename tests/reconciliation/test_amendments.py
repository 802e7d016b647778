from itertools import permutations

import pytest
from sqlalchemy import delete

from aira_chat import Assistant
from aira_chat.store.tables import history
from tests.fake_model import FakeModel
from tests.operations.desk import CEDRO, customer, op, plan
from tests.reconciliation.signing import amendment, as_signed, contract, do, found

JUNE = amendment("A partir de 01/06/2040, a mensalidade passa a ser de R$ 1.200,00.", "z.txt")
OCTOBER = amendment("A partir de 01/10/2040, a mensalidade passa a ser de R$ 1.500,00.", "a.txt")


def fee(start, amount):
    return op("change_prices", start, prices={"fixed_fee": amount})


def statuses(assistant, *files):
    return [each.status for each in assistant.reconcile(files)]


def test_amendments_are_applied_by_their_dates_whatever_the_order_of_the_files(assistant):
    do(assistant, customer(), plan(), as_signed(), fee("2040-06-01", "1200"), fee("2040-10-01", "1500"))
    for files in permutations([contract(), JUNE, OCTOBER]):
        assert statuses(assistant, *files) == ["matches"] * 3
    assert statuses(assistant, OCTOBER, JUNE) == ["matches"] * 2
    assert statuses(assistant, OCTOBER) == ["matches"]
    assert statuses(assistant, contract(), OCTOBER) == ["differs", "matches"]


def test_a_difference_is_of_the_document_that_set_the_value(assistant):
    do(assistant, customer(), plan(price="3"), as_signed(), fee("2040-10-01", "1500"))
    october, signed, june, copy = assistant.reconcile([OCTOBER, contract(), JUNE, ("copia.txt", JUNE[1] + b"\n")])
    assert october.status == "matches"
    assert [each[:5] for each in found(signed)] == [
        ("metrics.Consultas.unit_price", "2", "3", "2040-01-01", "2041-12-31")
    ]
    assert found(june) == found(copy) == [("fixed_fee", "1200", "1000", "2040-06-01", "2040-09-30", "200.00")]
    assert "1.200,00" in june.differences[0].evidence.quote

    do(assistant, *signed.operations, *june.operations)
    totals = [str(each.total) for each in assistant.invoices(CEDRO, "2040-05", "2040-10", {"Consultas": 101})]
    assert totals == ["1002.00", *["1202.00"] * 4, "1502.00"]


def test_an_amendment_alone_speaks_only_of_what_it_changes(assistant):
    later = op("change_prices", "2040-08-01", prices={"metrics": {"Consultas": {"unit_price": "9"}}})
    do(assistant, customer(), plan(), as_signed(), later, op("adjust_prices", "2041-01-01", percent="10"))
    (result,) = assistant.reconcile([JUNE])
    assert [each[1:5] for each in found(result)] == [
        ("1200", "1000", "2040-06-01", "2040-12-31"),
        ("1320", "1100", "2041-01-01", "2041-12-31"),
    ]
    do(assistant, *result.operations)
    assert str(assistant.invoices(CEDRO, "2041-02", "2041-02", {"Consultas": 110})[0].total) == "1419.00"


def test_a_deal_that_was_entered_on_the_platform_itself(assistant):
    do(assistant, customer(), plan(), as_signed(), fee("2040-06-01", "1250"), fee("2040-10-01", "1500"))
    with assistant.context.store.engine.begin() as connection:
        connection.execute(delete(history))
    june, october = assistant.reconcile([JUNE, OCTOBER])
    assert (found(june), october.status) == (
        [("fixed_fee", "1200", "1250", "2040-06-01", "2040-09-30", "-50.00")],
        "matches",
    )
    do(assistant, *june.operations)
    assert statuses(assistant, contract(), JUNE, OCTOBER) == ["matches"] * 3


def test_an_adjustment_that_an_amendment_states_is_not_counted_twice(assistant, respx_mock):
    clause = "A partir de 01/01/2041, a mensalidade fica reajustada em 4%."
    reading = {"op": "adjust_prices", "words": clause, "from": "2041-01-01", "percent": "4", "on": "fee"}
    do(assistant, customer(), plan(), as_signed(), op("adjust_prices", "2041-01-01", percent="6", on="fee"))
    with Assistant(FakeModel(respx_mock, DealReading={"operations": [reading]}).settings) as reader:
        (result,) = reader.reconcile([amendment(clause)])
        assert found(result) == [("fixed_fee", "1040", "1060", "2041-01-01", "2041-12-31", "-20.00")]
        assert [each["op"] for each in result.operations] == ["cancel", "adjust_prices"]
        do(assistant, *result.operations)
        assert statuses(reader, amendment(clause)) == ["matches"]


def test_an_extension_that_was_never_entered(assistant):
    longer = amendment("A vigência do contrato fica prorrogada até 31/12/2042.")
    do(assistant, customer(), plan(), as_signed())
    signed, extension = assistant.reconcile([contract(), longer])
    assert signed.status == "matches"
    assert found(extension) == [("end_date", "2042-12-31", "2041-12-31", "2042-01-01", "2042-12-31", "1000.00")]
    do(assistant, *extension.operations)
    assert statuses(assistant, longer, contract()) == ["matches"] * 2


@pytest.mark.parametrize(
    "clause",
    [
        "A partir de 01/06/2040, vale o que foi combinado na reunião.",
        "A mensalidade passa a ser de R$ 1.200,00.",
        "A partir de 01/06/2040, a CONTRATANTE se compromete a gastar R$ 20.000,00 no semestre.",
    ],
)
def test_an_amendment_that_was_not_understood_puts_its_contract_in_doubt(assistant, clause):
    do(assistant, customer(), plan(), as_signed(), fee("2040-06-01", "1200"))
    results = assistant.reconcile([contract(), amendment(clause)])
    assert [(each.status, each.operations) for each in results] == [("question", [])] * 2

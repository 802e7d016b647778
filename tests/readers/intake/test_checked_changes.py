"""Corrections and contract terms: the real readers and the real client, against a scripted model."""

from datetime import date

import pytest

from aira_chat.documents.document import Document
from aira_chat.llm.chat import ChatModels
from aira_chat.pricing.build import as_built, build_plan
from aira_chat.readers.intake.factory import make_reader
from aira_chat.readers.prices import read_prices
from aira_chat.schemas.drafts import CustomerDraft, PlanDraft
from tests.fake_model import FakeModel, refusal
from tests.quoted import at, charge

PLAN = PlanDraft(
    fixed_fee="300",
    charges=[{"metric": "notas", "included": "150", "tiers": [{"unit_price": "4"}]}],
    limits=[{"covers": ["notas"], "minimum": "50"}, {"covers": ["notas"], "maximum": "900"}],
)
CUSTOMER = CustomerDraft(legal_name="Beta Ltda", number="40", emails=["a@beta.example", "b@beta.example"])


def reader_with(model, mode="model"):
    return make_reader(model.settings.model_copy(update={"reader": mode}), ChatModels(model.settings))


def change(path, operation, quote, value=None):
    return {"path": path, "operation": operation, "quote": quote, "value": value}


def corrected(respx_mock, text, *changes, **others):
    model = FakeModel(respx_mock, {"changes": list(changes), **others})
    return PLAN.changed(reader_with(model).plan_changes(Document.typed(text), PLAN, None))


def test_the_model_names_the_operation_and_code_computes(respx_mock):
    draft = corrected(respx_mock, "na verdade a franquia dobrou", change("charges.0.included", "times", "dobrou", "2"))
    assert (draft.charges[0].included, draft.evidence["charges.0.included"].quote) == (300, "dobrou")


def test_a_metric_that_the_model_renames_takes_its_meter_and_limits_along(respx_mock):
    model = FakeModel(respx_mock, {"changes": [change("charges.0.metric", "set", "faturas", "faturas")]})
    draft = as_built(PLAN)
    plan = build_plan(draft.changed(reader_with(model).plan_changes(Document.typed("chama de faturas"), draft, None)))
    assert (plan.charges[0].meter, plan.limits[0].covers) == ("faturas", ["faturas"])


def test_a_passage_dismissed_in_free_words_stays_listed(respx_mock):
    (draft,) = read_prices(Document.typed("R$ 500 por mês mais impostos"), {})
    reader = reader_with(FakeModel(respx_mock, {"changes": [], "leaves_out": "nem liga"}))
    draft = draft.changed(reader.plan_changes(Document.typed("nem liga pra isso"), draft, draft.questions[0]))
    assert (draft.questions, [each.evidence.quote for each in draft.findings]) == ([], ["R$ 500 por mês mais impostos"])


def test_a_discount_for_some_months_is_a_phase(respx_mock):
    phase = {"months": at("dois meses", "2"), "percent_off": at("pela metade", "50")}
    draft = corrected(respx_mock, "deixa tudo pela metade por dois meses", phases=[phase])
    assert ([(each.months, each.percent_off) for each in draft.phases], draft.fixed_fee) == ([(2, 50)], 300)


def test_a_tier_is_added_and_limits_are_dropped(respx_mock):
    draft = corrected(
        respx_mock,
        "passando de 800 sai a R$ 3, e esquece o mínimo e o teto",
        change("limits.0", "remove", "esquece o mínimo"),
        change("limits.1", "remove", "e o teto"),
        change("charges.0.tiers.1.unit_price", "set", "R$ 3", "3"),
        change("charges.0.tiers.0.up_to", "set", "800", "800"),
    )
    assert [(tier.up_to, tier.unit_price) for tier in draft.charges[0].tiers] == [(800, 4), (None, 3)]
    assert draft.limits == []


def test_a_new_charge_is_added(respx_mock):
    sms = charge("SMS", {"unit_price": at("9 centavos", "0.09")})
    draft = corrected(respx_mock, "entra também SMS a 9 centavos", charges=[sms])
    assert [(each.metric, str(each.tiers[0].unit_price)) for each in draft.charges] == [("notas", "4"), ("SMS", "0.09")]


@pytest.mark.parametrize(
    "bad",
    [
        change("charges.0.included", "set", "dobrou", "300"),
        change("charges.0.included", "times", "triplicou", "3"),
        change("charges.7.included", "times", "dobrou", "2"),
        change("charges.0.tiers.5.unit_price", "set", "dobrou", "2"),
        change("setup_fee", "times", "dobrou", "2"),
        change("checks.0", "set", "dobrou", "proved"),
        change("questions", "remove", "dobrou"),
        change("charges.0.mode", "set", "dobrou", "free"),
        change("fixed_fee", "set", "dobrou", "NaN"),
    ],
)
def test_a_change_that_fails_a_check_changes_nothing(respx_mock, bad):
    draft = corrected(respx_mock, "aquilo lá dobrou", bad)
    assert (draft.prices, draft.checks, draft.findings[-1].code) == (PLAN.prices, [], "model.fell_back")


def test_no_call_when_the_built_in_reader_covers_the_message(respx_mock):
    model = FakeModel(respx_mock)
    reader = reader_with(model, "auto")
    plan = PLAN.changed(reader.plan_changes(Document.typed("muda a mensalidade para R$ 350"), PLAN, None))
    customer = CUSTOMER.changed(reader.customer_changes(Document.typed("o número é 52"), CUSTOMER, None))
    assert (plan.fixed_fee, customer.number, model.requests) == (350, "52", [])


def test_no_call_for_a_bare_request_beside_a_file(respx_mock):
    model = FakeModel(respx_mock)
    read = reader_with(model).plan_changes(Document.typed("Cadastra esse contrato, por favor"), PLAN, None)
    assert (read.edits, model.requests) == ([], [])


def test_a_fault_keeps_the_built_in_edit(respx_mock):
    reader = reader_with(FakeModel(respx_mock, refusal(500)))
    draft = PLAN.changed(reader.plan_changes(Document.typed("muda a mensalidade para R$ 350"), PLAN, None))
    assert (draft.fixed_fee, draft.findings[-1].code) == (350, "model.fell_back")


def customer_after(respx_mock, text, field, operation, value):
    model = FakeModel(respx_mock, {"changes": [{"field": field, "operation": operation, "value": value}]})
    return CUSTOMER.changed(reader_with(model).customer_changes(Document.typed(text), CUSTOMER, None))


@pytest.mark.parametrize(("operation", "given", "kept"), [("add", "c", "abc"), ("set", "c", "c"), ("remove", "a", "b")])
def test_an_e_mail_is_added_replaced_or_dropped(respx_mock, operation, given, kept):
    draft = customer_after(respx_mock, f"sabe o {given}@beta.example?", "emails", operation, f"{given}@beta.example")
    assert draft.emails == [f"{name}@beta.example" for name in kept]


def test_a_provider_does_not_come_in_as_a_correction(respx_mock):
    text = "CONTRATADA: Alfa Ltda, CNPJ 11.222.333/0001-81"
    draft = customer_after(respx_mock, text, "tax_id", "set", "11.222.333/0001-81")
    assert (draft.tax_id, draft.questions[0].code) == (None, "model.which_customer")


TERMS = "A vigência corre por dois anos desde 01/03/2030. Assinado em 10/02/2030."


def terms_read(respx_mock, first_start, second_start, mode="model"):
    def dated(day):
        return {"quote": f"{day:%d/%m/%Y}", "value": day.isoformat()}

    length = {"quote": "dois anos", "value": "24"}
    listed = [dated(second_start) | {"kind": "start_date"}, length | {"kind": "term_months"}]
    record = {"start_date": dated(first_start), "term_months": length}
    model = FakeModel(respx_mock, TermsRecord=record, TermsList={"terms": listed})
    return reader_with(model, mode).terms(Document.typed(TERMS))


START, SIGNED = date(2030, 3, 1), date(2030, 2, 10)


@pytest.mark.parametrize("mode", ["auto", "model"])
def test_terms_that_two_readings_give_stand(respx_mock, mode):
    draft = terms_read(respx_mock, START, START, mode)
    assert (draft.start_date, draft.term_months, draft.questions) == (START, 24, [])


def test_a_date_on_which_the_readings_differ_is_asked(respx_mock):
    draft = terms_read(respx_mock, START, SIGNED)
    assert (draft.start_date, [each.label for each in draft.questions[0].options]) == (
        None,
        ["01/03/2030", "10/02/2030"],
    )


def test_an_invented_date_is_not_offered(respx_mock):
    draft = terms_read(respx_mock, date(2031, 1, 1), date(2031, 1, 1))
    assert (draft.start_date in (None, START), draft.findings[-1].code) == (True, "model.fell_back")

"""From a form's text to edits, and from a proposal to what the review draws."""

from datetime import date
from decimal import Decimal
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aira_chat.assistant import Assistant
from aira_chat.errors import InvalidEdit
from aira_chat.messages import number, speaking
from aira_chat.schemas.drafts import CustomerDraft
from aira_chat.schemas.evidence import Evidence
from aira_chat.schemas.records import Charge, Contract, Plan, Tier
from aira_chat.schemas.workbook import Cell, Sheet
from aira_chat.ui.chat.welcome import SAMPLES
from aira_chat.ui.curve import quantities
from aira_chat.ui.forms.plan import tiers_typed
from aira_chat.ui.forms.typed import amount
from aira_chat.ui.review.bulk import lines_of, row_edits
from aira_chat.ui.review.edits import contract_edits, customer_edits, customer_texts, plan_edits
from aira_chat.ui.review.fields import plan_fields, quote_beside
from aira_chat.ui.source.markup import excerpt, page_text, sheet_grid

PLAN = Plan(
    name="Frota",
    fixed_fee=100,
    charges=[
        Charge(
            metric="rotas", included=50, tiers=[Tier(up_to=150, unit_price=2), Tier(unit_price=30, package_size=100)]
        )
    ],
)
CONTRACT = Contract(tax_id="11222333000181", plan="Frota", start_date="2031-02-01", renews_on="2032-02-01", due_day=10)
CUSTOMER = CustomerDraft(
    tax_id="11222333000181", legal_name="Cedro Ltda", emails=["a@cedro.example"], zip_code="13010050"
)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.integers(0, 10**9), st.integers(0, 12), st.sampled_from(["pt", "en"]))
def test_a_value_left_as_the_form_shows_it_is_read_back_unchanged(digits, places, language):
    value = Decimal(digits).scaleb(-places)
    with speaking(language):
        assert amount(number(value), "") == value


@pytest.mark.parametrize(("language", "value"), [("pt", "1.125"), ("en", "1125")])
def test_amounts_are_read_in_the_language_of_the_page(language, value):
    with speaking(language):
        assert amount("R$ 1,125", "") == Decimal(value)


def test_a_percentage_is_a_unit_price():
    assert amount("2,5%", "", may_be_percent=True) == Decimal("0.025")


@pytest.mark.parametrize("text", ["-5", "- 5", "1 ou 2", "muito", "1O0", "12x", "1,2,3", "1e3", "5%"])
def test_a_slip_of_the_finger_is_refused(text):
    with pytest.raises(InvalidEdit):
        amount(text, "")


def test_only_what_changed_in_a_plan_is_sent():
    typed = PLAN.model_copy(deep=True)
    assert plan_edits(PLAN, typed) == {}
    typed.charges[0].tiers[1].unit_price = Decimal("27.5")
    assert plan_edits(PLAN, typed) == {"plan.charges.0.tiers.1.unit_price": "27.5"}


def test_a_charge_that_moves_up_is_sent_whole_and_those_before_it_not_at_all():
    first, second, third, fourth = (Charge(metric=metric, tiers=[Tier(unit_price=1)]) for metric in "abcd")
    plan = Plan(name="Três", charges=[first, second, third])
    edits = plan_edits(plan, Plan(name="Três", charges=[first, third]), first_removed=1)
    assert list(edits) == ["plan.charges.1", "plan.charges.2"]
    assert (edits["plan.charges.1"]["metric"], edits["plan.charges.2"]) == ("c", None)
    assert list(plan_edits(plan, Plan(name="Três", charges=[*plan.charges, fourth]))) == ["plan.charges.3"]


def test_tiers_are_typed_in_total_usage_and_in_any_order():
    rows = [{"up_to": "", "unit_price": "1"}, {"up_to": "", "unit_price": ""}, {"up_to": "1.000", "unit_price": "0"}]
    assert tiers_typed(rows, Decimal(50)) == [{"up_to": 950, "unit_price": 0}, {"unit_price": 1}]
    with pytest.raises(InvalidEdit, match="dentro da franquia"):
        tiers_typed(rows, Decimal(2000))
    with pytest.raises(InvalidEdit, match="precisa de um preço"):
        tiers_typed([{"up_to": "10", "unit_price": ""}], Decimal(0))


def test_a_customer_s_edits():
    texts = customer_texts(CUSTOMER)
    assert customer_edits(CUSTOMER, texts) == {}
    typed = texts | {"emails": "a@cedro.example; b@cedro.example"}
    assert customer_edits(CUSTOMER, typed) == {"customer.emails": ["a@cedro.example", "b@cedro.example"]}
    with pytest.raises(InvalidEdit, match="razão social não pode ficar vazio"):
        customer_edits(CUSTOMER, {"legal_name": " "})


def test_a_contract_that_stops_renewing_ends_with_its_term():
    assert contract_edits(CONTRACT, {"end_date": date(2032, 1, 31), "auto_renews": True, "due_day": "10"}) == {}
    assert contract_edits(CONTRACT, {"auto_renews": False}) == {
        "terms.end_date": "2032-01-31",
        "terms.auto_renews": False,
        "terms.term_months": None,
    }


@pytest.mark.parametrize(
    "typed", [{"due_day": "32"}, {"due_days": "5"}, {"start_date": None}, {"end_date": date(2030, 1, 1)}]
)
def test_terms_that_do_not_fit(typed):
    with pytest.raises(InvalidEdit):
        contract_edits(CONTRACT, typed)


def test_a_row_that_was_left_out_is_mended_in_the_table():
    with Assistant() as assistant:
        proposal = assistant.send("t", "", [SAMPLES / "clientes.csv"]).proposal
        lines = lines_of(proposal)
        assert [(line.row, line.ticked) for line in lines[:2]] == [(5, False), (0, True)]
        with pytest.raises(InvalidEdit, match="corrija a linha"):
            row_edits(lines, {0: {"ticked": True}})
        edits = row_edits(lines, {0: {"emails": "nf@sapucaia.example"}, 1: {"ticked": False}, 2: {"ticked": True}})
        assert edits == {5: {"customer.emails": ["nf@sapucaia.example"]}, 0: {"left_out": True}}
        assert [write.row for write in assistant.edit("t", proposal.id, edits).proposal.writes] == [1, 2, 3, 4, 5]


def test_an_amended_plan_shows_what_changed_and_what_went():
    new = Plan(
        name="Frota",
        charges=[
            PLAN.charges[0].model_copy(update={"tiers": [Tier(up_to=150, unit_price=3), PLAN.charges[0].tiers[1]]})
        ],
    )
    changed = [(field.label, field.was, field.value) for field in plan_fields(new, {}, PLAN) if field.was]
    assert changed == [("Até 200", "R$ 2,00 cada", "R$ 3,00 cada"), ("Valor fixo", "R$ 100,00", "—")]


def test_evidence_follows_its_tier_when_the_first_was_dropped():
    marks = {f"charges.0.tiers.{index}": Evidence(quote=str(index)) for index in range(3)}
    assert [field.evidence.quote for field in plan_fields(PLAN, marks)[-2:]] == ["1", "2"]


@pytest.mark.parametrize(
    ("evidence", "value", "shown"),
    [
        (Evidence(cell="C7", quote="1.125"), "R$ 1,125 cada", "1,125"),
        (Evidence(quote="teto de R$ 2000 ou R$ 200,50, mensalidade de R$ 200."), "R$ 200,00", "…R$ 200."),
        (Evidence(quote="de 1.001 a 5.000 envios, R$ 0,40"), "R$ 0,40 cada", "…R$ 0,40"),
        (Evidence(quote="a mensalidade passa a R$ 2.400,00"), "R$2,400.00", "…R$ 2.400,00"),
        (Evidence(quote="mensalidade de duzentos reais"), "R$ 200,00", "mensalidade de duzentos reais"),
    ],
)
def test_a_quote_shows_its_value(evidence, value, shown):
    assert quote_beside(evidence, value) == shown


def test_the_curve_has_both_sides_of_every_jump():
    assert set(quantities(PLAN, "rotas", Decimal(350))) >= {0, 50, 51, 200, 201, 300, 301, 350}


def test_a_source_s_text_is_escaped_and_highlighted():
    assert (
        '<p>&lt;b&gt; <mark>R$ 5</mark></p><div class="aira-sheet"><table><tr><td>a</td><td><mark>b</mark></td>'
        in page_text("<b> R$ 5\na\tb", [(4, 8), (11, 12)])
    )


def test_an_excerpt_cuts_no_number_in_half():
    text = "1234567890123 " * 40 + "aqui" + " 1234567890123" * 40
    shown = excerpt(text, (560, 564))
    assert "…1234567890123 " in shown
    assert " 1234567890123…" in shown


def test_a_long_source_opens_at_its_highlight():
    text = "\n".join(f"linha {index:05}" for index in range(10_000))
    shown = page_text(text, [(12 * 9000, 12 * 9000 + 11)])
    assert "<mark>linha 09000</mark>" in shown
    assert "linha 00001" not in shown
    sheet = Sheet("Preços", {(row, 1): Cell(Fraction(row)) for row in range(1, 5000)})
    assert "<mark>4.000</mark>" in sheet_grid(sheet, {(4000, 1)})

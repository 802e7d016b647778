import io
import random
from decimal import Decimal

import openpyxl
import pytest

from aira_chat.documents.export import export_plan
from aira_chat.messages import speaking
from aira_chat.pricing.build import build_plan
from aira_chat.pricing.compare import compare
from aira_chat.readers.workbook import read_workbook
from aira_chat.schemas.records import Charge, Plan, Tier
from tests.pricing.random_plans import random_plan
from tests.pricing.workbooks import document_of

CHARGE = Charge(
    metric="=Usuários",
    meter="seats",
    aggregation="max",
    included=5,
    tiers=[Tier(up_to=10, unit_price=30), Tier(unit_price=25)],
)
PLAN = Plan(name="Pro", currency="USD", interval="year", fixed_fee=100, setup_fee=900, charges=[CHARGE])


def read_back(data):
    (draft,) = read_workbook(document_of(data), {})
    assert draft.checks == ["proved"]
    return build_plan(draft)


@pytest.mark.parametrize("seed", range(100, 125))
def test_a_random_plan_read_back_is_proved_equal(seed):
    plan = random_plan(random.Random(seed))
    assert compare(plan, read_back(export_plan(plan))).verdict == "equal"


@pytest.mark.parametrize("language", ["pt", "en"])
@pytest.mark.parametrize("plan", [PLAN, Plan(name="Fixo", fixed_fee=99)])
def test_every_term_comes_back(plan, language):
    with speaking(language):
        assert read_back(export_plan(plan)) == plan


def test_a_price_changed_in_the_workbook_changes_the_plan():
    book = openpyxl.load_workbook(io.BytesIO(export_plan(PLAN)))
    (price,) = (cell for row in book.active for cell in row if cell.value == 25)
    price.value = 22.5
    book.save(edited := io.BytesIO())
    assert read_back(edited.getvalue()).charges[0].tiers[1].unit_price == Decimal("22.5")


def test_a_name_is_never_written_as_a_formula():
    sheet = openpyxl.load_workbook(io.BytesIO(export_plan(PLAN))).active
    assert {cell.data_type for row in sheet for cell in row if cell.value == "=Usuários"} == {"s"}

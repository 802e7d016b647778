import pytest

from aira_chat.context import Context
from aira_chat.settings import Settings
from tests.operations.desk import Desk, customer, deal, plan


@pytest.fixture
def desk(own_home):
    with Context(Settings()) as context:
        yield Desk(context)


@pytest.fixture
def signed(desk):
    """Cedro Alto is on Pro from January 2040: R$ 1.000 a month, 100 queries included, R$ 2 each beyond."""
    desk.do(customer(), plan(), plan("Max", "3000", "1", setup_fee="900"), deal(due_day=10, adjustment_index="IPCA"))
    return desk

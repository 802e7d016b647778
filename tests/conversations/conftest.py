from contextlib import ExitStack

import pytest

from aira_chat import Assistant
from tests.conversations.chat import IPE, Chat
from tests.fake_model import FakeModel
from tests.operations.desk import customer, deal, plan


@pytest.fixture
def chat(own_home):
    with Assistant() as assistant:
        yield Chat(assistant, assistant.context)


@pytest.fixture
def with_model(respx_mock):
    """Gives a chat whose model follows a script, and that model. It shares its data with `chat`."""
    with ExitStack() as stack:

        def connect(*replies, **by_schema):
            model = FakeModel(respx_mock, *replies, **by_schema)
            assistant = stack.enter_context(Assistant(model.settings))
            return Chat(assistant, assistant.context), model

        yield connect


@pytest.fixture
def book(chat):
    """Cedro Alto and Ipê Roxo are on Pro from 2040: R$ 1.000 a month, 100 queries included, R$ 2 each beyond."""
    others = customer(IPE, "Ipê Roxo Farmácias Ltda"), plan("Max", "3000", "1")
    chat.elsewhere("setup").do(customer(), plan(), *others, deal(adjustment_index="IPCA"), deal(IPE))
    return chat

from contextlib import ExitStack

import pytest

from aira_chat import Assistant, Settings
from tests.book.team import BOOK, Operator
from tests.fake_model import FakeModel


@pytest.fixture
def open_chat(own_home):
    with ExitStack() as stack:

        def opened(settings=None, given=BOOK):
            assistant = stack.enter_context(Assistant(settings or Settings()))
            chat = Operator(assistant, assistant.context)
            chat.do(*given)
            return chat

        yield opened


@pytest.fixture
def chat(open_chat):
    return open_chat()


@pytest.fixture
def with_model(open_chat, respx_mock):
    def connect(*replies, given=BOOK):
        model = FakeModel(respx_mock, *replies)
        return open_chat(model.settings, given), model

    return connect

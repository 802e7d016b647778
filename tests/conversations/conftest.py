import pytest

from aira_chat import Assistant, Settings
from aira_chat.context import Context
from tests.conversations.chat import Chat


@pytest.fixture
def chat(own_home):
    with Assistant() as assistant, Context(Settings()) as context:
        yield Chat(assistant, context)

import pytest

from aira_chat import Assistant, Settings
from aira_chat.office import Office
from tests.conversations.chat import Chat


@pytest.fixture
def chat(own_home):
    with Assistant() as assistant, Office(Settings()) as office:
        yield Chat(assistant, office)

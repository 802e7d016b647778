import pytest

from aira_chat import Assistant


@pytest.fixture
def assistant():
    with Assistant() as opened:
        yield opened

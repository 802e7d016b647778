import shutil
from contextlib import ExitStack

import pytest

from aira_chat import Assistant, Settings
from tests.book.team import BOOK, Operator
from tests.fake_model import FakeModel


@pytest.fixture(scope="session")
def homes(tmp_path_factory):
    """A data folder for each book, written once and copied for every test."""
    return {}, tmp_path_factory


@pytest.fixture
def open_chat(own_home, homes):
    written, folders = homes
    with ExitStack() as stack:

        def opened(settings=None, given=BOOK):
            settings = settings or Settings()
            if (key := repr(given)) not in written:
                written[key] = folders.mktemp("book")
                with Assistant(Settings(home=written[key])) as assistant:
                    Operator(assistant, assistant.context, "setup").do(*given)
            shutil.copytree(written[key], settings.home)
            assistant = stack.enter_context(Assistant(settings))
            return Operator(assistant, assistant.context)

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

"""The app run by Streamlit's own test runner, for what needs no browser."""

import html
import re

from streamlit.testing.v1 import AppTest
from streamlit.util import calc_hash

from tests.ui.office import Office


def _script(backend):
    from aira_chat.ui.app import run

    run(backend)


class Pages:
    def __init__(self, backend):
        self.backend, self.office = backend, Office(backend.assistant)

    def open(self, screen, **params):
        self.app = AppTest.from_function(_script, args=(self.backend,), default_timeout=60)
        self.app.query_params.update(params)
        self.app._page_hash = calc_hash(screen)  # `switch_page` knows only pages that are files
        return self.run()

    def run(self):
        self.app.run()
        assert not self.app.exception
        assert not [each.value for each in self.app.error if "defeito" in each.value]
        return self

    def fill(self, values):
        """One box at a time, since each may bring others. A list takes the option that starts so."""
        for label, value in values.items():
            if boxes := _labelled(self.app.main.text_input, label):
                boxes[-1].set_value(value)
            elif ticks := _labelled(self.app.main.checkbox, label):
                ticks[0].set_value(value)
            else:
                choice = _labelled(self.app.main.selectbox, label)[0]
                choice.select_index([each.startswith(value) for each in choice.options].index(True))
            self.run()
        return self

    def value(self, label):
        return _labelled(self.app.main.text_input, label)[-1].value

    def click(self, label):
        assert label in self.buttons, self.text
        _labelled(self.app.button, label)[0].click()
        return self.run()

    @property
    def buttons(self):
        return [_unescaped(each.label) for each in self.app.button]

    @property
    def text(self):
        bodies = [each.proto.body for part in (self.app.main, self.app.bottom) for each in part.html]
        shown = " ".join(re.sub(r"<[^>]+>", " ", each) for each in bodies if not each.startswith(("<script", "<style")))
        others = [each.value for each in (*self.app.subheader, *self.app.error, *self.app.markdown)]
        return " ".join(f"{html.unescape(shown)} {_unescaped(' '.join(others))}".split())


def _labelled(elements, label):
    return [each for each in elements if _unescaped(each.label) == label]


def _unescaped(markdown):
    return re.sub(r"[\\\u2060]", "", markdown)

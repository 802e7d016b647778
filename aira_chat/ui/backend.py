"""What the process shares among all its visitors."""

from contextlib import ExitStack
from typing import Self

from aira_chat.assistant import Assistant
from aira_chat.settings import Settings
from aira_chat.ui.sign_ins import SignIns
from aira_chat.ui.turns import Turns


class Backend:
    def __init__(self, settings: Settings) -> None:
        self.turns, self.sign_ins = Turns(), SignIns()
        self._opened = ExitStack()
        self.use(settings)

    def use(self, settings: Settings) -> None:
        """New turns run with these settings. The earlier assistant stays open for the turns that it is running."""
        self.assistant = self._opened.enter_context(Assistant(settings))
        self.context = self.assistant.context

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.turns.close()
        self._opened.close()

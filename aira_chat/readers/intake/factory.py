"""The one place that knows whether a model reads."""

from collections.abc import Callable
from typing import Literal

from aira_chat.errors import AiraError
from aira_chat.llm.models import Models
from aira_chat.messages import say
from aira_chat.readers.intake.builtin import BuiltinReader
from aira_chat.readers.intake.reader import Reader
from aira_chat.settings import Settings

Precedents = Callable[[Literal["customer", "plan"], str], list[str]]  # approved readings of texts like this one


def make_reader(settings: Settings, models: Models | None, precedents: Precedents | None = None) -> Reader:
    builtin = BuiltinReader(settings.own_cnpj)
    if models is None and settings.reader == "model":
        raise AiraError(say("model.reader_needs_model"))
    if models is None or settings.reader == "builtin":
        return builtin
    from aira_chat.readers.intake.checked import CheckedReader

    return CheckedReader(builtin, models, settings.reader, settings.own_cnpj, precedents)

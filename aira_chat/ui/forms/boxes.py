"""The inputs that every form is made of. They keep what was typed through a change of screen or of language."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import date
from decimal import Decimal
from typing import Self, TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from aira_chat.errors import InvalidEdit
from aira_chat.messages import day, language, month, number, say, speaking
from aira_chat.ui.forms import typed
from aira_chat.ui.text import plain

Value = TypeVar("Value")


@dataclass(frozen=True)
class Boxes:
    """Each method draws an input and returns its value. One that is not understood is None, and one of `problems`."""

    key: str
    problems: list[str] = field(default_factory=list)

    def inner(self, *names: object) -> Self:
        """A box under a new name starts again from its initial value."""
        return replace(self, key=" ".join([self.key, *map(str, names)]))

    def grid(self, name: str = "", kind: str = "grid") -> DeltaGenerator:
        """As many boxes to a line as fit."""
        return st.container(key=f"{kind} {self.key} {name}")

    @contextmanager
    def checking(self) -> Iterator[None]:
        try:
            yield
        except InvalidEdit as error:
            self.problems.append(str(error))

    def check(self) -> None:
        if self.problems:
            raise InvalidEdit(self.problems[0])

    def text(self, name: str, label: str, initial: object = "", hint: str = "") -> str:
        shown = "" if initial is None else str(initial)
        key = self._key(name)
        return st.text_input(plain(label), shown, key=key, placeholder=hint or None, persist_state="session").strip()

    def amount_text(self, name: str, label: str, initial: str, hint: str = "") -> str:
        """The separators follow the language: 1.500 left as it was would become one and a half."""
        state, key = st.session_state, self._key(name)
        if (typed_in := state.get(f"{key} language", language())) != language() and key in state:
            with suppress(InvalidEdit):
                with speaking(typed_in):
                    value = typed.percent(state[key].rpartition("$")[2], label)
                state[key] = "" if value is None else number(value) + "%" * state[key].strip().endswith("%")
        state[f"{key} language"] = language()
        return self.text(name, label, initial, hint)

    def amount(self, name: str, label: str, initial: Decimal | None, hint: str = "") -> Decimal | None:
        text = self.amount_text(name, label, "" if initial is None else number(initial, least_places=2), hint)
        return self._read(typed.amount, text, label)

    def quantity(self, name: str, label: str, initial: Decimal | None, hint: str = "") -> Decimal | None:
        text = self.amount_text(name, label, "" if initial is None else number(initial), hint)
        return self._read(typed.amount, text, label)

    def percent(self, name: str, label: str, initial: Decimal | None, hint: str = "") -> Decimal | None:
        text = self.amount_text(name, label, "" if initial is None else f"{number(initial)}%", hint)
        return self._read(typed.percent, text, label)

    def whole_number(self, name: str, label: str, initial: object, hint: str = "") -> int | None:
        return self._read(typed.whole_number, self.text(name, label, initial, hint), label)

    def day(self, name: str, label: str, initial: date | None, hint: str = "") -> date | None:
        self._spell_out(name, typed.day, day)
        text = self.text(name, label, initial and day(initial), hint or say("ui.day_hint"))
        return self._read(typed.day, text, label)

    def month(self, name: str, label: str, initial: str | None) -> str | None:
        self._spell_out(name, typed.month, month)
        return self._read(typed.month, self.text(name, label, initial and month(initial), say("ui.month_hint")), label)

    def tick(self, name: str, label: str, initial: bool = False) -> bool:
        return st.checkbox(plain(label), initial, self._key(name), persist_state="session")

    def choice(self, name: str, label: str, options: Mapping[str, str], initial: object, hint: str = "") -> str | None:
        """`options` are labels by value. The browser knows a choice by its label, so we keep the value ourselves."""
        state, key, values = st.session_state, self._key(name), list(options)
        kept = state.get(key, initial)
        chosen = st.selectbox(
            plain(label),
            values,
            values.index(kept) if kept in values else None,
            options.__getitem__,
            f"{key} {hash(tuple(options.items()))}",
            placeholder=hint or say("ui.choose" if options else "ui.no_options"),
        )
        if chosen or kept in values:
            state[key] = chosen
        return chosen

    def add_button(self, name: str, label: str, initial: int = 0) -> None:
        """Adds one to what `counted` gives."""
        more = {self._key(f"{name} count"): self.counted(name, initial) + 1}
        st.button(label, self._key(name), on_click=st.session_state.update, args=(more,), icon=":material/add:")

    def counted(self, name: str, initial: int = 0) -> int:
        return int(st.session_state.get(self._key(f"{name} count"), initial))

    def most(self, name: str, value: int) -> int:
        """The largest value given so far, so that lines once filled stay in view when one above them is emptied."""
        key = self._key(f"{name} most")
        st.session_state[key] = max(value, st.session_state.get(key, value))
        return int(st.session_state[key])

    def _key(self, name: str) -> str:
        return f"box {self.key} {name}"

    def _read(self, read: Callable[[str, str], Value | None], text: str, label: str) -> Value | None:
        with self.checking():
            return read(text, f"“{label}”")
        return None

    def _spell_out(self, name: str, read: Callable[[str, str], Value | None], write: Callable[[Value], str]) -> None:
        """Writes a date back with its month's name, so that the operator sees how it was read."""
        state, key = st.session_state, self._key(name)
        with suppress(InvalidEdit):
            with speaking(state.get(f"{key} language", language())):
                value = read(state.get(key) or "", "")
            if value and write(value) != state[key]:
                state[key] = write(value)
        state[f"{key} language"] = language()

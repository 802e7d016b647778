"""What is stored for programs, as a person reads it: a precedent's lines, and the requests in the audit trail."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from decimal import Decimal

from aira_chat.describe import shown
from aira_chat.language.brazil import format_cep, format_tax_id
from aira_chat.messages import say
from aira_chat.schemas.drafts import field_label
from aira_chat.ui.text import capital

_AMOUNTS = {"fixed_fee", "setup_fee", "unit_price", "flat_fee", "up_to", "included", "minimum", "maximum", "step"}
_WORDS = {"interval": "ui.every_", "mode": "ui.mode_", "aggregation": "ui.count_"}


def precedent_rows(example: str) -> Iterator[tuple[str, str, str]]:
    """Each value's label, the value, and where it came from. The lines are `path = JSON (note)`."""
    decoder = json.JSONDecoder()
    for line in example.splitlines():
        path, _, rest = line.partition(" = ")
        value, end = decoder.raw_decode(rest)
        note = rest[end:].strip()
        if note.startswith("(from "):
            note = f"“{decoder.raw_decode(note.removeprefix('(from '))[0]}”"
        elif note:
            note = say("ui.corrected")
        yield _label(path.split(".")), _value(path.split(".")[-1], value), note


def request_tables(text: str) -> Iterator[tuple[str, list[tuple[str, str]]]]:
    """Each request or answer in an audit line: its method and path, if it has them, and its values."""
    parsed = json.loads(text, parse_float=Decimal)
    for part in parsed if isinstance(parsed, list) else [parsed]:
        if isinstance(part, dict) and part.keys() == {"method", "path", "body"}:
            yield f"{part['method']} {part['path']}", list(_leaves(part["body"], []))
        else:
            yield "", list(_leaves(part, []))


def _leaves(value: object, path: list[str]) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict | list):
        for name, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _leaves(inner, [*path, str(name)])
    elif text := _value(_snake(path[-1]) if path else "", value):
        yield _label(path), text


def _snake(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()


def _label(path: list[str]) -> str:
    """As in "Faixas 2 › preço unitário". A platform's own field keeps its name."""
    words = (f" {int(part) + 1}" if part.isdecimal() else f" › {field_label(_snake(part))}" for part in path)
    return capital("".join(words).removeprefix(" › ").replace("_", " "))


def _value(name: str, value: object) -> str:
    if isinstance(value, str):
        with suppress(ValueError, ArithmeticError, KeyError):
            if name in _AMOUNTS:
                return shown(Decimal(value))
            if name in _WORDS:
                return say(_WORDS[name] + value)
            if name in ("tax_id", "zip_code") and value.isalnum() and len(value) in (8, 11, 14):
                return format_tax_id(value) if name == "tax_id" else format_cep(value)
            if re.fullmatch(r"\d{4}-\d\d-\d\d", value):
                return shown(date.fromisoformat(value))
    return shown(value)

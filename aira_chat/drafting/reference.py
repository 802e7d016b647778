"""The operations as a model is told of them, made from their schemas."""

from functools import cache
from pathlib import Path

from aira_chat.schemas.operations import OPERATIONS

_UNLISTED = {"op", "id", "customer", "deal", "rates"}


@cache
def operations_reference(*left_out: str) -> str:
    lines = []
    for name, model in OPERATIONS.items():
        fields = [
            (info.alias or field) + "?" * (not info.is_required())
            for field, info in model.model_fields.items()
            if field not in _UNLISTED
        ]
        lines += [] if name in left_out else [f"- {name}({', '.join(fields)}): {model.__doc__}"]
    return "\n".join([*lines, Path(__file__).with_name("reference.md").read_text("utf-8")])

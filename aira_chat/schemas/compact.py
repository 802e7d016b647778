"""Makes the models of a long list smaller in memory: ten thousand rows are half a million of them."""

import hashlib
from functools import cache
from typing import Any, TypeVar

from aira_chat.schemas.evidence import Evidence
from aira_chat.schemas.fields import Schema
from aira_chat.schemas.operations import MetricPrices, RegisterCustomer, StartDeal, Terms
from aira_chat.schemas.records import Charge, Customer, Plan

Model = TypeVar("Model", bound=Schema)
LONG = 500  # items; below this, the saving is not worth the time
_TELL_WHAT_WAS_SET = (Terms, MetricPrices)
_NEVER_CHANGED = (Evidence, Plan, Charge, Customer, StartDeal, RegisterCustomer)  # once they are in a proposal


@cache
def _every_field(model: type[Schema]) -> set[str]:
    return set(model.model_fields)


def lean(model: Model) -> Model:
    """Pydantic gives each instance a set of the fields that were given, which often outweighs their values."""
    if not isinstance(model, _TELL_WHAT_WAS_SET):
        object.__setattr__(model, "__pydantic_fields_set__", _every_field(type(model)))
    return model


class Compactor:
    """Makes a model and its parts `lean`, and keeps one copy of the parts that it has met before."""

    def __init__(self, *, is_long: bool) -> None:
        self._is_long = is_long
        self._known: dict[bytes, Schema] = {}

    def __call__(self, model: Model) -> Model:
        return self._compacted(model) if self._is_long else model

    def _compacted(self, value: Any) -> Any:
        if isinstance(value, list):
            value[:] = map(self._compacted, value)
        elif isinstance(value, dict):
            value.update([(key, self._compacted(each)) for key, each in value.items()])
        elif isinstance(value, Schema):
            if isinstance(value, _NEVER_CHANGED):
                key = hashlib.sha256(f"{type(value).__name__} {value.model_dump_json()}".encode()).digest()
                if (known := self._known.setdefault(key, value)) is not value:
                    return known
            self._compacted(lean(value).__dict__)
        return value

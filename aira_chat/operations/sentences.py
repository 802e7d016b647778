"""Operations in plain words. Each has a title in the catalogue, and its fields speak for themselves."""

from collections.abc import Iterator, Mapping
from decimal import Decimal

from pydantic import BaseModel

from aira_chat.describe import customer_title, shown
from aira_chat.language.brazil import labelled_tax_id
from aira_chat.messages import month, number, say
from aira_chat.schemas.drafts import field_label
from aira_chat.schemas.operations import AnyOperation, CreatePlan, RegisterCustomer, Terms

_UNSAID = {"op", "id", "customer", "deal", "rates"}
_MONEY = {"amount", "price", "fixed_fee", "setup_fee", "unit_price", "flat_fee", "minimum", "maximum"}


def title(op: str) -> str:
    return say(f"ops.{op}")


def summary(operation: AnyOperation) -> str:
    """One line, without the customer."""
    if isinstance(operation, RegisterCustomer):
        return f"{title(operation.op)}: {customer_title(operation.record)}"
    if isinstance(operation, CreatePlan):
        return f"{title(operation.op)}: {operation.record.name}"
    return f"{title(operation.op)}: {'; '.join(_said(operation))}"


def sentence(operation: AnyOperation, names: Mapping[str, str]) -> str:
    """The summary after the customer's name. `names` are by tax id."""
    if not operation.customer or isinstance(operation, RegisterCustomer):
        return summary(operation)
    return f"{names.get(operation.customer, operation.customer)} — {summary(operation)}"


def _said(model: BaseModel) -> Iterator[str]:
    for name, info in type(model).model_fields.items():
        value, label = getattr(model, name), info.alias or name
        is_said = name in model.model_fields_set if isinstance(model, Terms) else value != info.default
        if is_said and name not in _UNSAID:
            yield from _field(label, value)


def _field(name: str, value: object) -> Iterator[str]:
    if isinstance(value, BaseModel):
        yield from _said(value)
    elif name == "metrics" and isinstance(value, dict):
        for metric, change in value.items():
            yield f"{metric} ({', '.join(_said(change)) if change else say('operations.not_billed')})"
    elif isinstance(value, dict):
        yield from (line for path, inner in value.items() for line in _field(path, inner))
    elif isinstance(value, list):
        items = (f"({', '.join(_said(each))})" if isinstance(each, BaseModel) else str(each) for each in value)
        yield f"{field_label(name)} {', '.join(items) or '—'}"
    else:
        yield f"{field_label(name)} {_value(name, value) or '—'}"


def _value(name: str, value: object) -> str:
    if isinstance(value, Decimal) and name == "percent":
        return f"{number(value)}%"
    if isinstance(value, Decimal) and name in _MONEY:
        return number(value, least_places=2)
    if isinstance(value, str) and name in ("month", "through"):
        return month(value)
    if isinstance(value, str) and name in ("on", "billed_to"):
        return say(f"operations.on_{value}") if name == "on" else labelled_tax_id(value)
    return shown(value)

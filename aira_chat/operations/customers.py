"""Registering and updating customers."""

from collections.abc import Mapping

from pydantic import JsonValue, ValidationError

from aira_chat.describe import customer_title
from aira_chat.language.words import words
from aira_chat.messages import listed
from aira_chat.operations.batch import Batch, prepare
from aira_chat.operations.problems import Invalid, Missing, Unclear, problem_in
from aira_chat.schemas.drafts import CustomerDraft, field_label
from aira_chat.schemas.operations import RegisterCustomer, UpdateCustomer
from aira_chat.schemas.records import Address

_PATHS = {name: name for name in ("legal_name", "trade_name", "emails")}
_PATHS |= {f"address.{name}": name for name in Address.model_fields}


@prepare.register
def _register(operation: RegisterCustomer, batch: Batch) -> None:
    new, tax_id = CustomerDraft.of(operation.record), operation.record.tax_id
    operation.customer = tax_id
    if tax_id in batch.book.context.settings.own_cnpj:
        raise Unclear("record.tax_id", "customer.own_company")
    stored = batch.book.customer(tax_id, new.legal_name)
    if not (known := batch.customers.get(tax_id) or (stored and stored.record)):
        batch.customers[tax_id] = new
        return batch.accept(operation)
    if fields := differences(new, known):
        raise Invalid("record.tax_id", "operations.registered", name=customer_title(known), fields=listed(fields))
    return batch.unchanged.append(operation) if stored else None


def differences(read: CustomerDraft, registered: CustomerDraft) -> list[str]:
    """The labels of the fields that a source gives otherwise than the platform."""
    return sorted(map(field_label, differing(read, registered)))


def differing(read: CustomerDraft, registered: CustomerDraft) -> list[str]:
    return [
        name
        for name in _PATHS.values()
        if getattr(read, name) and words(str(getattr(read, name))) != words(str(getattr(registered, name)))
    ]


@prepare.register
def _update(operation: UpdateCustomer, batch: Batch) -> None:
    customer = batch.customer(operation.customer)
    operation.customer = customer.tax_id or ""
    if customer.missing:
        fields = listed(map(field_label, customer.missing))
        raise Invalid("customer", "customer.incomplete", name=customer_title(customer), fields=fields)
    operation.values = {_path(name): value for name, value in operation.values.items()}
    if before := set_values(batch, customer, operation.values):
        batch.accept(operation, before=before)
    else:
        batch.unchanged.append(operation)


def _path(name: str) -> str:
    if name == "tax_id":
        raise Invalid("set.tax_id", "customer.cnpj_is_fixed")
    if not (path := next((path for path in (name, f"address.{name}") if path in _PATHS), None)):
        raise Invalid(f"set.{name}", "common.no_such_field")
    return path


def set_values(batch: Batch, customer: CustomerDraft, values: Mapping[str, JsonValue]) -> dict[str, JsonValue]:
    """Changes the customer in the batch, and returns the values that it replaced."""
    old = customer.model_dump(mode="json", include={"tax_id", *_PATHS.values()})
    given = {_PATHS[path]: value for path, value in values.items()}
    if isinstance(given.get("emails"), str):
        given["emails"] = [given["emails"]]
    try:
        changed = CustomerDraft.model_validate(old | given)
    except ValidationError as error:
        problem = problem_in(error)
        problem.field = f"set.{problem.field}"
        raise problem from None
    if changed.missing:
        raise Missing(f"set.{changed.missing[0]}", "operations.required")
    before = {path: old[_PATHS[path]] for path in values if getattr(changed, _PATHS[path]) != old[_PATHS[path]]}
    if before:
        batch.customers[customer.tax_id or ""] = changed
    return before

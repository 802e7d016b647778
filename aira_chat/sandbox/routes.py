"""The sandbox's routes: Aira's own, and those that its documentation lacks, such as plans, lists and charges."""

import uuid
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from pydantic import BaseModel, TypeAdapter
from sqlalchemy import ColumnElement, Connection, Row, Select, Table, delete, insert, select, update

from aira_chat.language.words import words
from aira_chat.messages import say
from aira_chat.pricing.falls import falling_totals
from aira_chat.sandbox import wire
from aira_chat.schemas.records import Extra, Plan
from aira_chat.store.database import upsert
from aira_chat.store.tables import sandbox_contracts as contracts
from aira_chat.store.tables import sandbox_customers as customers
from aira_chat.store.tables import sandbox_extras as extras
from aira_chat.store.tables import sandbox_meters as meters
from aira_chat.store.tables import sandbox_plans as plans

Json = dict[str, Any]
_EXTRA: TypeAdapter[Extra] = TypeAdapter(Extra)


class Problem(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


@dataclass(frozen=True)
class Call:
    """One request, inside its transaction. `id` is the last part of the path, on the routes that take one."""

    connection: Connection
    id: str
    query: dict[str, str]
    body: bytes

    def one(self, table: Table, condition: ColumnElement[bool], status: int = 404) -> Row[Any]:
        row = self.connection.execute(select(table).where(condition)).first()
        if row is None:
            raise Problem(status, say("sandbox.not_found", what=table.name.removeprefix("sandbox_")))
        return row

    def page(self, query: Select[Any]) -> Json:
        page = wire.Page.model_validate(self.query)
        items = self.connection.scalars(query.offset(page.offset).limit(page.limit + 1)).all()
        return {"items": items[: page.limit], "hasMore": len(items) > page.limit}


def _dump(model: BaseModel) -> Json:
    return model.model_dump(mode="json", by_alias=True)


def _new_id() -> str:
    return str(uuid.uuid4())


def _customer_row(customer: Json, entity: wire.LegalEntity | None) -> Json:
    """The customer's payment account comes along in the same body, which spares the client a request."""
    accounts, names = [], [customer["name"], customer["externalId"]]
    if entity:
        id = str(uuid.uuid5(uuid.UUID(customer["id"]), "payment account"))
        accounts = [{"id": id, "customerId": customer["id"], "archivedAt": None, "legalEntity": _dump(entity)}]
        names += [entity.business_name, entity.trade_name or "", entity.tax_id]
    return {
        "id": customer["id"],
        "external_id": customer["externalId"],
        "tax_id": entity.tax_id if entity else None,
        "search": " ".join(words(" ".join(names))),
        "body": customer | {"paymentAccounts": accounts},
    }


def create_customer(call: Call) -> Any:
    new = wire.NewCustomer.model_validate_json(call.body)
    customer = new.model_dump(by_alias=True, exclude={"payment_account"})
    row = _customer_row(customer | {"id": _new_id(), "parentCustomerId": None, "archivedAt": None}, new.payment_account)
    call.connection.execute(insert(customers), row)
    return row["body"]


def change_customer(call: Call) -> Any:
    changed = wire.ChangedCustomer.model_validate_json(call.body)
    before = call.one(customers, customers.c.id == call.id)
    if before.tax_id not in (None, changed.payment_account.tax_id):
        raise Problem(422, say("sandbox.tax_id_fixed"))
    row = _customer_row(before.body | {"name": changed.name}, changed.payment_account)
    call.connection.execute(update(customers).where(customers.c.id == call.id), row)
    return row["body"]


def get_customer(call: Call) -> Any:
    return call.one(customers, customers.c.id == call.id).body


def get_customer_by_external_id(call: Call) -> Any:
    return call.one(customers, customers.c.external_id == call.id).body


def get_customer_by_tax_id(call: Call) -> Any:
    return call.one(customers, customers.c.tax_id == call.id).body


def list_customers(call: Call) -> Any:
    wanted = [customers.c.search.contains(word) for word in words(call.query.get("search", ""))[:20]]
    return call.page(select(customers.c.body).where(*wanted).order_by(customers.c.number))


def list_payment_accounts(call: Call) -> Any:
    customer = call.one(customers, customers.c.id == call.query.get("customerId", ""))
    return {"items": customer.body["paymentAccounts"]}


def list_resources(call: Call) -> Any:
    return call.page(select(meters.c.body).order_by(meters.c.number))


def create_plan(call: Call) -> Any:
    """Its new meters are made in the same transaction."""
    plan = Plan.model_validate_json(call.body)
    if refusals := [finding.message for finding in falling_totals(plan) if finding.severity == "error"]:
        raise Problem(422, " ".join(refusals))
    body = {"id": _new_id(), **_dump(plan)}
    row = {"id": body["id"], "name": wire.plan_key(plan.name), "based_on": plan.based_on, "body": body}
    call.connection.execute(insert(plans), row)
    for charge in sorted(plan.charges, key=lambda charge: charge.meter):  # One order, so two plans cannot deadlock.
        aggregation = "last_during_period" if charge.aggregation == "last" else charge.aggregation
        meter = {"id": _new_id(), "code": charge.meter, "name": charge.metric, "aggregation": aggregation}
        create = upsert(call.connection.engine, meters).on_conflict_do_nothing()
        call.connection.execute(create, {"code": charge.meter, "body": meter})
    return body


def get_plan(call: Call) -> Any:
    return call.one(plans, plans.c.id == call.id).body


def list_plans(call: Call) -> Any:
    wanted = [plans.c.name == wire.plan_key(call.query["name"])] if "name" in call.query else []
    wanted += [plans.c.based_on.is_(None)] if "catalogue" in call.query else []
    return call.page(select(plans.c.body).where(*wanted).order_by(plans.c.number))


def _contract_row(call: Call, id: str, customer: Row[Any], terms: wire.SandboxTerms) -> Json:
    plan = call.one(plans, plans.c.id == terms.plan_ids[0], 422)
    if terms.replaces:
        call.one(contracts, (contracts.c.id == terms.replaces) & (contracts.c.customer == customer.id), 422)
    if terms.billed_to:
        call.one(customers, customers.c.tax_id == terms.billed_to, 422)
    contract = terms.model_dump(mode="json", by_alias=True, exclude={"plan_ids"})
    contract |= {"id": id, "status": "active", "plans": [{"id": plan.id, "name": plan.body["name"]}]}
    body = {
        "contract": contract,
        "customer": {"id": customer.id, "externalId": customer.external_id},
        "paymentAccount": {"id": customer.body["paymentAccounts"][0]["id"], "taxId": customer.tax_id},
    }
    row = {"id": id, "customer": customer.id, "plan": plan.id, "start_date": contract["startDate"], "body": body}
    return row | {"deal": terms.deal or "", "billed_to": terms.billed_to}


def create_contract(call: Call) -> Any:
    new = wire.NewContract.model_validate_json(call.body)
    customer = call.one(customers, customers.c.id == new.customer_id, 422)
    if new.payment_account_id not in (account["id"] for account in customer.body["paymentAccounts"]):
        raise Problem(422, say("sandbox.not_found", what="payment-accounts"))
    row = _contract_row(call, _new_id(), customer, new.contract)
    call.connection.execute(insert(contracts), row)
    return row["body"]


def change_contract(call: Call) -> Any:
    changed = wire.ChangedContract.model_validate_json(call.body)
    customer = call.one(customers, customers.c.id == call.one(contracts, contracts.c.id == call.id).customer)
    row = _contract_row(call, call.id, customer, changed.contract)
    call.connection.execute(update(contracts).where(contracts.c.id == call.id), row)
    return row["body"]


def get_contract(call: Call) -> Any:
    return call.one(contracts, contracts.c.id == call.id).body


def list_contracts(call: Call) -> Any:
    wanted = [customers.c.tax_id == call.query["taxId"]] if "taxId" in call.query else []
    wanted += [contracts.c.billed_to == call.query["billedTo"]] if "billedTo" in call.query else []
    return call.page(select(contracts.c.body).join(customers).where(*wanted).order_by(contracts.c.number))


def _void(table: Table, call: Call) -> Any:
    body = call.one(table, table.c.id == call.id).body
    call.connection.execute(delete(table).where(table.c.id == call.id))
    return body


def _extra_row(call: Call, id: str) -> Json:
    extra = _EXTRA.validate_json(call.body)
    call.one(customers, customers.c.tax_id == extra.tax_id, 422)
    return {"id": id, "tax_id": extra.tax_id, "key": extra.key, "body": {"id": id, **_dump(extra)}}


def create_extra(call: Call) -> Any:
    call.connection.execute(insert(extras), row := _extra_row(call, _new_id()))
    return row["body"]


def change_extra(call: Call) -> Any:
    row = _extra_row(call, call.one(extras, extras.c.id == call.id).id)
    call.connection.execute(update(extras).where(extras.c.id == call.id), row)
    return row["body"]


def get_extra(call: Call) -> Any:
    return call.one(extras, extras.c.id == call.id).body


def list_extras(call: Call) -> Any:
    wanted = [extras.c.tax_id == call.query["taxId"]] if "taxId" in call.query else []
    return call.page(select(extras.c.body).where(*wanted).order_by(extras.c.number))


ROUTES: dict[str, dict[str, Callable[[Call], Any]]] = {
    "/v1/customers/": {"GET": list_customers, "POST": create_customer},
    "/v1/customers/{id}": {"GET": get_customer, "PUT": change_customer},
    "/v1/customers/by-external-id/{id}": {"GET": get_customer_by_external_id},
    "/v1/customers/by-tax-id/{id}": {"GET": get_customer_by_tax_id},
    "/v1/payment-accounts/by-customer": {"GET": list_payment_accounts},
    "/v1/resources/": {"GET": list_resources},
    "/v1/plans/": {"GET": list_plans, "POST": create_plan},
    "/v1/plans/{id}": {"GET": get_plan},
    "/v1/contracts/": {"GET": list_contracts, "POST": create_contract},
    "/v1/contracts/{id}": {"GET": get_contract, "PUT": change_contract, "DELETE": partial(_void, contracts)},
    "/v1/extras/": {"GET": list_extras, "POST": create_extra},
    "/v1/extras/{id}": {"GET": get_extra, "PUT": change_extra, "DELETE": partial(_void, extras)},
}

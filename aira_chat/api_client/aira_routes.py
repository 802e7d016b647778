"""The routes that hosted Aira and the sandbox share: customers, payment accounts, resources and contracts."""

from abc import abstractmethod
from collections.abc import Iterator
from itertools import islice
from typing import Any

from pydantic import BaseModel
from pydantic.alias_generators import to_camel

from aira_chat.api_client.common import Client, customer_draft, first_cnpj, placeholder, search_term
from aira_chat.api_client.http import Refused, segment, understood
from aira_chat.api_client.platform import Held, Json, Listing, Stored
from aira_chat.errors import PlatformError
from aira_chat.language.brazil import bare_cnpj, format_tax_id, is_cpf
from aira_chat.language.words import slug
from aira_chat.messages import say
from aira_chat.progress import report
from aira_chat.sandbox import wire
from aira_chat.schemas.drafts import CustomerDraft
from aira_chat.schemas.evidence import Finding
from aira_chat.schemas.fields import Kind
from aira_chat.schemas.proposal import Payload, Write
from aira_chat.schemas.records import Address, Contract, Customer, Meter, Plan

PAGE = 100
SEARCH_RESULTS = 20
_ADDRESS = {name: wire.LegalEntity.model_fields[name].alias or name for name in Address.model_fields}


class AiraRoutes(Client):
    @abstractmethod
    def _customer_by_tax_id(self, tax_id: str, name: str | None) -> Json | None: ...

    @abstractmethod
    def find_plan(self, name: str) -> Stored[Plan] | None: ...

    @abstractmethod
    def _plan(self, id: str) -> Stored[Plan] | None: ...

    @abstractmethod
    def _terms(self, contract: Contract, plan_id: str) -> Json: ...

    @understood()
    def find_customer(self, tax_id: str, name: str | None = None) -> Stored[CustomerDraft] | None:
        found = self._customer_by_tax_id(tax_id, name)
        return self._customer(found, tax_id) if found else None

    @understood()
    def search_customers(self, text: str) -> list[Stored[CustomerDraft]]:
        if tax_id := first_cnpj(text):
            return [found] if (found := self.find_customer(tax_id)) else []
        matches = self._pages("/v1/customers/", search=search_term(text))
        return [self._customer(each) for each in islice(matches, SEARCH_RESULTS)]

    @understood()
    def customers(self) -> Listing[CustomerDraft]:
        return Listing([self._customer(each) for each in self._pages("/v1/customers/")])

    @understood()
    def meters(self) -> list[Meter]:
        return [_meter(each) for each in self._pages("/v1/resources/") if not each.get("archivedAt")]

    @understood()
    def read(self, kind: Kind, id: str) -> Stored[Held] | None:
        if kind == "plan":
            return self._plan(id)
        found = self._api.find(f"/v1/{kind}s/{segment(id)}")
        return (self._customer if kind == "customer" else self._contract)(found) if found else None

    def payloads(self, write: Write) -> list[Payload]:
        record = write.after
        if isinstance(record, Plan):
            return [Payload(method="POST", path="/v1/plans/", body=record.model_dump(mode="json"))]
        if isinstance(record, Customer):
            return [_customer_payload(write, record)]
        assert isinstance(record, Contract), "`check` refuses the other kinds"
        if write.follows is not None:
            record = record.model_copy(update={"replaces": placeholder("contract")})
        terms = self._terms(record, placeholder("plan"))
        return [_contract_payload(write, terms, placeholder("customer"), placeholder("payment-account"))]

    @understood()
    def requests(self, write: Write) -> list[Payload]:
        contract = write.after
        if not isinstance(contract, Contract):
            return self.payloads(write)
        if write.action != "create":
            return [_contract_payload(write, self._changed_terms(write, contract))]
        customer = self._customer_by_tax_id(contract.tax_id, None)
        if not customer:
            raise Refused(say("platform.no_customer", tax_id=format_tax_id(contract.tax_id)))
        account = _account_of(self._accounts(customer), contract.tax_id)
        if not account or account.get("archivedAt"):
            raise Refused(say("platform.no_account", tax_id=format_tax_id(contract.tax_id)))
        terms = self._terms(contract, self._plan_id(contract.plan))
        return [_contract_payload(write, terms, customer["id"], account["id"])]

    @understood()
    def send(self, write: Write, requests: list[Payload], answers: list[Any]) -> str:
        answers.append(answer := self._api.send(requests[0]))
        id: str = answer.get("contract", answer)["id"]
        return id

    def _changed_terms(self, write: Write, contract: Contract) -> Json:
        return self._terms(contract, self._plan_id(contract.plan))

    def _plan_id(self, name: str) -> str:
        if not (plan := self.find_plan(name)):
            raise Refused(say("platform.no_plan", name=name))
        return plan.id

    def _pages(self, path: str, **query: str) -> Iterator[Json]:
        """The documentation shows both `{items, hasMore}` and a bare array."""
        offset, last = 0, None
        while True:
            answer = self._api.get(path, offset=offset, limit=PAGE, **query)
            page = answer if isinstance(answer, dict) else {"items": answer}
            if page["items"] == last:
                raise PlatformError(say("platform.endless_pages"))
            last = page["items"]
            yield from map(dict, last)  # Copies: callers change them, which would hide a repeated page.
            if not last or not page.get("hasMore", len(last) == PAGE):
                return
            offset += len(last)
            report(say("platform.listing", count=offset))

    def _accounts(self, customer: Json) -> list[Json]:
        """Those in use come first. Each is made flat, whichever generation of the API it came from."""
        if "paymentAccounts" not in customer:
            query = {"customerId": customer["id"], "includeArchived": "true"}
            customer["paymentAccounts"] = self._api.get("/v1/payment-accounts/by-customer", **query)["items"]
        return sorted(map(_flat, customer["paymentAccounts"]), key=lambda account: bool(account.get("archivedAt")))

    def _customer(self, customer: Json, tax_id: str | None = None) -> Stored[CustomerDraft]:
        accounts = self._accounts(customer)
        tax_id = tax_id or first_cnpj(customer["externalId"])
        account = _account_of(accounts, tax_id) or next(iter(accounts), {})
        draft = customer_draft(
            {
                "tax_id": account.get("taxId") or tax_id,
                "legal_name": account.get("businessName") or customer["name"],
                "trade_name": account.get("tradeName"),
                "emails": account.get("emails") or list(filter(None, [account.get("email")])),
                **{name: account.get(alias) for name, alias in _ADDRESS.items()},
                "country": wire.country_code(account.get("country")),
            }
        )
        if customer.get("archivedAt"):
            draft.findings.append(Finding.of("warning", "platform.archived"))
        return Stored(customer["id"], draft)

    def _contract(self, answer: Json) -> Stored[Contract]:
        terms, payment = answer["contract"], answer["contract"].get("paymentSettings") or {}
        account, index = _flat(answer.get("paymentAccount") or {}), terms.get("rateAdjustmentIndex")
        contract = {
            "tax_id": first_cnpj(account.get("taxId"), answer["customer"].get("externalId")) or account.get("taxId"),
            "plan": terms["plans"][0]["name"],
            "start_date": terms["startDate"],
            "end_date": terms.get("endDate"),
            "due_day": payment.get("scheduledPaymentDay"),
            "due_days": payment.get("dueOffsetDays"),
            "adjustment_index": None if index == "none" else index,
            **{name: value for name in wire.SANDBOX_TERMS if (value := terms.get(to_camel(name)))},
        }
        return Stored(terms["id"], Contract.model_validate(contract))


def body_of(model: BaseModel) -> Json:
    return model.model_dump(mode="json", by_alias=True, exclude_unset=True, exclude_none=True)


def terms_of(contract: Contract, plan_id: str) -> wire.Terms:
    payment = wire.PaymentSettings(scheduled_payment_day=contract.due_day, due_offset_days=contract.due_days)
    return wire.Terms(
        start_date=contract.start_date, end_date=contract.end_date, plan_ids=[plan_id], payment_settings=payment
    )


def _customer_payload(write: Write, customer: Customer) -> Payload:
    at_home = customer.address.country == "BR"
    entity = wire.LegalEntity(
        business_name=customer.legal_name,
        tax_id_type="foreign" if not at_home else "cpf" if is_cpf(customer.tax_id) else "cnpj",
        country="Brasil" if at_home else customer.address.country,
        **customer.model_dump(include={"tax_id", "trade_name", "emails"}),
        **customer.address.model_dump(exclude={"country"}),
    )
    if write.action == "create":
        new = wire.NewCustomer(external_id=customer.tax_id, name=customer.legal_name, payment_account=entity)
        return Payload(method="POST", path="/v1/customers/", body=body_of(new))
    changed = wire.ChangedCustomer(name=customer.legal_name, payment_account=entity)
    return Payload(method="PUT", path=f"/v1/customers/{segment(write.record_id or '')}", body=body_of(changed))


def _contract_payload(write: Write, terms: Json, customer_id: str = "", account_id: str = "") -> Payload:
    if write.action == "create":
        body: Json = {"customerId": customer_id, "paymentAccountId": account_id, "contract": terms}
        return Payload(method="POST", path="/v1/contracts/", body=body)
    return Payload(method="PUT", path=f"/v1/contracts/{segment(write.record_id or '')}", body={"contract": terms})


def _flat(account: Json) -> Json:
    entity = account.get("legalEntity") or account
    return {**entity, **(entity.get("address") or {}), "id": account.get("id"), "archivedAt": account.get("archivedAt")}


def _account_of(accounts: list[Json], tax_id: str | None) -> Json | None:
    return next((account for account in accounts if tax_id and bare_cnpj(account.get("taxId") or "") == tax_id), None)


def _meter(resource: Json) -> Meter:
    aggregation = resource["aggregation"].removesuffix("_during_period")
    code = resource.get("code") or slug(resource["name"]) or resource["id"]
    return Meter(code=code, name=resource["name"], aggregation=aggregation)

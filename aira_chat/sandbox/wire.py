"""Request bodies of Aira's API, and the sandbox's additions. The client builds them; the sandbox checks them."""

from datetime import date
from typing import Annotated, Literal, Self

from pydantic import ConfigDict, Field, StringConstraints, model_validator
from pydantic.alias_generators import to_camel

from aira_chat.language.words import fold
from aira_chat.messages import say
from aira_chat.schemas.fields import DayOfMonth, Days, Email, Name, Schema, TaxId
from aira_chat.schemas.records import Address, Customer

CustomFields = dict[str, str | list[str]]


def plan_key(name: str) -> str:
    """Names that differ only in case, accents or spacing name the same plan."""
    return " ".join(fold(name).split())


def country_code(country: str | None) -> str:
    """Aira writes Brazil's name out."""
    return "BR" if not country or fold(country) in ("brasil", "brazil") else country


class Body(Schema):
    model_config = ConfigDict(alias_generator=to_camel, populate_by_name=True)


class LegalEntity(Body):
    business_name: Name
    trade_name: Name | None = None
    tax_id: TaxId
    tax_id_type: Literal["cnpj", "cpf", "foreign"]
    emails: list[Email] = Field(min_length=1)
    zip_code: Name | None = None
    street: Name
    number: Name
    complement: Name | None = None
    neighborhood: Name | None = None
    city: Name
    state: Name | None = None
    country: Name

    @model_validator(mode="after")
    def _check_as_a_customer(self) -> Self:
        address = self.model_dump(include=set(Address.model_fields)) | {"country": country_code(self.country)}
        Customer(tax_id=self.tax_id, legal_name=self.business_name, emails=self.emails, address=Address(**address))
        return self


class NewCustomer(Body):
    external_id: Annotated[str, StringConstraints(pattern=r"^[a-zA-Z0-9_-]+$", max_length=255)]
    name: Name
    type: Literal["individual", "organization"] = "individual"
    custom_fields: CustomFields = {}
    payment_account: LegalEntity | None = None


class PaymentSettings(Body):
    scheduled_payment_day: DayOfMonth | None = None
    due_offset_days: Days | None = None


class Terms(Body):
    start_date: date
    end_date: date | None = None
    plan_ids: list[Name] = Field(min_length=1, max_length=1)
    payment_settings: PaymentSettings = PaymentSettings()
    billing_end_day: DayOfMonth | None = None
    custom_fields: CustomFields = {}

    @model_validator(mode="after")
    def _check_dates(self) -> Self:
        if self.end_date and self.end_date < self.start_date:
            raise ValueError(say("common.contract_dates"))
        return self


class SandboxTerms(Terms):
    rate_adjustment_index: Name | None = None
    renews_on: date | None = None
    replaces: Name | None = None
    deal: Name | None = None
    paused: bool = False
    billed_to: TaxId | None = None
    in_advance: bool = False
    purchase_order: Name | None = None
    lock_in_until: date | None = None


# A contract's fields that only the sandbox has a place for.
SANDBOX_TERMS = SandboxTerms.model_fields.keys() - Terms.model_fields.keys() - {"rate_adjustment_index"}


class NewContract(Body):
    customer_id: Name
    payment_account_id: Name
    contract: SandboxTerms


class ChangedContract(Body):
    contract: SandboxTerms


class ChangedCustomer(Body):
    name: Name
    payment_account: LegalEntity


class Page(Body):
    """The query of a list. Each route has its own filters besides."""

    model_config = ConfigDict(extra="ignore")

    offset: int = Field(0, ge=0, lt=2**31)
    limit: int = Field(100, ge=1, le=100)

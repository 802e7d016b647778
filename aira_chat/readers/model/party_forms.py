"""The forms in which a model reports a customer. Docstrings and descriptions here are shown to the model."""

from typing import Literal

from pydantic import Field

from aira_chat.readers.model.forms import Form


class Party(Form):
    role_quote: str = Field(description="a few consecutive words of the source that show this company's role")
    legal_name: str | None = Field(None, description="razão social")
    trade_name: str | None = Field(None, description="nome fantasia")
    tax_id: str | None = Field(None, description="CNPJ; the CPF of a customer who is a person; abroad, the tax number")
    country: str | None = Field(None, description="ISO code, such as US, only when the address is outside Brazil")
    emails: list[str] = []
    street: str | None = Field(None, description="with its type, as written: Rua, Av.")
    number: str | None = Field(None, description="the street number, s/n, or the km or quadra and lote in its place")
    complement: str | None = None
    neighborhood: str | None = None
    city: str | None = None
    state: str | None = None
    zip_code: str | None = Field(None, description="CEP")


class CustomerRecord(Form):
    reasoning: str = Field(description="one sentence: who pays whom")
    customer: Party | None = None


class ListedParty(Party):
    role: Literal["customer", "provider", "bank", "partner", "other", "unknown"]


class PartyList(Form):
    parties: list[ListedParty]

"""Records and proposals for the tests to write."""

from datetime import date
from itertools import count

from stdnum.br import cnpj

from aira_chat.schemas.proposal import FileRef, Proposal, Write
from aira_chat.schemas.records import Contract, Customer, Plan

TAX_ID = "11222333000181"
YEAR = date.today().year + 1  # Lago refuses an end in the past.
SOURCE = FileRef(id="ab" * 32, name="contrato.pdf")
_revisions = count(1)


def tax_id(number):
    root = f"{number + 20_000_000}0001"
    return root + cnpj.calc_check_digits(root)


def customer(**changes):
    address = {
        "zip_code": "30130010",
        "street": "Avenida Afonso Pena",
        "number": "120",
        "complement": "Bloco B, sala 5",
        "neighborhood": "Centro",
        "city": "Belo Horizonte",
        "state": "MG",
    }
    fields = {"tax_id": TAX_ID, "legal_name": "Padaria São João Ltda.", "trade_name": "Pão Quente", "address": address}
    return Customer.model_validate(fields | {"emails": ["contas@paoquente.example"]} | changes)


def plan(**changes):
    tiers = [{"up_to": "900", "unit_price": "0.35"}, {"unit_price": "0.25"}]
    charge = {"metric": "Consultas de CPF", "included": "100", "tiers": tiers}
    return Plan.model_validate({"name": "Corporativo", "fixed_fee": "490", "charges": [charge]} | changes)


def contract(**changes):
    return Contract.model_validate({"tax_id": TAX_ID, "plan": "Corporativo", "start_date": f"{YEAR}-02-01"} | changes)


def create(record, **more):
    return Write(action="create", kind=type(record).__name__.lower(), after=record, **more)


def change(record_id, before, action="update", **changes):
    after = before.model_validate(before.model_dump() | changes)
    return Write(action=action, kind=type(before).__name__.lower(), before=before, after=after, record_id=record_id)


def propose(platform, *writes, thread="t1"):
    writes = [write if isinstance(write, Write) else create(write) for write in writes]
    writes = [write.model_copy(update={"payloads": platform.payloads(write)}) for write in writes]
    return Proposal.of(thread, next(_revisions), platform.name, writes, files=[SOURCE])


def results(outcomes):
    return [outcome.outcome for outcome in outcomes]

"""A billing desk for tests: operations in, invoices out, on the real store and platform client."""

from datetime import date
from itertools import count

from aira_chat.operations.approval import carry_out
from aira_chat.operations.batch import Batch
from aira_chat.operations.book import Book
from aira_chat.operations.problems import parse_operation
from aira_chat.operations.proposing import changes_of, proposal_of
from aira_chat.operations.statements import customer_invoices

CEDRO, IPE, BRANCH = "11222333000181", "45723174000110", "11222333000262"
_revisions = count(1)


def customer(tax_id=CEDRO, name="Cedro Alto Logística Ltda", **address):
    place = {"zip_code": "13010050", "street": "Rua das Acácias", "number": "120", "city": "Campinas", "state": "SP"}
    record = {"tax_id": tax_id, "legal_name": name, "emails": ["contas@cliente.example"], "address": place | address}
    return {"op": "register_customer", "record": record}


def plan(name="Pro", fee="1000", price="2", included="100", **more):
    charges = [{"metric": "Consultas", "included": included, "tiers": [{"unit_price": price}]}] if price else []
    return {"op": "create_plan", "record": {"name": name, "fixed_fee": fee, "charges": charges, **more}}


def deal(tax_id=CEDRO, plan="Pro", start="2040-01-01", **terms):
    return {"op": "start_deal", "customer": tax_id, "plan": plan, "start_date": start, **terms}


def op(name, start=None, customer=CEDRO, **fields):
    return {"op": name, "customer": customer, **({"from": start} if start else {}), **fields}


class Desk:
    def __init__(self, context):
        self.context, self.platform = context, context.platform

    def changes(self, *operations):
        batch = Batch(Book(self.context))
        for fields in operations:
            batch.add(parse_operation(fields))
        return changes_of(batch)

    def propose(self, *operations):
        changes = self.changes(*operations)
        assert not changes.refusals, changes.refusals
        return proposal_of(changes, "t1", next(_revisions), [])

    def approve(self, proposal):
        outcomes = carry_out(proposal, "ana", self.context)
        return outcomes if outcomes is None else [each.outcome for each in outcomes]

    def do(self, *operations):
        proposal = self.propose(*operations)
        assert self.approve(proposal) == ["written"] * len(proposal.writes)
        return proposal

    def invoices(self, first="2040-01", last="2040-06", tax_id=CEDRO, **usage):
        return customer_invoices(Book(self.context), tax_id, first, last, usage)

    def totals(self, *months, **options):
        """As one string, with no cents where they are zero: "1000 500.50 0"."""
        return " ".join(str(each.total).removesuffix(".00") for each in self.invoices(*months, **options))

    def report(self, on="2040-02-15"):
        return list(Book(self.context).report(date.fromisoformat(on)))

    def contracts(self, tax_id=CEDRO):
        return sorted((each.record for each in self.platform.contracts(tax_id).items), key=lambda c: c.start_date)

    def spans(self, tax_id=CEDRO):
        return [(str(each.start_date), each.end_date and str(each.end_date)) for each in self.contracts(tax_id)]


def codes(proposal):
    return {finding.code for finding in proposal.findings}

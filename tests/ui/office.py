"""Sets a test's scene by operations, on the data that the app serves."""

from itertools import count
from uuid import uuid4

from stdnum.br import cnpj

from tests.operations.desk import customer, deal, plan

_numbers = count(70_000_001)


def new_tax_id():
    root = f"{next(_numbers)}0001"
    return root + cnpj.calc_check_digits(root)


class Office:
    def __init__(self, assistant, actor=None):
        self.assistant, self.context, self.actor = assistant, assistant.context, actor

    def propose(self, *operations):
        reply = self.assistant.propose(uuid4().hex, operations, actor=self.actor)
        assert reply.proposal, reply.reply
        return reply.proposal

    def do(self, *operations):
        proposal = self.propose(*operations)
        reply = self.assistant.approve(proposal.thread, proposal.id, actor=self.actor)
        assert reply.state == "idle", reply.reply
        return proposal

    def say(self, text, *files, thread=None):
        """Gives the conversation's id."""
        self.assistant.send(thread := thread or uuid4().hex, text, files, actor=self.actor)
        return thread

    def sign(self, name, **terms):
        """A customer on a plan of the same name: R$ 1.000 a month from 2040, and R$ 2 a query past 100."""
        tax_id = new_tax_id()
        self.do(customer(tax_id, f"{name} Ltda"), plan(name), deal(tax_id, name, **terms))
        return tax_id

    def totals(self, tax_id, first="2040-01", last="2040-06", **usage):
        invoices = self.assistant.invoices(tax_id, first, last, usage)
        return " ".join(str(each.total).removesuffix(".00") for each in invoices)

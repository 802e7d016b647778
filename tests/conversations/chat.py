"""An operator at the real assistant, and the invented companies that the conversation tests use."""

from datetime import date
from decimal import Decimal
from pathlib import Path

from aira_chat.pricing.rating import rate

FILES = Path(__file__).parents[2] / "fixtures" / "conversations"

# Dates are years ahead, so that no test starts to warn of a start in the past.
YEAR = date.today().year + 2

CEDRO = "11222333000181"
CEDRO_TEXT = (
    "cadastra o cliente Cedro Alto Logística Ltda, CNPJ 11.222.333/0001-81, contas@cedroalto.example, "
    "Rua das Acácias, 120, Centro, Campinas/SP, CEP 13010-050"
)
IPE = "45723174000110"
IPE_TEXT = (
    "cadastra o cliente Ipê Roxo Farmácias Ltda, CNPJ 45.723.174/0001-10, nf@iperoxo.example, "
    "Avenida Brasil, 900, Centro, Maringá/PR, CEP 87013-000"
)
BASIC_TEXT = "cria o plano Básico: R$ 400 por mês com 1.000 pedidos inclusos e R$ 0,50 por pedido excedente"


def contract(
    prices,
    term=f"Este contrato vigora de 01/02/{YEAR} a 31/01/{YEAR + 2}.",
    name="contrato.txt",
    cnpj="11.222.333/0001-81",
):
    text = f"""CONTRATO DE PRESTAÇÃO DE SERVIÇOS
CONTRATADA: Farol Sistemas S.A., CNPJ 34.028.316/0001-03, com sede na Rua Alfa, 1, Recife/PE, CEP 50010-000.
CONTRATANTE: Cedro Alto Logística Ltda, CNPJ {cnpj}, com sede na Rua das Acácias, 120, Centro, Campinas/SP,
CEP 13010-050, e-mail contas@cedroalto.example.
CLÁUSULA 1ª. {prices}
CLÁUSULA 2ª. As faturas vencem todo dia 10. Os preços serão reajustados anualmente pelo IPCA.
CLÁUSULA 3ª. {term}
"""
    return name, text.encode()


def amendment(clause):
    text = f"""PRIMEIRO TERMO ADITIVO
Farol Sistemas S.A., CNPJ 34.028.316/0001-03, doravante CONTRATADA, e Cedro Alto Logística Ltda,
CNPJ 11.222.333/0001-81, doravante CONTRATANTE, ajustam o seguinte.
1. {clause}
2. Permanecem inalteradas as demais cláusulas.
"""
    return "aditivo.txt", text.encode()


class Chat:
    def __init__(self, assistant, context, thread="t1", actor="ana"):
        self.assistant, self.context, self.thread, self.actor = assistant, context, thread, actor
        self.last = None

    def elsewhere(self, thread="t2", actor="bia"):
        return Chat(self.assistant, self.context, thread, actor)

    def say(self, text="", *files):
        self.last = self.assistant.send(self.thread, text, files, actor=self.actor)
        return self.last

    def propose(self, *operations):
        self.last = self.assistant.propose(self.thread, operations, actor=self.actor)
        return self.last

    def do(self, *operations):
        """Sets a test up by operations, so that it does not also test the commands."""
        self.propose(*operations)
        assert self.approve().state == "idle", self.last.reply
        return self

    def approve(self, proposal=None):
        assert proposal or self.last.proposal, self.last.reply
        self.last = self.assistant.approve(self.thread, (proposal or self.last.proposal).id, actor=self.actor)
        return self.last

    def edit(self, rows):
        self.last = self.assistant.edit(self.thread, self.last.proposal.id, rows, actor=self.actor)
        return self.last

    def register(self, text="", *files):
        self.say(text, *files)
        done = self.approve()
        assert done.state == "idle", done.reply
        return done

    def finding(self, code):
        assert self.last.proposal, self.last.reply
        return next(finding for finding in self.last.proposal.findings if finding.code == code)

    @property
    def writes(self):
        assert self.last.proposal, self.last.reply
        return [(write.action, write.kind) for write in self.last.proposal.writes]

    @property
    def operations(self):
        """The proposal's, without their ids."""
        assert self.last.proposal, self.last.reply
        return [
            {name: value for name, value in each.as_json().items() if name not in ("id", "deal")}
            for each in self.last.proposal.operations
        ]

    @property
    def not_applied(self):
        return [each.quote for each in (self.last.proposal or self.last).not_applied]

    def totals(self, first, last, tax_id=CEDRO, **usage):
        """As one string, with no cents where they are zero: "1000 500.50 0"."""
        invoices = self.assistant.invoices(tax_id, first, last, usage)
        return " ".join(str(each.total).removesuffix(".00") for each in invoices)

    @property
    def customers(self):
        return {stored.record.tax_id: stored.record for stored in self.context.platform.customers().items}

    @property
    def plans(self):
        return {stored.record.name: stored.record for stored in self.context.platform.plans().items}

    @property
    def contracts(self):
        return sorted((stored.record for stored in self.context.platform.contracts().items), key=lambda c: c.start_date)

    def bills(self, name, quantity=0):
        plan = self.plans[name]
        return str(rate(plan, dict.fromkeys(plan.metrics, Decimal(quantity))).total)

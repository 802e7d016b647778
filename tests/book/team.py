"""A small book for tests, set up by operations, and an operator who works on it."""

import csv
import io
from datetime import date

import httpx

from aira_chat.api_client.indices import URL
from aira_chat.language.dates import months_after
from tests.conversations.chat import Chat
from tests.operations.desk import customer, deal, op, plan

CEDRO, IPE, BURITI, AROEIRA = "11222333000181", "45723174000110", "60701190000104", "33000167000101"
JATOBA, PEQUI = "15041361000153", "00471825000194"
NAMES = {
    CEDRO: "Cedro Alto Logística Ltda", IPE: "Ipê Roxo Farmácias Ltda", BURITI: "Buriti Alimentos S.A.",
    AROEIRA: "Aroeira Seguros Ltda", JATOBA: "Jatobá Móveis Ltda", PEQUI: "Pequi Turismo Ltda",
}  # fmt: skip
PLANS = [plan("Pro", "1000"), plan("Pro Max", "2000", "1"), plan("Leve", "400")]
BOOK = [
    *PLANS,
    *(customer(*each) for each in NAMES.items()),
    deal(CEDRO, start="2040-03-01", adjustment_index="IPCA"),
    deal(IPE, start="2040-03-15", adjustment_index="IGP-M", prices={"fixed_fee": "900"}),
    deal(BURITI, "Pro Max", "2040-05-01", adjustment_index="IPCA", end_date="2041-06-30"),
    deal(AROEIRA, "Leve", "2040-03-01"),
    deal(JATOBA, start="2040-09-01"),
    op("give_discount", "2040-05-01", BURITI, percent="10", until="2040-07-31"),
]


class Operator(Chat):
    def do(self, *operations):
        self.propose(*operations)
        assert self.approve().state == "idle"

    def propose(self, *operations):
        self.last = self.assistant.propose(self.thread, operations, actor=self.actor)
        return self.last

    def each(self, *fields):
        """Those fields of each proposed operation, by the customer's first name."""
        assert self.last.proposal, self.last.reply
        made = (each.as_json() for each in self.last.proposal.operations if each.op != "register_customer")
        return [(NAMES[each["customer"]].split()[0], *map(each.get, fields)) for each in made]

    def mrr(self, on):
        lines = self.assistant.report(date.fromisoformat(on))
        return {NAMES[line.tax_id].split()[0]: str(line.mrr).removesuffix(".00") for line in lines if line.mrr}

    def file(self, ending):
        return self.assistant.download(next(file for file in self.last.downloads if file.name.endswith(ending)))

    def table(self):
        return list(csv.reader(io.StringIO(self.file(".csv").decode("utf-8-sig")), delimiter=";"))


def publish(router, series, first, rates):
    """Fakes one of Banco Central's series, which has those monthly rates from the month `first` on."""
    months = {months_after(date.fromisoformat(f"{first}-01"), at): rate for at, rate in enumerate(rates)}

    def respond(request):
        since, until = (
            date(*map(int, reversed(request.url.params[name].split("/")))) for name in ("dataInicial", "dataFinal")
        )
        rows = [{"data": f"{day:%d/%m/%Y}", "valor": rate} for day, rate in months.items() if since <= day <= until]
        return httpx.Response(200 if rows else 404, json=rows)

    return router.get(URL.format(series)).mock(side_effect=respond)

"""A team's month, in the sentences of the manual's page on it."""

import re
from datetime import date
from pathlib import Path

from aira_chat import Assistant, Settings
from tests.book.team import BURITI, CEDRO, IPE, publish
from tests.operations.desk import plan
from tests.reconciliation.signing import contract

ANA, BIA = "ana@acme.example", "bia@acme.example"
PAGE = (Path(__file__).parents[1] / "docs" / "month.md").read_text("utf-8")
IMPORT, ADJUST, UNDO, RECONCILE, REPORT = re.findall(r"^\| \d .*`(.+)` \|$", PAGE, re.M)
PLACE = "Rua das Acácias, 120;Campinas/SP;13010-050"
SHEET = f"""Razão social;CNPJ;E-mail;Endereço;Cidade/UF;CEP;Plano;Início;Vencimento;Índice;Mensalidade
Cedro Alto Logística Ltda;11.222.333/0001-81;nf@cedro.example;{PLACE};Pro;01/03/2040;10;IPCA;
Ipê Roxo Farmácias Ltda;45.723.174/0001-10;nf@ipe.example;{PLACE};Pro;01/03/2040;10;IGP-M;R$ 900,00
Buriti Alimentos S.A.;60.701.190/0001-04;nf@buriti.example;{PLACE};Leve;01/05/2040;10;IPCA;
"""


def signed(name, cnpj, fee, start, index):
    prices = f"A mensalidade é de R$ {fee},00 e inclui 100 consultas. Cada consulta excedente custa R$ 2,00."
    _, text = contract(prices, f"Este contrato vigora a partir de {start}, por prazo indeterminado.", cnpj=cnpj)
    return f"{name}.txt", text.replace(b"Cedro Alto", name.encode()).replace(b"IPCA", index.encode())


def test_import_adjust_undo_reconcile_and_mend_each_approved_by_a_second_person(respx_mock):
    publish(respx_mock, 433, "2040-03", ["0.50"] * 12)  # IPCA: 6.17% in the year
    publish(respx_mock, 189, "2040-03", ["1.00"] * 12)  # IGP-M: 12.68%
    contracts = [
        signed("Cedro Alto", "11.222.333/0001-81", "1.000", "01/03/2040", "IPCA"),
        signed("Ipê Roxo", "45.723.174/0001-10", "1.100", "01/03/2040", "IGP-M"),
        signed("Buriti", "60.701.190/0001-04", "400", "01/05/2040", "IPCA"),
    ]
    with Assistant(Settings(approvers=(BIA,), registries=True)) as team:

        def mrr():
            return {line.tax_id: str(line.mrr) for line in team.report(date(2041, 4, 1))}

        def approved(reply):
            before = mrr()
            assert (team.send("month", "sim", actor=ANA).outcomes, mrr()) == ([], before), reply.reply
            (waiting,) = team.to_approve(actor=BIA)
            assert team.approve("month", waiting.proposal.id, actor=BIA).state == "idle"
            return mrr()

        approved(team.propose("month", [plan(), plan("Leve", "400")], actor=ANA))
        imported = approved(team.send("month", IMPORT, [("carteira.csv", SHEET.encode())], actor=ANA))
        assert imported == {CEDRO: "1000.00", IPE: "900.00", BURITI: "400.00"}

        assert approved(team.send("month", ADJUST, actor=ANA)) == imported | {CEDRO: "1061.70", IPE: "1014.12"}
        assert approved(team.send("month", UNDO, actor=ANA)) == imported
        assert {line.adjusts_on for line in team.report()} == {date(2041, 3, 1), date(2041, 5, 1)}

        checked = team.send("month", RECONCILE, contracts, actor=ANA)
        assert "confere: 2; diverge: 1" in checked.reply and "R$ 200,00 a menos por mês" in checked.reply
        assert [file.name for file in team.review("month", checked.proposal.id, actor=BIA).proposal.files] == [
            "Ipê Roxo.txt"
        ]
        assert approved(checked) == imported | {IPE: "1100.00"}
        assert [each.status for each in team.reconcile(contracts)] == ["matches"] * 3

        assert "R$ 2.500,00" in team.send("month", REPORT, actor=ANA).reply
        assert {(line["author"], line["actor"]) for line in team.context.store.audit.entries()} == {(ANA, BIA)}

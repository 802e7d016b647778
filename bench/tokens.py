"""Tokens sent to register the customer of a 30-page contract, against the design in Piedade and Ravetti's paper.

    AIRA_MODEL=... python -m bench.tokens

Ours are what the server reports for the whole turn. The paper's design gives the whole text to a supervisor, an agent
and a formatter; it is counted at four characters a token and with no instructions, which flatters it.
"""

import sys
import tempfile
from collections import Counter
from contextlib import closing
from itertools import cycle
from pathlib import Path

from aira_chat.assistant import Assistant, Reply
from aira_chat.settings import Settings, load_settings
from aira_chat.store.store import Store

PAGES, PAGE_CHARACTERS = 30, 2_800
LETTERHEAD = "Nuvem Firme Sistemas Ltda · CNPJ 11.222.333/0001-81 · contato@nuvemfirme.example"
# The customer's name, e-mail and address are on three pages.
FACTS = {
    1: "CONTRATO DE PRESTAÇÃO DE SERVIÇOS\nCONTRATADA: Nuvem Firme Sistemas Ltda, CNPJ 11.222.333/0001-81, com sede na "
    "Avenida do Contorno, 900, Belo Horizonte/MG, CEP 30110-001.\n"
    "CONTRATANTE: Tecelagem Fio de Prata Ltda, CNPJ 11.444.777/0001-61.",
    9: "A CONTRATANTE pagará mensalidade de R$ 2.300,00, mais R$ 0,45 por documento processado.",
    17: "As faturas serão enviadas à CONTRATANTE pelo e-mail contas@fiodeprata.example.",
    29: "A CONTRATANTE tem sede na Rua das Rendeiras, 418, Centro, Blumenau/SC, CEP 89010-100.",
}
CLAUSES = (
    "A CONTRATADA manterá cópias de segurança dos dados e restabelecerá o serviço no menor tempo possível, "
    "informando a CONTRATANTE de cada ocorrência e das providências tomadas.",
    "Cada parte guardará sigilo sobre as informações que receber da outra, e responderá pelos atos de seus "
    "empregados e prepostos, mesmo depois de encerrada a relação.",
    "A tolerância de uma parte com o descumprimento de qualquer obrigação não significa renúncia nem altera o que "
    "aqui foi ajustado.",
    "Os dados pessoais serão tratados apenas para a execução deste instrumento, nos termos da Lei 13.709/2018, e "
    "eliminados quando deixarem de ser necessários.",
    "A mudança de endereço de qualquer das partes será comunicada à outra por escrito em até 10 (dez) dias.",
)


def contract() -> str:
    pages, clauses = [], cycle(CLAUSES)
    for number in range(1, PAGES + 1):
        lines = [LETTERHEAD, *filter(None, [FACTS.get(number)])]
        while sum(map(len, lines)) < PAGE_CHARACTERS:
            lines.append(f"{number}.{len(lines)}. {next(clauses)}")
        pages.append("\n".join(lines))
    return "\n\f".join(pages)


def register(settings: Settings) -> tuple[Reply, Counter[str]]:
    """The reply, and the input tokens by role, on a sandbox of its own."""
    with tempfile.TemporaryDirectory() as home:
        apart = {"home": Path(home), "database_url": None, "platform": "sandbox", "platform_url": None}
        settings = settings.model_copy(update=apart)
        with Assistant(settings) as assistant:
            reply = assistant.send(
                "bench", "cadastra o cliente deste contrato", [("contrato.txt", contract().encode())]
            )
        with closing(Store.open(settings)) as store:
            calls = [row.detail for row in store.telemetry.rows() if row.step == "model"]
    return reply, sum((Counter({call["role"]: call["input_tokens"]}) for call in calls), Counter())


def main() -> None:
    if not (settings := load_settings()).model:
        sys.exit("Set AIRA_MODEL: with no model, no token is sent.")
    reply, sent = register(settings)
    paper = 3 * len(contract()) // 4
    print(reply.reply, end="\n\n")
    if not reply.proposal or any(
        finding.code.startswith("model.") and finding.severity == "warning" for finding in reply.proposal.findings
    ):
        sys.exit("The model did not carry the turn through, so its tokens say nothing.")
    for role, tokens in sent.items():
        print(f"{role:20}{tokens:>8}")
    print(f"{'all roles':20}{sent.total():>8}\n{'the paper':20}{paper:>8}\n{'ratio':20}{sent.total() / paper:>8.1%}")


if __name__ == "__main__":
    main()

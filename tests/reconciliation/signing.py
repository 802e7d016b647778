"""A contract and its amendments as text, and the deal that they describe as operations."""

from itertools import count

from tests.conversations import chat
from tests.operations.desk import deal

PRICES = "A mensalidade é de R$ 1.000,00 e inclui 100 consultas. Cada consulta excedente custa R$ 2,00."
TERM = "Este contrato vigora de 01/01/2040 a 31/12/2041."
_threads = count()


def contract(prices=PRICES, term=TERM, **more):
    return chat.contract(prices, term, **more)


def amendment(clause, name="aditivo.txt"):
    return name, chat.amendment(clause)[1]


def as_signed(**changes):
    return deal(**{"end_date": "2041-12-31", "due_day": 10, "adjustment_index": "IPCA"} | changes)


def do(assistant, *operations):
    thread = f"setup {next(_threads)}"
    reply = assistant.propose(thread, operations)
    assert reply.proposal, reply.reply
    assert assistant.approve(thread, reply.proposal.id).state == "idle"


def found(result):
    """Each difference as (field, document, platform, from, until, a month)."""
    lines = [each.model_dump(mode="json") for each in result.differences]
    return [
        tuple(line[name] for name in ("field", "document", "platform", "from", "until", "monthly")) for line in lines
    ]

"""Mutated commands, operations and lists. The tests run a few; for more: python -m tests.fuzzing KIND SECONDS [SEED]"""

import copy
import logging
import random
import sys
import tempfile
import time
from itertools import count
from pathlib import Path

from aira_chat import Assistant, Settings
from aira_chat.messages import say
from aira_chat.schemas.operations import OPERATIONS
from tests.conversations.chat import IPE, Chat
from tests.operations.desk import customer, deal, op, plan

ODD_WORDS = [
    *"0 -1 1e400 99999999999999999999 0,0000001 31/02/2040 29/02 01/01/0001 31/12/9999 maio 100% 250% R$ US$".split(),
    *"sim não cancela retomar 1 2 ; : , ? ( = \" ' \\ {x} %s \x00 ١٢٣ ² İ ß 💥 e de até por todos menos".split(),
    "\n",
    "passo a passo",
    "por 9999 meses",
]
ODD_VALUES = [
    *(None, True, 0, -1, 10**30, 1.5, float("nan"), "", " ", "x" * 5000, "\x00", "\ud800", [], {}, [[]], {"": None}),
    *"0 -0 1e9 NaN 0.001 999999999999999 0001-01-01 9999-12-31 9999-12 0001-01 2040-02-29 2039-12-31 Max Ipê".split(),
]
SOUND = [
    customer("34028316000103", "Farol Sistemas S.A."),
    plan("Anual", interval="year", setup_fee="10"),
    deal(plan="Max", prices={"metrics": {"Consultas": {"included": "5"}}}, billed_to=IPE, end_date="2041-01-31"),
    op("update_customer", set={"address.number": "9", "emails": ["a@b.example"]}),
    op("change_plan", "2040-03-01", plan="Max", until="2040-05-31"),
    op("change_prices", "2040-03-01", prices={"metrics": {"Consultas": {"tiers": [{"unit_price": "1"}]}}}),
    op("give_discount", "2040-03-01", percent="10", on="fee"),
    op("adjust_prices", "2041-01-01", percent="-3", index="IPCA"),
    op("change_terms", "2040-03-01", set={"due_day": 5, "end_date": "2042-01-01"}),
    op("pause", "2040-03-01", until="2040-03-15"),
    op("end_deal", last_day="2042-01-31"),
    op("add_charge", description="Curso", amount="100", month="2040-03", instalments=3),
    op("grant_credit", "2040-03-01", amount="100", expires="2040-12-31", price="90"),
    op("commit_spend", "2040-01-01", amount="90000", until="2040-12-31"),
    op("cancel", "2040-03-01", operation="x"),
    {"op": "undo", "proposal": "x"},
]
LIST = [
    "Razão social;CNPJ;E-mail;Rua;Número;Cidade;UF;CEP;Plano;Mensalidade;Início;Fim;Vencimento;Índice;Desconto",
    "Farol Ltda;34.028.316/0001-03;a@b.example;Rua Um;1;Recife;PE;50010-000;Pro;900,00;01/03/2040;;10;IPCA;10%",
    "Ipê Roxo Ltda;45.723.174/0001-10;c@d.example;Rua Dois;2;Recife;PE;50010-000;Max;;15/04/2040;31/12/2041;5;;R$ 50",
]


def mutated(parts, dice, others):
    parts = list(parts)
    for _ in range(dice.randrange(4)):
        at = dice.randrange(len(parts) + 1)
        parts[at : at + dice.randrange(2)] = dice.sample(dice.choice([ODD_WORDS, others]), dice.randrange(2))
    return parts


def command(chat, dice):
    sentences = [say(f"ops.{name}_example").replace("Fulana", "Cedro").replace("203", "204") for name in OPERATIONS]
    sentence = dice.choice(sentences).replace("Básico", "Pro").replace("Ouro", "Max").split()
    text = " ".join(mutated(sentence[dice.choice([0, 0, 0, -3]) :], dice, " ".join(sentences).split()))
    return text, lambda: chat.say(text)


def operations(chat, dice):
    batch = copy.deepcopy(dice.sample(SOUND, dice.randrange(1, 3)))
    holder = dice.choice(batch)
    while isinstance(inner := holder[(key := dice.choice(list(holder)))], dict) and inner and dice.random() < 0.8:
        holder = inner
    holder[key] = dice.choice(ODD_VALUES)
    return batch, lambda: chat.propose(*batch)


def a_list(chat, dice):
    rows = [line.split(";") for line in LIST]
    for _ in range(dice.randrange(1, 4)):
        row = dice.choice(rows)
        at = dice.randrange(len(row))
        row[at : at + dice.choice([0, 1, 1, 1])] = [dice.choice([*ODD_WORDS, "", *dice.choice(rows)])]
    text = "\n".join(map(";".join, rows))
    return text, lambda: chat.say("importa", ("lista.csv", text.encode()))


KINDS = {"commands": command, "operations": operations, "lists": a_list}


def faults(chat, kind, seeds):
    """The inputs that ended in none of a proposal, a question and a refusal, or whose approval broke."""
    chat.do(customer(), customer(IPE, "Ipê Roxo Farmácias Ltda"), plan(), plan("Max", "3000", "1"), deal())
    broken = say("chat.fault", cause="\x00").partition("\x00")[0]
    for seed in seeds:
        dice = random.Random(seed)
        given, send = KINDS[kind](chat, dice)
        replies = [send()]
        if replies[0].proposal and dice.random() < 0.05:
            replies.append(chat.approve())
        if any(not each.reply or broken in each.reply for each in replies):
            yield given


if __name__ == "__main__":
    logging.basicConfig()
    deadline, first = time.monotonic() + int(sys.argv[2]), int([*sys.argv, 0][3])
    tried = count(first)
    with tempfile.TemporaryDirectory() as home, Assistant(Settings(home=Path(home))) as assistant:
        seeds = iter(lambda: next(tried) if time.monotonic() < deadline else None, None)
        for fault in faults(Chat(assistant, assistant.context), sys.argv[1], seeds):
            print("FAULT", ascii(fault)[:600], flush=True)
    print(next(tried) - first, "inputs")

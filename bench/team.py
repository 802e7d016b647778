"""Fifty operators at once over two processes: does anything fail, repeat, or cross between conversations?

    python -m bench.team [postgres]

Each registers a contract of their own, corrects it and approves twice. All fifty also race to register one shared
customer. Then a second approver is required: each proposes operations on their own deal, ten change one shared deal,
and two change every deal in bulk, while four approvers race for whatever waits.

Runs on SQLite and, with TEST_POSTGRES_URL set, on PostgreSQL, or on that alone. Exits with 1 on any fault.
"""

import os
import random
import statistics
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import nullcontext
from datetime import date
from decimal import Decimal
from functools import partial
from multiprocessing import get_context

from aira_chat import Assistant, Reply, Settings
from aira_chat.context import Context
from aira_chat.deals.recurring import month_end
from aira_chat.language.brazil import format_cnpj
from tests.api_client.records import tax_id
from tests.conversations.chat import IPE, IPE_TEXT, YEAR, contract
from tests.databases import fresh_postgres
from tests.operations.desk import op

OPERATORS = 50
SHARED_MONTHS = range(3, 13)  # operator N sets the first deal's fee in month N
BULK = {
    20: f"reajusta todos em 10% a partir de 01/03/{YEAR + 1}",
    21: f"dá 50% de desconto para todos a partir de 01/04/{YEAR + 1}",
}
APPROVERS = tuple(f"approver-{number}" for number in range(4))
PATIENCE = 600


def operate(assistant: Assistant, number: int) -> tuple[list[float], list[str]]:
    """The seconds of each turn, and the faults seen."""
    thread, actor, own = f"thread-{number}", f"operator-{number}", tax_id(number)
    seconds, faults = [], []

    def turn(method, *arguments) -> Reply:
        start = time.perf_counter()
        reply = method(thread, *arguments, actor=actor)
        seconds.append(time.perf_counter() - start)
        return reply

    def expect(holds: bool, reply: Reply) -> None:
        faults.extend([] if holds else [f"{actor}: {reply.reply[:200]}"])

    name, text = contract(f"A mensalidade é de R$ {100 + number},00.", cnpj=format_cnpj(own))
    turn(assistant.send, "cadastra esse contrato", [(name, text.replace(b"Cedro Alto", f"Empresa N{number}".encode()))])
    reply = turn(assistant.send, f"o número é {1000 + number}")
    expect(bool(reply.proposal) and reply.proposal.writes[0].after.tax_id == own, reply)
    if reply.proposal:
        done, again = (turn(assistant.approve, reply.proposal.id) for _ in range(2))
        expect([outcome.outcome for outcome in done.outcomes] == ["written"] * 3 and not again.outcomes, done)
    turn(assistant.send, IPE_TEXT)
    for _ in range(2):  # whoever loses the race is told so, at the latest on approving again
        reply = turn(assistant.send, "sim")
    expect(reply.state == "idle", reply)
    return seconds, faults


def replica(settings: Settings, numbers: range) -> list[tuple[list[float], list[str]]]:
    with Assistant(settings) as assistant, ThreadPoolExecutor(len(numbers)) as pool:
        return list(pool.map(partial(operate, assistant), numbers))


def stored_faults(settings: Settings) -> list[str]:
    with Context(settings) as context:
        platform = context.platform
        numbers = {stored.record.tax_id: stored.record.number for stored in platform.customers().items}
        fees = {stored.record.name: stored.record.fixed_fee for stored in platform.plans().items}
        billed = sorted((stored.record.tax_id, fees[stored.record.plan]) for stored in platform.contracts().items)
        written = [entry for entry in context.store.audit.entries() if entry["outcome"] == "written"]
    everyone = range(OPERATORS)
    checks = {
        "customers": numbers == {tax_id(number): str(1000 + number) for number in everyone} | {IPE: "900"},
        "contracts": billed == sorted((tax_id(number), 100 + number) for number in everyone),
        "audit": len(written) == 3 * OPERATORS + 1,
        "actors": all(entry["actor"].split("-")[1] == entry["thread"].split("-")[1] for entry in written),
    }
    return [f"the stored {name} are wrong" for name, holds in checks.items() if not holds]


def change(assistant: Assistant, number: int) -> tuple[list[float], list[str]]:
    """Proposes, and tries to approve it alone."""
    actor, fee = f"operator-{number}", {"fixed_fee": 1000 + number}
    operations = [op("add_charge", customer=tax_id(number), description="Frete", amount=7, month=f"{YEAR + 1}-02")]
    if number in SHARED_MONTHS:
        operations.append(
            op(
                "change_prices",
                f"{YEAR}-{number:02}-01",
                tax_id(0),
                until=f"{month_end(date(YEAR, number, 1))}",
                prices=fee,
            )
        )
    requests = {f"change-{number}": (assistant.propose, operations)}
    requests |= {f"bulk-{number}": (assistant.send, BULK[number])} if number in BULK else {}
    seconds, faults = [], []
    for thread, (method, request) in requests.items():
        start = time.perf_counter()
        reply = method(thread, request, actor=actor)
        seconds.append(time.perf_counter() - start)
        if not reply.proposal or assistant.approve(thread, reply.proposal.id, actor=actor).outcomes:
            faults.append(f"{actor}: {reply.reply[:200]}")
    return seconds, faults


def approve_all(assistant: Assistant, actor: str) -> tuple[list[float], list[str]]:
    """Until every conversation has had a proposal written. One that went stale comes back, and is approved again."""
    seconds, deadline, audit = [], time.monotonic() + PATIENCE, assistant.context.store.audit
    while time.monotonic() < deadline:
        if waiting := assistant.to_approve(actor=actor):
            start, proposal = time.perf_counter(), random.Random(f"{actor} {len(seconds)}").choice(waiting).proposal
            assistant.approve(proposal.thread, proposal.id, actor=actor)
            seconds.append(time.perf_counter() - start)
        elif len({line["thread"] for line in audit.entries() if line["actor"] in APPROVERS}) == OPERATORS + len(BULK):
            return seconds, []
        else:
            time.sleep(0.5)
    return seconds, [f"{actor}: proposals still wait"]


def approving_replica(settings: Settings, numbers: range) -> list[tuple[list[float], list[str]]]:
    with Assistant(settings.model_copy(update={"approvers": APPROVERS})) as assistant:
        jobs = [partial(approve_all, assistant, actor) for actor in APPROVERS[numbers.start :: 2]]
        jobs += [partial(change, assistant, number) for number in numbers]
        with ThreadPoolExecutor(len(jobs)) as pool:
            return list(pool.map(lambda job: job(), jobs))


def billing_faults(settings: Settings) -> list[str]:
    with Assistant(settings) as assistant:

        def totals(number: int, first: str, last: str) -> list[Decimal]:
            return [each.total for each in assistant.invoices(tax_id(number), first, last)]

        later = {number: totals(number, f"{YEAR + 1}-02", f"{YEAR + 1}-04") for number in range(OPERATORS)}
        shared = totals(0, f"{YEAR}-03", f"{YEAR}-12")
        kept = sorted(len(line.operations) for line in assistant.report())
        lines = [line for line in assistant.context.store.audit.entries() if not line["thread"].startswith("thread")]
    fees = {number: Decimal(100 + number) for number in range(OPERATORS)}
    checks = {
        "invoices": later == {n: [fee + 7, fee * Decimal("1.1"), fee * Decimal("0.55")] for n, fee in fees.items()},
        "shared deal's invoices": shared == [1000 + month for month in SHARED_MONTHS],
        "histories": kept == [4] * (OPERATORS - 1) + [4 + len(SHARED_MONTHS)],
        "approvers": all(line["actor"] in APPROVERS for line in lines),
        "authors": all(line["author"].split("-")[1] == line["thread"].split("-")[1] for line in lines),
    }
    return [f"the stored {name} are wrong" for name, holds in checks.items() if not holds]


def main() -> int:
    failed = False
    both = (False, True) if os.environ.get("TEST_POSTGRES_URL") else (False,)
    for postgres in (True,) if "postgres" in sys.argv else both:
        with tempfile.TemporaryDirectory() as home, fresh_postgres() if postgres else nullcontext() as url:
            settings = Settings(home=home, database_url=url, platform="sandbox", platform_url=None, model=None)
            for name, work, check in (
                ("registering", replica, stored_faults),
                ("changing", approving_replica, billing_faults),
            ):
                with ProcessPoolExecutor(2, get_context("spawn")) as pool:
                    halves = pool.map(partial(work, settings), (range(first, OPERATORS, 2) for first in (0, 1)))
                    results = [result for half in halves for result in half]
                faults = [fault for _, seen in results for fault in seen] + check(settings)
                seconds = [each for turns, _ in results for each in turns]
                timing = (
                    f"{len(seconds)} turns, median {statistics.median(seconds):.2f} s, slowest {max(seconds):.2f} s"
                )
                heading = f"{'PostgreSQL' if postgres else 'SQLite'}, {name}: {timing}, {len(faults)} faults"
                print(heading, *faults, sep="\n  ", flush=True)
                failed |= bool(faults)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())

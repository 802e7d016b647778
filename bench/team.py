"""Fifty operators at once over two processes: does anything fail, repeat, or cross between conversations?

    python -m bench.team

Each registers a contract of their own, corrects it and approves twice. All fifty also race to register one shared
customer. Runs on SQLite and, with TEST_POSTGRES_URL set, on PostgreSQL. Exits with 1 on any fault.
"""

import os
import statistics
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import nullcontext
from functools import partial
from multiprocessing import get_context

from aira_chat import Assistant, Reply, Settings
from aira_chat.context import Context
from aira_chat.language.brazil import format_cnpj
from tests.api_client.records import tax_id
from tests.conversations.chat import IPE, IPE_TEXT, contract
from tests.databases import fresh_postgres

OPERATORS = 50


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


def main() -> int:
    failed = False
    for postgres in (False, True) if os.environ.get("TEST_POSTGRES_URL") else (False,):
        with tempfile.TemporaryDirectory() as home, fresh_postgres() if postgres else nullcontext() as url:
            settings = Settings(home=home, database_url=url, platform="sandbox", platform_url=None, model=None)
            with ProcessPoolExecutor(2, get_context("spawn")) as pool:
                halves = pool.map(partial(replica, settings), (range(first, OPERATORS, 2) for first in (0, 1)))
                results = [result for half in halves for result in half]
            faults = [fault for _, seen in results for fault in seen] + stored_faults(settings)
        seconds = [each for turns, _ in results for each in turns]
        timing = f"median {statistics.median(seconds):.2f} s, slowest {max(seconds):.2f} s"
        print(
            f"{'PostgreSQL' if postgres else 'SQLite'}: {len(seconds)} turns, {timing}, {len(faults)} faults",
            *faults,
            sep="\n  ",
        )
        failed |= bool(faults)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())

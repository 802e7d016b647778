"""Every speed and memory bar, each beside its baseline in the same run.

    python -m bench.speed [pdf|proposal|workbooks|turn|scaling|imports|memory]...

Times are the best of a few runs. Exits with 1 when a bar is missed. Needs LibreOffice.
"""

import compileall
import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from itertools import count
from pathlib import Path
from typing import NamedTuple, TypedDict

import aira_chat
from bench import inputs

COMMAND = str(Path(sys.executable).with_name("aira-chat"))
BARE_PYPDF = "import sys, pypdf; [page.extract_text() for page in pypdf.PdfReader(sys.argv[1]).pages]"
# Its own small process, since a child's peak counts what its parent held when it forked.
PEAK = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:]); "
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, file=sys.stderr)"
)


class Result(NamedTuple):
    work: str
    value: float
    bar: float
    detail: str


def best(work: Callable[[], object], runs: int = 3) -> float:
    seconds = []
    for _ in range(runs):
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    return min(seconds)


def ratio(work: str, ours: float, baseline: float, bar: float) -> Result:
    return Result(work, ours / baseline, bar, f"{ours:.3f} s against {baseline:.3f} s")


def in_turns(ours: Callable[[], object], baseline: Callable[[], object], runs: int = 5) -> tuple[float, float]:
    """The best time of each. They take turns, so that a busy moment slows both."""
    own, base = zip(*((best(ours, 1), best(baseline, 1)) for _ in range(runs)), strict=True)
    return min(own), min(base)


def run(*command: object) -> str:
    return subprocess.run([*map(str, command)], capture_output=True, text=True).stdout


def saved(name: str, data: bytes) -> Path:
    Path(name).write_bytes(data)
    return Path(name)


def pdf() -> Iterator[Result]:
    file = saved("contract.pdf", inputs.contract_pdf(300))
    read = partial(run, COMMAND, "read", "customer", file, "--json")
    assert json.loads(read())["status"] == "ready"
    bare = partial(run, sys.executable, "-c", BARE_PYPDF, file)
    yield ratio("300-page PDF to a customer / pypdf's extract_text", *in_turns(read, bare, 3), 0.1)


def proposal() -> Iterator[Result]:
    """Start-up aside. Each run gets other bytes, so that nothing is remembered from the one before."""
    from aira_chat import Assistant, Settings, read_customer

    def propose(file: Path) -> None:
        data = file.read_bytes() + f"%{(thread := next(threads))}".encode()
        reply = assistant.send(str(thread), "cadastra o contrato", [(file.name, data)])
        assert reply.proposal and [write.kind for write in reply.proposal.writes] == ["customer", "plan", "contract"]

    threads = count()
    with Assistant(Settings(home=Path("proposal"))) as assistant:
        propose(saved("warm.pdf", inputs.contract_pdf(30)))
        for what, every, bar in (("", 0, 2), (", each page on payments", 1, math.inf)):
            file = saved("contract.pdf", inputs.contract_pdf(300, payments_every=every))
            times = in_turns(partial(propose, file), partial(read_customer, file), 3)
            yield ratio(f"300-page PDF to a proposal / to its customer{what}", *times, bar)


def workbook_files(many: int) -> list[Path]:
    from tests.pricing.workbooks import idioms, workbook_bytes

    plans = [(name, text) for name, (outcome, text) in idioms().items() if outcome[1:]]
    return [saved(f"{name}.xlsx", workbook_bytes(text)) for name, text in plans[:many]]


def workbooks() -> Iterator[Result]:
    files = workbook_files(40)
    read = partial(run, COMMAND, "read", "plan", *files, "--json")
    proved = sum("proved" in json.loads(line)["checks"] for line in read().splitlines())
    convert = partial(inputs.libreoffice, "--convert-to", "csv", "--outdir", "converted", *files)
    yield ratio(f"read plan on 40 workbooks ({proved} proved) / LibreOffice", *in_turns(read, convert), 0.25)


def turn() -> Iterator[Result]:
    from langgraph.graph import START, StateGraph

    from aira_chat import Assistant, Settings
    from aira_chat.context import Context
    from aira_chat.supervisor.checkpoints import open_checkpointer
    from tests.conversations.chat import CEDRO_TEXT

    class Bare(TypedDict):
        text: str

    def edit(assistant: Assistant, number: int) -> float:
        """The heaviest kind of turn: an edit, the checks and a new proposal."""
        return best(partial(assistant.send, "ours", f"o número é {number}"), 1)

    with ExitStack() as stack:
        old, young = (stack.enter_context(Assistant(Settings(home=Path(home)))) for home in ("old", "young"))
        context = stack.enter_context(Context(Settings(home=Path("old"))))
        checkpointer = open_checkpointer(context.settings, context.store, stack)
        bare = StateGraph(Bare).add_node("echo", lambda state: state).add_edge(START, "echo").compile(checkpointer)
        echo = partial(bare.invoke, {"text": "oi"}, {"configurable": {"thread_id": "bare"}}, durability="sync")
        for assistant in (old, young):
            assistant.send("ours", CEDRO_TEXT)
        # Each pair is timed in turns, so that a busy moment slows both sides.
        ours, baseline = zip(*((edit(old, number), best(echo, 1)) for number in range(1, 191)), strict=True)
        late, early = zip(*((edit(old, 190 + number), edit(young, number)) for number in range(1, 21)), strict=True)
        assert old.current("ours").proposal.writes[0].after.address.number == "210"
    middle = statistics.median
    yield ratio("a chat turn / a bare LangGraph turn", middle(ours), middle(baseline), 2.5)
    yield ratio("turn 200 / turn 10", middle(late), middle(early), 1.25)


def scaling() -> Iterator[Result]:
    """Inside one process, so that start-up does not flatter the ratio."""
    from aira_chat import read_customer, read_plan

    def reading(read: Callable, files: list[Path]) -> float:
        assert read(files[0]).status == "ready"
        return best(lambda: [read(file) for file in files])

    for what, read, make, few in (
        ("pages, customer", read_customer, inputs.contract_pdf, 30),
        ("pages, plan", read_plan, inputs.contract_pdf, 30),
        ("rows", read_customer, inputs.customer_list, 1000),
        ("tiers", read_plan, inputs.tiered_workbook, 100),
    ):
        small, large = (reading(read, [saved("input", make(size))]) for size in (few, 10 * few))
        yield ratio(f"ten times the {what}", large, small, 12)
    file = saved("input", inputs.tiered_workbook(5))
    yield ratio("ten times the files", reading(read_plan, [file] * 100), reading(read_plan, [file] * 10), 12)


def imports() -> Iterator[Result]:
    for arguments in (["--help"], ["read", "plan", saved("book.xlsx", inputs.tiered_workbook(3))]):
        log = subprocess.run([sys.executable, "-X", "importtime", COMMAND, *arguments], capture_output=True, text=True)
        modules = [line.rpartition("|")[2].strip() for line in log.stderr.splitlines()]
        heavy = sum(module.startswith(("langgraph", "langchain", "streamlit")) for module in modules)
        yield Result(f"heavy modules that {arguments[0]} imports", heavy, 0, f"of {len(modules)}")


def memory() -> Iterator[Result]:
    for what, file in (
        ("300 pages", saved("contract.pdf", inputs.contract_pdf(300))),
        ("10,000 customers", saved("list.csv", inputs.customer_list(10_000))),
    ):
        lines = [
            {"thread": what, "text": "cadastra os clientes", "files": [str(file)]},
            {"thread": what, "text": "sim"},
        ]
        for how, arguments in (("read", ["read", "customer", file]), ("chat, approved", ["chat"])):
            start = time.perf_counter()
            command = [sys.executable, "-c", PEAK, COMMAND, *arguments, "--json"]
            done = subprocess.run(command, input="\n".join(map(json.dumps, lines)), capture_output=True, text=True)
            last = json.loads(done.stdout.splitlines()[-1])
            assert last.get("status") == "ready" or {each["outcome"] for each in last["outcomes"]} == {"written"}
            yield Result(
                f"peak MB, {what}, {how}",
                int(done.stderr.split()[-1]) / 1024,
                400,
                f"{time.perf_counter() - start:.1f} s",
            )


def run_benches(*known: Callable[[], Iterator[Result]]) -> int:
    benches, missed = {bench.__name__: bench for bench in known}, False
    compileall.compile_dir(Path(aira_chat.__file__).parent, quiet=1)  # as an installed package is
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ |= {name: "" for name in os.environ if name.startswith("AIRA_")} | {"AIRA_HOME": folder}
        for name in sys.argv[1:] or benches:
            for result in benches[name]():
                missed |= result.value > result.bar
                verdict = "MISSED" if result.value > result.bar else "ok"
                print(f"{verdict:7}{result.work:72}{result.value:8.2f}  bar {result.bar:<5}{result.detail}", flush=True)
    return int(missed)


if __name__ == "__main__":
    sys.exit(run_benches(pdf, proposal, workbooks, turn, scaling, imports, memory))

"""How the work on a book grows with it, and a long import that is killed halfway.

    python -m bench.book [growth|long_import]...

Times are this process's CPU time, which takes in the sandbox. Exits with 1 when a bar is missed.
"""

import json
import statistics
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

from aira_chat import Assistant, Settings
from bench import inputs
from bench.speed import Result, ratio, run_benches, saved
from tests.operations.desk import plan

FEW, MANY, LONG = 200, 2_000, 10_000
TURNS = {
    "a change to one deal": "dá {}% de desconto para a Empresa 17 Ltda a partir de 01/06/2040",
    "a new plan": "cria o plano Novo: R$ 4{} por mês mais R$ 0,50 por pedido",
    "one customer's invoice": "quanto fica a fatura da Empresa 17 Ltda em abril de 2040 com 3{} consultas?",
}


def cpu(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def carry_out(assistant: Assistant, thread: str, text: str, *files: tuple[str, bytes], deals: int) -> None:
    proposal = assistant.send(thread, text, files).proposal
    assert proposal and len(proposal.deals) == deals
    assert {each.outcome for each in assistant.approve(thread, proposal.id).outcomes} == {"written"}


def opened(home: str) -> Assistant:
    assistant = Assistant(Settings(home=Path(home)))
    if proposal := assistant.propose("plans", [plan("Pro")]).proposal:
        assistant.approve("plans", proposal.id)
    return assistant


def growth() -> Iterator[Result]:
    def importing(assistant: Assistant, deals: int) -> float:
        file = ("book.csv", inputs.book_list(deals))
        return cpu(partial(carry_out, assistant, "import", "importa", file, deals=deals))

    def adjusting(assistant: Assistant, deals: int) -> float:
        text = "reajusta quem faz aniversário em março de 2041 em 4,5%"
        return cpu(partial(carry_out, assistant, "adjust", text, deals=deals))

    def turn(assistant: Assistant, text: str, number: int) -> float:
        seconds = cpu(lambda: replies.append(assistant.send(f"{text} {number}", text.format(number))))
        assert replies[-1].proposal or replies[-1].downloads, replies[-1].reply
        if replies[-1].proposal:
            assistant.reject(f"{text} {number}", replies[-1].proposal.id)
        return seconds

    replies: list[Any] = []
    with ExitStack() as stack:
        warm, small, large, other = (stack.enter_context(opened(home)) for home in ("warm", "small", "large", "other"))

        def against_both(what: str, work: Callable[[Assistant, int], float]) -> Result:
            """A small book is timed before the large one and another after, since a busy machine drifts."""
            before, ours, after = work(small, FEW), work(large, MANY), work(other, FEW)
            return ratio(what, ours, (before + after) / 2, 12)

        importing(warm, 20), adjusting(warm, 20)  # so that loading modules does not flatter the ratios
        yield against_both("an import, approved", importing)
        for what, text in TURNS.items():
            late, early = zip(*((turn(large, text, n), turn(small, text, n)) for n in range(1, 16)), strict=True)
            yield ratio(what, statistics.median(late), statistics.median(early), 1.5)
        assert len(large.report()) == MANY
        # Means over equal work: the best of a few short runs is one that no garbage collection fell in.
        rounds = [(cpu(large.report), statistics.mean(cpu(small.report) for _ in range(10))) for _ in range(3)]
        yield ratio("report", *map(statistics.mean, zip(*rounds, strict=True)), 12)
        yield against_both("a bulk adjustment, approved", adjusting)


def approve_in_a_child(file: str) -> None:
    """Prints its progress and its peak memory, a JSON line each. With no file, it approves what waits."""
    import resource

    def tell(step: str) -> None:
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(json.dumps({"step": step, "peak": peak}), flush=True)

    with Assistant(Settings(home=Path("long"), language="en")) as assistant:
        reply = assistant.send("import", "", [file], on_progress=tell) if file else assistant.current("import")
        assert reply.proposal
        id, reply = reply.proposal.id, None
        tell(assistant.approve("import", id, on_progress=tell).state)


def long_import() -> Iterator[Result]:
    def child(file: object) -> subprocess.Popen[str]:
        code = f"from bench.book import approve_in_a_child; approve_in_a_child({str(file)!r})"
        path = f"import sys; sys.path.insert(0, {str(Path(__file__).parents[1])!r}); "
        return subprocess.Popen([sys.executable, "-c", path + code], stdout=subprocess.PIPE, text=True)

    opened("long").close()
    steps = []
    with child(saved("long.csv", inputs.book_list(LONG))) as first:
        for line in first.stdout:
            steps.append(json.loads(line))
            print(line.strip().ljust(90), end="\r", file=sys.stderr)
            if steps[-1]["step"].startswith("Writing") and f"{3 * LONG // 2:,}" in steps[-1]["step"]:
                first.kill()
    assert first.returncode < 0
    with child("") as second:
        steps += map(json.loads, second.stdout)
    assert steps[-1]["step"] == "idle"
    detail = f"{len(steps)} progress reports"
    yield Result(f"peak MB, {LONG:,} rows with deals, approved", max(each["peak"] for each in steps), 600, detail)
    with opened("long") as assistant:
        platform = assistant.context.platform
        deals = Counter(each.record.tax_id for each in platform.contracts().items)
        counts = [len(platform.customers().items), len(platform.plans().items) - 1, deals.total(), len(deals)]
    yield Result("records lost or written twice after a kill", sum(abs(each - LONG) for each in counts), 0, str(counts))


if __name__ == "__main__":
    sys.exit(run_benches(growth, long_import))

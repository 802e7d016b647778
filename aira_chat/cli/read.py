"""`aira-chat read`: a batch of inputs, on every core, answered in order."""

import os
import sys
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path

from aira_chat import progress
from aira_chat.cli.output import show, show_json, show_progress
from aira_chat.readers.intake.read import Reading
from aira_chat.reading import read_customer, read_plan
from aira_chat.schemas.drafts import CustomerDraft
from aira_chat.settings import Settings

_WORTH_PROCESSES = 8
_AT_A_TIME = 3


def read_all(settings: Settings, subject: str, files: list[Path], text: str | None, as_json: bool) -> bool:
    """Prints each reading, and tells whether all were ready."""
    read = partial(read_customer if subject == "customer" else read_plan, settings=settings)
    ready = True
    with progress.listening(show_progress):
        readings = chain(_each(read, files), (read(text=given) for given in [text] if given is not None))
        for done, reading in enumerate(readings, 1):
            show_progress("")
            show_json(reading.model_dump(mode="json")) if as_json else show(_report(reading))
            ready &= reading.status == "ready"
            if done < len(files) and len(files) >= _WORTH_PROCESSES:
                show_progress(f"{done}/{len(files)}")
    return ready


def _each(read: Callable[[Path], Reading], files: list[Path]) -> Iterator[Reading]:
    # The first file is read here, so that forked workers start with its libraries loaded.
    yield from map(read, files[:1])
    if len(files) < _WORTH_PROCESSES or os.cpu_count() == 1:
        yield from map(read, files[1:])
        return
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    # The OCR engine's threads do not survive a fork.
    can_fork = sys.platform == "linux" and "onnxruntime" not in sys.modules
    with ProcessPoolExecutor(mp_context=get_context("fork" if can_fork else "spawn")) as pool:
        yield from pool.map(read, files[1:], chunksize=_AT_A_TIME)


def _report(reading: Reading) -> str:
    from aira_chat.describe import checks_passed, describe

    lines = [f"{reading.source}: {reading.status}", reading.message]
    lines += [describe(CustomerDraft.from_json(customer)) for customer in reading.customers]
    lines += [f"{describe(plan)}\n  ({checks_passed(reading.checks)})" for plan in reading.plans]
    lines += [f"- {finding.message}" for finding in reading.findings if finding.message not in reading.message]
    return "\n".join(lines) + "\n"

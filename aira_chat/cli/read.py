"""`aira-chat read`: a batch of inputs, on every core, answered in order."""

import multiprocessing
import os
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import chain
from pathlib import Path

from aira_chat import progress
from aira_chat.intake.read import Reading
from aira_chat.messages import speaking
from aira_chat.reading import read_customer, read_plan
from aira_chat.settings import load_settings

_WORTH_PROCESSES = 8


def read_all(subject: str, files: list[Path], text: str | None, as_json: bool) -> bool:
    """Prints each reading, and tells whether all were ready."""
    settings = load_settings()
    read = partial(read_customer if subject == "customer" else read_plan, settings=settings)
    ready = True
    with speaking(settings.language), progress.listening(show_progress):
        readings = chain(_each(read, files), (read(text=text) for _ in range(text is not None)))
        for done, reading in enumerate(readings, 1):
            show_progress("")
            print(reading.model_dump_json() if as_json else _report(reading), flush=True)
            ready &= reading.status == "ready"
            if done < len(files):
                show_progress(f"{done}/{len(files)}")
    return ready


def show_progress(step: str) -> None:
    """One line on a terminal's standard error, written over by the next."""
    if sys.stderr.isatty():
        print(f"\r\033[K{step}", end="", file=sys.stderr, flush=True)


def _each(read: Callable[[Path], Reading], files: list[Path]) -> Iterator[Reading]:
    # The first file is read here, so that forked workers start with its libraries loaded.
    yield from map(read, files[:1])
    rest = files[1:]
    if len(files) < _WORTH_PROCESSES or os.cpu_count() == 1:
        yield from map(read, rest)
        return
    # The OCR engine's threads do not survive a fork.
    can_fork = sys.platform == "linux" and "onnxruntime" not in sys.modules
    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("fork" if can_fork else "spawn")) as pool:
        yield from pool.map(read, rest)


def _report(reading: Reading) -> str:
    return f"{reading.source}: {reading.status}\n{reading.message}"

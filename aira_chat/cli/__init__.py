"""The command line. Each command imports what it needs when it runs, so that starting is quick."""

import atexit
import gc
import io
import os
import sys

from aira_chat.cli.commands import app
from aira_chat.cli.output import tell
from aira_chat.errors import AiraError


def main() -> None:
    # Imports make many objects that never die, and scanning them slows both the start and the exit.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # looking for them opens every installed package
    for stream in (sys.stdin, sys.stdout):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a console's encoding must not lose a whole message or answer
    try:
        app()
    except AiraError as error:
        tell(str(error))
        sys.exit(1)

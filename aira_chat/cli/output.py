"""Results go to standard output; everything else to standard error."""

import json
import re
import sys

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def show(text: str) -> None:
    """Without control characters, so that a document's text cannot drive the terminal."""
    print(_CONTROLS.sub("", text), flush=True)


def show_json(value: object) -> None:
    print(json.dumps(value, default=str), flush=True)


def tell(text: str) -> None:
    print(_CONTROLS.sub("", text), file=sys.stderr, flush=True)


def show_progress(step: str) -> None:
    """On a terminal, one line that the next writes over."""
    if sys.stderr.isatty():
        print(f"\r\033[K{_CONTROLS.sub('', step)}", end="", file=sys.stderr, flush=True)
    elif step:
        tell(step)

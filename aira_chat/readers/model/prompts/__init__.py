"""What each agent is told. The files hold no clock time, path or id, so that providers can cache them."""

from functools import cache
from pathlib import Path


@cache
def prompt(*names: str) -> str:
    """The named files, after the rules that every agent shares."""
    return "\n".join(Path(__file__).with_name(f"{name}.txt").read_text("utf-8") for name in ("common", *names)).strip()

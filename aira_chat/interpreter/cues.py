"""Finding the cues of `cues.toml` in the part of a message that makes the request."""

import re
import tomllib
from functools import cache
from pathlib import Path

from aira_chat.text import fold

_REQUEST_CHARACTERS = 200


@cache
def _patterns() -> dict[str, re.Pattern[str]]:
    cues = tomllib.loads(Path(__file__).with_name("cues.toml").read_text("utf-8"))
    return {name: re.compile(rf"(?<![\w@])(?:{'|'.join(forms)})(?![\w@])") for name, forms in cues.items()}


def request_in(text: str) -> str:
    """The opening of the message. What follows a colon or a line break is pasted matter, and never routes."""
    opening = re.sub(
        r"^(?:oi|ol[aá]|bom dia|boa tarde|boa noite|hi|hello)\b[^\n]{0,20}\n\s*", "", text.strip(), flags=re.I
    )
    return re.split(r":(?!\d)|\n", opening[:_REQUEST_CHARACTERS], maxsplit=1)[0]


class Cues:
    def __init__(self, text: str) -> None:
        self.said = fold(text)

    def place(self, name: str) -> int | None:
        found = _patterns()[name].search(self.said)
        return found.start() if found else None

    def after_the_verb(self) -> "Cues":
        """What follows the last verb of registering, which is where its object stands."""
        verbs = (
            found for found in _patterns()["create"].finditer(self.said) if not found[0].startswith(("nov", "new"))
        )
        return Cues(self.said[max((verb.start() for verb in verbs), default=0) :])

    def __call__(self, *names: str) -> bool:
        """Whether any of the cues is there."""
        return any(self.place(name) is not None for name in names)

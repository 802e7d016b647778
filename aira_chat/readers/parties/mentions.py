"""What the finders find, and the text that they share."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from aira_chat.language.sentences import stops
from aira_chat.language.words import fold

TAKEN = "\0"
_BLANK = re.compile(
    r"_{3}|\.{4}|\bx{2,}[\sx./-]*x\b|\{|\[|<<|●|\*{3}|^\W*$|^(?:n/?a|null|none|nao informado|a (?:preencher|definir"
    r"|informar))\b"
)


@dataclass
class Mention:
    """`kind` is a customer's field or a kind of cue. `weight` says how strong it is, in that kind's own terms."""

    kind: str
    start: int
    end: int
    value: str = ""
    weight: int = 0
    inferred: bool = False
    parts: dict[str, "Mention"] = field(default_factory=dict)


class Text:
    """`free` is the folded text less what has been taken, so that no words are read as two things."""

    def __init__(self, text: str, *, typed: bool = False, scanned: bool = False) -> None:
        self.text, self.typed, self.scanned = text, typed, scanned
        self.folded = self.free = fold(text)

    def take(self, mentions: list[Mention]) -> list[Mention]:
        free = list(self.free)
        for mention in mentions:
            free[mention.start : mention.end] = TAKEN * (mention.end - mention.start)
        self.free = "".join(free)
        return mentions

    def mention(self, kind: str, start: int, end: int, weight: int = 0) -> Mention:
        """The words in the span, less the punctuation around them."""
        written = self.text[start:end]
        start += len(written) - len(written.lstrip(" \n,;:-–—|·\"“'"))
        end = start + len(self.text[start:end].rstrip(" \n,;:-–—|·\"”'"))
        return Mention(kind, start, end, " ".join(self.text[start:end].split()), weight)

    def before(self, position: int, reach: int = 80) -> str:
        return self.folded[max(0, position - reach) : position]

    def stops(self, start: int, end: int) -> Iterator[int]:
        return stops(self.folded, start, end, among_names=True)

    def sentence_before(self, position: int, reach: int = 160) -> str:
        start = max(0, position - reach)
        return self.free[max(self.stops(start, position), default=start - 1) + 1 : position]

    def line_start(self, position: int) -> int:
        start = max(0, position - 300)
        return max(self.text.rfind("\n", start, position) + 1, start)

    def line_end(self, position: int) -> int:
        end = self.text.find("\n", position, position + 300)
        return end if end >= 0 else min(len(self.text), position + 300)


def is_blank(value: str) -> bool:
    """A gap left in a template."""
    return bool(_BLANK.search(fold(value)))

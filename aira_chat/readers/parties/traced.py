"""Text that remembers where each of its characters came from."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate


@dataclass
class Traced:
    """Text, and for each character its offset in the source."""

    text: str
    origins: list[int]

    def __getitem__(self, span: slice) -> "Traced":
        return Traced(self.text[span], self.origins[span])

    def split(self, separator: str) -> list["Traced"]:
        lengths = [len(part) for part in self.text.split(separator)]
        starts = accumulate((length + len(separator) for length in lengths), initial=0)
        return [self[start : start + length] for start, length in zip(starts, lengths, strict=False)]

    def replaced(self, changes: Iterable[tuple[int, int, str]]) -> "Traced":
        texts, origins, done = [], [], 0
        for start, end, new in changes:
            texts += [self.text[done:start], new]
            origins += self.origins[done:start] + self.origins[start : start + 1] * len(new)
            done = end
        return Traced("".join(texts) + self.text[done:], origins + self.origins[done:])


def joined(parts: Iterable[Traced], separator: str) -> Traced:
    texts, origins = [], list[int]()
    for index, part in enumerate(parts):
        origins += (origins[-1:] or [0]) * (len(separator) if index else 0) + part.origins
        texts.append(part.text)
    return Traced(separator.join(texts), origins)


BLANK = Traced("", [])

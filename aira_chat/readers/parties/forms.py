"""Values that stand after, or under, a label."""

import re
from collections.abc import Iterator

from aira_chat.readers.parties.labels import field_of, is_label
from aira_chat.readers.parties.mentions import Mention, Text

_LABEL_END = re.compile(r"[:=?]|\n|$")
_OPENERS = re.compile(r"(?:^|(?<=[\s|;,·(]))[^\W\d]")
_LONGEST_LABEL = 50


def _labels(text: Text) -> Iterator[tuple[str | None, int, int]]:
    """Each label's field, where it starts, and where its value starts. One in mid-line needs its colon."""
    previous = 0
    for end in _LABEL_END.finditer(text.text):
        start = max(previous, end.start() - _LONGEST_LABEL)
        words = text.text[start : end.start()]
        whole_line = start == 0 or text.text[start - 1] == "\n"
        starts = [opener.start() for opener in _OPENERS.finditer(words)]
        if end[0] not in (":", "="):
            starts = starts[:1] if whole_line and not re.search(r"\d\d|@", words) else []
        for index, offset in enumerate(starts):
            opens = (index == 0 and whole_line) or words[:offset].rstrip().endswith(tuple("|;,·(-–."))
            field = field_of(words[offset:])
            # "Rua" may be the tail of a longer label, and any words before "e-mail" may be the value before it.
            plain = opens or (
                index >= len(starts) - 2 and not whole_line and (field != "emails" or index == len(starts) - 1)
            )
            if (field or is_label(words[offset:])) and (plain or field in ("tax_id", "zip_code")):
                yield field, start + offset, end.end()
                break
        previous = end.end()


def find_labelled(text: Text) -> list[Mention]:
    """The span of each value, up to the end of its line or the next label. `weight` is where its label starts."""
    labels = list(_labels(text))
    found = []
    for (field, label, start), following in zip(labels, [*labels[1:], None], strict=False):
        limit = following[1] if following else len(text.text)
        answer = re.compile(r"\s{0,3}(?:R: )?").match(text.text, start)
        start = answer.end() if answer else start
        below = "\n" in text.text[label:start]
        value = text.mention(field or "", start, max(start, min(limit, text.line_end(start))), weight=label)
        if field and value.value and not (below and re.match(r"[^:]{1,40}:", value.value)):
            found.append(value)
    return found

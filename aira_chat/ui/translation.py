"""A finding is stored as a sentence. After a switch of language, it is said again from its catalogue entry."""

import re
from functools import cache
from string import Formatter

from aira_chat.messages import Language, language, say, sentences
from aira_chat.schemas.evidence import Finding


def restated(finding: Finding) -> str:
    """The values in it stay as they were written."""
    other: Language = "pt" if language() == "en" else "en"
    pattern = _pattern(finding.code, other)
    found = pattern and pattern.fullmatch(finding.message)
    return say(finding.code, **found.groupdict()) if found else finding.message


@cache
def _pattern(key: str, written_in: Language) -> re.Pattern[str] | None:
    if not (sentence := sentences(key).get(written_in)):
        return None
    pattern, seen = "", set()
    for words, name, _, _ in Formatter().parse(sentence):
        pattern += re.escape(words) + ("" if not name else f"(?P={name})" if name in seen else f"(?P<{name}>.*?)")
        seen.add(name)
    return re.compile(pattern, re.DOTALL)

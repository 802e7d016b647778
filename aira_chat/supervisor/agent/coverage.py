"""Finds the parts of the operator's message that nothing the agent did accounts for."""

import re

from aira_chat.drafting.grounding import Grounds, numbers_in
from aira_chat.language.amounts import find_amounts
from aira_chat.language.dates import find_dates
from aira_chat.language.words import blanked, words
from aira_chat.readers.model.source import Span
from aira_chat.supervisor.commands.words import FILLER

_CLAUSE = re.compile(r"(?:[^;\n,.!?]|[,.](?=\S))+\??")
_FEWEST_WORDS = 3  # of a clause with no number, beyond filler, for it to be worth listing


def unaccounted(grounds: Grounds) -> list[str]:
    """A clause that no request covers, and one with a number that is no value of the draft, old or new."""
    message = grounds.sources[0]
    asked, used = (
        [each.span for each in quotes if each.source is message] for quotes in (grounds.asked_for, grounds.used)
    )
    known, plain = numbers_in(grounds.known), message.text
    loose = []
    for written in find_dates(plain, grounds.today):
        plain = blanked(plain, written.start, written.end, "|")
        if written.has_day and f"{written.value:-%m-%d}" not in grounds.known:
            loose.append(Span(written.start, written.end))
    loose += [
        Span(each.start, each.end) for each in find_amounts(plain) if each.value not in known and not each.spelled
    ]
    loose = [span for span in loose if not any(map(span.overlaps, used))]
    found = []
    for match in _CLAUSE.finditer(message.text):
        clause = Span(*match.span())
        is_wordy = sum(word not in FILLER for word in words(match[0])) >= _FEWEST_WORDS
        is_covered = any(map(clause.overlaps, asked + used))
        if not match[0].endswith("?") and (any(map(clause.overlaps, loose)) or (is_wordy and not is_covered)):
            found.append(match[0].strip())
    return found

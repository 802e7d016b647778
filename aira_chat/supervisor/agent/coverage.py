"""Finds the parts of the operator's message that nothing the agent did accounts for."""

import re

from aira_chat.deals.steps import DAY
from aira_chat.drafting.grounding import Grounds, Quote, numbers_in
from aira_chat.language.amounts import find_amounts
from aira_chat.language.dates import WrittenDate, find_dates
from aira_chat.language.words import blanked, words
from aira_chat.readers.model.source import Span
from aira_chat.supervisor.commands.words import FILLER

_CLAUSE = re.compile(r"(?:[^;\n,.!?]|[,.](?=\S))+\??")
_FEWEST_WORDS = 3  # of a clause with no number, beyond filler, for it to be worth listing


def prices_left_behind(grounds: Grounds, rule: Quote, name: str | None) -> list[str]:
    """The clauses of earlier tries at a plan that state a price which the rule now read does not."""
    kept = {each.value for each in find_amounts(rule.text)}
    tries = [each for each in grounds.sources[1:] if each is rule.source or (name and each.find(name))]
    return [
        clause.strip()
        for source in tries
        for clause in _CLAUSE.findall(source.text)
        if any((each.currency or each.percent) and each.value not in kept for each in find_amounts(clause))
    ]


def unaccounted(grounds: Grounds, present: str) -> list[str]:
    """A clause that no request covers, and one with a number that is no value of the draft or of the `present`.

    So the old value in "do dia 5 para o 22" is accounted for, when the customer's due day is the fifth.
    """
    message = grounds.sources[0]
    asked, used = (
        [each.span for each in quotes if each.source is message] for quotes in (grounds.asked_for, grounds.used)
    )
    known, plain = numbers_in(f"{grounds.known}\n{present}"), message.text
    loose = []
    for written in find_dates(plain, grounds.today):
        plain = blanked(plain, written.start, written.end, "|")
        if not _is_in(written, f"{grounds.known}\n{present}"):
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


def _is_in(written: WrittenDate, draft: str) -> bool:
    """A month is accounted for by a date in it, or by an end on the eve of it."""
    if written.has_day:
        return f"{written.value:-%m-%d}" in draft
    first = written.value.replace(day=1)
    year = f"{first:%Y}" if written.has_year else r"\d{4}"
    return bool(re.search(f"{year}-{first:%m}", draft)) or f"{first - DAY:-%m-%d}" in draft

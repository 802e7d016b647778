"""Which of a customer's documents is in force. Their own dates decide, and never the order of upload."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import takewhile

from aira_chat.documents.document import Document, Page
from aira_chat.knowledge.entries import Entry
from aira_chat.language.dates import months_after
from aira_chat.language.words import fold
from aira_chat.messages import day, say

_TERMINATION = re.compile(r"distrato|(?:termo|instrumento|acordo) (?:\w+ )?de (?:resci|resili|encerra)|termination")
_EXTENSION = re.compile(r"prorrog|renova|extend|renew")
_AGREEMENT = re.compile(r"contrat|contract|agreement")


@dataclass(frozen=True)
class Period:
    """What one document says of time. `since` is the later of its start and its signing."""

    since: date | None
    start: date | None
    end: date | None
    months: int | None
    renews: bool
    extends: bool
    terminates: bool
    is_contract: bool


def period_of(text: str) -> Period:
    from aira_chat.readers.term_clauses import clauses_in, signature_dates
    from aira_chat.readers.terms import read_terms

    document = Document("", "", "pdf", [Page.of(1, text)])
    terms, title = read_terms(document), fold(text.lstrip()[:150]).partition("\n")[0]
    signed = [at.value for clause in clauses_in(document) for at in signature_dates(clause, date.today())]
    since = max(filter(None, [terms.start_date, *signed]), default=None)
    in_doubt = any(question.path == "auto_renews" for question in terms.questions)
    return Period(
        since=since,
        start=terms.start_date or since,
        end=terms.end_date,
        months=terms.term_months,
        renews=bool(terms.auto_renews) or in_doubt,
        extends=bool(_EXTENSION.search(fold(text))),
        terminates=bool(_TERMINATION.search(title)),
        is_contract=bool(_AGREEMENT.search(title)),
    )


def _since(entry: Entry, documents: Sequence[tuple[Entry, Period]]) -> date:
    """An undated contract comes before all others. An undated amendment follows those with a lower number."""
    own = [period.since for each, period in documents if each.number == entry.number and period.since]
    lower = [period.since for each, period in documents if each.amendment < entry.amendment and period.since]
    return max(own or lower, default=date.min)


class History:
    """One customer's documents in the order in which they took effect, each contract followed by its amendments."""

    def __init__(self, documents: Sequence[tuple[Entry, Period]], today: date) -> None:
        self._periods = {entry.number: period for entry, period in documents}
        self._today = today
        self._ranks = {entry.number: (_since(entry, documents), entry.amendment) for entry, _ in documents}
        self._entries = sorted((entry for entry, _ in documents), key=self.rank)

    def __contains__(self, entry: Entry) -> bool:
        return entry.number in self._ranks

    def rank(self, entry: Entry) -> tuple[date, int]:
        return self._ranks[entry.number]

    def in_order(self, one: Entry, other: Entry) -> bool:
        """Whether the documents tell which of the two came later."""
        if one.amendment or other.amendment:
            return self.rank(one) != self.rank(other)
        dates = {self._periods[one.number].since, self._periods[other.number].since}
        return None not in dates and len(dates) == 2

    def amendments(self, entry: Entry) -> list[Entry]:
        """Those that follow this document, up to the next contract."""
        later = [each for each in self._entries if self.rank(each) > self.rank(entry)]
        return [each for each in takewhile(lambda each: not self._opens(each), later) if each.amendment]

    def remarks(self, entry: Entry) -> Iterator[str]:
        """Why what this document says may not be what holds today."""
        period = self._periods[entry.number]
        later = [each for each in self._entries if self.rank(each) > self.rank(entry)]
        if period.terminates:
            return
        if ending := next((each for each in later if self._periods[each.number].terminates), None):
            yield say("knowledge.terminated", file=ending.name)
        elif (end := self._end(entry)) and end < self._today:
            yield say("knowledge.ended", file=entry.name, day=day(end))
        elif period.start and period.start > self._today and self.rank(entry) > self.rank(self._entries[0]):
            yield say("knowledge.not_yet", file=entry.name, day=day(period.start))
        if newer := [each for each in later if self._opens(each)]:
            yield say("knowledge.newer_contract", file=newer[-1].name)

    def _opens(self, entry: Entry) -> bool:
        period = self._periods[entry.number]
        return not entry.amendment and period.is_contract and not period.terminates

    def _end(self, entry: Entry) -> date | None:
        """The last day of the contract that the document belongs to. None when it renews, or may have been extended."""
        earlier = [each for each in self._entries if self._opens(each) and self.rank(each) <= self.rank(entry)]
        contract = earlier[-1] if entry.amendment and earlier else entry
        end = None
        for each in (contract, *self.amendments(contract)):
            period = self._periods[each.number]
            start = end + timedelta(days=1) if end and period.extends else period.start
            if period.renews:
                return None
            if period.end:
                end = period.end
            elif period.months and start:
                end = months_after(start, period.months) - timedelta(days=1)
            elif period.extends or (end and period.since and period.since > end):
                end = None
        return end

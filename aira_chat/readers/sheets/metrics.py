"""The name and the step of the metric that each usage cell becomes."""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction

from aira_chat.messages import say
from aira_chat.pricing.compiler import CENT, Usage
from aira_chat.pricing.forms.terms import ONE
from aira_chat.readers.sheets.candidates import Candidate
from aira_chat.readers.sheets.labels import Labels
from aira_chat.readers.sheets.words import tags


def usages_of(labels: Labels, chosen: Sequence[Candidate]) -> list[Usage]:
    is_one_reading = len(chosen) == 1 and chosen[0].since is not None
    names = [say("sheets.metered")] if is_one_reading else _names(labels, chosen)
    return [
        Usage(each.cell, name, _step(each), each.since or Fraction(0)) for each, name in zip(chosen, names, strict=True)
    ]


def _names(labels: Labels, chosen: Sequence[Candidate]) -> list[str]:
    """The first way of naming that tells them all apart. Failing that, the cell's place is added."""
    own = [_own_name(labels, each) for each in chosen]
    rows, headers = [each.label.row for each in chosen], [each.label.header for each in chosen]
    both = [f"{row} {header}".strip() for row, header in zip(rows, headers, strict=True)]
    for names in own, rows, headers, both:
        if all(names) and len(set(names)) == len(names):
            return names
    if len(chosen) == 1:
        return [say("sheets.units")]
    counts = Counter(own)
    return [
        name if name and counts[name] == 1 else f"{name or say('sheets.units')} {labels.book.place(each.cell)}"
        for each, name in zip(chosen, own, strict=True)
    ]


def _own_name(labels: Labels, candidate: Candidate) -> str:
    """A row that is a month or a customer does not name what is counted; its header does."""
    label = candidate.label
    if label.header and label.in_record and labels.about_row(candidate.cell) & {"who", "when"}:
        return label.header
    return label.text


def _step(candidate: Candidate) -> Fraction:
    if not candidate.is_whole:
        in_thousandths = candidate.value % CENT and not candidate.value % (CENT / 10)
        return CENT / 10 if in_thousandths else CENT
    said = candidate.label.tags | (tags(candidate.label.row) if candidate.label.in_record else set())
    is_count = said & {"count", "plural"} and not ("measure" in said or candidate.is_money)
    return ONE if is_count else CENT

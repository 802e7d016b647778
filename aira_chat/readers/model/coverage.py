"""Coverage: every number and price-changing word in a pricing passage is used, labelled or asked about."""

import re
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal

from aira_chat.language.amounts import Written
from aira_chat.language.sentences import stops
from aira_chat.language.words import excerpt, words
from aira_chat.messages import listed
from aira_chat.readers.model.forms import Doubt, Leftover
from aira_chat.readers.model.grounding import Grounding
from aira_chat.readers.model.numbers import amounts_near
from aira_chat.readers.model.source import Source, Span
from aira_chat.readers.prices import significant_spans, unsupported_clauses
from aira_chat.schemas.drafts import PlanDraft
from aira_chat.schemas.edits import Option, Question
from aira_chat.schemas.evidence import Evidence, Finding

NUMBERS = ("money", "percent", "number")
# A word of these kinds is reflected only by that part of a plan. Standing in a quote is not enough: a model may
# quote "mínimo de R$ 500" and call it a fixed fee.
_REFLECTED: dict[str, Callable[[PlanDraft], object]] = {
    "minimum": lambda draft: any(each.minimum for each in draft.limits) or any(c.minimum_units for c in draft.charges),
    "cap": lambda draft: any(limit.maximum is not None for limit in draft.limits),
    "discount": lambda draft: draft.discounts or draft.phases or any(len(c.tiers) > 1 for c in draft.charges),
    "included": lambda draft: any(charge.included or len(charge.tiers) > 1 for charge in draft.charges),
    "overage": lambda draft: draft.charges,
    "setup": lambda draft: draft.setup_fee is not None,
    "grace": lambda draft: draft.phases,
    "rollover": lambda _: False,
    "greater": lambda draft: draft.limits,
}
_LONG_PERIODS = re.compile(
    r"(?:\b(?:por|ao|per|cada|a) |/)(?:(?P<year>ano|year)|(?P<quarter>trimestre|quarter)|(?P<semester>semestre))\b"
    r"|\b(?:(?P<year_>anua[il]|anuidade|annual|yearly)|(?P<quarter_>trimestra|quarterly)|(?P<semester_>semestra))"
)
_OF_THE_CONTRACT = re.compile(r"reajust|juros|contrato|renov|adjust|interest|contract|renew")
_DAY_AND_MONTH = re.compile(r"\b(?:em|dia|on) (\d\d?/\d\d?)\b")
_LONGEST_SENTENCE = 300


def shown(evidence: Evidence) -> str:
    return f"“{excerpt(evidence.quote, 160)}”"


def doubts(raised: Sequence[Doubt], draft: PlanDraft, grounding: Grounding) -> list[Question]:
    """The model picks the kind and quotes the source; the words that the operator reads are ours."""
    questions: dict[str, Question] = {}
    passages: dict[str, list[Evidence]] = {}
    source, must_answer = grounding.excerpt.source, set()
    for doubt in raised:
        if quotes := [evidence for quote in doubt.quotes if (evidence := grounding.quote(quote, explains=True))]:
            if doubt.kind == "not_in_plan" and _are_side_clauses(quotes, source):
                draft.findings += map(Finding.dismissed, quotes)
                continue
            key, path, said = f"model.doubt_{doubt.kind}", _path(doubt, draft), listed(map(shown, quotes))
            question = Question.of(key, path=path, evidence=quotes[0], quotes=said)
            # One answer closes every question at a path, so the operator must see them together.
            if (earlier := questions.setdefault(path, question)) is not question:
                earlier.text += f"\n{question.text}"
            places = [place for quote in doubt.quotes for place in grounding.places(quote)[:1]]
            passages.setdefault(path, []).extend(_passage(source, place) for place in places)
            # Going on without a passage is no answer when the plan already bills each of its prices.
            prices = [amount for place in places for amount in _prices_in(source, place)]
            if doubt.kind == "conflict" or (prices and set(prices) <= set(grounding.amounts)):
                must_answer.add(path)
    for path in questions.keys() - must_answer:
        questions[path].options = [Option.dismissing(*passages[path])]
    return list(questions.values())


def _are_side_clauses(quotes: list[Evidence], source: Source) -> bool:
    """Such as a service credit or a termination fee. No answer could put one in a plan, so it is listed, not asked."""
    clauses = [words(each.evidence.quote) for each in unsupported_clauses(source.document) if each.evidence]
    return all(any(" ".join(words(quote.quote)) in " ".join(each) for each in clauses) for quote in quotes)


def _path(doubt: Doubt, draft: PlanDraft) -> str:
    """A doubt over the one missing price takes the place of the plain question for it."""
    holes = [
        f"charges.{index}.tiers.{number}.unit_price"
        for index, charge in enumerate(draft.charges)
        for number, tier in enumerate(charge.tiers)
        if tier.unit_price is None and tier.flat_fee is None
    ]
    is_the_hole = doubt.about == "charges" and len(holes) == 1 and doubt.kind in ("missing", "conflict")
    return holes[0] if is_the_hole else doubt.about


def account_for(leftovers: Sequence[Leftover], drafts: Sequence[PlanDraft], grounding: Grounding) -> None:
    """Fails the reading for what it left unexplained."""
    source = grounding.excerpt.source
    grounding.explained += [place for leftover in leftovers for place in source.find(leftover.quote)]
    for span in _unexplained(drafts, grounding):
        around = " ".join(source[_sentence(source, span)].split())
        grounding.fail(f'"{source[span]}" in "{around}" is neither in the plan nor labelled', "coverage")


def labels(leftovers: Sequence[Leftover], source: Source) -> list[Finding]:
    """The model's labels, for the operator to see. A price that it set aside is listed as not applied."""
    labelled: dict[str, list[Evidence]] = {}
    dismissed = []
    for label, place in ((each.label, place) for each in leftovers for place in source.find(each.quote)[:1]):
        labelled.setdefault(label, []).append(source.evidence(place))
        # A late fine or an index is a percentage, and no price.
        if label != "restated" and any(p.currency or label != "no_invoice_effect" for p in _prices_in(source, place)):
            dismissed.append(Finding.dismissed(_passage(source, place), source[place]))
    return dismissed + [
        Finding.of("info", f"model.label_{label}", evidence=places[0], quotes=listed(map(shown, places)))
        for label, places in labelled.items()
    ]


def _prices_in(source: Source, place: Span) -> list[Written]:
    return [amount for amount in amounts_near(source, place) if amount.currency or amount.percent]


def _passage(source: Source, place: Span) -> Evidence:
    """The whole sentences that the place lies in."""
    start, end = _sentence(source, Span(place.start, place.end - 1))
    start += len(source.text[start:end]) - len(source.text[start:end].lstrip())
    return source.evidence(Span(start, max(end, place.end)))


def _unexplained(drafts: Sequence[PlanDraft], grounding: Grounding) -> Iterator[Span]:
    source = grounding.excerpt.source
    used = [Span(written.start, written.end) for written in grounding.amounts]
    values = {written.value for written in grounding.amounts}
    # "Até 200" and "do 201" are one bound, and a first tier starts at 0 or 1 without saying anything.
    quantities = values | {value + step for value in values for step in (-1, 1)} | {Decimal(0), Decimal(1)}
    for passage in grounding.excerpt.accountable:
        for found in significant_spans(source[passage]):
            span = Span(passage.start + found.start, passage.start + found.end)
            if found.kind in NUMBERS:
                known = quantities if found.kind == "number" else values | {Decimal(0)}
                repeated = any(amount.value in known for amount in amounts_near(source, span))
                explained = repeated or _touches(span, used + grounding.explained) or _is_a_reference(source, span)
            elif found.kind in _REFLECTED:
                reflected = any(map(_REFLECTED[found.kind], drafts))
                computed = grounding.operands if found.kind == "discount" else []
                explained = reflected or _touches(_sentence(source, span), grounding.explained + computed)
            else:
                explained = _touches(_sentence(source, span), grounding.quoted + grounding.explained)
            if not explained:
                yield span
        yield from _other_periods(passage, drafts, used, grounding)


def _other_periods(
    passage: Span, drafts: Sequence[PlanDraft], used: list[Span], grounding: Grounding
) -> Iterator[Span]:
    """A yearly price that is read as a monthly one has every number right."""
    source, intervals = grounding.excerpt.source, {draft.interval for draft in drafts}
    for match in _LONG_PERIODS.finditer(source.folded, *passage):
        sentence = _sentence(source, span := Span(*match.span()))
        if (match.lastgroup or "").rstrip("_") in intervals or _touches(sentence, grounding.explained):
            continue
        if _touches(sentence, used) or (None in intervals and not _OF_THE_CONTRACT.search(source.folded, *sentence)):
            yield span


def _is_a_reference(source: Source, span: Span) -> bool:
    """A day and month ("em 3/5"), or a clause's number ("as parcelas 4.1 e 4.2", where those open lines)."""
    if any(span.overlaps(Span(*day.span(1))) for day in _DAY_AND_MONTH.finditer(source.folded, *span.widened(12))):
        return True
    number = source[span]
    return bool(re.fullmatch(r"\d\d?\.\d\d?", number) and re.search(rf"(?m)^ ?{re.escape(number)}\b", source.text))


def _touches(span: Span, others: list[Span]) -> bool:
    return any(map(span.overlaps, others))


def _sentence(source: Source, span: Span) -> Span:
    around = span.widened(_LONGEST_SENTENCE // 2)
    text = source.text
    start = max(around.start - 1, text.rfind("\n", 0, span.start), *stops(text, around.start, span.start)) + 1
    end = next(stops(text, span.end, around.end), around.end)
    return Span(start, line_end if (line_end := text.find("\n", span.end, end)) >= 0 else end)

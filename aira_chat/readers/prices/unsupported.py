"""Rules that no plan can state. Refused only when sure: a doubtful "acumula" stays a leftover, and is asked about."""

from collections.abc import Sequence

from aira_chat.errors import Unsupported
from aira_chat.language.words import fold
from aira_chat.messages import say
from aira_chat.readers.prices.metrics import Metric
from aira_chat.readers.prices.notes import quoted
from aira_chat.readers.prices.sentences import Sentence
from aira_chat.readers.prices.statements import Statement, of_kind


def refuse_the_unsupported(statements: Sequence[Statement], metrics: Sequence[Metric]) -> None:
    has_allowance = any(metric.all("allowance") for metric in metrics)
    for sentence in dict.fromkeys(statement.sentence for statement in of_kind(statements, "leftover")):
        if has_allowance and _affirms(sentence, "rollover") and _speaks_of_a_balance(sentence):
            raise Unsupported(say("prices.rollover", quote=quoted(sentence.evidence)))
        if _affirms(sentence, "greater") and _compares_two_metrics(_compared_in(sentence, statements), metrics):
            raise Unsupported(say("prices.greater", quote=quoted(sentence.evidence)))


def _affirms(sentence: Sentence, tag: str) -> bool:
    tags = [token.tag for token in sentence.tokens]
    return tag in tags and "not" not in tags[max(tags.index(tag) - 5, 0) : tags.index(tag)] and tags[-1] != "not"


def _speaks_of_a_balance(sentence: Sentence) -> bool:
    return bool(sentence.tags & {"unused", "next"}) or "franquia" in fold(sentence.evidence.quote)


def _compared_in(sentence: Sentence, statements: Sequence[Statement]) -> Sentence:
    """A bare "Vale o maior." speaks of the "this or that" just before it."""
    before = [statement.sentence for statement in statements if statement.sentence.end <= sentence.start]
    is_bare = not sentence.tags & {"money", "percent"}
    return before[-1] if is_bare and before and "or" in before[-1].tags else sentence


def _compares_two_metrics(sentence: Sentence, metrics: Sequence[Metric]) -> bool:
    compared = [metric for metric in metrics if any(rate.sentence is sentence for rate in metric.all("rate"))]
    prices = [token for token in sentence.tokens if token.tag in ("money", "percent")]
    return (
        len(compared) == len(prices) == 2 and all(metric.noun for metric in compared) and "minimum" not in sentence.tags
    )

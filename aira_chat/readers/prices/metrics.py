"""Gathers the statements about usage under the metric that each one speaks of."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile

from aira_chat import limits
from aira_chat.errors import Unreadable
from aira_chat.language.stems import same_thing, stems
from aira_chat.messages import say
from aira_chat.readers.prices.lexicon import is_measure
from aira_chat.readers.prices.priced import label_of
from aira_chat.readers.prices.statements import Statement, of_kind


@dataclass(eq=False)
class Metric:
    """`noun` is empty while nothing has said what is counted. `per_unit` comes from a heading: "por nota emitida:"."""

    noun: str
    per_unit: bool = False
    statements: list[Statement] = field(default_factory=list)

    def all(self, kind: str) -> list[Statement]:
        return of_kind(self.statements, kind)

    def has(self, tag: str) -> bool:
        return any(tag in statement.tags for statement in self.statements)

    @cached_property
    def is_money(self) -> bool:
        return self.has("percent")

    @cached_property
    def is_continuous(self) -> bool:
        nouns = [self.noun, *(noun for statement in self.statements for noun in statement.nouns)]
        return self.is_money or any(map(is_measure, nouns))


def gather(statements: Sequence[Statement]) -> list[Metric]:
    """In the order of first mention. A statement that names no metric goes on from the one before it."""
    metrics: list[Metric] = []
    by_stem: defaultdict[str, list[Metric]] = defaultdict(list)
    current: Metric | None = None
    heading: Statement | None = None
    for statement in statements:
        if statement.kind == "heading" and (statement.nouns or statement.label):
            heading = statement
        if statement.kind not in ("rate", "allowance", "least"):
            continue
        noun = _noun(statement)
        if not noun and heading and not (current and _goes_on(statement)):
            noun = heading.nouns[0] if heading.nouns else heading.label
        metric = _known(noun, statement, by_stem) if noun else current
        if metric is None and current and not current.noun and _goes_on(statement):
            metric = current
        if metric is None:
            metrics.append(metric := Metric(""))
        if len(metrics) > limits.METRICS:
            raise Unreadable(say("prices.too_many_metrics", place=statement.evidence.place, limit=limits.METRICS))
        if noun and not metric.noun:
            metric.noun = noun
            for stem in set(stems(noun)):
                by_stem[stem].append(metric)
        metric.per_unit |= bool(heading and heading.tags & {"apiece", "each"})
        metric.statements.append(statement)
        current, heading = metric, None
    return metrics


def _noun(statement: Statement) -> str:
    sentence = statement.sentence
    if named := sentence.item or next(iter(statement.nouns), ""):
        return named
    if "percent" in statement.tags:
        return ""
    if named := statement.label:
        return named
    if sentence.tags & {"fee", "period"} and "money" in sentence.tags and statement.kind != "rate":
        return ""  # "Clínica Sol: R$ 300 por mês com 500 inclusos" opens with a customer
    lead = list(takewhile(lambda token: token.tag != "colon", sentence.tokens))
    is_first = not any(token.tag == "money" and token.end < statement.tokens[0].start for token in sentence.tokens)
    return label_of(lead) if is_first and len(lead) < min(len(sentence.tokens), 5) else ""


def _goes_on(statement: Statement) -> bool:
    return "overage" in statement.tags or "range.next" in statement.tags or statement.number("range") > 1


def _known(noun: str, statement: Statement, by_stem: dict[str, list[Metric]]) -> Metric | None:
    """The metric of that very name, or else the only one that the noun may stand for."""
    near = {id(metric): metric for stem in stems(noun) for metric in by_stem.get(stem, [])}.values()
    if exact := next((metric for metric in near if stems(metric.noun) == stems(noun)), None):
        return exact
    alike = [metric for metric in near if same_thing(metric.noun, noun)]
    is_own_row = statement.sentence.item and not _goes_on(statement)
    return alike[0] if len(alike) == 1 and not (is_own_row and alike[0].all("rate")) else None


def cues_by_metric(metrics: Sequence[Metric], statements: Sequence[Statement]) -> dict[Metric, list[Statement]]:
    """The cues on tier modes and rounding. Among several tiered metrics, one holds only for the metric beside it."""
    cues = [cue for cue in of_kind(statements, "cue") if cue.tags & {"mode", "rounding"}]
    tiered = [metric for metric in metrics if len(metric.all("rate")) > 1 or metric.has("pack")]
    places = {
        metric: {place for s in metric.statements for place in (s.sentence, s.sentence.block)} for metric in metrics
    }
    sharers = Counter(place for metric in tiered for place in places[metric])
    tables = {(s.sentence.in_table, s.sentence.paragraph) for metric in tiered for s in metric.statements}
    # Said once, and of nothing in particular, it holds for a whole table.
    of_the_table = len(tables) == len(cues) == 1 and tables.pop()[0] and not cues[0].whole.stems

    def holds(cue: Statement, metric: Metric) -> bool:
        own = metric in tiered
        is_beside = any(at in places[metric] and sharers[at] == own for at in (cue.sentence, cue.sentence.block))
        return (len(tiered) == own or of_the_table or is_beside) and _may_speak_of(cue, metric)

    return {metric: [cue for cue in cues if holds(cue, metric)] for metric in metrics}


def _may_speak_of(cue: Statement, metric: Metric) -> bool:
    """A price that "vale para todos os clientes" says nothing of the tiers."""
    noun = cue.token("word", "unit") if "mode.volume" in cue.tags else None
    if noun is None or not metric.noun:
        return True
    return any(same_thing(noun.text, name) for name in (metric.noun, "unidade", "unit"))

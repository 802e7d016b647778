"""Statements that were read, or passed over, but that a person should confirm before anyone is billed by them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from aira_chat.language.stems import same_thing
from aira_chat.messages import say
from aira_chat.readers.prices.coverage import ALWAYS
from aira_chat.readers.prices.metrics import Metric
from aira_chat.readers.prices.notes import Notes, as_unit_prices, dismiss, option, priced
from aira_chat.readers.prices.scopes import mentioned, metrics_of
from aira_chat.readers.prices.sentences import Sentence
from aira_chat.readers.prices.statements import PRICED, Statement, of_kind
from aira_chat.schemas.drafts import PlanDraft

_FEE_WORDS = {"fixed_fee": "mensalidade mensal fixo monthly fixed", "setup_fee": "implantação adesão setup"}


def is_a_proviso(remark: Statement, metrics: Sequence[str], follows_a_price: bool = False) -> bool:
    """Whether words with no amount may qualify the price. Before any price, most only introduce it."""
    tags = remark.tags
    is_explained = bool(tags & {"aside", "taken"})
    if mentioned(remark, metrics):
        restricts = tags & {"not", "only", "qualifier", "if", "included", "unlimited", "pay.verb"}
        return bool(restricts) or (follows_a_price and not is_explained and "estimate" not in tags)
    if is_explained or _is_a_title(remark.sentence) or tags & {"included", "unlimited"}:
        return False
    if tags & {"period.quarter", "period.semester", "period.year"} and "contract" not in tags:
        return True
    return follows_a_price and (
        bool(tags & {"pay", "apiece", "usage", "time", "tier", "invoice"})
        or remark.tokens[0].tag in ("but", "qualifier")
    )


def _is_a_title(sentence: Sentence) -> bool:
    """A lone "Valores", or a contract's short line on paying that has no full stop."""
    if len(sentence.words) == 1:
        return bool(sentence.words[0].names & {"pay.noun", "invoice"})
    text = sentence.source.page.text
    is_a_line = sentence.start == sentence.paragraph and text[sentence.end : sentence.end + 1] == "\n"
    is_short = len(sentence.words) < 5 and text[sentence.end - 1] != "." and not sentence.in_table
    is_plain = {word.tag for word in sentence.words} <= {"the", "of", "and", "word", "pay", "invoice"}
    return is_a_line and is_short and is_plain and sentence.source.document.format in ("pdf", "docx")


@dataclass
class Doubts:
    draft: PlanDraft
    statements: Sequence[Statement]
    metrics: Sequence[Metric]

    def ask(self, notes: Notes) -> None:
        follows_a_price = False
        for statement in self.statements:
            follows_a_price |= statement is self._first_price
            if statement.kind == "amount":
                self._ask_what_it_is(statement, notes)
            elif statement.kind == "leftover" and self._announces_an_overage(statement):
                for question in notes.questions:  # its price is asked anyway, and "nothing" is then no answer
                    question.options = [] if question.code == "prices.overage_price" else question.options
            elif self._is_doubtful(statement, follows_a_price):
                notes.leftover(statement, self._path_that_answers(statement))
            elif was := statement.token("was"):
                notes.leftover(replace(statement, kind="leftover", tokens=[was]))

    def _ask_what_it_is(self, amount: Statement, notes: Notes) -> None:
        """Only the first may fill an empty fee, so that no answer overwrites a price in silence."""
        is_first = amount is of_kind(self.statements, "amount")[0]
        holes = [path for path in _FEE_WORDS if is_first and getattr(self.draft, path) is None]
        fees = [option(say(f"prices.is_{path}"), {path: str(amount.price)}, _FEE_WORDS[path]) for path in holes]
        path, per_unit = as_unit_prices(self.draft, amount, of_kind(self.statements, "amount"))
        notes.ask("prices.bare_amount", amount, path, [*fees, *per_unit, dismiss(amount)], amount=priced(amount))

    def _is_doubtful(self, statement: Statement, follows_a_price: bool) -> bool:
        if statement.left_out or self._starts_later(statement):
            return True
        match statement.kind:
            case "remark":
                return is_a_proviso(statement, metrics_of(self.draft), follows_a_price)
            case "heading":  # "Valor por loja:" above what was read as a fixed fee
                units = [token.noun for token in statement.tokens if token.tag == "apiece"]
                return not all(any(same_thing(unit, metric.noun) for metric in self.metrics) for unit in units)
            case "cue":
                return "rounding" in statement.tags and not self._has_something_to_round
            case "fee":
                return self._may_be_no_fee(statement)
            case "rate":
                return self._may_be_no_price(statement) or self._may_be_part_of_a_fee(statement)
            case "least":  # "mínimo de 3 minutos" may be that of each call
                return self._metric_of[statement].is_continuous and "period" not in statement.tags
            case "allowance":
                return self._may_be_for_each_unit(statement) or self._may_be_no_allowance(statement)
        return statement.kind == "leftover" and not self._ends_the_phase(statement)

    def _ends_the_phase(self, leftover: Statement) -> bool:
        """ "A partir do 4º mês, valem os preços integrais", after three months at a discount."""
        sentence = leftover.sentence
        amounts = [word.value for word in sentence.words if word.value is not None]
        says_no_more = all(token.tag in ("duration", "fee", "pay") for token in leftover.tokens)
        is_the_next_month = amounts == [phase.months + 1 for phase in self.draft.phases]
        return says_no_more and is_the_next_month and {"word.full", "from", "duration"} <= sentence.tags

    def _announces_an_overage(self, leftover: Statement) -> bool:
        """ "E o excedente cobrado à parte" adds nothing when the one metric's overage price is to be asked anyway."""
        lacks_a_price = len(self.metrics) == 1 and not self.metrics[0].all("rate") and self.metrics[0].all("allowance")
        return bool(lacks_a_price) and all("overage.plain" in token.names for token in leftover.tokens)

    @cached_property
    def _first_price(self) -> Statement | None:
        return next((statement for statement in self.statements if statement.kind in PRICED), None)

    @cached_property
    def _has_signs(self) -> bool:
        return any(statement.currency for statement in self.statements)

    @cached_property
    def _has_something_to_round(self) -> bool:
        return any(metric.is_continuous or metric.has("pack") for metric in self.metrics)

    @cached_property
    def _metric_of(self) -> dict[Statement, Metric]:
        return {statement: metric for metric in self.metrics for statement in metric.statements}

    @cached_property
    def _plain_rates(self) -> list[tuple[Metric, Statement]]:
        rates = [(metric, rate) for metric in self.metrics for rate in metric.all("rate")[:1]]
        return [(metric, rate) for metric, rate in rates if "overage" not in rate.tags and not rate.sentence.in_table]

    def _starts_later(self, statement: Statement) -> bool:
        """A date on the first price is the contract's start; on a later one, it may be that price's alone."""
        since, first = statement.token("since"), self._first_price
        if since is None or first is None or statement is first or statement.kind not in (*PRICED, "phase"):
            return False
        return first.sentence is not statement.sentence or since.start < statement.anchor.start

    def _may_be_no_fee(self, fee: Statement) -> bool:
        """In "Usuário: R$ 30 por mês" it may be a unit price, and a late "3.000 por mês" may be a volume."""
        if "fee" in fee.tags:
            return False
        counts_something = fee.tags & {"usage", "unit.count", "unit.measure", "count"} and "unlimited" not in fee.tags
        return bool(counts_something) or not (fee.currency or "," in fee.anchor.text or fee is self._first_price)

    def _may_be_no_price(self, rate: Statement) -> bool:
        """A bare "50/seg", where the other prices carry their currency."""
        is_bare = rate.anchor.text.isdigit() and not rate.tags & {"pay", "overage"}
        return is_bare and self._has_signs and not rate.sentence.in_table

    def _may_be_part_of_a_fee(self, rate: Statement) -> bool:
        """A tier's "mensalidade" may replace the fixed one, and "setup de R$ 500 mais R$ 20 por loja" be all setup."""
        if "fee.month" in rate.tags and not rate.names_a_unit:
            return bool(self.draft.fixed_fee)
        is_added = rate.tokens[0].tag == "plus" and not rate.sentence.tags & {"period", "fee"}
        return is_added and "setup" in rate.sentence.tags

    def _may_be_for_each_unit(self, allowance: Statement) -> bool:
        """In "R$ 30 por usuário, com 10 GB inclusos", each user may bring ten."""
        others = [rate for metric, rate in self._plain_rates if metric is not self._metric_of[allowance]]
        if "free" in allowance.tags or not others:
            return False
        just_before = (r.sentence is allowance.sentence and r.anchor.start < allowance.anchor.start for r in others)
        return not self.draft.fixed_fee or any(just_before)

    def _may_be_no_allowance(self, allowance: Statement) -> bool:
        """With no noun it may be another metric's; and "franquia de 5.000, a R$ 0,08" may be a minimum to pay."""
        metric = self._metric_of[allowance]
        if allowance.sentence.in_table:
            return False
        beside = {
            self._metric_of[rate]
            for rate in self._metric_of
            if rate.sentence is allowance.sentence and rate.kind == "rate"
        }
        if len(self.metrics) > 1 and not allowance.nouns and beside != {metric}:
            return True
        is_unmarked = metric.has("money") and not any(rate.tags & {"overage", "range"} for rate in metric.all("rate"))
        is_of_its_units = any(rate.tokens[0].tag == "taken" and "to" in rate.tags for rate in metric.all("rate")[:1])
        return "included" in allowance.tags and is_unmarked and (is_of_its_units or not self.draft.fixed_fee)

    def _path_that_answers(self, statement: Statement) -> str | None:
        """A lone "mínimo" or "implantação", or a "mais comissão", is settled once the operator gives its amount."""
        if statement.left_out:
            return None
        new_limit, new_discount = f"limits.{len(self.draft.limits)}", f"discounts.{len(self.draft.discounts)}"
        paths = {"minimum": new_limit, "cap": new_limit, "discount": new_discount}
        paths |= {"setup": "setup_fee", "fee": "fixed_fee"}
        is_an_item = statement.tokens[0].tag in ("plus", "and") and not statement.tags & ALWAYS
        is_an_overage = not self.metrics and all(token.tag == "overage" for token in statement.tokens)
        if statement.kind == "leftover" and (is_an_item or is_an_overage):
            return f"charges.{len(self.draft.charges)}"
        return paths.get(statement.tokens[0].tag) if len(statement.tokens) == 1 else None

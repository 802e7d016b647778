"""One plan's statements to its draft. Whatever finds no place in the draft becomes a question."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal

from aira_chat.errors import Unsupported
from aira_chat.messages import listed, say
from aira_chat.readers.prices.charges import read_charge
from aira_chat.readers.prices.metrics import Metric, gather
from aira_chat.readers.prices.notes import Notes, no_effect, option, priced, quoted
from aira_chat.readers.prices.nouns import same_thing, stems
from aira_chat.readers.prices.scopes import add_discount, add_limit, is_a_proviso, mentioned, metrics_of
from aira_chat.readers.prices.statements import Statement
from aira_chat.schemas.drafts import Phase, PlanDraft, SourcePoint
from aira_chat.schemas.fields import MONTHS

PRICED = ("fee", "setup", "rate", "minimum", "cap", "discount", "amount")
_FEE_WORDS = {"fixed_fee": "mensalidade mensal fixo monthly fixed", "setup_fee": "implantação adesão setup"}
_DENIES = {"fee": "fee", "product": "fee", "setup": "setup", "minimum": "minimum", "cap": "cap"}
_DENIES |= {"included": "allowance", "discount": "discount", "grace": "phase"}


def draft_plan(statements: Sequence[Statement], name: str | None) -> PlanDraft:
    draft, notes = PlanDraft(name=name), Notes()
    statements = [part for statement in statements for part in _fee_with_allowance(statement, statements)]
    metrics = gather(statements)
    refuse_the_unsupported(statements, metrics)
    draft.fixed_fee = _single_amount("fixed_fee", _of_kind(statements, "fee"), notes)
    draft.setup_fee = _single_amount("setup_fee", _of_kind(statements, "setup"), notes)
    for index, metric in enumerate(metrics):
        draft.charges.append(read_charge(metric, cues_for(metric, metrics, statements), f"charges.{index}", notes))
    for statement in _of_kind(statements, "minimum", "cap"):
        add_limit(draft, statement, notes)
    for statement in _of_kind(statements, "discount"):
        add_discount(draft, statement, notes)
    for statement in _of_kind(statements, "phase"):
        add_phase(draft, statement, notes)
    for statement in _of_kind(statements, "example"):
        _add_example(draft, statement, notes)
    for statement in _of_kind(statements, "denial"):
        _deny(draft, statement, statements, notes)
    for field in ("currency", "interval"):
        setattr(draft, field, stated_once(field, statements, notes))
    _ask_about_the_rest(draft, statements, metrics, notes)
    draft.evidence, draft.questions = notes.evidence, notes.questions
    draft.checks = [] if notes.questions else ["covered"]
    return draft


def _of_kind(statements: Sequence[Statement], *kinds: str) -> list[Statement]:
    return [statement for statement in statements if statement.kind in kinds]


def _fee_with_allowance(statement: Statement, statements: Sequence[Statement]) -> list[Statement]:
    """ "R$ 299 por mês até 500 boletos, excedente a R$ 1,20" is a fee and an allowance, not two tiers."""
    span = statement.token("range")
    is_flat = statement.tags & {"fee", "period"} and not statement.tags & {"apiece", "each", "pack", "percent"}
    if statement.kind != "rate" or not span or span.high is None or (span.value or 0) > 1 or not is_flat:
        return [statement]
    others = [other for other in _of_kind(statements, "rate", "fee") if other is not statement]
    if not others or "overage.plain" not in others[0].tags or any(other.kind == "fee" for other in others):
        return [statement]
    fee = replace(statement, kind="fee", tokens=[token for token in statement.tokens if token is not span])
    return [fee, replace(statement, kind="allowance", tokens=[span], label="")]


def refuse_the_unsupported(statements: Sequence[Statement], metrics: Sequence[Metric]) -> None:
    """Only when sure. A doubtful "acumula" or "o maior" stays a leftover, and is asked about."""
    has_allowance = any(metric.all("allowance") for metric in metrics)
    for statement in _of_kind(statements, "leftover"):
        sentence = statement.sentence
        if "rollover" in statement.tags and not _is_denied(statement, "rollover") and has_allowance:
            if sentence.tags & {"unused", "next"} or "franquia" in sentence.evidence.quote:
                raise Unsupported(say("prices.rollover", quote=quoted(sentence.evidence)))
        if "greater" in statement.tags and not _is_denied(statement, "greater") and "minimum" not in sentence.tags:
            compared = [metric for metric in metrics if any(rate.sentence is sentence for rate in metric.all("rate"))]
            if (
                len(compared) == 2
                and all(m.noun for m in compared)
                and sum(t.tag in ("money", "percent") for t in sentence.tokens) == 2
            ):
                raise Unsupported(say("prices.greater", quote=quoted(sentence.evidence)))


def _is_denied(statement: Statement, tag: str) -> bool:
    tags = [token.tag for token in statement.sentence.tokens]
    return "not" in tags[max(tags.index(tag) - 5, 0) : tags.index(tag)] or tags[-1] == "not"


def _single_amount(path: str, stated: list[Statement], notes: Notes) -> Decimal | None:
    """The fixed or the setup fee. Two of them may be parts to add up, or an old price and a new one."""
    if not stated:
        return None
    distinct = [stated[0]]
    for statement in stated[1:20]:
        if not any(_repeats(statement, other) for other in distinct):
            distinct.append(statement)
    amount = notes.price(path, stated[0])
    if len(distinct) > 1 or len({statement.price for statement in stated}) > 1:
        total = sum((statement.price for statement in distinct), Decimal(0))
        amounts = {priced(statement): statement.price for statement in distinct[:5]}
        choices = [option(label, {path: str(value)}) for label, value in amounts.items()]
        choices.append(option(say("prices.sum", amount=priced(stated[0], total)), {path: str(total)}, "soma sum"))
        listing = listed(priced(statement) for statement in distinct[:5])
        notes.ask("prices.two_prices", distinct[-1], path, choices, what=say(f"fields.{path}"), amounts=listing)
    return amount


def _repeats(statement: Statement, earlier: Statement) -> bool:
    def subject(of: Statement) -> set[str]:
        return {stem for token in of.tokens if token.tag in ("word", "unit", "product") for stem in stems(token.text)}

    is_named_alike = "fee" in statement.tags and not statement.label and not statement.tags & {"plus", "overage"}
    elsewhere = statement.sentence.paragraph != earlier.sentence.paragraph
    return statement.price == earlier.price and elsewhere and (is_named_alike or subject(statement) == subject(earlier))


def cues_for(metric: Metric, metrics: Sequence[Metric], statements: Sequence[Statement]) -> list[Statement]:
    """With several tiered metrics, a cue holds only for the one that shares its block of lines."""
    cues = [
        cue for cue in _of_kind(statements, "cue") if cue.tags & {"mode", "rounding"} and _may_speak_of(cue, metric)
    ]
    if not cues or not (rivals := [other for other in metrics if other is not metric and _takes_cues(other)]):
        return cues
    places = {(s.sentence.in_table, s.sentence.paragraph) for each in (metric, *rivals) for s in each.statements}
    if len(places) == len(cues) == 1 and places.pop()[0] and not cues[0].sentence.tags & {"word", "unit"}:
        return cues  # said once, of a table that holds them all

    def blocks(*some: Metric) -> set[int]:
        return {statement.sentence.block for each in some for statement in each.statements}

    def sentences(*some: Metric) -> set[int]:
        return {id(statement.sentence) for each in some for statement in each.statements}

    own_blocks, own_sentences = blocks(metric) - blocks(*rivals), sentences(metric) - sentences(*rivals)
    return [cue for cue in cues if cue.sentence.block in own_blocks or id(cue.sentence) in own_sentences]


def _takes_cues(metric: Metric) -> bool:
    rates = metric.all("rate")
    return len(rates) > 1 or any("pack" in rate.tags for rate in rates)


def _may_speak_of(cue: Statement, metric: Metric) -> bool:
    """ "Vale para todos os clientes" says nothing of the tiers."""
    noun = cue.token("word", "unit") if "mode.volume" in cue.tags else None
    return (
        noun is None
        or not metric.noun
        or same_thing(noun.text, metric.noun)
        or stems(noun.text)[0] in ("unidad", "unit")
    )


def add_phase(draft: PlanDraft, statement: Statement, notes: Notes) -> None:
    months = statement.number("opening", "duration")
    percent = statement.price if "percent" in statement.tags else Decimal(100)
    if not months or percent > 100 or draft.phases or mentioned(statement, metrics_of(draft)):
        notes.leftover(statement)
        return
    notes.saw("phases.0", statement)
    draft.phases.append(Phase(months=int(months), percent_off=percent, only_fixed_fee="fee" in statement.tags))


def _add_example(draft: PlanDraft, statement: Statement, notes: Notes) -> None:
    usage: dict[str, Decimal] = {}
    for count in (token for token in statement.tokens if token.tag == "quantity"):
        for metric in [metric for metric in metrics_of(draft) if same_thing(metric, count.noun)][:1]:
            usage.setdefault(metric, count.value or Decimal(0))
    if usage:
        draft.source_points.append(
            SourcePoint(usage=usage, total=statement.price, evidence=statement.sentence.evidence)
        )
    else:
        notes.leftover(statement)


def denied_kind(denial: Statement) -> str | None:
    return next(
        (_DENIES[token.tag] for token in denial.tokens if token.tag in _DENIES and "rollover" not in denial.tags), None
    )


def _deny(draft: PlanDraft, denial: Statement, statements: Sequence[Statement], notes: Notes) -> None:
    kind = denied_kind(denial)
    kinds = ("minimum", "least") if kind == "minimum" else (kind or "",)
    denies_overage = "overage" in denial.tags and any("overage" in rate.tags for rate in _of_kind(statements, "rate"))
    if (
        denies_overage
        or ("usage" in denial.tags and _of_kind(statements, "rate"))
        or ("apiece" in denial.tags and mentioned(denial, metrics_of(draft)))
        or _of_kind(statements, *kinds)
    ):
        notes.ask("prices.contradiction", denial, None, [no_effect()], words=denial.quote)
    elif kind in ("fee", "setup"):
        path = "fixed_fee" if kind == "fee" else "setup_fee"
        setattr(draft, path, Decimal(0))
        notes.saw(path, denial)


def stated_once(field: str, statements: Sequence[Statement], notes: Notes) -> str | None:
    """The currency or the interval, of which a plan has only one."""
    said: dict[str, Statement] = {}
    tags = ("money", "currency") if field == "currency" else ("period", "fee")
    for statement in _of_kind(statements, *PRICED, "allowance", "least", "cue"):
        for token in statement.tokens:
            if token.tag in tags and token.note not in ("", "plain"):
                said.setdefault(token.note, statement)
    if "other" in said:
        notes.ask("prices.other_period", said.pop("other"), None, [no_effect()])
    if len(said) > 1:
        choices = [option(say(f"prices.{value}") if value in MONTHS else value, {field: value}) for value in said]
        notes.ask(f"prices.two_{field}", [*said.values()][-1], field, choices, choices=listed(c.label for c in choices))
    for value, statement in said.items():
        notes.saw(field, statement)
        return value
    return None


def _ask_about_the_rest(
    draft: PlanDraft, statements: Sequence[Statement], metrics: Sequence[Metric], notes: Notes
) -> None:
    names = metrics_of(draft)
    first_price = next((statement for statement in statements if statement.kind in PRICED), None)
    rounds = any(metric.is_continuous or any("pack" in rate.tags for rate in metric.statements) for metric in metrics)
    has_signs = any(token.tag == "money" and token.note for statement in statements for token in statement.tokens)
    follows_a_price = False
    for statement in statements:
        follows_a_price |= statement is first_price
        if statement.kind == "amount":
            value = str(statement.price)
            choices = [option(say(f"prices.is_{path}"), {path: value}, words) for path, words in _FEE_WORDS.items()]
            notes.ask("prices.bare_amount", statement, None, [*choices, no_effect()], amount=priced(statement))
        elif (
            statement.kind == "leftover"
            or (statement.kind == "remark" and is_a_proviso(statement, names, follows_a_price))
            or (statement.kind == "cue" and "rounding" in statement.tags and not rounds)
            or (statement.kind == "fee" and _may_be_something_else(statement, first_price))
            or (statement.kind == "rate" and has_signs and _is_a_bare_count(statement))
            or (statement.kind == "allowance" and _may_be_per_unit(statement, draft, metrics))
            or (statement.kind in PRICED and statement is not first_price and _starts_later(statement, first_price))
            or "was" in statement.tags
        ):
            notes.leftover(statement, _path_that_answers(statement, draft))


def _path_that_answers(statement: Statement, draft: PlanDraft) -> str | None:
    """A lone "mínimo" or "implantação" is settled once the operator gives its amount."""
    paths = {"minimum": f"limits.{len(draft.limits)}", "cap": f"limits.{len(draft.limits)}", "setup": "setup_fee"}
    paths |= {"fee": "fixed_fee", "discount": f"discounts.{len(draft.discounts)}"}
    return paths.get(statement.tokens[0].tag) if len(statement.tokens) == 1 else None


def _is_a_bare_count(rate: Statement) -> bool:
    """ "50/seg", where the other prices carry their currency."""
    price = rate.token("money")
    return bool(
        price
        and not price.note
        and price.text.isdigit()
        and not rate.tags & {"pay", "overage"}
        and not rate.sentence.in_table
    )


def _may_be_something_else(fee: Statement, first_price: Statement | None) -> bool:
    """ "Usuário: R$ 30 por mês" may be a unit price, and a late "3.000 por mês" with no sign may be a volume."""
    if "fee" in fee.tags:
        return False
    has_sign = any(token.tag == "money" and (token.note or "," in token.text) for token in fee.tokens)
    is_usage = "usage" in fee.tags and "unlimited" not in fee.tags
    return (
        is_usage
        or bool(fee.tags & {"unit.count", "unit.measure", "count"} and "unlimited" not in fee.tags)
        or not (has_sign or fee is first_price)
    )


def _may_be_per_unit(allowance: Statement, draft: PlanDraft, metrics: Sequence[Metric]) -> bool:
    """In "R$ 30 por usuário, com 10 GB inclusos", each user may bring ten."""
    others = [rate for metric in metrics[:50] if allowance not in metric.statements for rate in metric.all("rate")]
    others = [rate for rate in others if "overage" not in rate.tags and not rate.sentence.in_table]
    if "free" in allowance.tags or not others:
        return False
    return not draft.fixed_fee or any(
        rate.sentence is allowance.sentence and rate.tokens[0].start < allowance.tokens[0].start for rate in others
    )


def _starts_later(statement: Statement, first_price: Statement | None) -> bool:
    since = statement.token("since")
    if since is None or first_price is None:
        return False
    price = statement.token("money", "percent")
    return first_price.sentence is not statement.sentence or bool(price and since.start < price.start)

"""One sentence for each operation on a registered customer. `messages/catalogue/ops.toml` has their examples."""

import re
from dataclasses import dataclass, field
from datetime import date

from pydantic import JsonValue

from aira_chat.drafting.operations import CORRECT_PLAN, DEAL_START
from aira_chat.language.words import fold
from aira_chat.schemas.edits import Edit
from aira_chat.schemas.fields import plain
from aira_chat.supervisor.commands import slots
from aira_chat.supervisor.commands.slots import DAYS, TERMS_OF_A_DEAL, Slot
from aira_chat.supervisor.commands.words import END_OF_NAME, TAKEN, Words

_CHANGE = (
    "(?:mud(?:a|e|ar)|tro(?:ca|que|car)|alter(?:a|e|ar)|atualiz(?:a|e|ar)|pass(?:a|e|ar)|migr(?:a|e|ar)"
    "|change|move|update|switch)"
)
_CORRECT = "(?:corri(?:ge|ja|gir)|correct|fix)"
_PUT = "(?:colo(?:ca|que|car)|poe|ponha|bot(?:a|e|ar)|put)"
_GIVE = "(?:da|de|dar|conced(?:e|a|er)|aplic(?:a|ar)|give)"
_END = "(?:encerr(?:a|e|ar)|rescind(?:e|a|ir)|end|terminate)"
_ADJUST = "(?:reajust(?:a|e|ar)|adjust)"
_CANCEL = "cancel(?:a|e|ar)?"
_VERBS = f"{_CHANGE}|{_CORRECT}|{_PUT}|{_END}|{_ADJUST}|{_CANCEL}|concede|give|pausa|cobra|vende|prorroga|desfaz"
_ON_DEALS = rf"(?:{_PUT}|{_END}|{_ADJUST}|{_CANCEL}|pausa|prorroga) (?:[ao]|the) "
_THE_INDEX = "reajuste (?:anual|pelo|por|ipca|igp|inpc)"  # a term of the deal, and no verb
_BETWEEN_CLAUSES = re.compile(
    rf";|(?:[,.\n]|\b(?:e|and)\b)\s*(?:tambem |also )?(?!{_THE_INDEX})(?=(?:{_VERBS})\b|da (?:r\$|\d))"
)

_DEAL = "(?:o (?:contrato|cliente) |a assinatura |os precos |the (?:contract|deal) |o (?=d[aoe] ))"
_WHO = f"(?:{_DEAL}(?:d[aoe]s? |of |with |for )?|o contrato: |[ao]s? )?<name:customer>(?:'s (?:contract|deal))?"
_NAME = f"<name:customer>{END_OF_NAME}"
_TO = f"(?:para|pra|pro|to|a|ao|na|no) (?:o contrato d[aoe] |[ao] )?{_NAME}"
_OF = "(?P<only>(?:d[aoe]|of|for) (?:contrato d[aoe] )?<name:customer>)"
_ON_PLAN = "(?:no|ao|para o|pro|pra o|on|to)(?: the)?(?: plano?(?= )|(?= [^,]{1,40} plan))"
_BECOMES = rf"(?= (?:para|pra|passa|sera|fica|e |to |is |de \x02|{TAKEN})|[:,])"
_PRICE = "(?:mensalidade|valor fixo|franquia|excedente|minimo|teto|implantacao|fee|allowance)"
_RECORD = "(?:e-?mail|endereco|cep|rua|numero|bairro|cidade|complemento|razao social|nome fantasia|cadastro|address)"
# A word of what a charge is for. Any of the others could begin a condition, a price or a second request.
_NOUN = (
    r"(?!(?:e|ou|se|com|sem|mas|menos|nao|por|em|tod[oa]s?|cada|mensal|mensais|mensalmente"
    r"|and|or|if|with|each|every|in)\b)[a-z-]+"
)
_SINCE = (slots.since, slots.on_a_day)
KINDS = {
    "desconto": "give_discount", "pausa": "pause", "reajuste": "adjust_prices", "cobranca": "add_charge",
    "credito": "grant_credit", "compromisso": "commit_spend", "mudanca de plano": "change_plan",
    "mudanca de precos": "change_prices", "discount": "give_discount", "pause": "pause", "charge": "add_charge",
}  # fmt: skip


@dataclass(frozen=True)
class Command:
    """`heads` name the operation and its customer. `slots` are taken first, wherever they stand.

    What is left of one that is `read` goes to a reader of prices or of customers, which accounts for it in turn.
    """

    op: str
    heads: tuple[str, ...]
    slots: tuple[Slot, ...] = ()
    fixed: dict[str, JsonValue] = field(default_factory=dict)
    read: bool = False


COMMANDS = (
    Command(
        "undo",
        (r"(?:desfaz|desfazer|undo) (?:a |the )?(?:ultima |last )?(?:proposta|proposal)(?: (?P<proposal>\S{16}))?",),
    ),
    Command("cancel", (f"{_CANCEL} (?:[ao]|the) (?P<kind>{'|'.join(KINDS)}) (?:d[aoe]|of) {_NAME}",), _SINCE),
    Command(CORRECT_PLAN, (f"{_CORRECT} (?:o plano|the plan) <name:plan>(?=:|$)",), read=True),
    Command(
        "update_customer",
        (f"{_RECORD} {_OF}(?!,){_BECOMES}", f"(?:{_CHANGE}|{_CORRECT}) (?:[ao] )?{_RECORD} {_OF}{END_OF_NAME}"),
        read=True,
    ),
    Command(
        "change_terms",
        (
            f"{_CHANGE} (?:o vencimento|the due day)(?: (?:d[aoe]|of) <name:customer>)? (?:para|pra|to) "
            "(?:o )?(?:dia )?<amount:due_day>(?! dias)",
        ),
        _SINCE,
    ),
    Command("change_terms", (f"(?:prorrog(?:a|ue|ar)|extend) {_WHO}{END_OF_NAME}",), (slots.until,)),
    Command(
        "change_prices",
        (f"{_CORRECT} {_DEAL}(?:d[aoe]|of) <name:customer>(?=[:,])",),
        (slots.due, slots.index, slots.corrected_start, slots.span, slots.since, slots.until),
        {"from": DEAL_START},
        read=True,
    ),
    Command(
        "adjust_prices",
        (
            f"{_ADJUST} {TAKEN}+ d[aoe] {_NAME}",
            f"{_ADJUST} {_WHO}{END_OF_NAME}",
            f"(?:aument(?:a|e|ar)|(?P<lower>reduz(?:a|ir)?)) (?={_DEAL}){_WHO}(?= {TAKEN})",
        ),
        (slots.scope, *_SINCE, slots.index, slots.percent),
    ),
    Command(
        "start_deal",
        (f"{_PUT} {_WHO} {_ON_PLAN}", "^(?:[ao] )?<name:customer> (?:fechou|assinou|contratou) o(?: plano)?"),
        TERMS_OF_A_DEAL,
        read=True,
    ),
    Command(
        "change_plan",
        (f"{_CHANGE} o plano d[aoe] <name:customer> (?:para|pra)(?: o)?(?: plano)?", f"{_CHANGE} {_WHO} {_ON_PLAN}"),
        (slots.unless_priced(slots.span), slots.since, slots.unless_priced(slots.until, slots.length), slots.on_a_day),
        read=True,
    ),
    Command("change_prices", (f"{_PRICE} {_OF}{_BECOMES}",), DAYS, read=True),
    Command("grant_credit", (f"{_GIVE} <amount:amount> (?:de|em) credito de cortesia {_TO}",), DAYS, {"price": "0"}),
    Command(
        "grant_credit",
        (f"(?:vend(?:e|a|er)|sell) <amount:amount> (?:de|em|in|of) credito? {_TO}",),
        (*DAYS, slots.price_paid),
    ),
    Command(
        "give_discount",
        (f"{_GIVE} (?:<percent:percent>|<amount:amount>) (?:de desconto|off)(?: {TAKEN}+)? {_TO}",),
        (slots.scope, *DAYS),
    ),
    Command("pause", (f"(?:paus(?:a|e|ar)|suspend(?:e|a|er)) {_WHO}{END_OF_NAME}",), DAYS),
    Command("end_deal", (f"(?:{_END}|{_CANCEL}(?= {_DEAL}d)) {_WHO}{END_OF_NAME}",), (slots.last_day,)),
    Command(
        "add_charge",
        (
            "(?:cobr(?:a|e|ar)|charge) <amount:amount> (?:d[aoe]|to) <name:customer> (?:por|pel[ao]|for) "
            f"(?P<description>{_NOUN}(?: {_NOUN}){{0,4}})",
        ),
        (slots.instalments, slots.month),
    ),
    Command(
        "commit_spend",
        (
            "(?:registr(?:a|e|ar) |record )?(?:um |a )?(?:compromisso(?: de consumo)? de|commitment of) "
            f"<amount:amount> (?:d[aoe]|para [ao]|for) {_NAME}",
        ),
        DAYS,
    ),
)


@dataclass
class Parsed:
    """`after_head` is where a plan's name stands, for the commands that name one."""

    command: Command
    words: Words
    edits: list[Edit]
    customer: str | None
    kind: str | None
    after_head: int


def clauses(text: str) -> list[str]:
    """A message is cut at a semicolon, and wherever another command's verb begins."""
    cuts = [0, *(at for found in _BETWEEN_CLAUSES.finditer(fold(text)) for at in found.span()), len(text)]
    return [clause for start, end in zip(cuts[::2], cuts[1::2], strict=True) if (clause := text[start:end].strip())]


def opens_with_an_order(text: str) -> bool:
    return bool(re.match(rf"(?:{_VERBS})\b", fold(text.strip())))


def further_request(text: str, today: date) -> str:
    """What follows a new plan's rule and asks for something else: from the first later clause about a deal."""
    folded = fold(text)
    for cut in _BETWEEN_CLAUSES.finditer(folded):
        clause, before = next(iter(clauses(text[cut.end() :])), ""), folded[: cut.start()]
        is_in_a_formula = before.count("(") > before.count(")")
        if not is_in_a_formula and (re.match(_ON_DEALS, fold(clause)) or parse(clause, today)):
            return text[cut.start() :]
    return ""


def parse(clause: str, today: date) -> Parsed | None:
    whole = Words(clause, today)
    whole.take("por favor|please")
    for command in COMMANDS:
        words = whole.copied()
        edits = [Edit(path=f"fields.{name}", value=value) for name, value in command.fixed.items()]
        edits += [edit for slot in command.slots for edit in slot(words, None)]
        if found := next(filter(None, map(words.take, command.heads)), None):
            groups = {name for name, value in found.groupdict().items() if value}
            edits = _signed(edits, "lower" in groups) + _values(command.op, words, found, groups)
            customer = words.said(found, "customer") if "customer" in groups else None
            return Parsed(command, words, edits, customer, KINDS.get(found.groupdict().get("kind") or ""), found.end())
    return None


def _values(op: str, words: Words, found: re.Match[str], groups: set[str]) -> list[Edit]:
    values = {name: words.said(found, name) for name in groups & {"plan", "description", "proposal"}}
    values |= {name: plain(words.amount(found, name)) for name in groups & {"amount", "percent", "due_day"}}
    edits = [
        Edit(path=f"fields.{name}", value=value, evidence=words.evidence(found, name)) for name, value in values.items()
    ]
    if op in ("add_charge", "grant_credit") and (currency := words.written(found, "amount").currency):
        edits.append(Edit(path="fields.currency", value=currency))
    return edits


def _signed(edits: list[Edit], lower: bool) -> list[Edit]:
    """The direction of an adjustment comes from its own verb, or from a minus sign."""
    for edit in edits:
        if edit.path == "fields.percent":
            edit.value = f"-{str(edit.value).lstrip('+-')}" if lower else str(edit.value).lstrip("+")
    return edits

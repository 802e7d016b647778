"""Finding the registered customer or plan that a message names."""

import re

from aira_chat.api_client.platform import Platform, Stored
from aira_chat.describe import customer_title
from aira_chat.language.brazil import bare_cnpj, is_cnpj
from aira_chat.language.words import fold, words
from aira_chat.schemas.drafts import CustomerDraft
from aira_chat.schemas.edits import Edit, Option, Question
from aira_chat.schemas.records import Plan
from aira_chat.subgraphs.verdict import Mention
from aira_chat.subgraphs.vocabulary import COMPANY_FORMS, LINKS, is_ordinary

_CNPJ = re.compile(r"\b\w{2}\.?\w{3}\.?\w{3}/?\w{4}-?\d{2}\b")
_TOKEN = re.compile(r"\S{1,80}@\S{1,80}|[^\W_]+|[,;:?!\n(]")
_SAME_CUSTOMER = re.compile(r"\b(?:d?el[ae]s?|d?es[st][ea] (?:cliente|empresa)|their|them|th(?:is|at) customer)\b")
_PLAN_NAME = re.compile(
    r"\b(?:[Pp]lano?|(?:assinou|contratou|aderiu) a?o(?: plano)?) +(?!(?:para|pela|pelo|dela|dele)\b)"
    r"(?:[A-Z]\w*|[^\W\d_]{4,})(?: [A-Z]\w*){0,4}|\b[A-Z]\w* plan\b"
)
_MANY = re.compile(
    r"\b(?:tod[oa]s (?:os|as) (?:contratos|clientes|empresas)|(?:all|every) (?:the )?(?:contract|customer))"
)
_CAPITALISED = re.compile(r"\s[A-ZÀ-Ú][a-zà-ú]")
_MOST_NAMES = 4
_MOST_OPTIONS = 6


def name_words(name: str) -> list[str]:
    return [word for word in words(name) if word not in COMPANY_FORMS and word not in LINKS]


def short_name(name: str) -> str:
    """ "Padaria Estrela" for "PADARIA ESTRELA LTDA."."""
    kept = [word for word in name.split() if "".join(words(word)) not in COMPANY_FORMS | {""}] or [name]
    return " ".join(word.lower() if fold(word) in LINKS else word.title() if name.isupper() else word for word in kept)


def possible_names(text: str) -> list[list[str]]:
    """Runs of words that are neither ordinary nor numbers: capitalised ones alone, when there are any."""
    runs: list[list[str]] = [[]]
    for token in _TOKEN.findall(text[:600]):
        if token.isalnum() and not token.isdigit() and (not is_ordinary(token) or (runs[-1] and token.istitle())):
            runs[-1].append(token)
        elif fold(token) not in LINKS or token.islower():
            runs.append([])
    capitalised = [[token for token in run if not token.islower()] for run in runs]
    found = [name_words(" ".join(run)) for run in (capitalised if any(capitalised) else runs)]
    return [name for name in found if name][:_MOST_NAMES]


def customers_named(text: str, platform: Platform) -> tuple[list[Stored[CustomerDraft]], bool]:
    """The customers that the text may name, and whether it surely names the one found."""
    for written in _CNPJ.findall(text):
        if is_cnpj(written):
            found = platform.find_customer(bare_cnpj(written))
            return ([found], True) if found else ([], False)
    named: dict[str, Stored[CustomerDraft]] = {}
    alike: dict[str, Stored[CustomerDraft]] = {}
    for name in possible_names(text):
        found_by_word = (platform.search_customers(word) for word in dict.fromkeys([" ".join(name), *name[:3]]))
        candidates = [stored for page in found_by_word for stored in page]
        whole = {stored.id: stored for stored in candidates if set(name) <= _every_name(stored.record)}
        exact = {id: stored for id, stored in whole.items() if name_words(stored.record.legal_name or "") == name}
        named |= exact or whole
        alike |= {stored.id: stored for stored in candidates if set(name) & _every_name(stored.record)}
    return list((named or alike).values()), len(named) == 1 and not _MANY.search(fold(text))


def _every_name(customer: CustomerDraft) -> set[str]:
    return set(words(f"{customer.legal_name or ''} {customer.trade_name or ''}"))


def find_mentioned(mention: Mention, platform: Platform) -> CustomerDraft:
    """The customer, or an empty draft that asks which one. Naming nobody means the customer last spoken of."""
    found, sure = customers_named(mention.customer, platform)
    if sure:
        return found[0].record
    said = mention.customer
    if _MANY.search(fold(said)):
        return CustomerDraft(questions=[Question.of("chat.one_at_a_time", path="tax_id")])
    has_a_name = _CAPITALISED.search(said) if _SAME_CUSTOMER.search(fold(said)) else True
    names_nobody = not (found or _CNPJ.search(said) or (has_a_name and possible_names(said)))
    if names_nobody and mention.recent and (recent := platform.find_customer(mention.recent)):
        return recent.record
    options = [
        Option(
            label=customer_title(stored.record),
            words=[stored.record.tax_id or "", *name_words(stored.record.legal_name or "")],
            edits=[Edit(path="tax_id", value=stored.record.tax_id)],
        )
        for stored in found[:_MOST_OPTIONS]
    ]
    is_unknown = not names_nobody and (_CNPJ.search(said) or _CAPITALISED.search(said))
    key = "chat.which_of_customers" if options else "chat.unknown_customer" if is_unknown else "chat.which_customer"
    return CustomerDraft(questions=[Question.of(key, path="tax_id", options=options)])


def plan_named(text: str, platform: Platform) -> Plan | None:
    """The plan with the longest name that follows "plano", "o" or "on", precedes "plan", or is the whole text."""
    named = []
    for stored in platform.plans().items:
        name = r"\W{1,3}".join(word for word in words(stored.record.name) if word not in ("plano", "plan"))
        forms = rf"\b(?:plano?|[dn]?o|on)\W{{1,3}}{name}\b|\b{name} plan\b|^\W*{name}\W*$"
        # "Plano Ouro Plus" does not name the plan "Ouro".
        if name and any(not _CAPITALISED.match(text, found.end()) for found in re.finditer(forms, fold(text))):
            named.append(stored.record)
    return max(named, key=lambda plan: len(plan.name), default=None)


def without_plan(text: str) -> str:
    """The text less a plan's name, which must not be taken for a customer's."""
    return _PLAN_NAME.sub(",", text)


def which_plan(platform: Platform) -> Question:
    options = [
        Option(label=stored.record.name, edits=[Edit(path="plan_name", value=stored.record.name)])
        for stored in platform.plans().items[-_MOST_OPTIONS:]
    ]
    return Question.of("chat.which_plan", path="plan", options=options)

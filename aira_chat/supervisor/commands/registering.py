"""Commands that hand a source to a subgraph: "cadastra o cliente", "cria o plano", or a file with no words."""

import re
from dataclasses import dataclass

from aira_chat.documents.document import Document
from aira_chat.drafting.resolving import Resolution
from aira_chat.drafting.reviews import Subject
from aira_chat.drafting.task import Task
from aira_chat.errors import Unsupported
from aira_chat.language.sentences import sentences
from aira_chat.language.tax_ids import CPF, written_cnpjs
from aira_chat.messages import say
from aira_chat.readers.intake.builtin import BuiltinReader
from aira_chat.readers.lists import find_lists, is_a_list
from aira_chat.readers.prices import read_plan_name, unread_pages
from aira_chat.readers.workbook import read_hints
from aira_chat.schemas.drafts import ContractDraft, CustomerDraft, PlanDraft
from aira_chat.schemas.edits import Option, Question
from aira_chat.subgraphs.deal_terms import is_an_amendment
from aira_chat.supervisor.commands.changes import further_request
from aira_chat.supervisor.commands.unread import LABELS, consume_quotes
from aira_chat.supervisor.commands.words import Words
from aira_chat.supervisor.work import Work

_CREATE = (
    "cadastr(?:a|e|ar|o)|cri(?:a|e|ar)|registr(?:a|e|ar)|lanc(?:a|e|ar)|import(?:a|e|ar)|sobe|subir|adicion(?:a|e|ar)"
    "|inclu(?:i|a|ir)|mont(?:a|e|ar)|transform(?:a|e|ar)|aplica|nov[oa]s?|register|create|import|add|new|onboard"
)
_SUBJECTS: dict[Subject, str] = {
    "customer": "clientes?|empresas?|customers?|clients?|company",
    "plan": "planos?|regra de precos?|tabela de precos?|formula|plans?",
    "deal": "contratos?(?: inteiro)?|pedido|ordem de servico|proposta|tudo|contracts?|agreement|order form",
    "amendment": "aditivos?|aditamento|amendment|addendum",
}
_THE_FILE = frozenset(
    "planilha calculadora lista documento pdf mail email assinado como todos todas spreadsheet list file"
    " as from carteira base toda seus suas contratos deals book their".split()
)
FORMULA = re.compile(
    r"=\s?[-+(]{0,4}\s?(?:[^\W\d][\w.]{0,40}\(|(?:[\d.,%]{1,20}\s?[-+*/]\s?\(?){0,9}\$?[A-Za-z]{1,2}\$?\d)"
)
_REQUEST_CHARACTERS = 200
_PASTED_CHARACTERS = 600


@dataclass
class Request:
    """`words` are those of the opening line, less the ones that make the request."""

    subject: Subject | None
    has_verb: bool
    only: bool
    words: Words
    pasted: str

    @property
    def beside(self) -> str:
        return f"{self.words.rest()}\n{self.pasted}" if self.pasted.strip() or self.words.left(_THE_FILE) else ""


def request_in(text: str, work: Work) -> Request:
    """What follows a colon or a line break is pasted matter, and never says what to do."""
    text = re.sub(
        r"^(?:oi|ol[aá]|bom dia|boa tarde|boa noite|hi|hello)\b[^\n]{0,20}\n\s*", "", text.strip(), flags=re.I
    )
    opening = re.split(r":(?!\d)|\n", text[:_REQUEST_CHARACTERS], maxsplit=1)[0]
    words, only = Words(opening, work.context.today()), False
    has_verb = bool(words.take(_CREATE))
    while words.take(_CREATE):
        pass
    if words.find(f"(?:so|apenas|somente|only|just) (?:[ao]s? |the )?(?:{_SUBJECTS['customer']}|{_SUBJECTS['plan']})"):
        only = bool(words.take("so|apenas|somente|only|just"))
    named = sorted((found.start(), subject) for subject, pattern in _SUBJECTS.items() if (found := words.find(pattern)))
    subjects = [subject for _, subject in named]
    together = words.find("(?:cliente|plano|contrato)(?:,| e| com)(?: o| seu)? (?:cliente|plano|contrato)")
    subject = (
        "amendment" if "amendment" in subjects else "deal" if together and not only else next(iter(subjects), None)
    )
    for each in subjects if work.documents or together else subjects[:1]:
        words.take(_SUBJECTS[each])
    return Request(subject, has_verb, only, words, text[len(opening) + 1 :])


def register_files(work: Work, request: Request, documents: list[Document]) -> None:
    """A file answers an open question. Beside a finished proposal, it starts something new."""
    task = work.conversation.task
    joins = task and task.items and task.asked and not request.has_verb and not request.subject
    subject = _subject_of(task) if task and joins else request.subject or triage(work, documents)
    if subject == "deal" and triage(work, documents) == "amendment":
        subject = "amendment"
    task = task if task and joins else work.start_task()
    if not subject:
        task.files = list(work.turn.files)
        return ask_what_to_register(work)
    hints = _hints(work.turn.text, request) if subject in ("plan", "deal") else {}
    for document in documents:
        work.read(document, subject, hints=hints, only=request.only)
    work.beside = request.beside or None
    return None


def _hints(text: str, request: Request) -> dict[str, str]:
    """The plan's name and the cells that the operator points at. The words for them are consumed."""
    hints = PlanDraft().edited(read_hints(text)).hints
    if name := read_plan_name(text):
        hints["plan"] = name
        request.words.take("(?:com o )?nome(?: de)?|chamado|named|called")
    for value in hints.values():
        consume_quotes(request.words, value.split(","))
    if hints.keys() - {"plan"}:
        request.words.consume(0, len(request.words.text))
    return hints


def _subject_of(task: Task) -> Subject:
    if task.of_kind("start_deal"):
        return "deal"
    return "plan" if task.of_kind("create_plan") else "customer" if task.of_kind("register_customer") else "amendment"


def triage(work: Work, documents: list[Document]) -> Subject | None:
    """With no word on what to register, the documents' shape decides: parties, prices, or both."""
    reader = BuiltinReader(work.context.settings.own_cnpj)
    if any(map(is_an_amendment, documents)):
        return "amendment"
    if any(is_a_list(find_lists(document)) for document in documents):
        return "customer"
    customers = [draft for document in documents for draft in reader.customers(document)]
    has_customer = any(draft.tax_id or draft.questions for draft in customers)
    if any(_states_prices(document, reader) for document in documents):
        return "deal" if has_customer else "plan"
    return "customer" if has_customer or any(draft.legal_name for draft in customers) else None


def _states_prices(document: Document, reader: BuiltinReader) -> bool:
    """A page that could not be read may hold the prices, so it counts, and is asked about."""
    try:
        drafts = reader.plans(document, {})
    except Unsupported:
        return True
    return any(
        draft.has_prices or (draft.questions and (document.workbook or unread_pages(document))) for draft in drafts
    )


def register_text(work: Work, request: Request) -> bool:
    """Whether the message asks to register something that it gives itself, or is about to give."""
    text, conversation = work.turn.text, work.conversation
    is_bare = not request.pasted.strip() and not request.words.left(_THE_FILE | {"coisa", "algo", "something"})
    earlier = conversation.task.files if conversation.task and (request.only or not conversation.task.items) else []
    points_back = request.words.find("[dn]?es[st][ea]s?|d?isso|del[ea]|anexo|arquivo|this|that|it")
    if (
        is_bare
        and (request.subject or request.has_verb)
        and (files := earlier or (conversation.last_files if points_back else []))
    ):
        work.turn.files = files
        register_files(work, request, [work.context.open_file(file) for file in files])
        return True
    if request.subject != "plan" and is_a_list(find_lists(pasted := Document.typed(text))):
        work.start_task()
        work.read(pasted, "customer", only=request.only)
        work.beside = request.words.rest() if request.has_verb and request.words.left(_THE_FILE) else None
        return True
    subject = _typed_subject(work, request, text, is_bare)
    if not subject:
        if request.has_verb and is_bare:
            work.start_task()
            ask_what_to_register(work)
        return request.has_verb and is_bare
    task = work.start_task()
    if subject == "customer" and not is_bare:
        _read_customer(work, text)
    elif not is_bare:
        further = further_request(text, work.context.today()) if len(text) < _PASTED_CHARACTERS else ""
        task.leave(further.strip(" ,.;"), say("chat.one_request_more"))
        text = text.removesuffix(further)
        work.read(Document.typed(text), subject, hints={"plan": name} if (name := read_plan_name(text)) else {})
    elif subject == "plan":
        task.add("create_plan", plan=PlanDraft())
    elif subject == "customer":
        task.add("register_customer", customer=CustomerDraft())
    else:
        task.add("start_deal" if subject == "deal" else "change_prices", terms=ContractDraft())
    work.changed = True
    return True


def _typed_subject(work: Work, request: Request, text: str, is_bare: bool) -> Subject | None:
    """With no verb, only what is plainly a plan, a formula or a customer's data is taken for a request."""
    has_a_party, subject = bool(written_cnpjs(text)), request.subject
    if FORMULA.search(text):
        return "plan"
    is_a_heading = request.pasted and len(request.words.rest().split()) <= 5  # "Plano Ouro:", before its prices
    if is_bare or (subject == "plan" and (request.has_verb or is_a_heading)):
        return subject if subject == "plan" or request.has_verb or len(text.split()) <= 4 else None
    if not has_a_party:
        return "customer" if subject == "customer" and request.has_verb else None
    if subject == "customer" or (request.has_verb and not subject and len(text) < _PASTED_CHARACTERS):
        return "customer"
    is_pasted = request.has_verb or "@" in text or len(text) >= _PASTED_CHARACTERS
    return triage(work, [Document.typed(text)]) if is_pasted else None


def _read_customer(work: Work, text: str) -> None:
    """What the reader does not take of a short message may be a deal, and is read as a correction would be."""
    work.read(document := Document.typed(text), "customer")
    words = Words(text, work.context.today())
    if len(text) >= _PASTED_CHARACTERS or len(written_cnpjs(text)) > 1:
        for sentence in (line[start:end] for line in text.split("\n") for start, end in sentences(line)):
            if Words(sentence, work.context.today()).has_money:
                work.task.leave(sentence, say("chat.only_the_customer"))
        return
    draft = BuiltinReader(work.context.settings.own_cnpj).customers(document)[0]
    tax_ids = written_cnpjs(text) or CPF.findall(text)
    consume_quotes(words, [*(mark.quote for mark in draft.evidence.values()), *draft.emails, *tax_ids])
    while words.take(_CREATE) or words.take("com sede"):
        pass
    work.beside = words.rest() if words.left(LABELS) else None


def ask_what_to_register(work: Work) -> None:
    options = [Option(label=say(f"chat.a_{subject}")) for subject in ("customer", "plan", "contract")]
    work.resolution = Resolution(question=Question.of("chat.what_to_register", options=options))


def is_only_about_a_workbook(work: Work) -> bool:
    """Whether the message only asks for the plan that its files' formulas compute, which code alone settles."""
    request = request_in(work.turn.text, work)
    _hints(work.turn.text, request)
    if request.beside or request.subject not in (None, "plan") or not all(each.workbook for each in work.documents):
        return False
    return request.subject == "plan" or triage(work, work.documents) == "plan"

"""Chooses between the built-in reading of a correction and the model's."""

from collections.abc import Collection

from aira_chat.language.brazil import bare_cnpj, format_cnpj
from aira_chat.language.words import words
from aira_chat.readers.intake.checks.panel import Panel
from aira_chat.readers.model.coverage import NUMBERS
from aira_chat.readers.model.roles import is_someone_else
from aira_chat.readers.model.source import Source, Span
from aira_chat.readers.prices import significant_spans
from aira_chat.schemas.edits import Changes, Option, Question

_REQUEST_WORDS = words(
    "oi olá bom dia boa tarde por favor pf pode cadastra cadastre cadastrar registra cria crie segue chegou em anexo "
    "o a esse essa este esta desse deste do da novo aqui aí pra mim contrato aditivo cliente plano planilha proposta "
    "hi please register create attached here is the this from new contract amendment customer plan spreadsheet"
)


def only_a_request(source: Source, asked: Question | None) -> bool:
    """ "Cadastra esse contrato", typed beside a file, changes nothing in it and is worth no call."""
    return asked is None and set(words(source.text)) <= set(_REQUEST_WORDS)


def covers(changes: Changes, source: Source) -> bool:
    """Whether the built-in reader made edits, has no doubt, and left no number of a typed message unread.

    In a file it accounts for the numbers itself, and asks about any that are left.
    """
    if not changes.edits or changes.questions:
        return False
    if source.document.name:
        return True
    read = [Span(at.start, at.end) for edit in changes.edits if (at := edit.evidence).start is not None and at.end]
    numbers = [Span(span.start, span.end) for span in significant_spans(source.text) if span.kind in NUMBERS]
    return all(any(map(number.overlaps, read)) for number in numbers)


def chosen(builtin: Changes, read: Changes | None, panel: Panel) -> Changes:
    if read is None:
        return builtin.model_copy(update={"findings": builtin.findings + panel.warnings(fell_back=True)})
    return read if read.edits or read.questions or read.findings else builtin


def guarded(read: Changes, source: Source, own_cnpj: Collection[str]) -> Changes:
    """A pasted contract may arrive as a correction, and its provider must not come in that way either."""
    for cnpj in (bare_cnpj(str(edit.value)) for edit in read.edits if edit.path == "tax_id" and edit.value):
        if is_someone_else(source, cnpj, own_cnpj):
            option = Option(label=f"CNPJ {format_cnpj(cnpj)}", words=[cnpj], edits=read.edits)
            return Changes(questions=[Question.of("model.which_customer", path="tax_id", options=[option])])
    return read

"""Settles who the customer is between the built-in reading and the model's two."""

from collections.abc import Collection, Sequence

from aira_chat.language.brazil import format_cnpj
from aira_chat.readers.intake.checks.fields import alike, all_alike, merged
from aira_chat.readers.intake.checks.model_reader import ModelReader
from aira_chat.readers.model.agent import tagged
from aira_chat.readers.model.customers import FIELDS, PARTY_LIST, RECORD
from aira_chat.readers.model.roles import is_someone_else
from aira_chat.readers.parties.customer import checks
from aira_chat.schemas.drafts import CustomerDraft
from aira_chat.schemas.edits import Edit, Option, Question
from aira_chat.schemas.evidence import Finding

_OPTIONAL = ("trade_name", "complement", "neighborhood")
_REQUIRED = [name for name in FIELDS if name not in _OPTIONAL]


def choose_customer(
    model: ModelReader,
    builtin: CustomerDraft,
    *,
    builtin_votes: bool,
    own_cnpj: Collection[str],
    examples: Sequence[str],
) -> CustomerDraft:
    own = [tagged("never_the_customer", ", ".join(map(format_cnpj, own_cnpj)))] if own_cnpj else []
    first = model.reading(RECORD, [*own, *examples], suffices=lambda draft: not set(draft.missing) - {"emails"})
    confirmed = first and builtin_votes and builtin.tax_id and all_alike(first, builtin, _REQUIRED)
    read = [draft for draft in (first, None if confirmed else model.reading(PARTY_LIST, own)) if draft]
    if not read:
        return _with(builtin, model.warnings(fell_back=True))
    # Even without a vote on the fields, a built-in reading that is sure of the party can challenge the model.
    party, findings = _party_against(builtin, read, model) if builtin.tax_id else _party_among(read, model, own_cnpj)
    if party is None:
        return _with(_asking_who([*read, builtin], builtin, own_cnpj), model.warnings())
    backers = [draft for draft in read if _same_party(draft, party)]
    is_abroad = party.country != "BR"  # the built-in reader knows only Brazilian addresses
    backers = [draft for draft in backers if draft.country == party.country]
    votes = (builtin_votes or len(backers) < 2) and _is_about(builtin, party) and not is_abroad
    draft = merged(builtin if votes else None, backers, ("country",) * is_abroad + FIELDS, _OPTIONAL)
    if party.tax_id and not draft.tax_id:  # the judge was its second reading
        draft = draft.edited([Edit(path="tax_id", value=party.tax_id, evidence=party.evidence["tax_id"])])
    draft.checks = ["judged"] if findings else ["agreed"] if draft.tax_id and backers else []
    draft.checks += ["grounded"] if backers else []
    unread = [finding for finding in builtin.findings if finding.code == "documents.unread_page"]
    findings += [finding for finding in (*unread, *checks(draft)) if finding not in draft.findings]
    return _with(draft, findings + model.warnings())


def _party_against(
    builtin: CustomerDraft, read: list[CustomerDraft], model: ModelReader
) -> tuple[CustomerDraft | None, list[Finding]]:
    """A model can put a sure built-in reading in doubt, but never put another party in its place."""
    rivals = [draft for draft in read if not _same_party(draft, builtin)]
    # A reading that names nobody has nothing that could be grounded, so one alone raises no doubt.
    if len(rivals) < len(read) or (len(rivals) == 1 and not rivals[0].evidence):
        return builtin, []
    if len(rivals) == 2 and _same_party(*rivals):
        return None, []
    winner, findings = _judged(rivals[0], builtin, model)
    return (builtin, findings) if winner is builtin else (None, [])


def _party_among(
    read: list[CustomerDraft], model: ModelReader, own_cnpj: Collection[str]
) -> tuple[CustomerDraft | None, list[Finding]]:
    """With no built-in reading behind it, a party must get past the words around its CNPJ, and have a second vote."""
    named = [draft for draft in read if draft.tax_id]
    if not named:
        return (read[0] if _same_party(read[0], read[-1]) else None), []
    source = model.excerpts[0].source
    if len(read) < 2 or all(is_someone_else(source, draft.tax_id or "", own_cnpj) for draft in named):
        return None, []
    other = next((draft for draft in read if not _same_party(draft, named[0])), None)
    winner, findings = _judged(other, named[0], model) if other else (named[0], [])
    if winner is None or not winner.tax_id or is_someone_else(source, winner.tax_id, own_cnpj):
        return None, []
    return winner, findings


def _judged(one: CustomerDraft, other: CustomerDraft, model: ModelReader) -> tuple[CustomerDraft | None, list[Finding]]:
    ruling = model.judge("judge_parties", [(side, _described(side)) for side in (one, other)], "who the customer is")
    return (ruling.winner, [ruling.finding]) if ruling else (None, [])


def _described(draft: CustomerDraft) -> str:
    if not draft.tax_id:
        return "The source does not show the customer's own CNPJ."
    return f"The customer is {draft.legal_name or 'the company'}, CNPJ {format_cnpj(draft.tax_id)}."


def _same_party(one: CustomerDraft, other: CustomerDraft) -> bool:
    if one.tax_id or other.tax_id:
        return one.tax_id == other.tax_id
    return not (one.legal_name and other.legal_name) or alike(one.legal_name, other.legal_name)


def _is_about(builtin: CustomerDraft, party: CustomerDraft) -> bool:
    named_alike = bool(party.legal_name) and alike(builtin.legal_name, party.legal_name)
    return named_alike or _same_party(builtin, party)


def _asking_who(readings: list[CustomerDraft], builtin: CustomerDraft, own_cnpj: Collection[str]) -> CustomerDraft:
    """Each option is one reading whole. With none to offer, the built-in reader's own question stands."""
    parties = {draft.tax_id: draft for draft in readings if draft.tax_id and draft.tax_id not in own_cnpj}
    if not parties or (not builtin.tax_id and any(question.options for question in builtin.questions)):
        return builtin
    options = [
        Option(
            label=", ".join(filter(None, (draft.legal_name, f"CNPJ {format_cnpj(tax_id)}"))),
            words=[tax_id],
            edits=[Edit(path="", value=draft.model_dump(mode="json"))],
        )
        for tax_id, draft in sorted(parties.items(), key=lambda party: party[1] is not builtin)
    ]
    return CustomerDraft(questions=[Question.of("model.which_customer", path="tax_id", options=options)])


def _with(draft: CustomerDraft, findings: list[Finding]) -> CustomerDraft:
    return draft.model_copy(update={"findings": draft.findings + findings})

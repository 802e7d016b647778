"""Whether a clause on a term was read to its end. One that was not is asked about, and never taken for silence."""

import re
from collections.abc import Iterator
from dataclasses import replace

from aira_chat.readers.term_clauses import INDEX, OTHER_TERM, Clause, Found

# Words of logic that turn a value into something else, in whatever clause they stand.
_HEDGE = re.compile(
    r"o que (?:for|ocorrer|vier|acontecer)|whichever"
    r"|\b(?:ou|or) (?:[dn]?[ao] data|quando|antes|ate|enquanto|when|until)"
)
_HEDGES = {
    "adjustment_index": re.compile(r"%|menor|maior|media\b|acrescid|\bmais\b|limitad|lower|lesser|greater|plus|capped"),
    "due_days": re.compile(r"fora [oa] (?:mes|quinzena|semana|dezena)|\d ?/ ?\d\d+ ?(?:/|dias|ddl)|end of month"),
    "due_day": re.compile(r"(?:segundo|terceiro|[23]o) mes|\bdia \d\d? (?:ou|e) (?:dia )?\d"),
}
_STANDS_IN = re.compile(r"falta|extin|substitu|ausencia|impossib|suced|unavailable|discontinued|successor")
_NEGATION = re.compile(r"\b(?:nao|nem|sem|nunca|jamais|nenhum|vedad|proibid|exclu|afastad|inexist|not|no event|never)")
_RENEWAL_STANDS = re.compile(
    r"\s*(?:$|[,.;()]|[:|\t ]*(?:sim|yes)\b|(?:por|a cada|ao|apos|anual|mensal|salvo|caso|se|e|for|unless)\b(?! ved))"
)
_MINIMUM = re.compile(r"minim[ao]\b|fidelidade|permanencia|pelo menos|at least|minimum|lock-?in")
_STAY = re.compile(r"fidelidade|permanencia|lock-?in")
_LENGTH = re.compile(
    r"(?:\d|\b(?:um|uma|dois|duas|tres|seis|meio|[a-z]+(?:ze|ta|te|to|tro|co|ve)))\)?(?: ?\([a-z ]{2,40}\))? "
    r"(?:dias?|semanas?|mes|meses|anos?|semestres?|days?|months?|years?)\b"
)
# What else a length of time or a day in a contract may be about.
_OTHER_SUBJECT = re.compile(
    r"renov|prorrog|renew|aviso|anteced|notifi|notice|denunci|resci|resil|terminat|multa|atras|\bmora\b|inadimpl|limite"
    r"|reajust|corrig|desconto|carencia|isen[ct]|grat[ui]|implanta|instala|treina|entreg|suspen|propost|\$"
)
_PAYING = re.compile(r"venc|\bpag|fatur|boleto|\bdue\b|payable")
_BEGINS = re.compile(r"inici|comec|entra\w* em vigor|start|commenc|begin|effective")
_SPEAKS_OF = {
    "term_months": re.compile(
        r"(?:vigencia|duracao)(?: contratual| d(?:o|este|o presente) (?:contrato|instrumento))?"
        r"(?:[:\t] ?\w| (?:de|e|sera|ate|\w+al)\b)|vig[eo]r\w* (?:por|pel|ate|enquanto)|valid[oa] (?:por|ate)"
        r"|\bterm (?:of this|is)"
    ),
    "due_day": re.compile(r"(?:venc|\bpag)\w+[^,]{0,80}\b(?:dia|dias|quinzena)\b|vencimento[:\t] ?\w"),
    "adjustment_index": re.compile(r"(?:reajust|corrigid)\w+[^.]{0,60}(?:\bpel[oa]\b|indice|%)|reajuste[:\t] ?\w"),
    "auto_renews": re.compile(
        r"(?:renov|prorrog).{0,80}(?:automatic|tacit)|(?:automatic|tacit).{0,80}(?:renov|prorrog)"
    ),
}


def checked(clause: Clause, found: Found) -> Found:
    """The value, marked `partial` when the words around it may change it."""
    before, after = clause.text[: found.start], clause.text[found.end :]
    phrase = re.split(r"[,;]", before)[-1]
    if found.field == "auto_renews":
        is_a_subject = re.match(r"\w+cao\b|auto\S* ?renewal", clause.text[found.start :])
        has_a_verb = clause.evidence(found.end, found.end + 3).quote.lower() == " é "  # folded, it is "e"
        is_qualified = has_a_verb or _NEGATION.search(re.split(r"[,;]", after)[0]) or not _RENEWAL_STANDS.match(after)
        in_doubt = found.value and (_NEGATION.search(phrase) or (is_a_subject and is_qualified))
    elif found.field == "adjustment_index":
        rival = INDEX.search(after) and not clause.is_typed and not _STANDS_IN.search(after)
        in_doubt = rival or _HEDGES[found.field].search(
            _STANDS_IN.split(clause.text)[0] if not clause.is_typed else after[:30]
        )
    elif found.field in _HEDGES:
        in_doubt = _HEDGES[found.field].search(clause.text, max(found.start - 8, 0))
    elif found.field == "start_date":
        in_doubt = _HEDGE.search(after) or is_put_off(clause, found.start)
    else:
        goes_on = re.match(r" (?:e|ou|mais|menos|and|or) \S", after) and _LENGTH.search(after[:45].split(",")[0])
        goes_on = goes_on or re.match(r",? (?:e )?(?:mais|plus) \d", after)
        is_a_minimum = _MINIMUM.search(phrase[-50:]) or _MINIMUM.search(after[:16])
        in_doubt = is_a_minimum or _HEDGE.search(after) or (goes_on and not _OTHER_SUBJECT.search(after[:45]))
    return replace(found, partial=bool(in_doubt))


def is_put_off(clause: Clause, at: int) -> bool:
    """Whether the contract starts some time after the day named there, as in "inicia 30 dias a contar de"."""
    before = clause.before(at)
    length = next(reversed(list(_LENGTH.finditer(before))), None)
    lead = re.split(r"[,;]|vig[eo]r\w* p|vigencia de|prazo|duracao", before[: length.start()])[-1] if length else ""
    return bool(length and len(before) - length.end() < 35 and _BEGINS.search(lead) and not re.search(r"\d{4}", lead))


def unread_subjects(clause: Clause) -> Iterator[str]:
    """The fields that the clause speaks of. They are asked about when no clause gives their value."""
    if OTHER_TERM.search(clause.text) or clause.is_typed:
        return
    plain = [part for part in re.split(r", ", clause.text) if not _OTHER_SUBJECT.search(part)]
    opening = clause.text.split(", ")[0]
    of_the_contract = re.search(r"contrat[ou]|acordo|instrumento|vig[eo]|^\W*(?:o )?prazo|agreement|\bterm\b", opening)
    lasts = any(re.search(r"mes|ano|month|year", length[0]) for length in _LENGTH.finditer(opening))
    is_a_stay = _MINIMUM.match(opening) or (lasts and opening in plain and _STAY.search(opening))
    if (opening in plain and of_the_contract and lasts and not _PAYING.search(opening)) or is_a_stay:
        yield "term_months"
    for field, words in _SPEAKS_OF.items():
        parts = [clause.text] if field in ("adjustment_index", "auto_renews") else plain
        if any(map(words.search, parts)) and not re.search(r"atras|\bmora\b|inadimpl|multa|juros", opening):
            yield field

"""The words for a party's role, and which company each one points to."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import pairwise

from aira_chat.readers.parties import lexicon
from aira_chat.readers.parties.cues import opening_after
from aira_chat.readers.parties.labels import field_of
from aira_chat.readers.parties.mentions import TAKEN, Mention, Text

ROLE = 4  # what a stated role weighs; positive is the customer's side
_SIDES = {"customer": ROLE, "billing": ROLE - 1, "provider": -ROLE, "other": -ROLE, "heading": 1 - ROLE, "issuer": -2}

_ROLE = re.compile(
    rf"\b(?:(?P<billing>{lexicon.BILLING_HEADINGS})|(?P<customer>{lexicon.CUSTOMER_ROLES}|dest(?=:)|(?<=[\"“])"
    rf"(?:voce|you)(?=[\"”]))"
    rf"|(?P<provider>{lexicon.PROVIDER_ROLES}|(?<=[\"“])(?:nos|we)(?=[\"”]))|(?P<other>{lexicon.OTHER_ROLES})"
    rf"|(?P<heading>{lexicon.OTHER_HEADINGS})|(?P<issuer>{lexicon.ISSUER}))(?P<plural>e?s)?\b(?:\s?\([ao]s?\))?"
)
_COPULA = re.compile(
    r"\s(?:e|is|sera)\s(?:uma?|an?)\s[^,.\n\0]{1,50},\s|,?\s(?:\w+\s)?(?:se\s)?(?:denominad[ao]|chama(?:d[ao])?)\s"
    r"|[\"”]?\s(?:significa|designa|refere-se|means)\s(?:[ao]\s)?(?:empresa\s)?"
)
_NAMED = re.compile(
    rf"\b{lexicon.NAMING}(?:[\s,:\"“'(]|\b(?:apenas|somente|so|de|como|as|the|[ao]|parte|empresa|ou|e|neste ato"
    rf"|\w+\"?\sou)\b){{0,16}}$"
)
_BRACKETED = re.compile(r"\((?:[\s\"“']|\b(?:[ao]|the|ou|or|nosso|como)\b|\w+[\"”]){0,12}$")
_CAPACITY = re.compile(
    r"\b(?:(?:qualidade|condi[cç][aã]o)\sde|como|as\sthe|ora|aqui|é\s[ao](?:\snoss[ao])?|is\s(?:the|our)"
    r"|passa\sa\sser\s[ao](?:\s[úu]nic[ao]|\snov[ao])?)\s[\"“]?$"
)
_HEADING_START = re.compile(
    r"[\W\d_]{0,12}(?:[ivx]{1,4}\W{1,4}|[a-z](?:\)\s?|\s?[·.-]\s))?(?:(?:dados|identificacao|qualificacao|informacoes|cadastro"
    r"|ficha|quem|anexo|clausula|quadro)\b[^\n:]{0,35}?|(?:d[ao]s?|[ao]|pel[ao]|p/|empresa|parte|for|the)\s?)?[\"“(]?"
)
_HEADING_END = re.compile(
    r"(?:\s?/\s?\w+(?:\s\w+)?|\s\([^)\n]{1,30}\)|\s(?:d[eo]s?\s\w+|information|details|data|pj|final|principal"
    r"|pessoa\sjuridica|\d))?[\"”?)\s.=_-]{0,40}"
)
_COLON = re.compile(
    r"(?:\s?/\s?\w+|\s?\([^)\n]{1,30}\)|\s(?:\d{1,10}|final|name|original|originari[ao]|anterior|retirante"
    r"|cedente))?[\"”]?\s?[:=]"
)
_FORMER = re.compile(r"\s(?:original|originari[ao]|anterior|retirante|cedente|antig[ao])\b")
_NO_LONGER = re.compile(r"\b(?:antig[ao]|ex|nao\s(?:e|sera)(?:\smais)?(?:\s[ao])?)[\s-]$")
_TRANSFER = re.compile(rf"\b{lexicon.TRANSFER_TITLES}\b")
_TRANSFER_SIDE = re.compile(
    rf"^(?:dados\sd[aeo]\s)?(?:(?P<customer>{lexicon.TRANSFER_FROM})|{lexicon.TRANSFER_TO})(?=\s?:|$)", re.MULTILINE
)
_OWNS = re.compile(
    r"\b(?:cnpj|inscricao|sede|endereco|e-?mails?|razao\ssocial|denominacao|nome|dados|cep|contato|filial"
    r"|financeiro)(?:\s\w+){0,2}\sd[ao]s?\s$"
)
_DESCRIBED = re.compile(
    r"['’]s\b|[\s_](?:cnpj|name|address|e-?mail|tax)|,?\s(?:esta\s|que\s)?(?:inscrit[ao]|tem\ssede|com\ssede"
    r"|sediad[ao]|fica\b|indica\b|informa\b)"
)
_ON_BEHALF = re.compile(r",?\s(?:em\snome\sd[aeo]|representando|on\sbehalf\sof)\b")
_TAKER = re.compile(r"^tomadora?(?:\sd[eo]s?\s\w+)?:(?![^\n]{0,20}destinatari)", re.MULTILINE)
_SET_OFF = re.compile(rf"{TAKEN}[.)]?(?:\s?[,-]|\scomo)\s(?:[ao]\s)?$")
_AND = re.compile(r"[\s,\"”]*(?:e|and)\s")
_FIRST = re.compile(r"\b(?:primeir[ao]|former|first)\b")
_SECOND = re.compile(r"\b(?:segund[ao]|ultim[ao]|latter|second)\b")


def find_roles(text: Text, identities: list[Mention]) -> list[Mention]:
    """Each role by the way it points: a `label` to what follows, a `title` to what went before.

    A `first` or `second` is that of two companies just named. A `possessor` owns the data in its sentence,
    and `talk` is any other use of the word. A role's value is its side, with an "s" when many share it.
    """
    starts = sorted(identity.start for identity in identities)
    roles = list(_roles(text, starts))
    _turn_headings(text, [role for role in roles if role.kind in ("heading", "label")], starts)
    _turn_pairs(text, roles)
    sides = list(_transfer_sides(text))
    ends = {side.end for side in sides}
    return sides + [role for role in roles if role.end not in ends]


def _transfer_sides(text: Text) -> Iterator[Mention]:
    if title := _TRANSFER.search(text.folded, 0, 300):
        for at in _TRANSFER_SIDE.finditer(text.free, title.end()):
            side = at.lastgroup or "provider"
            yield Mention("label", *at.span(), side, _SIDES[side])


def _roles(text: Text, starts: list[int]) -> Iterator[Mention]:
    has_taker = bool(_TAKER.search(text.free))  # on a freight bill, whoever gets the goods need not be who pays
    for at in _ROLE.finditer(text.free):
        side = next(side for side in _SIDES if at[side])
        kind = "talk" if text.before(at.start(), 7) == "partes " else _pointing(text, at, starts)
        is_former = _FORMER.match(text.free, at.end()) or _NO_LONGER.search(text.before(at.start()))
        if has_taker and at[0].startswith("destinatari"):
            continue
        side = "other" if side == "customer" and is_former else side
        labelled = kind == "heading" or (kind == "label" and (side == "billing" or _COLON.match(text.free, at.end())))
        if (abs(_SIDES[side]) == ROLE or labelled) and not (kind == "label" and _is_a_person(text, at, starts)):
            yield Mention(kind, *at.span(), f"{side}s" if at["plural"] else side, _SIDES[side])


def _company_next(text: Text, position: int, starts: list[int]) -> bool:
    """Whether a name or a CNPJ follows, with nothing of substance between."""
    copula = _COPULA.match(text.free, position)
    reach = copula.end() if copula else opening_after(text, position)
    index = bisect_left(starts, position)
    return index < len(starts) and starts[index] <= reach and "\n\n" not in text.text[position : starts[index]]


def _is_a_person(text: Text, at: re.Match[str], starts: list[int]) -> bool:
    """The "Vendedor:" of a form, or a speaker in a transcript."""
    end = text.line_end(at.end())
    line = text.folded[at.end() : end]
    if not line.startswith(":") or not line.strip(": ") or _company_next(text, at.end(), starts):
        return False
    around = text.folded[max(0, at.start() - 1500) : at.end() + 1500]
    described = re.search(r"cpf|cnpj|[_\[{]", text.folded[at.end() : text.line_end(end + 1)])
    return around.count(f"\n{at[0]}:") > 2 or bool(re.fullmatch(lexicon.JOB_TITLES, at[0]) and not described)


def _pointing(text: Text, at: re.Match[str], starts: list[int]) -> str:
    start, end = at.span()
    before = text.before(start, 70)
    opens_line = _HEADING_START.fullmatch(text.free, text.line_start(start), start)
    if _NAMED.search(before):
        return "title"
    if _BRACKETED.search(before) and re.match(r"[\"”']?(?:\)|\s(?:ou|or)\s)", text.free[end : end + 6]):
        return "label" if text.free[end : end + 2] == "):" else "title"
    if _OWNS.search(before) and not opens_line:
        return "possessor"
    if opens_line and _HEADING_END.fullmatch(text.free, end, text.line_end(end)):
        return "heading"
    if _COLON.match(text.free, end):
        return "label" if opens_line or not re.search(r"\bd[aeo]s?\s$", before) else "possessor"
    return _pointing_in_a_sentence(text, start, end, starts)


def _pointing_in_a_sentence(text: Text, start: int, end: int, starts: list[int]) -> str:
    company_next = _company_next(text, end, starts) and not _AND.match(text.text[end : end + 8].lower())
    if _SET_OFF.search(text.free, max(0, start - 9), start) and re.match(r"[,;.\n]|\se\b|$", text.free[end : end + 3]):
        return "title"
    if company_next:
        return "label"
    if _CAPACITY.search(text.text[max(0, start - 30) : start].lower()):
        named_before = TAKEN in text.sentence_before(start, 300)
        return "title" if named_before and not _signs_for_a_company(text, start, end, starts) else "label"
    if start == text.line_start(start) and re.match(r"\s?[-–]\s|\s[A-Z]", text.text[end : end + 3]):
        return "label"
    return "possessor" if _DESCRIBED.match(text.free, end) else "talk"


def _signs_for_a_company(text: Text, start: int, end: int, starts: list[int]) -> bool:
    """In "Ana assinou como contratante, em nome da Alfa Ltda", the role is the company's."""
    behalf = _ON_BEHALF.match(text.free, end)
    opening = start - len(text.sentence_before(start, 300))
    no_company_before = bisect_left(starts, opening) == bisect_left(starts, start)
    return bool(behalf and no_company_before and _company_next(text, behalf.end(), starts))


def _turn_pairs(text: Text, roles: list[Mention]) -> None:
    """Roles given two at a time: "a primeira, X, e a segunda, Y", or "X e Y, respectivamente"."""
    for one, other in pairwise(roles):
        if one.weight == other.weight or other.start - one.end > 70:
            continue
        before, between = text.before(one.start, 60), text.free[one.end : other.start]
        joined = re.fullmatch(r"[\"”]?\s(?:e|and)\s(?:[ao]\s|the\s)?[\"“]?", between)
        respectively = joined and "respectiv" in before + text.folded[other.end : other.end + 25]
        if respectively or (_FIRST.search(before) and _SECOND.search(between)):
            one.kind, other.kind = "first", "second"
        elif joined and other.kind != "label":
            one.kind = other.kind = "talk"


def _turn_headings(text: Text, roles: list[Mention], starts: list[int]) -> None:
    """A role alone on its line heads the block below, unless it is the caption under a signature."""
    following: Mention | None = None
    for role in reversed(roles):
        if role.kind == "heading":
            role.kind = _heading_or_caption(text, role, following, starts)
            role.value += "s" * (role.value == "heading")  # all that stands under such a heading is of its kind
        following = role


def _heading_or_caption(text: Text, role: Mention, following: Mention | None, starts: list[int]) -> str:
    index = bisect_left(starts, role.start)
    limit = following.start if following else len(text.text)
    next_line = text.text[text.line_end(role.end) + 1 :][:40].partition("\n")[0]
    if (
        abs(role.weight) != ROLE
        or role.start != text.line_start(role.start)
        or ":" in text.text[role.end : role.end + 2]
    ):
        return "label"
    if field_of(next_line.partition(":")[0]):
        return "label"
    captions_follow = bool(following and following.kind == "title" and limit - role.end < 250)
    if index < len(starts) and starts[index] < limit and not captions_follow:
        below = text.text[role.end : starts[index]]
        if "\n\n" not in below.lstrip("\n") and "___" not in below:
            return "label"
    above = text.text[starts[index - 1] : role.start] if index else "\n\n"
    if "\n\n" not in above and above.count("\n") < 4:
        return "title"
    return "talk" if captions_follow and not next_line else "label"

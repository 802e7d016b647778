"""Words that give a party its role, and words that mark where one party's data ends."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import pairwise

from aira_chat.readers.parties import lexicon
from aira_chat.readers.parties.mentions import TAKEN, Mention, Text

ROLE = 4  # what a stated role weighs; positive is the customer's side
_SIDES = {"customer": ROLE, "billing": ROLE - 1, "provider": -ROLE, "other": -ROLE, "heading": 1 - ROLE, "issuer": -2}

_ROLE = re.compile(
    rf"\b(?:(?P<billing>{lexicon.BILLING_HEADINGS})|(?P<customer>{lexicon.CUSTOMER_ROLES}|dest(?=:)|(?<=[\"“])(?:voce|you)(?=[\"”]))"
    rf"|(?P<provider>{lexicon.PROVIDER_ROLES}|(?<=[\"“])(?:nos|we)(?=[\"”]))|(?P<other>{lexicon.OTHER_ROLES})"
    rf"|(?P<heading>{lexicon.OTHER_HEADINGS})|(?P<issuer>{lexicon.ISSUER}))(?P<plural>e?s)?\b(?:\s?\([ao]s?\))?"
)
_FILLER = r"(?:[\s,:\"“(-]|\b(?:[ao]s?|e|eh|is|the|our|noss[ao]|sua|nov[ao]|new|uma?|ess[ae]|est[ae]|ai|aqui|empresa|sociedade|firma|cliente|customer|filial|matriz|subsidiary|brazilian|cnpj|n[o°]|d[ao]|contratante)\b){0,24}"
OPENING = re.compile(_FILLER)
_COPULA = re.compile(r"\s(?:e|is|sera)\s(?:uma?|an?)\s[^,.\n\0]{1,50},\s|,?\s(?:\w+\s)?(?:se\s)?(?:denominad[ao]|chama(?:d[ao])?)\s")
_NAMED = re.compile(rf"\b{lexicon.NAMING}(?:[\s,:\"“'(]|\b(?:apenas|somente|so|de|como|as|the|[ao]|parte|empresa|ou|e|neste ato|\w+\"?\sou)\b){{0,16}}$")
_BRACKETED = re.compile(r"\((?:[\s\"“']|\b(?:[ao]|the|ou|or|nosso|como)\b|\w+[\"”]){0,12}$")
_CAPACITY = re.compile(r"\b(?:(?:qualidade|condicao)\sde|como|as\sthe|ora|aqui|é\s[ao](?:\snoss[ao])?|is\s(?:the|our))\s[\"“]?$")
_HEADING_START = re.compile(r"[\W\d_]{0,12}(?:[ivx]{1,4}\W{1,4}|[a-z]\)\s?)?(?:(?:dados|identificacao|qualificacao|informacoes|cadastro|ficha|quem|anexo|clausula|quadro)\b[^\n:]{0,35}?|(?:d[ao]s?|[ao]|pel[ao]|p/|empresa|parte|for|the)\s?)?[\"“(]?")
_HEADING_END = re.compile(r"(?:\s?/\s?\w+(?:\s\w+)?|\s\([^)\n]{1,30}\)|\s(?:d[eo]s?\s\w+|information|details|data|pj|final|principal|pessoa\sjuridica|\d))?[\"”?)\s.=_-]{0,40}")
_COLON = re.compile(r"(?:\s?/\s?\w+|\s?\([^)\n]{1,30}\)|\s(?:\d|final|name))?[\"”]?\s?[:=]")
_OWNS = re.compile(r"\b(?:cnpj|inscricao|sede|endereco|e-?mails?|razao\ssocial|denominacao|nome|dados|cep|contato|filial|financeiro)(?:\s\w+){0,2}\sd[ao]s?\s$")
_DESCRIBED = re.compile(r"['’]s\b|[\s_](?:cnpj|name|address|e-?mail|tax)|,?\s(?:esta\s|que\s)?(?:inscrit[ao]|tem\ssede|com\ssede|sediad[ao]|fica\b|indica\b|informa\b)")
_ALIAS = re.compile(
    rf"\((?:doravante\s|[ao]\s|the\s)?[\"“]([^\"”\n]{{2,30}})[\"”]|\b{lexicon.NAMING}\s(?:(?:denominad[ao]|designad[ao]|simplesmente|apenas|de|como)\s){{0,4}}[\"“]?([^\W\d]{{2,25}})"
)
_MARKS = {
    "side": re.compile(rf"\b{lexicon.OTHER_SIDE}\b"),
    "person": re.compile(rf"\b{lexicon.REPRESENTED}\b"),
    "people": re.compile(rf"^[\W\d]{{0,8}}(?:dados\sd[ao]s?\s)?{lexicon.PEOPLE_HEADINGS}\W{{0,3}}$", re.MULTILINE),
    "signers": re.compile(r"\b(?:signatari[ao]s?|assinaturas|assinam|firmantes)\s?:"),
    "closing": re.compile(rf"^(?:{lexicon.CLOSINGS}\b[^\n\0]{{0,20}}|--)$|^{lexicon.CLOSINGS},", re.MULTILINE),
    "clause": re.compile(r"^\W{0,3}(?:clausula|clause|section)\b|\b(?:d?o\s)?objeto\s?:|^\d{1,2}\.(?:\d{1,2}\.?)?\s(?=[^\n]{45})", re.MULTILINE),
    "ours": re.compile(rf"\b{lexicon.OURS}\b"),
    "addressee": re.compile(rf"^(?:{lexicon.ADDRESSEE}\b|ao?(?=\n))", re.MULTILINE),
}  # fmt: skip
_BEFORE = {re.compile(rf"\b{words}\b"): weight for words, weight in lexicon.BEFORE_A_PARTY.items()}
_AFTER = {re.compile(rf"(?:[\s,)\"”(-]|\b(?:que|ja|ora)\b){{1,10}}({words})\b"): weight for words, weight in lexicon.AFTER_A_PARTY.items()}


def find_marks(text: Text) -> list[Mention]:
    return [Mention(kind, *at.span()) for kind, pattern in _MARKS.items() for at in pattern.finditer(text.free)]


def find_aliases(text: Text) -> list[Mention]:
    """Short names that a contract gives its parties, other than the usual roles."""
    found = (text.mention("alias", *at.span(1 if at[1] else 2)) for at in _ALIAS.finditer(text.free))
    return [alias for alias in found if alias.value[:1].isupper() and not _ROLE.fullmatch(text.folded, alias.start, alias.end) and not alias.value.lower().startswith(("parte", "contrato"))]


def find_leads(text: Text) -> list[Mention]:
    """Phrases that say something of the company that comes next. Of two that overlap, the wider one holds."""
    found = [Mention("lead", *at.span(), weight=weight) for cue, weight in _BEFORE.items() for at in cue.finditer(text.free)]
    kept: list[Mention] = []
    for lead in sorted(found, key=lambda lead: (lead.start, -lead.end)):
        if not kept or lead.start >= kept[-1].end:
            kept.append(lead)
    return kept


def weight_after(text: Text, position: int) -> int:
    """What the words that follow say of the company that was just named."""
    return next((weight for cue, weight in _AFTER.items() if cue.match(text.free, position)), 0)


def opening_after(text: Text, position: int) -> int:
    """Where a name would start, past articles and punctuation."""
    at = OPENING.match(text.free, position)
    return at.end() if at else position


def find_roles(text: Text, identities: list[Mention]) -> list[Mention]:
    """Each role by the way it points: a `label` to what follows, a `title` to what went before.

    A `first` or `second` is that of two companies just named. A `possessor` owns the data in its sentence, and `talk` is any other use of the word.
    """
    starts = sorted(identity.start for identity in identities)
    roles = list(_roles(text, starts))
    _turn_captions(text, roles, starts)
    _turn_pairs(text, roles)
    return roles


def _roles(text: Text, starts: list[int]) -> Iterator[Mention]:
    for at in _ROLE.finditer(text.free):
        side = next(side for side in _SIDES if at[side])
        kind = _pointing(text, at, starts)
        if kind == "label" and _is_a_person(text, at, starts):
            continue
        labelled = kind == "heading" or (kind == "label" and (side == "billing" or _COLON.match(text.free, at.end())))
        if side in ("customer", "provider", "other") or labelled:
            yield Mention(kind, *at.span(), f"{side}s" if at["plural"] else side, _SIDES[side])


def _is_a_person(text: Text, at: re.Match[str], starts: list[int]) -> bool:
    """The "Vendedor:" of a form, or a speaker in a transcript."""
    end = text.line_end(at.end())
    line = text.folded[at.end() : end]
    if not line.startswith(":") or not line.strip(": "):
        return False
    index = bisect_left(starts, at.end())
    if index < len(starts) and starts[index] <= opening_after(text, at.end()):
        return False
    around = text.folded[max(0, at.start() - 1500) : at.end() + 1500]
    described = re.search(r"cpf|cnpj|[_\[{]", text.folded[at.end() : text.line_end(end + 1)])
    return around.count(f"\n{at[0]}:") > 2 or bool(re.fullmatch(lexicon.JOB_TITLES, at[0]) and not described)


def _pointing(text: Text, at: re.Match[str], starts: list[int]) -> str:
    start, end = at.span()
    before, line_start, line_end = text.before(start, 70), text.line_start(start), text.line_end(end)
    opens_line = _HEADING_START.fullmatch(text.free, line_start, start)
    if _NAMED.search(before):
        return "title"
    if _BRACKETED.search(before) and re.match(r"[\"”']?(?:\)|\s(?:ou|or)\s)", text.free[end : end + 6]):
        return "label" if text.free[end : end + 2] == "):" else "title"
    if _OWNS.search(before) and not opens_line:
        return "possessor"
    if opens_line and _HEADING_END.fullmatch(text.free, end, line_end):
        return "heading"
    if _COLON.match(text.free, end):
        return "label" if opens_line or not re.search(r"\bd[aeo]s?\s$", before) else "possessor"
    copula = _COPULA.match(text.free, end)
    following = copula.end() if copula else opening_after(text, end)
    index = bisect_left(starts, end)
    named_next = index < len(starts) and starts[index] <= following and "\n\n" not in text.text[end : starts[index]]
    set_off = re.search(rf"{TAKEN}\.?\s?[,-]\s$", text.free[max(0, start - 5) : start]) and re.match(r"[,;.\n]|\se\b|$", text.free[end : end + 3])
    if set_off or (_CAPACITY.search(text.text[max(0, start - 30) : start].lower().replace("çã", "ca")) and not (named_next and not re.match(r"\W*e\b", text.free[end : end + 5]))):
        return "title" if set_off or TAKEN in text.free[start - len(text.sentence_before(start, 300)) : start] else "label"
    if named_next and not re.match(r"\W*e\s(?:[ao]\s)?\0", text.free[end : end + 8]) or (named_next and text.text[end : end + 3] == " é "):
        return "label"
    if opens_line and re.match(r"\s?-\s|\s[A-Z]", text.text[end : end + 3].replace("–", "-")) and start == line_start:
        return "label"
    return "possessor" if _DESCRIBED.match(text.free, end) else "talk"


def _turn_pairs(text: Text, roles: list[Mention]) -> None:
    """Roles given two at a time: "a primeira, X, e a segunda, Y", or "X e Y, respectivamente"."""
    for one, other in pairwise(roles):
        if one.weight == other.weight or other.start - one.end > 70:
            continue
        before, between = text.before(one.start, 60), text.free[one.end : other.start]
        joined = re.fullmatch(r"[\"”]?\s(?:e|and)\s(?:[ao]\s|the\s)?[\"“]?", between)
        ordinals = re.search(r"\b(?:primeir[ao]|former|first)\b", before) and re.search(r"\b(?:segund[ao]|ultim[ao]|latter|second)\b", between)
        if ordinals or (joined and "respectiv" in before + text.folded[other.end : other.end + 25]):
            one.kind, other.kind = "first", "second"
        elif joined and other.kind != "label":
            one.kind = other.kind = "talk"


def _turn_captions(text: Text, roles: list[Mention], starts: list[int]) -> None:
    """A role alone on its line heads the block below, unless it is the caption under a signature."""
    following: Mention | None = None
    for role in reversed([role for role in roles if role.kind in ("heading", "label")]):
        if role.kind == "heading":
            index = bisect_left(starts, role.start)
            limit = following.start if following else len(text.text)
            below = text.text[role.end : starts[index]] if index < len(starts) and starts[index] < limit else None
            above = text.text[starts[index - 1] : role.start] if index else "\n\n"
            heads = below is not None and "\n\n" not in below.lstrip(":\n") and "___" not in below and not (following and following.kind == "title" and below.count("\n") < 4 and limit - role.end < 250)
            under = "\n\n" not in above and above.count("\n") < 4 and not text.text[role.end : role.end + 2].strip().startswith(":")
            bare = abs(role.weight) == ROLE and not text.folded[text.line_start(role.start) : role.start].strip()
            closes_block = following and following.kind == "title" and text.text.startswith("\n\n", role.end)
            role.kind = "title" if under and bare and not heads else "talk" if bare and closes_block and not heads else "label"
            role.value += "s" * (role.value == "heading")  # all that stands under such a heading is of its kind
        following = role

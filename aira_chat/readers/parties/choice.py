"""Tells which party is the customer, or that it cannot be told."""

import re
from collections.abc import Collection

from aira_chat.language.brazil import bare_cnpj
from aira_chat.language.words import fold
from aira_chat.readers.parties import lexicon
from aira_chat.readers.parties.cues import writes_to_suppliers
from aira_chat.readers.parties.mentions import Mention, Text
from aira_chat.readers.parties.names import FIRM, is_public
from aira_chat.readers.parties.party import Party
from aira_chat.readers.parties.roles import ROLE

_BUYER_VOICE = re.compile(rf"\b{lexicon.BUYER_VOICE}\b")
_SELLER_VOICE = re.compile(rf"\b{lexicon.SELLER_VOICE}\b")
_TITLE = re.compile(
    rf"(?:[^\n]{{0,120}}\n+){{0,6}}?\W{{0,4}}"
    rf"(?:(?P<seller>{lexicon.SELLER_TITLES})|(?P<notice>{lexicon.NOTICE_TITLES})|{lexicon.NEUTRAL_TITLES})\b"
)
_SUPPLIER = re.compile(rf"\b{lexicon.PROVIDER_ROLES}\b")
_CUSTOMER_ELSEWHERE = re.compile(rf"\b{lexicon.CUSTOMER_ELSEWHERE}")
_RIVAL_CLAIM = re.compile(rf"\b{lexicon.RIVAL_CLAIMS}\b")
_SUBCONTRACT = re.compile(r"\bde\ssub(?:empreitada|contratacao)")  # the main contract's provider is the one who pays
_SUCCESSOR = f"said {lexicon.TAKES_OVER}"
_BILLED_ELSEWHERE = re.compile(rf"\b{lexicon.BILLED_ELSEWHERE}\b")
_EXTINCT = re.compile(rf"\b{lexicon.EXTINCT}\b")
_MISBILLED = re.compile(rf"\b{lexicon.MISBILLED}\b")
_FOOTER = re.compile(r"\n(?:[^\n]*|[^\n]*[·|•][^\n]*\n[^\n]*)\s*")
_PREAMBLE = re.compile(r"\b(?:entre|between|partes|de um lado|presente)\b")
_CLEAR_LEAD = 2
_WRITER = {"ours": -2, "issuer": -2, "letterhead": -2, "closing": -1, "margin": -1}
_SELLS = {"provider", "own", "said -2", "issuer", "letterhead"}


def weigh(text: Text, parties: list[Party], own_cnpj: Collection[str]) -> None:
    """Adds the signs that depend on the whole document: who wrote it, and who else is in it."""
    buying = bool(_BUYER_VOICE.search(text.folded))
    named = [party for party in parties if party.name or party.cnpj]
    _mark_establishments(named, {bare_cnpj(cnpj)[:8] for cnpj in own_cnpj})
    _mark_public_bodies(text, named)
    _mark_stationery(text, named, buying=buying)
    _weigh_writer(text, parties, buying=buying)


def _mark_stationery(text: Text, named: list[Party], *, buying: bool) -> None:
    """A company named above a title is on its letterhead; one that opens the last line, in its footer.

    A proposal's letterhead is the seller's. That of a contract or a notice may be either side's, and weighs nothing.
    """
    if not named:
        return
    first, last, title = named[0], named[-1], _TITLE.match(text.folded)
    opening = text.folded[: named[1].start] if len(named) > 1 else ""
    stands_apart = not opening or ("\n" in opening[first.start :] and not _PREAMBLE.search(opening))
    on_top = title and title["seller"] and first.start < min(100, title.end() + 20)
    in_a_sentence = re.search(r"\b[a-z]+ $", text.text[text.line_start(first.start) : first.start])
    if on_top and stands_apart and not (buying or in_a_sentence or first.signs):
        first.signs["letterhead"] = -2
    if last is not first and not last.signs and _FOOTER.fullmatch(text.text[last.start - 1 :][:400]):
        last.signs["margin"] = -1


def _mark_establishments(named: list[Party], own_roots: set[str]) -> None:
    """The first eight characters of a CNPJ are the company's, whichever of its branches it is."""
    known = [(party.tax_id[:8], party) for party in named if party.tax_id]
    providers = {root for root, party in known if party.roles == {"provider"}}
    names = {root: party.name for root, party in reversed(known) if party.name}
    for root, party in known:
        party.name = party.name or names.get(root)
        if root in own_roots:
            party.signs = {"own": -2 * ROLE}
        elif root in providers and not party.roles:
            party.signs = {"provider": -ROLE}


def _mark_public_bodies(text: Text, named: list[Party]) -> None:
    """Public bodies buy from companies. A fund or a department named after the first one may only sign beside it."""
    public = [party for party in named if party.name and is_public(party.name.value) and party.score >= 0]
    public = [party for party in public if party.cnpj] or public
    if len(public) < len(named):
        for party in public[:1] if "interveni" in text.folded else public:
            party.signs["public"] = 2


def _weigh_writer(text: Text, parties: list[Party], *, buying: bool) -> None:
    """Whoever wrote the document is taken for the seller, unless its words are a buyer's."""
    title = _TITLE.match(text.folded)
    selling = not buying and bool((title and title["seller"]) or _SELLER_VOICE.search(text.folded))
    nobody_else = not (selling or buying) and sum(bool(party.cnpj) for party in parties) == 1
    weights = _WRITER | ({"closing": -2} if selling else {} if buying else {"ours": 0 if nobody_else else -1})
    for party in parties:
        for voice in weights.keys() & party.signs.keys():
            party.signs[voice] = weights[voice] * (-1 if buying and not _is_agent(party) else 1)
        if "addressee" in party.signs:
            party.signs["addressee"] = -2 if buying else 2 * selling


def _is_agent(party: Party) -> bool:
    """An accountant or a lawyer writes for a customer as often as for itself."""
    return bool(party.name and re.search(r"contab|contador|advo[cg]|despachante", fold(party.name.value)))


def choose(text: Text, parties: list[Party], mentions: list[Mention]) -> Party | None:
    """The customer, who may lack a CNPJ; or None when the text leaves it in doubt."""
    rivals = sorted(filter(_counts, parties), key=lambda party: (party.score, bool(party.cnpj)), reverse=True)
    if not rivals or rivals[0].score < 0:
        return None
    best, *others = rivals
    if branch := _billed_branch(best, others):
        return branch
    if _is_in_doubt(text, best, others) or any(_contests(other, best) for other in others):
        return None
    if best.score < _CLEAR_LEAD and not text.typed and not _stands_alone(text, best, others, mentions):
        return None
    return best


def _counts(party: Party) -> bool:
    """A name with nothing of a company's about it needs a sign, and is never that of whom a letter greets."""
    has_a_sign = party.score > 0 and (party.roles or "addressee" not in party.signs)
    return bool(party.cnpj or party.blank or (party.name and (party.name.weight >= FIRM or has_a_sign)))


def _is_billed(party: Party) -> bool:
    return max(party.signs.get("billing", 0), party.signs.get("said 3", 0)) > 0 and min(party.signs.values()) > -2


def _billed_branch(best: Party, others: list[Party]) -> Party | None:
    """Of a company's establishments, the customer is the one that the invoices go to."""
    family = [
        party for party in (best, *others) if party.tax_id and best.tax_id and party.tax_id[:8] == best.tax_id[:8]
    ]
    billed = [party for party in family if _is_billed(party)]
    outside = [party for party in others if party not in family and _contests(party, best)]
    return billed[0] if len(family) > 1 and len(billed) == 1 and not outside else None


def _is_in_doubt(text: Text, best: Party, others: list[Party]) -> bool:
    """What makes even a stated role unsafe."""
    companies = [party for party in (best, *others) if party.cnpj]
    rivals = [party for party in others if party.cnpj and party.roles != {"provider"}]
    misplaced = any("stacked" in party.signs for party in companies) and not all(party.roles for party in companies)
    return (
        len(best.roles) > 1
        or misplaced
        or _is_of_the_past(text, best, others)
        or any(_may_correct(rival, best) for rival in rivals)
        or bool(len(companies) > 2 and _SUBCONTRACT.search(text.folded, 0, 200))
        or bool(rivals and _BILLED_ELSEWHERE.search(text.folded))
        or (not _is_billed(best) and any(_may_be_meant(text, rival) for rival in rivals))
    )


def _is_of_the_past(text: Text, party: Party, others: list[Party]) -> bool:
    """Whether a company with no stated role is said to be no more, or is only whom a wrong invoice named."""
    if not party.cnpj or party.roles:
        return False
    start, end = min(party.cnpj.start, (party.name or party.cnpj).start), party.cnpj.end
    until = min([end + 150, *(other.start for other in others if other.start > end)])
    is_misbilled = any(other.cnpj for other in others) and _MISBILLED.search(text.sentence_before(start))
    return bool(is_misbilled or _EXTINCT.search(text.folded[end:until].partition("\n\n")[0]))


def _may_correct(rival: Party, party: Party) -> bool:
    """In a thread, a later CNPJ that nothing explains often takes the place of the first."""
    if party.roles or "public" in party.signs or not (party.cnpj and rival.cnpj):
        return False
    return rival.cnpj.start > party.cnpj.start and bool(rival.tax_id) and not rival.name and rival.score >= 0


def _may_be_meant(text: Text, party: Party) -> bool:
    """Whether a CNPJ that nothing else explains stands in a sentence about invoices, or in a correction."""
    if not party.cnpj or party.roles or (_SELLS | {"bank"}) & party.signs.keys():
        return False
    start, end = party.cnpj.start, party.cnpj.end
    named = party.name.start if party.name and 0 <= start - party.name.end < 40 else start
    start = max(start - len(text.sentence_before(start)), text.line_start(named))
    sentence = text.folded[start : min(next(text.stops(end, end + 160), end + 160), text.line_end(end))]
    return bool(_RIVAL_CLAIM.search(sentence)) and not re.search(r"\b(?:nao|nunca|not|never)\b", sentence)


def _contests(other: Party, best: Party) -> bool:
    if other.cnpj and (_is_billed(other) or "unsure" in other.signs):
        return True
    if other.cnpj and other.score >= 0 and ("customer" in other.signs or _SUCCESSOR in other.signs):
        return True
    if best.roles and not other.roles:
        return False
    lead = best.score - other.score
    if other.cnpj or other.blank:
        return lead < _CLEAR_LEAD and not (other.score < 0 <= best.score and "passing" in other.signs)
    return lead < 1 and not (best.cnpj and best.score > 0 and other.name and other.name.weight < FIRM)


def _stands_alone(text: Text, party: Party, others: list[Party], mentions: list[Mention]) -> bool:
    """Whether a company with no stated role is the customer for want of any other.

    Not in a seller's own paper or a buyer's notice, nor where the text speaks of a customer as of someone else.
    """
    title = _TITLE.match(text.folded)
    has_provider = any("provider" in other.signs for other in others)
    if title and title["notice"]:
        return has_provider and party.start < title.end()
    if not others and writes_to_suppliers(text):
        return True
    if has_provider and _SUCCESSOR in party.signs:
        return False
    sellers = [other for other in others if (other.cnpj or other.name) and _SELLS & other.signs.keys()]
    if sellers and "passing" not in party.signs:
        start, end = sorted((party.start, sellers[0].start))
        opens_line = len(text.before(party.start, 30).rpartition("\n")[2]) < 25
        if opens_line or not any(text.stops(start, end)) or (party.start < sellers[0].start and end < 1500):
            return True
    spoken_of = bool(_CUSTOMER_ELSEWHERE.search(text.free)) or any(
        mention.weight == ROLE
        and mention.kind in ("talk", "title")
        and text.text[mention.start].isupper()
        and text.before(mention.start, 3).endswith((" o ", " a ", "\no ", "\na ", "ao ", "do ", "da ", "lo ", "la "))
        for mention in mentions
    )
    lead_in = text.sentence_before((party.name or party).start, 60).rpartition("\n")[2]
    return not _SUPPLIER.search(lead_in) and (party.score > 0 or not (spoken_of or title))

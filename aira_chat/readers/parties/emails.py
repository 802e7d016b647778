"""Which of the e-mail addresses in a text are a party's own. A wrong one is worse than none."""

import re

from aira_chat.language.names import distinctive
from aira_chat.readers.parties import lexicon
from aira_chat.readers.parties.mentions import Mention, Text
from aira_chat.readers.parties.party import Party
from aira_chat.readers.parties.roles import ROLE

_MOST_EMAILS = 60
_HEADER = re.compile(r"\W{0,3}(from|de|to|para|cc|cco|bcc|reply-to)\s?:")
_BILLS = re.compile(rf"\b{lexicon.SENT_BILLS}\b")
_NOT_THEIRS = re.compile(rf"\b{lexicon.NOT_THEIR_MAIL}\b")
_SIGNS = re.compile(r"\b(?:assinou|assinado por|signed (?:as|by)|signers?|signatari[oa]s?|testemunha|witness)\b")
_LOG = re.compile(
    r"\b(?:log|certificado|relatorio|manifesto|protocolo|registro|historico|pagina) d[eao]s? (?:assinaturas|conclusao)"
    r"|certificate of completion|audit trail|^\W*(?:assinaturas|testemunhas|witnesses|signatures)\W*$",
    re.MULTILINE,
)
_OF_ROLE = re.compile(
    rf"\b(?:d[ao]|ao?|para\s[ao]|se\s[ao])\s(?:({lexicon.CUSTOMER_ROLES})|{lexicon.PROVIDER_ROLES})\b"
)


def emails_of(text: Text, party: Party, parties: list[Party]) -> list[Mention]:
    """Those meant for invoices, if any are; else the others. What an operator types is all kept."""
    others = [other for other in parties if other is not party and not _same_company(party, other)]
    written = [each for owner in parties for each in owner.nearby + owner.distant if each.kind == "emails"]
    written = sorted(written, key=lambda each: each.start)[:_MOST_EMAILS]
    foreign = _foreign_domains(text, written, party, others)
    own = [email for email in written if _is_own(text, email, party, others, foreign)]
    if not text.typed:
        own = [email for email in own if _is_for_bills(text, email) or not _is_a_signers(text, email)]
        for_bills = [email for email in own if _is_for_bills(text, email)]
        own = for_bills or [email for email in own if not _in_header(text, email)] or own[:1]
    first: dict[str, Mention] = {}
    for email in own:
        first.setdefault(email.value, email)
    return list(first.values())


def _foreign_domains(text: Text, written: list[Mention], party: Party, others: list[Party]) -> set[str]:
    """The domains of the other parties, and of whoever sent or received the message."""
    foreign = set()
    for email in written:
        namesakes = [other for other in others if _bears_name(email, other)]
        if _bears_name(email, party) and not any("provider" in other.signs for other in namesakes):
            continue  # the companies of a group share a domain
        in_their_block = any(other.score < -1 and email in other.nearby for other in others)
        if namesakes or _in_header(text, email) or (in_their_block and not _is_for_bills(text, email)):
            foreign.add(_domain(email))
    return foreign - lexicon.FREE_MAIL


def _is_own(text: Text, email: Mention, party: Party, others: list[Party], foreign: set[str]) -> bool:
    if _bears_name(email, party) and not any(_bears_name(email, other) for other in others):
        return True
    sentence = text.sentence_before(email.start)
    if _domain(email) in foreign or _in_header(text, email) or _NOT_THEIRS.search(sentence.rpartition("\n")[2]):
        return False
    if email in party.nearby:
        return True
    if roles := list(_OF_ROLE.finditer(sentence)):
        return bool(roles[-1][1]) and party.score >= 0
    if not any(other.identified for other in others) and not _is_signature(email, others):
        return True
    return _is_for_bills(text, email) and not any(email in other.nearby and other.signs for other in others)


def _is_a_signers(text: Text, email: Mention) -> bool:
    """In a signature log or among the witnesses, an address is a person's, whatever its domain."""
    line = (
        text.sentence_before(email.start, 120)
        + text.folded[email.end : text.line_end(text.line_end(email.end) + 1)][:80]
    )
    return bool(_SIGNS.search(line) or _LOG.search(text.before(email.start, 2500)))


def _same_company(one: Party, other: Party) -> bool:
    return bool(one.tax_id and other.tax_id and one.tax_id[:8] == other.tax_id[:8])


def _is_signature(email: Mention, others: list[Party]) -> bool:
    return any(email in other.nearby + other.distant and -ROLE <= other.score < 0 for other in others)


def _domain(email: Mention) -> str:
    return email.value.partition("@")[2].split(".")[0].replace("-", "")


def _bears_name(email: Mention, party: Party) -> bool:
    """Whether the domain is made of the company's name: its first word, or two of its words."""
    domain = _domain(email)
    for name in filter(None, (party.name, party.trade_name)):
        own = distinctive(name.value)
        held = [word for word in own if word in domain]
        if held and sum(map(len, held)) >= max(4, 0.6 * len(domain)):
            return True
    return False


def _in_header(text: Text, email: Mention) -> bool:
    return bool(_HEADER.match(text.folded, text.line_start(email.start)))


def _is_for_bills(text: Text, email: Mention) -> bool:
    words = text.before(email.start, len(text.sentence_before(email.start, 130)))
    line = words.rpartition("\n")[2]
    return bool(_BILLS.search(line if ":" in line else "\n".join(words.split("\n")[-2:]).rpartition("@")[2]))

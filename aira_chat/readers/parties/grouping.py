"""Walks through the mentions and gives each to the party that the text is speaking of."""

import re

from aira_chat.language.names import distinctive, same_name
from aira_chat.language.words import fold, words
from aira_chat.readers.parties import lexicon
from aira_chat.readers.parties.addresses import SEAT
from aira_chat.readers.parties.cues import opening_after, weight_after, writes_to_suppliers
from aira_chat.readers.parties.labels import is_gap, is_label
from aira_chat.readers.parties.mentions import TAKEN, Mention, Text
from aira_chat.readers.parties.merging import hear_references, merge
from aira_chat.readers.parties.names import FIRM, GUESSED, LABELLED
from aira_chat.readers.parties.party import Party

_MOST_PASSAGES = 1000
_PASSAGE = 450  # characters that may part two mentions of one passage

_THROUGH = re.compile(rf"\b{lexicon.THROUGH}\s+(?:s(?:eu|ua)\s+)?$")
_RENAMED = re.compile(rf"\b{lexicon.RENAMED}\b[^.\n]{{0,40}}$")
_FORMERLY = re.compile(rf"\b{lexicon.FORMERLY}\W{{1,3}}$")
_OWNER_NEXT = re.compile(
    r"[\s,(|·-]{1,4}(?:(?:que\s)?(?:e\s|pertence\s)?(?:d[ao]|a)\s)?|[^\0]{0,90}\b(?:ess|est)e\s(?:ai\s)?e\s"
    r"(?:o\s)?d[ao]\s"
)
_PAYMENT = re.compile(rf"\b{lexicon.PAYMENT_DETAILS}\b[^\n]{{0,40}}$")
_SOMEONE_ELSES = re.compile(
    r"\bcnpj\sd[ao]s?\s(?!empresa|firma|client|sede|matriz|filial|unidade|contratante)(\w+)[^\n]{0,25}$"
)
_ARRIVED = re.compile(r"\b(?:segue|achei|chegou|mandou|saiu|aqui|here)\b")
_BILLS = re.compile(rf"\b(?:{lexicon.SENT_BILLS}|fatura\w+|cobra\w+|pagamentos?)\b")
_NOT_BILLED = re.compile(r"\b(?:nao|nunca|prestad|entreg|instala|executad)\w*\b[^\0]*$")
_LABEL = re.compile(r"(?:^|\n)([a-z]{4,12}(?: \w{1,12})?): $")
_DESCRIPTION = re.compile(rf"estado d$|\n[^\n:]{{1,30}}:\s.{{0,8}}$|\b{lexicon.THROUGH}\s[^,]{{12,}}$")
_BANK = re.compile(r"banco\b|caixa economica|itau unibanco|.*instituicao de pagamento")


def group(text: Text, mentions: list[Mention], margins: int) -> list[Party]:
    """The parties in order of appearance. From `margins` on, the text is running headers and footers."""
    walk = _Walk(text, margins)
    for mention, following in zip(mentions, [*mentions[1:], None], strict=False):
        if len(walk.parties) <= _MOST_PASSAGES:
            walk.step(mention, following)
    parties = merge(walk.parties)
    hear_references(text, parties, [mention for mention in mentions if mention.kind == "lead"])
    return parties


class _Walk:
    def __init__(self, text: Text, margins: int) -> None:
        self.text, self.margins = text, margins
        self.current = Party(0)
        self.parties = [self.current]
        self.last = 0  # where the current party was last spoken of
        self.near = True  # whether its passage still goes on
        self.person_from = self.person_until = -100  # a representative is being described
        self.signers_until = -1
        self.in_clauses = False
        self.lead: Mention | None = None
        self.shared: Mention | None = None  # a role in the plural, which the next companies have too

    def step(self, mention: Mention, following: Mention | None) -> None:
        between = self.text.text[self.last : mention.start]
        follows_on = mention.kind == "address" and is_gap(between) and mention.start < self.margins
        if len(between) > _PASSAGE or ("\n\n" in between and self.current.identified and not follows_on):
            self.near = False
        if mention.start >= self.margins > self.current.start:
            self.open(mention).signs["margin"] = -1
        match mention.kind:
            case "legal_name":
                self.name(mention, following)
            case "tax_id" | "bad_tax_id":
                self.cnpj(mention, following)
            case "label" | "title" | "possessor":
                self.role(mention)
            case "first" | "second":
                self.in_order(mention)
            case "address" | "emails":
                self.detail(mention)
            case "blank" | "alias" | "trade_name":
                self.attribute(mention)
            case _:
                self.mark(mention)

    def open(self, mention: Mention) -> Party:
        self.current = Party(mention.start)
        self.parties.append(self.current)
        self.last, self.near, self.person_until = mention.end, True, -1
        if mention.start >= self.margins:
            self.current.signs["margin"] = -1
        elif self.in_clauses:
            self.current.signs["passing"] = -1
        return self.current

    def next_company(self, mention: Mention) -> None:
        self.open(mention)
        if self.shared:
            self.current.signs[self.shared.value.removesuffix("s")] = self.shared.weight

    def touch(self, mention: Mention) -> None:
        """The mention is the current party's, and so is what the words on either side of it say."""
        self.current.note(self._lead_to(mention))
        self.hear(mention)
        self.last, self.near = mention.end, True

    def hear(self, mention: Mention) -> None:
        """After an aside, the sentence goes on about its subject."""
        weight = weight_after(self.text, mention.end)
        ((abs(weight) < 3 and self.current.principal) or self.current).note(weight)

    def name(self, name: Mention, following: Mention | None) -> None:
        cnpj = following if following and following.kind == "tax_id" and following.start - name.end < 80 else None
        if name.weight == GUESSED and self._describes(name, cnpj):
            return
        known = self.current.name
        if known and (kept := self._of_two_names(known, name, cnpj)):
            self.current.name = kept
        else:
            if known or self._is_another(name, cnpj):
                self._name_another(name, cnpj)
            self.current.name = name
        label = _LABEL.search(self.text.before(name.start))
        if label and not is_label(label[1]):
            self.current.aliases.append(label[1])
        if name.weight == LABELLED:
            self.current.signs["form"] = 1
        if _BANK.match(fold(name.value)):
            self.current.signs["bank"] = -2
        self.touch(name)

    def _of_two_names(self, known: Mention, name: Mention, cnpj: Mention | None) -> Mention | None:
        """The name to keep when both are the current party's; None when the new one is another company's."""
        own_cnpj, before = self.current.cnpj, self.text.before(name.start)
        if same_name(known.value, name.value) and (self.near or not own_cnpj):
            return known if known.weight >= name.weight or own_cnpj else name
        if _RENAMED.search(before) and not (cnpj and own_cnpj and cnpj.value != own_cnpj.value):
            name.weight = LABELLED + 1
            if _FORMERLY.search(self.text.before(known.start)) and writes_to_suppliers(self.text):
                self.current.signs.pop("said -3", None)  # it was the name that was old, and not the customer
            return name
        if not self.near:
            return None
        if _FORMERLY.search(before):
            return known
        if _THROUGH.search(before) and not own_cnpj:
            return name if known.weight == GUESSED else known
        bracketed = not own_cnpj and re.fullmatch(r"\s?\(", self.text.text[self.last : name.start])
        spelt_out = known.weight == GUESSED < name.weight and (name.weight == LABELLED or bracketed)
        return name if spelt_out else None

    def _name_another(self, name: Mention, cnpj: Mention | None) -> None:
        party = self.current
        same_sentence = self.near and party.name and not any(self.text.stops(self.last, name.start))
        self.next_company(name)
        if cnpj and _THROUGH.search(self.text.before(name.start)):  # either CNPJ may be the one to bill
            self.current.signs |= {role: party.signs[role] for role in party.roles}
        elif same_sentence and (self._lead_to(name) == -3 or 0 <= name.start - self.person_from < 40):
            self.current.principal = party.principal or party
            self.current.signs = {"said -3": -3}

    def _describes(self, name: Mention, cnpj: Mention | None) -> bool:
        """Capitalised words that are a person or a description, and not the next party."""
        if name.start < max(self.signers_until, self.person_until) and not cnpj:
            return True
        if not (self.near and self.current.name) or self.current.cnpj:
            return False
        between = self.text.folded[self.last : name.start]
        lone_word = " " not in name.value and "\n" in between
        return lone_word or name.start < self.person_until or bool(_DESCRIPTION.search(between + fold(name.value[:8])))

    def _is_another(self, name: Mention, cnpj: Mention | None) -> bool:
        """Whether the name is not that of the party in hand, which has none yet. In a chat, it may come late."""
        party = self.current
        if cnpj and party.cnpj and cnpj.value != party.cnpj.value and cnpj.start - name.end < 30:
            return True
        if "addressee" in party.signs and not party.cnpj and "\n\n" in self.text.text[self.last : name.start].strip():
            return True  # the body of a letter has begun
        if self.near:
            return party.identified and self._lead_to(name) < 0 and name.start > self.last
        return not party.cnpj or self.in_clauses or party.score < 0 or any(each.name for each in self.parties)

    def _lead_to(self, mention: Mention) -> int:
        lead = self.lead
        if not (lead and lead.end <= mention.start <= opening_after(self.text, lead.end)):
            return 0
        is_greeted = mention.weight == GUESSED and self.text.text.startswith("\n\n", lead.end)  # after a subject line
        return 0 if is_greeted else lead.weight

    def cnpj(self, cnpj: Mention, following: Mention | None) -> None:
        sentence = self.text.sentence_before(cnpj.start)
        party = self.current = self._said_to_own(sentence) or self.current
        owner = following if following and self._claims(following, cnpj) else None
        between = self.text.text[self.last : cnpj.start]
        by_its_name = party.name and self.near and len(between) < 60 and between.count("\n") < 2
        disowned = not by_its_name and (_PAYMENT.search(sentence) or self._is_someone_elses(sentence))
        if party.cnpj and party.cnpj.value != cnpj.value:
            (self.branch if (party.tax_id or "")[:8] == cnpj.value[:8] else self.next_company)(cnpj)
        elif not party.cnpj and (disowned or self._lacks_cnpj(cnpj) or (party.name and owner and not by_its_name)):
            self.next_company(cnpj)
        self.current.cnpj = self.current.cnpj or cnpj
        if self._has_sibling():
            self._weigh_branch(cnpj)
        if disowned:
            self.current.note(-2)
        self.touch(cnpj)
        self.last = owner.start if owner else self.last

    def _weigh_branch(self, cnpj: Mention) -> None:
        """Talk of invoices before a branch's CNPJ either names it as the one to bill, or leaves a doubt."""
        name = self.current.name
        start = name.start if name and 0 <= cnpj.start - name.end < 12 else cnpj.start
        before = self.text.sentence_before(start).rpartition(TAKEN * 14)[2]
        if _BILLS.search(before):
            self.current.signs["unsure" if _NOT_BILLED.search(before) else "billing"] = 3

    def _claims(self, name: Mention, cnpj: Mention) -> bool:
        is_firm = name.kind == "legal_name" and name.weight >= FIRM
        return is_firm and bool(_OWNER_NEXT.fullmatch(self.text.free, cnpj.end, name.start))

    def _lacks_cnpj(self, cnpj: Mention) -> bool:
        """Whether the text has said, or shown, that the party in hand comes without one."""
        party = self.current
        if party.blank and (party.blank.weight or not _ARRIVED.search(self.text.before(cnpj.start, 50))):
            return bool(party.blank.weight or party.name)
        return bool(party.name) and self.in_clauses and not self.near

    def _has_sibling(self) -> bool:
        root = (self.current.tax_id or "?")[:8]
        return any(
            party.tax_id != self.current.tax_id and (party.tax_id or "").startswith(root) for party in self.parties[:20]
        )

    def _said_to_own(self, sentence: str) -> Party | None:
        """In "o CNPJ da granja é", the one company so far with that word in its name."""
        whose = _SOMEONE_ELSES.search(sentence)
        named = [each for each in self.parties[:20] if whose and each.name and whose[1] in distinctive(each.name.value)]
        return named[0] if len(named) == 1 and not named[0].cnpj else None

    def _is_someone_elses(self, sentence: str) -> bool:
        whose = _SOMEONE_ELSES.search(sentence)
        named = self.current.name and whose and whose[1] in fold(self.current.name.value)
        return bool(whose and not named and self.current.name and not self.current.roles)

    def branch(self, cnpj: Mention) -> None:
        """Another establishment of the company. Named in the same breath, it has the same role."""
        head, near = self.current, self.near
        self.open(cnpj).name = head.name
        if near and not self.in_clauses:
            self.current.signs |= {role: head.signs[role] for role in head.roles}

    def role(self, role: Mention) -> None:
        side = role.value.removesuffix("s")
        if role.kind == "title":
            if not self.current.identified or role.start - self.last < 2 * _PASSAGE:
                self.entitle(role, side)
            return
        if role.start < self.signers_until and self.text.free[opening_after(self.text, role.end) :][:1] != TAKEN:
            return
        fresh = (
            role.kind == "label"
            and self.near
            and side == "billing"
            and self.current.score > 0
            and not self.current.cnpj
        )
        stacked = self.current.roles - {side} and not re.search(r"\w{3}|_", self.text.text[self.last : role.start])
        if stacked and not self.current.identified:  # headings of two columns, whose values may come in any order
            self.open(role).signs["stacked"] = 0
        elif not fresh:
            self.open(role).signs.pop("passing", None)
        self.current.signs[side] = role.weight
        self.shared = role if role.value != side and role.kind == "label" else None

    def entitle(self, role: Mention, side: str) -> None:
        self.current = self._subject(role, side)
        if self.current.roles - {side}:  # the role of a party that the text left blank, or gave as a person
            self.open(role).blank = role
        entitled = [self.current]
        if role.value != side:
            start = role.start - len(self.text.sentence_before(role.start, 2 * _PASSAGE))
            entitled += [party for party in self.parties[-6:] if party.start >= start and not party.roles]
        for party in entitled:
            party.signs[side] = role.weight
            party.blank = party.blank or (None if party.identified or role.start - party.start < 40 else role)
        self.last, self.person_until, self.shared = role.end, -1, None
        self.near = self.near and not self.text.folded[role.end : role.end + 2].strip('"”').startswith((";", "."))

    def _subject(self, role: Mention, side: str) -> Party:
        """Whom a title is for: not a company named in an aside, nor the last one when a new sentence names another."""
        if self.current.principal and side != "other" and not self.current.principal.roles:
            return self.current.principal
        sentence = self.text.sentence_before(role.start, 120)
        if not any(self.text.stops(self.last, role.start)) or role.start < self.person_until:
            return self.current
        named = [
            party
            for party in self.parties[-6:]
            if party.name and set(distinctive(party.name.value)[:1]) & set(words(sentence))
        ]
        return named[0] if len(named) == 1 else self.current

    def in_order(self, role: Mention) -> None:
        pair = [party for party in self.parties[-8:] if party.identified and not party.principal][-2:]
        if len(pair) == 2 and not (party := pair[role.kind == "second"]).roles:
            party.signs[role.value.removesuffix("s")] = role.weight

    def detail(self, detail: Mention) -> None:
        if detail.start < self.person_until and detail.kind == "address" and detail.weight < SEAT:
            return
        (self.current.nearby if self.near else self.current.distant).append(detail)
        if self.near:
            self.hear(detail)
            self.last = detail.end

    def attribute(self, mention: Mention) -> None:
        if mention.kind == "alias":
            self.current.aliases.append(fold(mention.value))
            self.hear(mention)
        elif mention.kind == "trade_name":
            self.current.trade_name = self.current.trade_name or mention
        elif mention.weight or not self.current.cnpj or not self.in_clauses:
            if self.current.cnpj:
                self.open(mention)
            self.current.blank = mention
        self.last = mention.end if self.near else self.last

    def mark(self, mark: Mention) -> None:
        match mark.kind:
            case "side" if self.current.identified:
                self.next_company(mark)
            case "person":
                self.person_from, self.person_until = mark.end, self._paragraph_end(mark.end)
                self.last = mark.end if self.near else self.last
            case "people":
                self.person_until = self._paragraph_end(mark.end + 2)
            case "signers":
                self.signers_until = self._paragraph_end(mark.end + 2)
            case "ours" if self._may_be_the_writer(mark):
                self.current.signs["ours"] = 0
            case "postscript" if "closing" in self.current.signs and not self.current.identified:
                self.current, self.near = self.parties[-2], False  # it goes on from the body, not from the signature
            case "addressee" if self.near and self.current.roles and self.current.name and not self.current.cnpj:
                self.person_until = self.text.line_end(mark.end)  # "A/C", inside a party's own block
            case "closing" | "ours" | "addressee":
                self.open(mark).signs[mark.kind] = 0
                self.shared = None
            case "clause" if any(party.cnpj or party.blank for party in self.parties[:20]):
                self.in_clauses, self.near, self.shared = True, False, None
            case "lead":
                self.lead = mark
            case "talk" if not self.current.identified and self.current.roles and mark.start - self.last > 60:
                self.near = False

    def _may_be_the_writer(self, mark: Mention) -> bool:
        party = self.current
        return bool(
            party.name and not party.cnpj and party.score == 0 and any(self.text.stops(self.last - 1, mark.start))
        )

    def _paragraph_end(self, position: int) -> int:
        end = self.text.text.find("\n\n", position, position + 600)
        return end if end >= 0 else position + 600

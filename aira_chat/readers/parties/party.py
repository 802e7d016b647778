"""A company as a document describes it."""

from dataclasses import dataclass, field

from aira_chat.language.names import same_name
from aira_chat.language.words import fold
from aira_chat.readers.parties.mentions import Mention
from aira_chat.readers.parties.roles import ROLE


@dataclass(eq=False)
class Party:
    """`signs` holds what the text says of its side, by reason: positive for the customer's, negative against.

    `nearby` are the addresses and e-mails in its own passage; `distant` are later ones, with no other party between.
    """

    start: int
    principal: "Party | None" = None  # the party in whose description this one comes up in passing
    name: Mention | None = None
    trade_name: Mention | None = None
    cnpj: Mention | None = None
    doubted: Mention | None = None  # a CNPJ that may be its own or someone else's
    blank: Mention | None = None
    aliases: list[str] = field(default_factory=list)
    signs: dict[str, int] = field(default_factory=dict)
    nearby: list[Mention] = field(default_factory=list)
    distant: list[Mention] = field(default_factory=list)

    @property
    def tax_id(self) -> str | None:
        return self.cnpj.value if self.cnpj and self.cnpj.kind == "tax_id" else None

    @property
    def identified(self) -> bool:
        return bool(self.name or self.cnpj or self.blank)

    @property
    def roles(self) -> set[str]:
        return {reason for reason, weight in self.signs.items() if abs(weight) == ROLE}

    @property
    def score(self) -> int:
        """The strongest sign for, less the strongest against: many weak hints do not add up to a stated role."""
        return max([0, *self.signs.values()]) + min([0, *self.signs.values()])

    def note(self, weight: int) -> None:
        if weight:
            self.signs[f"said {weight}"] = weight

    def doubt_cnpj(self) -> None:
        """A name that only came after the CNPJ may be that of its real owner, and goes with it."""
        if self.name and self.cnpj and self.name.start > self.cnpj.start:
            self.name = None
        self.doubted, self.cnpj = self.cnpj, None

    def is_also(self, other: "Party") -> bool:
        if self.cnpj and other.cnpj:
            return self.cnpj.value == other.cnpj.value
        if self.name and other.name:
            if fold(other.name.value) in self.aliases:
                return True
            return same_name(self.name.value, other.name.value) or any(
                one.trade_name and two.name and same_name(one.trade_name.value, two.name.value)
                for one, two in ((self, other), (other, self))
            )
        return False

    def absorb(self, other: "Party") -> None:
        """The name that stands by the CNPJ is kept, unless the other is surer."""
        names = [(party.name.weight, bool(party.cnpj), party.name) for party in (self, other) if party.name]
        self.name = max(names, key=lambda name: name[:2])[2] if names else None
        self.trade_name = self.trade_name or other.trade_name
        self.cnpj, self.blank = self.cnpj or other.cnpj, self.blank or other.blank
        self.aliases += other.aliases
        only_one = {reason for reason in ("margin", "passing") if (reason in self.signs) != (reason in other.signs)}
        only_one |= (
            other.roles - self.roles if self.roles and not other.cnpj else set()
        )  # a later mention gives no new role
        self.signs = {reason: weight for reason, weight in (other.signs | self.signs).items() if reason not in only_one}
        self.nearby += other.nearby
        self.distant += other.distant

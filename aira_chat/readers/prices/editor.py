"""Collects the edits and the questions that a text makes about an existing draft."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from decimal import Decimal

from pydantic import JsonValue

from aira_chat.messages import number, say
from aira_chat.readers.prices.lexicon import is_measure
from aira_chat.readers.prices.notes import Notes, dismiss, option, priced
from aira_chat.readers.prices.scopes import mentioned, metrics_of
from aira_chat.readers.prices.statements import Statement
from aira_chat.schemas.drafts import ChargeDraft, PlanDraft, field_label
from aira_chat.schemas.edits import Changes, Edit, overlaps
from aira_chat.schemas.evidence import Evidence

_MOST_OPTIONS = 8


def bills_money(charge: ChargeDraft) -> bool:
    """Whether its prices are percentages. A stored plan tells so only by a fractional step on what is no measure."""
    return charge.step < 1 and (any(tier.per == 100 for tier in charge.tiers) or not is_measure(charge.metric))


@dataclass
class Editor:
    """`draft` is a copy that follows each edit. `asked` is the path of the open question, or empty.

    `quote` is the sentence that the open question could not read, if that is what it asks about.
    """

    draft: PlanDraft
    asked: str
    is_typed: bool
    quote: str = ""
    edits: list[Edit] = field(default_factory=list)
    notes: Notes = field(default_factory=Notes)

    def changes(self) -> Changes:
        return Changes(edits=self.edits, questions=self.notes.questions)

    def put(self, path: str, value: JsonValue, evidence: Evidence) -> None:
        self.edits.append(edit := Edit(path=path, value=value, evidence=evidence))
        self.draft = self.draft.edited([edit])

    def put_whole(self, name: str, statement: Statement) -> None:
        """For a list of the draft that was changed in place."""
        self.put(name, self.draft.model_dump(mode="json", include={name})[name], statement.evidence)

    def put_price(self, path: str, statement: Statement) -> None:
        self.put_amount(path, self.notes.price(path, statement), statement)

    def put_amount(self, path: str, value: Decimal, statement: Statement) -> None:
        """Asks instead when the text gives two new values, or replaces a value that the draft does not have."""
        current, old = self._value_at(path), statement.token("was")
        if current not in (None, value) and any(edit.path == path for edit in self.edits):
            choices = [option(number(amount), {path: str(amount)}) for amount in (current, value) if amount is not None]
            amounts = " / ".join(choice.label for choice in choices)
            self.notes.ask("prices.two_prices", statement, path, choices, what=field_label(path), amounts=amounts)
        elif old and current is not None and current not in (value, old.value) and current * 100 != old.value:
            anyway = option(say("prices.change_anyway", value=number(value)), {path: str(value)}, "sim yes")
            values = {"what": field_label(path), "old": number(old.value or 0), "current": number(current)}
            self.notes.ask("prices.other_old_value", statement, path, [anyway, dismiss(statement)], **values)
        else:
            self.put(path, str(value), statement.evidence)

    def _value_at(self, path: str) -> Decimal | None:
        holder: object = self.draft
        for part in path.split("."):
            holder = holder[int(part)] if isinstance(holder, list) else getattr(holder, part)
        return holder if isinstance(holder, Decimal) else None

    def prices(self) -> dict[str, Decimal]:
        """Every amount of money in the draft that is not zero, by its path."""
        paths = ["fixed_fee", "setup_fee"]
        for index, charge in enumerate(self.draft.charges):
            paths += [
                f"charges.{index}.tiers.{at}.{name}"
                for at in range(len(charge.tiers))
                for name in ("unit_price", "flat_fee")
            ]
        paths += [
            f"limits.{index}.{name}" for index in range(len(self.draft.limits)) for name in ("minimum", "maximum")
        ]
        return {path: value for path in paths if (value := self._value_at(path))}

    def has_untouched_prices(self) -> bool:
        return any(not any(overlaps(edit.path, path) for edit in self.edits) for path in self.prices())

    def asked_charge(self) -> int | None:
        found = re.match(r"charges\.(\d+)", self.asked)
        return int(found[1]) if found and int(found[1]) < len(self.draft.charges) else None

    def charge_meant(self, statement: Statement, fits: Callable[[ChargeDraft], bool]) -> int | None:
        """The charge that the statement names, or else the one asked about, or else the only one that fits."""
        charges, named = self.draft.charges, mentioned(statement, metrics_of(self.draft))
        if not named and (asked := self.asked_charge()) is not None:
            return asked
        candidates = [index for index, charge in enumerate(charges) if not named or charge.metric in named]
        candidates = candidates if len(candidates) == 1 else [index for index in candidates if fits(charges[index])]
        return candidates[0] if len(candidates) == 1 else None

    def ask_where(self, statement: Statement, field: str = "") -> None:
        """Offers to put the amount in place of each price of the draft, or of each with that field's name."""
        places = {"fixed_fee": Decimal(0)} | self.prices() if "money" in statement.tags else {}
        places = {path: value for path, value in places.items() if path.endswith(field)}
        choices = [
            option(self._label(path, value, statement), {path: str(statement.price)}) for path, value in places.items()
        ]
        choices = [*choices[:_MOST_OPTIONS], dismiss(statement)]
        self.notes.ask("prices.bare_amount", statement, None, choices, amount=priced(statement))

    def _label(self, path: str, value: Decimal, statement: Statement) -> str:
        what = field_label(path)
        if path.startswith("charges"):
            what = f"{self.draft.charges[int(path.split('.')[1])].metric}, {what}"
        return say("prices.replaces", what=what, amount=priced(statement, value))

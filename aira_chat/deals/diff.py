"""The writes that turn what a platform holds into what is wanted."""

from collections.abc import Collection, Iterable
from datetime import date

from aira_chat.deals.rules import Rules
from aira_chat.schemas.fields import Kind
from aira_chat.schemas.history import Phase
from aira_chat.schemas.proposal import Write
from aira_chat.schemas.records import Contract, Extra, Plan


def diff_deal(held: dict[str, Phase], wanted: list[Phase], rules: Rules, unkept: Collection[str] = ()) -> list[Write]:
    """Voids come first and the rest by date, so that no day is billed twice, wherever the writes stop.

    A write's `follows` counts within this list. `unkept` are the fields that the platform has no place for.
    """
    placements = rules.place(_matched(held, wanted), held, wanted)
    kept = {placement.id for placement in placements}
    writes = [_void(id, old.contract, rules, [old.plan]) for id, old in reversed(held.items()) if id not in kept]
    previous_id: str | None = None
    previous_write: int | None = None
    for placement, phase in zip(placements, wanted, strict=True):
        id, after = placement.id, phase.contract.model_copy(update={"replaces": previous_id})
        write = Write(action="create", kind="contract", after=after, follows=previous_write, plans=[phase.plan])
        write.reference, write.due = placement.reference, placement.due
        write.takes_over, write.hands_over = placement.takes_over, placement.hands_over
        previous_id, previous_write = id, None if id else len(writes)
        if id is None:
            if replaced := next((old for old in held.values() if old.contract.in_force(after.start_date)), None):
                write.plans.append(replaced.plan)
            writes.append(write)
        elif placement.outdated or _differs(held[id].contract, write, unkept):
            write.before, write.record_id = held[id].contract, id
            write.action = "end" if _only_ends(held[id].contract, after) else "update"
            write.plans += [held[id].plan] if held[id].plan.name != phase.plan.name else []
            writes.append(write)
    return writes


def _void(id: str, record: Contract | Extra, rules: Rules, plans: list[Plan]) -> Write:
    kind: Kind = "contract" if isinstance(record, Contract) else record.kind
    return Write(
        action="void", kind=kind, before=record, after=record, record_id=id, due=rules.waits_for(id), plans=plans
    )


def _matched(held: dict[str, Phase], wanted: list[Phase]) -> list[str | None]:
    """For each wanted phase, the contract that starts on its day. The first may also have had its start moved."""
    by_start = {phase.contract.start_date: id for id, phase in held.items()}
    ids = [by_start.get(phase.contract.start_date) for phase in wanted]
    first = next(iter(held), None)
    if ids and not ids[0] and first not in ids:
        ids[0] = first
    return ids


def _differs(before: Contract, write: Write, unkept: Collection[str]) -> bool:
    ignored = {"deal", "replaces"} if "replaces" in unkept else {"deal"}
    relinked = write.follows is not None and "replaces" not in ignored
    return relinked or before.model_dump(exclude=ignored) != write.after.model_dump(exclude=ignored)


def _only_ends(before: Contract, after: Contract) -> bool:
    ending = {"end_date", "renews_on", "deal", "replaces"}
    is_sooner = (after.end_date or date.max) < (before.end_date or date.max)
    return is_sooner and before.model_dump(exclude=ending) == after.model_dump(exclude=ending)


def diff_extras(held: dict[str, Extra], wanted: dict[str, Extra], keys: Iterable[str], rules: Rules) -> list[Write]:
    """Only for the given `keys`: what someone else put on the platform is left alone."""
    ids = {extra.key: id for id, extra in held.items()}
    writes = []
    for key in keys:
        id, after = ids.get(key), wanted.get(key)
        before = held[id] if id else None
        if after == before:
            continue
        if id and before and after and rules.can_update(id, before, after):
            writes.append(Write(action="update", kind=after.kind, before=before, after=after, record_id=id))
            continue
        if id and before:
            writes.append(_void(id, before, rules, []))
        if after:
            writes.append(Write(action="create", kind=after.kind, after=after))
    return writes

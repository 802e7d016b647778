"""Carries out an approved proposal, and adds its operations to the customers' histories."""

import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from aira_chat.context import Context
from aira_chat.operations.approvers import check_approver
from aira_chat.schemas.proposal import Outcome, Proposal

_LOCKS = 64  # customers share this many, so that a long list leaves no file for each row


def carry_out(proposal: Proposal, actor: str, context: Context) -> list[Outcome] | None:
    """None when the platform or a customer's history changed since the proposal, which must then be made again."""
    check_approver(actor, proposal, context.settings.approvers)
    with _customers_locked(proposal, context):
        if proposal.platform != context.platform.name or _is_stale(proposal, context):
            return None
        context.store.history.begin(context.platform.address, proposal, actor)
        outcomes = context.writer.run(proposal, actor)
        _finish(proposal, outcomes, context)
    return outcomes


def settle(proposal: Proposal, index: int, actor: str, record_id: str | None, context: Context) -> list[Outcome]:
    """Takes the operator's word on a write whose fate is unknown, or that they made by hand. Nothing is sent."""
    with _customers_locked(proposal, context):
        context.writer.settle(proposal, index, actor, record_id)
        outcomes = context.writer.outcomes(proposal)
        _finish(proposal, outcomes, context)
    return outcomes


@contextmanager
def _customers_locked(proposal: Proposal, context: Context) -> Iterator[None]:
    """Always in one order, so that two approvals cannot wait for each other."""
    with ExitStack() as locks:
        for number in sorted({zlib.crc32(tax_id.encode()) % _LOCKS for tax_id in proposal.seen}):
            locks.enter_context(context.store.lock(f"history {number}"))
        yield


def _is_stale(proposal: Proposal, context: Context) -> bool:
    lengths = context.store.history.lengths(context.platform.address, proposal)
    moved = any(lengths.get(tax_id, 0) != seen for tax_id, seen in proposal.seen.items())
    return moved or context.writer.is_stale(proposal)


def _finish(proposal: Proposal, outcomes: list[Outcome], context: Context) -> None:
    """A customer's steps count once all that customer's writes are made. Those of new plans, once all are."""
    written = {outcome.index for outcome in outcomes if outcome.done}
    unwritten = [write for index, write in enumerate(proposal.writes) if index not in written]
    waiting = {getattr(write.after, "tax_id", "") for write in unwritten}
    finished = {step.tax_id for step in proposal.steps} - waiting
    context.store.history.finish(context.platform.address, proposal.id, finished)

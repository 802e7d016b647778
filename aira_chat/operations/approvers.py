"""The second approver: with `AIRA_APPROVERS`, only a listed person who did not write a proposal may approve it."""

from collections.abc import Collection

from aira_chat.errors import AiraError
from aira_chat.messages import listed, say
from aira_chat.schemas.proposal import Proposal


def is_listed(actor: str, approvers: Collection[str]) -> bool:
    """By their whole name, or by their address's domain, written with or without its "@"."""
    name = actor.lower()
    domain = name.partition("@")[2]
    return not {entry.lower() for entry in approvers}.isdisjoint([name, *([domain, f"@{domain}"] if domain else [])])


def may_approve(actor: str, proposal: Proposal, approvers: Collection[str]) -> bool:
    """Whether the actor can be this proposal's second person."""
    return is_listed(actor, approvers) and actor.lower() not in map(str.lower, proposal.authors)


def check_approver(actor: str, proposal: Proposal, approvers: Collection[str]) -> None:
    if approvers and not may_approve(actor, proposal, approvers):
        raise AiraError(say("approvers.not_you"))


def who_approves(proposal: Proposal, approvers: Collection[str]) -> str:
    authors = set(map(str.lower, proposal.authors))
    others = [entry for entry in approvers if entry.lower() not in authors]
    return say("approvers.waits", approvers=listed(others, "or")) if others else say("approvers.nobody_left")

"""The way to each operation's form."""

import streamlit as st

from aira_chat.operations.sentences import title
from aira_chat.schemas.operations import OPERATIONS
from aira_chat.ui.visit import Visit

# An operation that is not named here joins the last group.
_GROUPS = {
    "new": ("register_customer", "create_plan", "start_deal"),
    "prices": ("change_prices", "give_discount", "adjust_prices", "change_plan"),
    "deal": ("change_terms", "pause", "end_deal", "update_customer"),
    "extras": ("add_charge", "grant_credit", "commit_spend"),
}
GROUPS = _GROUPS | {"other": tuple(op for op in OPERATIONS if all(op not in ops for ops in _GROUPS.values()))}


def show_menu(visit: Visit, label: str, params: dict[str, str], *, disabled: bool = False) -> None:
    """`params` may name the customer, and the conversation whose draft the operation joins."""
    with (
        st.popover(label, icon=":material/add:", disabled=disabled, key=f"menu {label} {params}"),
        st.container(key=f"menu-{len(label)}", gap=None),
    ):
        for op in (op for ops in GROUPS.values() for op in ops):
            visit.link("forms", params | {"op": op}, label=title(op), icon="", width="stretch")

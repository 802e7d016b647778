"""Typed operations against a platform: writes, a question or a refusal. Nothing here reads a message."""

from aira_chat.operations import customers, extras, plans, prices, reversals, terms

FAMILIES = (customers, plans, terms, prices, extras, reversals)  # importing each registers its `prepare`

"""Finds the customer in a document or a message, with no model.

`flow` straightens the text; `identifiers`, `forms`, `names`, `addresses`, `roles` and `cues` find mentions in it;
`grouping` gathers them into parties; `choice` tells which party is the customer; `reading` writes the draft.
"""

from aira_chat.readers.parties.changes import read_customer_changes
from aira_chat.readers.parties.customer import read_customer

__all__ = ["read_customer", "read_customer_changes"]

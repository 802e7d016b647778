"""Every operator and function. To add one, write it under `@function` in the module of its family."""

from aira_chat.pricing.formula.functions import (
    aggregates,
    arithmetic,
    criteria,
    dates,
    logic,
    lookups,
    references,
    text,
)
from aira_chat.pricing.formula.functions.table import FUNCTIONS

__all__ = ["FUNCTIONS", "aggregates", "arithmetic", "criteria", "dates", "logic", "lookups", "references", "text"]

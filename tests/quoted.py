"""Short ways to write what a model would answer."""


def at(quote, value, *then):
    """A quoted amount. Each of `then` is an operation, its quote and its value."""
    steps = [{"operation": operation, "quote": words, "value": operand} for operation, words, operand in then]
    return {"quote": quote, "value": value, "then": steps}


def charge(metric, *tiers, unit="count", **others):
    return {"metric": metric, "unit": unit, "tiers": list(tiers), **others}


def by_charge(*charges, remarks=None, **plan):
    return {"plans": [{"charges": list(charges), **plan}], "remarks": remarks or {}}


def fact(kind, quote, value=None, **others):
    return {"kind": kind, "quote": quote, "value": value, **others}


def by_fact(*facts, metrics=(), remarks=None, **plan):
    named = [{"metric": metric, "unit": "count"} for metric in metrics]
    return {"plans": [{"metrics": named, "facts": list(facts), **plan}], "remarks": remarks or {}}


def labels(**quotes):
    return {"leftovers": [{"quote": quote, "label": label} for label, quote in quotes.items()]}

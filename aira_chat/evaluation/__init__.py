"""Choosing and tuning a model: a packaged set of cases, and the approved readings as training data."""

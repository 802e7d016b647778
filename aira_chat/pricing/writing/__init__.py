"""From a normal form to the plan that a person would write.

Records are built here without validation, holding exact fractions where a `Plan` holds decimals, so that the proof
comes before any rounding to twelve places.
"""

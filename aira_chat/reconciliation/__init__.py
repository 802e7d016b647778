"""Signed documents against what the platform bills. Nothing here writes."""

"""Hosted Aira, by its public documentation."""

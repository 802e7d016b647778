"""Typed operations against a platform: writes, a question or a refusal. Nothing here reads a message."""

"""The whole book: importing it, choosing among its deals, changing many at once, and questions about it."""

"""The work in hand: operations that may still have holes, and how they become a batch or a question."""

"""Normal forms: exact descriptions of what a formula or a plan bills at every usage."""

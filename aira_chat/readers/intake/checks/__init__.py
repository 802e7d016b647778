"""How readings are set against each other when a model reads: agreement, the judge, and then the operator."""

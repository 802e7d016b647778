"""With no model: the guide's sentences and their near variants. A command acts only on the words that it consumed."""

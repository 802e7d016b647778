"""Bounds on input, set well above real use. Passing one is refused with a message that names it."""

FILE_BYTES = 50 * 2**20
UNPACKED_BYTES = 200 * 2**20
PAGES = 2_000
PIXELS = 50_000_000
CELLS = 500_000
FORMULA_DEPTH = 100
FORMULA_STEPS = 2_000_000
MESSAGE_CHARACTERS = 50_000

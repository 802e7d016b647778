"""What a model is told about the form of its answer, whatever the question."""

ANSWER_FORM = """\
{instructions}

Answer with one JSON object of type {name}, and nothing else. Omit or leave empty a ? field that does not apply.
{outline}"""

REPAIR = """\
That answer cannot be used (attempt {attempt}):
{errors}
Send the whole JSON object again, corrected. Add nothing that the source does not state."""

NOT_JSON = "- it is not one valid JSON object"
CUT_OFF = "- it was cut off before its end; be briefer"
NO_SUCH_TOOL = "There is no such tool. Tools only read; nothing can be written, approved or changed from here."
REPEATED_CALL = "Already answered above."
TOO_MANY_CALLS = "Not run: too many calls at once."

"""Failures that a person should read. Each message is already in the operator's language."""


class AiraError(Exception):
    """Base of every failure that is shown as a sentence, never as a traceback."""


class Unreadable(AiraError):
    """The input is corrupt, encrypted, empty or past a limit."""


class Unsupported(AiraError):
    """The input was understood, but no plan or platform bills that way."""


class InvalidEdit(AiraError):
    """An answer or correction gives a value that its field cannot hold."""


class ModelFailure(AiraError):
    """The model gave no usable answer, after retries."""


class PlatformError(AiraError):
    """The billing platform refused a request or could not be reached."""

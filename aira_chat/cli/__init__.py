"""The command line. Each command imports what it needs when it runs, so that starting is quick."""

import sys

from aira_chat.errors import AiraError


def main() -> None:
    from aira_chat.cli.commands import app

    try:
        app()
    except AiraError as error:
        print(error, file=sys.stderr)
        sys.exit(1)

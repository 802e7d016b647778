"""Real child processes that start quickly: each is forked from a server that has the heavy imports done."""

import multiprocessing

CONTEXT = multiprocessing.get_context("forkserver")
CONTEXT.set_forkserver_preload(
    [
        "pytest",
        "httpcore",
        "filelock",
        "alembic.command",
        "psycopg",
        "sqlalchemy.dialects.postgresql",
        "aira_chat.operations.approval",
        "aira_chat.api_client.aira.client",
        "aira_chat.api_client.lago.client",
        "aira_chat.api_client.sandbox.client",
        "aira_chat.operations.proposing",
        "babel.dates",
        "babel.numbers",
        "tests.api_client.lago_year",
        "tests.api_client.world",
    ]
)
PATIENCE = 120


def start(function, *arguments):
    """The child sees neither the test's environment nor its patches, so hand it the settings."""
    process = CONTEXT.Process(target=function, args=arguments, daemon=True)
    process.start()
    return process


def exit_codes(*processes):
    for process in processes:
        process.join(PATIENCE)
        process.kill()
    return [process.exitcode for process in processes]

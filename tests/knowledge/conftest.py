from tests.databases import database, store  # noqa: F401

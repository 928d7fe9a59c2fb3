"""Alembic runs this, in the transaction that `migrate` has opened."""

from alembic import context

from scrapewatch.tracker.storage.migrations import VERSION_TABLE

context.configure(connection=context.config.attributes["connection"], version_table=VERSION_TABLE)
context.run_migrations()

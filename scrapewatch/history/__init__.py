"""The public SQLite history. Nothing secret ever enters it."""

from scrapewatch.history.database import History

__all__ = ["History"]

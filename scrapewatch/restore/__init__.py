"""Keeping copies of the history, and bringing the right one back."""

from scrapewatch.restore.copies import archive, back_up
from scrapewatch.restore.restoring import Outcome, restore

__all__ = ["Outcome", "archive", "back_up", "restore"]

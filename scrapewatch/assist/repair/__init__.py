"""Finding a source's selectors again after a redesign, from the values that it last read."""

from scrapewatch.assist.repair.repairing import Repair, apply_repair, find_repair

__all__ = ["Repair", "apply_repair", "find_repair"]

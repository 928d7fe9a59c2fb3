"""Spans of time, in seconds."""

from scrapewatch.charts import DAY

__all__ = ["DAY", "HOUR", "MINUTE", "day_of"]

MINUTE = 60
HOUR = 60 * MINUTE


def day_of(moment: float) -> int:
    """Days since 1970, in UTC."""
    return int(moment // DAY)

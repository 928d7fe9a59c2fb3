"""Spans of time, in seconds."""

MINUTE = 60
HOUR = 60 * MINUTE
DAY = 24 * HOUR


def day_of(moment: float) -> int:
    """Days since 1970, in UTC."""
    return int(moment // DAY)

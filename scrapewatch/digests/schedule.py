"""When a digest is due. Schedulers start hours late, and that must neither skip a period nor shift the next."""

from datetime import datetime, timedelta

from scrapewatch.model.periods import DAY_LENGTH

_EARLY = timedelta(days=1) - DAY_LENGTH


def next_period_end(last_end: datetime | None, every: timedelta, now: datetime) -> datetime | None:
    """None unless a digest is due. One that goes a little early still counts as sent at its period's end."""
    if last_end is None or last_end > now + every + _EARLY:
        return now  # A last one that lies so far ahead was dated by a wrong clock.
    if now < last_end + every - _EARLY:
        return None
    return max(now, last_end + every)

"""What the nightly run tells people: alerts, and the batches in which they travel."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from scrapewatch.model.values import Row


@dataclass(frozen=True, slots=True)
class Alert:
    id: str
    source: str
    at: str
    rule: str
    label: str
    """The item's name, or the source's."""
    reason: str
    key: Row | None = None
    url: str | None = None
    price: int | Decimal | None = None
    currency: str | None = None
    details: Sequence[str] = ()
    """Lines that a message shows under the reason, such as each edit of a long text."""
    advice: str | None = None
    """What to do about something that is broken."""


@dataclass(frozen=True, slots=True)
class AlertBatch:
    id: str
    alerts: list[Alert]

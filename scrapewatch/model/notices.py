"""What the nightly run tells people: alerts, and the digests in which they travel."""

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


@dataclass(frozen=True, slots=True)
class Digest:
    id: str
    alerts: list[Alert]

"""What one observation does to a listing's price: whether it is believed, charted and confirmed."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from scrapewatch.tracker.rules.spans import HOUR, MINUTE
from scrapewatch.values.prices.currencies import CODES

HIGHEST_PRICE = 10**12
CONFIRMED_BY_TIME = 30 * MINUTE
FRESH = HOUR
"""For how long after its check a price can be announced."""
FETCHED = frozenset({"page", "feed"})
"""The sources that we read ourselves."""
_CLOCK_SKEW = 5 * MINUTE
_STEEP = 10

Outcome = Literal["changed", "unchanged", "held", "late", "invalid"]
Confirmation = Literal["second_look", "time", "sources"]


@dataclass(frozen=True, slots=True)
class Observation:
    listing_id: int
    price_cents: int | None
    """Only what is out of stock may lack a price."""
    currency: str | None
    in_stock: bool | None
    observed_at: float
    source: str = "page"
    seconded_by: str | None = None
    """A source, independent of the first, that saw the same."""
    market: str | None = None


class Price(NamedTuple):
    """What a page has shown. `price_cents` is its latest point, void or not; alerts go by the settled price."""

    currency: str | None = None
    price_cents: int | None = None
    in_stock: bool | None = None
    changed_at: float | None = None
    checked_at: float | None = None
    held_cents: int | None = None
    """A price too far off to be charted before a second fetch."""
    held_at: float | None = None
    unconfirmed_since: float | None = None
    settled_cents: int | None = None
    """The latest confirmed price at which it could be bought."""
    settled_at: float | None = None
    settled_in_stock: bool = False
    confirmed_by: Confirmation | None = None
    market: str | None = None
    """The language tag of the page, as our crawler gets it."""
    restocked_at: float | None = None

    @property
    def is_doubtful(self) -> bool:
        return self.held_at is not None or self.unconfirmed_since is not None

    @property
    def unconfirmed_cents(self) -> int | None:
        """The price that the next check may confirm."""
        return (self.held_cents or self.price_cents) if self.is_doubtful else None

    @property
    def settled(self) -> tuple[int | None, bool]:
        return self.settled_cents, self.settled_in_stock

    def is_fresh(self, now: float) -> bool:
        """Whether it can be announced without another check."""
        return not self.is_doubtful and now - (self.checked_at or 0) < FRESH


class Voids(NamedTuple):
    """The points of a listing that an operator found wrong. They change nothing else that is stored."""

    times: frozenset[float] = frozenset()
    standing_cents: int | None = None
    """The price of the latest point that is not among them."""

    def believed_cents(self, price: Price) -> int | None:
        return self.standing_cents if price.changed_at in self.times else price.price_cents


NO_VOIDS = Voids()


class PriceDecision(NamedTuple):
    outcome: Outcome
    price: Price
    fault: str | None = None


def judge(price: Price, seen: Observation, now: float, voids: Voids = NO_VOIDS) -> PriceDecision:
    if fault := fault_in(seen, price.currency, now):
        return PriceDecision("invalid", price, fault)
    if seen.observed_at <= max(price.checked_at or 0, price.held_at or 0):
        return PriceDecision("late", price)
    # A void price says nothing of the next one: it makes none look steep, and confirms none.
    is_after_void = price.changed_at in voids.times and seen.price_cents != price.price_cents
    usual = voids.standing_cents if is_after_void else price.price_cents
    if _is_steep(usual, seen) and not _repeats_held(price, seen):
        return PriceDecision("held", price._replace(held_cents=seen.price_cents, held_at=seen.observed_at))
    after = _recorded(price, seen)
    outcome: Outcome = "unchanged" if after.price_cents == price.price_cents else "changed"
    if seen.in_stock is False:
        return PriceDecision(outcome, after._replace(unconfirmed_since=None, settled_in_stock=False))
    if confirmation := _confirmation(price._replace(price_cents=None) if is_after_void else price, seen):
        return PriceDecision(outcome, settle(after, confirmation))
    return PriceDecision(outcome, after._replace(unconfirmed_since=seen.observed_at))


def settle(price: Price, confirmation: Confirmation) -> Price:
    if price.settled == (price.price_cents, True) and price.unconfirmed_since is None:
        return price
    return price._replace(
        unconfirmed_since=None,
        settled_cents=price.price_cents,
        settled_at=price.changed_at,
        settled_in_stock=True,
        confirmed_by=confirmation,
    )


def fault_in(seen: Observation, currency: str | None, now: float) -> str | None:
    if not 0 < seen.observed_at <= now + _CLOCK_SKEW:
        return "the time of the observation is impossible"
    if seen.price_cents is None and seen.in_stock is False:
        return None
    if seen.price_cents is None:
        return "no price was found"
    if type(seen.price_cents) is not int or not 0 < seen.price_cents <= HIGHEST_PRICE:
        return f"the price, {seen.price_cents} in minor units, is out of bounds"
    if seen.currency not in CODES:
        return "the price is in no known currency"
    if currency not in (None, seen.currency):
        return f"the price is in {seen.currency}, but the listing is in {currency}"
    return None


def _is_steep(usual_cents: int | None, seen: Observation) -> bool:
    """A fall of 90%, or the rise that mirrors it: usually a misread decimal point."""
    if usual_cents is None or seen.price_cents is None:
        return False
    low, high = sorted((usual_cents, seen.price_cents))
    return low * _STEEP <= high


def _repeats_held(price: Price, seen: Observation) -> bool:
    if price.held_cents is None or seen.price_cents is None or seen.source not in FETCHED:
        return False
    return abs(seen.price_cents - price.held_cents) * 20 <= price.held_cents


def _recorded(price: Price, seen: Observation) -> Price:
    is_restocked = price.in_stock is False and seen.in_stock is not False
    price = price._replace(
        in_stock=seen.in_stock,
        checked_at=seen.observed_at,
        held_cents=None,
        held_at=None,
        market=seen.market or price.market,
        restocked_at=seen.observed_at if is_restocked else price.restocked_at,
    )
    if seen.price_cents in (None, price.price_cents):
        return price
    return price._replace(currency=seen.currency, price_cents=seen.price_cents, changed_at=seen.observed_at)


def _confirmation(before: Price, seen: Observation) -> Confirmation | None:
    """A price has lasted two observations if the one before could be bought for no more."""
    if seen.seconded_by not in (None, seen.source):
        return "sources"
    earlier = before.held_cents if _repeats_held(before, seen) else before.price_cents
    if earlier is None or seen.price_cents is None or before.in_stock is False:
        return None
    return "second_look" if earlier <= seen.price_cents else None

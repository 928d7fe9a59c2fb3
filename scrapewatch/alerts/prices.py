"""Whether a price deserves an alert, and why. The nightly run and the tracker both decide here.

Each rule takes what it remembers of one item and the latest offer. It returns what to remember
next and, if it fires, the reason.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Literal, NamedTuple

from scrapewatch.model.values import Money
from scrapewatch.sources.types import Margin
from scrapewatch.values.prices import plain_money

FURTHER_MOVE = Decimal("0.05")


class ObservedPrice(NamedTuple):
    price: Money
    in_stock: bool | None
    """Unknown stock does not hold an alert back."""
    seen_at: datetime


class PastPrice(NamedTuple):
    since: datetime
    price: Money


@dataclass(frozen=True, slots=True)
class Memory:
    """The default is that of a new watch."""

    armed: bool = True
    price: Decimal | None = None
    """The price at the last alert or, for `moved`, the one that the next move is measured from."""
    alerted_at: datetime | None = None
    currency: str | None = None


class Decision(NamedTuple):
    memory: Memory
    reason: str | None = None


def may_alert(memory: Memory, price: Decimal) -> bool:
    """A further fall of 5% always may. Else the watch must have re-armed."""
    if memory.price is not None and price < memory.price and price <= memory.price * (1 - FURTHER_MOVE):
        return True
    return memory.armed


def at_or_below(target: Money, memory: Memory, offer: ObservedPrice) -> Decision:
    """A target that names no currency is in the first one that the item was offered in."""
    price = offer.price
    currency = target.currency or memory.currency or price.currency
    if price.currency not in (None, currency):
        return Decision(memory)
    memory = replace(memory, currency=currency)
    if price.amount > target.amount:
        return Decision(replace(memory, armed=True))
    if offer.in_stock is False or not may_alert(memory, price.amount):
        return Decision(memory)
    reason = (
        f"{plain_money(price)} is at or below the target of {plain_money(Money(target.amount, currency))}"
    )
    return _fired(memory, offer, reason)


def at_or_above(target: Money, memory: Memory, offer: ObservedPrice) -> Decision:
    """Fires on reaching the target, and again after going back under it or rising another 5%."""
    price = offer.price
    currency = target.currency or memory.currency or price.currency
    if price.currency not in (None, currency):
        return Decision(memory)
    if price.amount < target.amount:
        return Decision(Memory(currency=currency))
    last = memory.price
    has_risen = last is not None and price.amount > last and price.amount >= last * (1 + FURTHER_MOVE)
    if offer.in_stock is False or not (memory.armed or has_risen):
        return Decision(replace(memory, currency=currency))
    goal = plain_money(Money(target.amount, currency))
    reason = f"{plain_money(price)} is at or above the target of {goal}"
    if last:
        rise = _percent(price.amount - last, last)
        reason += f", and {rise} above the last alert's {plain_money(Money(last, currency))}"
    return Decision(Memory(False, price.amount, offer.seen_at, currency), reason)


def moved(direction: Literal["down", "up"], by: Margin, memory: Memory, offer: ObservedPrice) -> Decision:
    """A fall counts from the highest price since the last alert, so that a slow slide surfaces too.

    Likewise a rise counts from the lowest. Prices of what cannot be bought are passed over.
    """
    price = offer.price
    afresh = Memory(price=price.amount, currency=price.currency)
    if offer.in_stock is False:
        return Decision(memory)
    if memory.price is None or memory.currency != price.currency:
        return Decision(afresh)
    distance = memory.price - price.amount if direction == "down" else price.amount - memory.price
    if distance <= 0:
        return Decision(afresh)
    if distance < by.of(memory.price):
        return Decision(memory)
    share = f" ({_percent(distance, memory.price)})" if memory.price else ""
    step = f"{by.size:f}%" if by.percent else plain_money(Money(by.size, price.currency))
    start = plain_money(Money(memory.price, price.currency))
    move = f"{plain_money(price)} is {direction} {distance:f}{share} from {start}"
    return Decision(afresh, f"{move}; the rule asks for {step}")


def lowest(days: int, points: Sequence[PastPrice], memory: Memory, offer: ObservedPrice) -> Decision:
    """`points` are the item's prices, oldest first, up to and with the one on offer."""
    price = offer.price
    if memory.currency not in (None, price.currency):
        memory = Memory()
    if memory.price is not None and price.amount > memory.price:
        memory = Memory()
    low = _low_before_latest(points, timedelta(days=days))
    if low is None or price.amount >= low or offer.in_stock is False:
        return Decision(memory)
    if not may_alert(memory, price.amount):
        return Decision(memory)
    before = plain_money(Money(low, price.currency))
    reason = f"{plain_money(price)} is the lowest price in {days} days, under the earlier low of {before}"
    return _fired(replace(memory, currency=price.currency), offer, reason)


def _fired(memory: Memory, offer: ObservedPrice, reason: str) -> Decision:
    if not memory.armed and memory.price:
        fall = _percent(memory.price - offer.price.amount, memory.price)
        reason += f", and {fall} below the last alert's {plain_money(Money(memory.price, memory.currency))}"
    return Decision(replace(memory, armed=False, price=offer.price.amount, alerted_at=offer.seen_at), reason)


def _low_before_latest(points: Sequence[PastPrice], window: timedelta) -> Decimal | None:
    """None unless prices in the latest one's currency are known for the whole window before it."""
    if not points:
        return None
    *earlier, latest = points
    amounts = []
    for point in reversed(earlier):
        if point.price.currency != latest.price.currency:
            return None
        amounts.append(point.price.amount)
        if point.since <= latest.since - window:
            return min(amounts)
    return None


def _percent(part: Decimal, whole: Decimal) -> str:
    return f"{part / abs(whole):.1%}".replace(".0%", "%")

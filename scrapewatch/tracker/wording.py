"""Prices, times and the reasons for alerts, as pages and notices spell them."""

from collections.abc import Mapping
from datetime import UTC, datetime

from babel.dates import format_timedelta
from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from scrapewatch.display import day_and_time
from scrapewatch.tracker.rules.alerting import WatchAlert, Withdrawal
from scrapewatch.tracker.rules.prices import Confirmation
from scrapewatch.tracker.storage.listings import Listing
from scrapewatch.values.prices import format_money, from_minor_units

WITHDRAWALS: dict[Withdrawal, str] = {
    "paused": "you paused the watch",
    "restarted": "the watch started afresh",
    "other_product": "it turned out to be another product",
    "unavailable": "it could no longer be bought",
    "price_moved": "the price changed",
    "unchecked": "the price could not be checked again",
    "replaced": "a newer offer took its place",
    "wrong_price": "the price was wrong",
}
_CONFIRMED: dict[Confirmation, str] = {
    "second_look": "We saw the price twice.",
    "time": "The price stood for 30 minutes.",
    "sources": "Two independent sources agreed on the price.",
}


def amount(cents: int, currency: str | None) -> str:
    return f"{from_minor_units(cents, currency).amount:f}"


def money(cents: int, currency: str | None) -> str:
    return format_money(from_minor_units(cents, currency))


def moment(at: float) -> str:
    return day_and_time(datetime.fromtimestamp(at, UTC))


def duration(seconds: float) -> str:
    return format_timedelta(round(seconds), threshold=1.5, locale="en")


def reason(alert: WatchAlert, currency: str | None) -> str:
    price, target = money(alert.price_cents, currency), money(alert.target_cents, currency)
    if alert.cause == "already_met":
        why = f"{price} was already at or below your target of {target} when this watch was set or resumed."
    elif alert.cause == "fell_further" and alert.previous_cents:
        fall, last = 1 - alert.price_cents / alert.previous_cents, money(alert.previous_cents, currency)
        why = f"{price} is a further {fall:.0%} below the {last} last alerted; your target is {target}."
    elif alert.cause == "other_store":
        why = f"{price} is at or below your target of {target}, which we no longer find at the store we last named."
    else:
        why = f"{price} is at or below your target of {target}."
    return f"{why} {_CONFIRMED[alert.confirmed_by]}"


def problem(listing: Listing, pauses: Mapping[str, float]) -> str | None:
    """Why the listing's price may be out of date. `pauses` are those of the stores that fail or refuse us."""
    if listing.is_void and listing.price.price_cents:
        return f"the page's price of {money(listing.price.price_cents, listing.price.currency)} was marked as wrong"
    if pause := not listing.plan.problem and pauses.get(listing.store):
        return f"the store failed or refused us, and is left alone for {duration(pause + 1)}"
    return listing.plan.problem


templates = Environment(
    loader=PackageLoader("scrapewatch.templates", "tracker"),
    autoescape=select_autoescape(),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
templates.filters.update(amount=amount, money=money, moment=moment, duration=duration, reason=reason)
templates.filters.update(problem=problem, withdrawal=WITHDRAWALS.get)

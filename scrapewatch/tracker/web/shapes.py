"""The JSON that the API takes and gives. Money is in minor units, and times are Unix seconds."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from fastapi import Form, Path
from pydantic import BaseModel, ConfigDict, Field, model_validator

from scrapewatch.tracker import wording
from scrapewatch.tracker.actions.reading import Drop
from scrapewatch.tracker.actions.watching import AlertDetails, WatchDetails
from scrapewatch.tracker.rules.addresses import LONGEST_URL
from scrapewatch.tracker.rules.alerting import Cause, Withdrawal
from scrapewatch.tracker.rules.prices import HIGHEST_PRICE, Confirmation
from scrapewatch.tracker.storage.listings import Listing
from scrapewatch.tracker.storage.schema import LARGEST_ID
from scrapewatch.tracker.storage.watches import Channel

PathId = Annotated[int, Path(ge=1, le=LARGEST_ID)]
Text = Annotated[str, Form()]
BodyId = Annotated[int, Field(ge=1, le=LARGEST_ID, strict=True)]
Cents = Annotated[int, Field(ge=1, le=HIGHEST_PRICE, strict=True)]
Currency = Annotated[str, Field(pattern=r"^[A-Z]{3}$")]
Channels = Annotated[list[Channel], Field(min_length=1, max_length=10)]
Endpoint = Annotated[str, Field(pattern=r"^[!-~]+$", max_length=LONGEST_URL)]
Base64 = Annotated[str, Field(pattern=r"^[A-Za-z0-9_+/=-]+$", max_length=200)]
Status = Literal["active", "paused"]


class ErrorDetail(BaseModel):
    code: str
    message: str


class ErrorView(BaseModel):
    error: ErrorDetail


def failures(*statuses: int) -> dict[int | str, dict[str, Any]]:
    return {status: {"model": ErrorView} for status in statuses}


class StrictModel(BaseModel):
    model_config = ConfigDict(extra="forbid")


class NewWatch(StrictModel):
    listing_id: BodyId | None = None
    product_id: BodyId | None = Field(None, description="Covers all the product's stores.")
    target_price_cents: Cents
    currency: Currency | None = Field(
        None, description="Default: that of the listing, or of the product's first listing."
    )
    channels: Channels = ["email"]

    @model_validator(mode="after")
    def _has_one_subject(self) -> Self:
        if (self.listing_id is None) == (self.product_id is None):
            raise ValueError("give either listing_id or product_id")
        return self


class WatchChange(StrictModel):
    target_price_cents: Cents | None = None
    channels: Channels | None = None
    status: Status | None = None


class PushKeys(BaseModel):
    p256dh: Base64
    auth: Base64


class PushSubscription(BaseModel):
    """What a browser's `PushSubscription.toJSON()` gives."""

    endpoint: Endpoint
    keys: PushKeys


class PushKey(BaseModel):
    public_key: str


class ListingView(BaseModel):
    product_id: int
    listing_id: int
    store: str
    url: str
    title: str | None
    current_price: int | None
    currency: str | None
    in_stock: bool | None
    last_checked_at: int | None
    problem: str | None = Field(
        description="Why the price may be out of date: a failed check, a store that refuses us, or a void."
    )

    @classmethod
    def of(cls, listing: Listing, pauses: Mapping[str, float]) -> Self:
        price = listing.price
        return cls(
            product_id=listing.product_id,
            listing_id=listing.id,
            store=listing.store,
            url=listing.url,
            title=listing.identity.title,
            current_price=listing.price_cents,
            currency=price.currency,
            in_stock=price.in_stock,
            last_checked_at=int(price.checked_at) if price.checked_at else None,
            problem=wording.problem(listing, pauses),
        )


class ProductView(BaseModel):
    product_id: int
    listings: list[ListingView]


class HistoryView(BaseModel):
    currency: str | None
    decimals: int = Field(description="Of the currency's minor unit, by ISO 4217: 2 for cents, 0 for yen.")
    points: list[Annotated[list[int], Field(min_length=2, max_length=2)]] = Field(
        description="[time, price]; each price holds until the next."
    )
    min: int | None
    max: int | None
    current: int | None
    in_stock: bool | None
    last_checked_at: int | None


class WatchView(BaseModel):
    watch_id: int
    status: Status
    listing_id: int | None
    product_id: int | None
    target_price_cents: int
    currency: str | None
    channels: list[Channel]
    title: str | None
    current_price: int | None
    created_at: int

    @classmethod
    def of(cls, watched: WatchDetails) -> Self:
        watch, best = watched.watch, watched.best
        return cls(
            watch_id=watch.id,
            status="paused" if watch.paused else "active",
            listing_id=watch.listing_id,
            product_id=watch.product_id,
            target_price_cents=watch.target_cents,
            currency=watch.currency,
            channels=watch.channels,
            title=best.identity.title if best else None,
            current_price=best.price_cents if best else None,
            created_at=int(watch.created_at),
        )


class Watches(BaseModel):
    watches: list[WatchView]


class WatchPage(Watches):
    next_cursor: str | None


class Delivery(BaseModel):
    channel: str
    at: int
    failure: str | None = Field(description="Why it was given up; null if it was accepted.")


class AlertView(BaseModel):
    alert_id: str
    listing_id: int
    price_cents: int
    target_price_cents: int
    currency: str | None
    cause: Cause
    confirmed_by: Confirmation
    reason: str
    fired_at: int
    withdrawn: Withdrawal | None = Field(description="Why it was not sent, or has turned out to be wrong.")
    deliveries: list[Delivery]

    @classmethod
    def of(cls, fired: AlertDetails) -> Self:
        alert, currency = fired.alert, fired.listing.price.currency
        return cls(
            alert_id=alert.id,
            listing_id=alert.listing_id,
            price_cents=alert.price_cents,
            target_price_cents=alert.target_cents,
            currency=currency,
            cause=alert.cause,
            confirmed_by=alert.confirmed_by,
            reason=wording.reason(alert, currency),
            fired_at=int(alert.fired_at),
            withdrawn=alert.withdrawn,
            deliveries=[
                Delivery(channel=each.channel, at=int(each.at), failure=each.failure)
                for each in fired.receipts
            ],
        )


class Alerts(BaseModel):
    alerts: list[AlertView]


class DropView(ListingView):
    was_price: int
    percent: float
    price: str = Field(description='For people and nightly sources, as in "59.99 GBP".')

    @classmethod
    def of_drop(cls, drop: Drop, pauses: Mapping[str, float]) -> Self:
        currency = drop.listing.price.currency
        listing = ListingView.of(drop.listing, pauses).model_dump()
        listing["current_price"] = drop.now_cents
        price = f"{wording.amount(drop.now_cents, currency)} {currency}"
        return cls(**listing, was_price=drop.was_cents, percent=drop.percent, price=price)


class Drops(BaseModel):
    drops: list[DropView]

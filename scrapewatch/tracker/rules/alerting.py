"""The one rule that keeps a watch right: which alert to make, which to withdraw, and what to wait for.

Every event that concerns a watch asks `decide`, and so does delivery just before it sends.
"""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from operator import attrgetter
from typing import Literal, NamedTuple

from scrapewatch.alerts import Memory, may_alert
from scrapewatch.tracker.rules.prices import FRESH, Confirmation
from scrapewatch.tracker.rules.spans import DAY

QUIET = DAY

Cause = Literal["already_met", "crossed", "fell_further", "other_store"]
Freshness = Literal["fresh", "due", "unknown"]
"""It can be announced; it needs a check first; or that check has failed or is taking too long."""
Withdrawal = Literal[
    "paused",
    "restarted",
    "other_product",
    "unavailable",
    "price_moved",
    "unchecked",
    "replaced",
    "wrong_price",
]
WatchState = Literal[
    "paused", "no_offer", "above_target", "checking", "unchecked", "alerting", "quiet", "told"
]


class ConfirmedOffer(NamedTuple):
    """A confirmed price at which a listing can be bought."""

    price_cents: int
    changed_at: float
    listing_id: int
    confirmed_by: Confirmation
    since: float
    """From when it could be bought at this price."""
    freshness: Freshness = "fresh"


class Rival(NamedTuple):
    """A listing whose next check is worth waiting for, if it may turn out to be the cheapest."""

    listing_id: int
    checked_at: float
    unconfirmed_cents: int | None

    def may_beat(self, offer: ConfirmedOffer, now: float) -> bool:
        is_unchecked = self.checked_at < max(offer.since, now - FRESH)
        is_lower = self.unconfirmed_cents is not None and self.unconfirmed_cents < offer.price_cents
        return is_unchecked or is_lower


class CoveredOffers(NamedTuple):
    """The listings that a watch covers, and their offers with the cheapest first."""

    listing_ids: frozenset[int]
    offers: tuple[ConfirmedOffer, ...]
    sold_out: frozenset[int] = frozenset()
    """Those known to have nothing to sell. A listing may also lack an offer because we cannot tell."""
    rivals: tuple[Rival, ...] = ()

    def offer_at(self, listing_id: int) -> ConfirmedOffer | None:
        return next((offer for offer in self.offers if offer.listing_id == listing_id), None)


class Watcher(NamedTuple):
    """As much of a watch as the rule needs. A watch numbers its alerts, and its state is three such numbers."""

    id: int
    listing_id: int | None
    product_id: int | None
    currency: str | None
    target_cents: int
    email: bool
    push: bool
    paused: bool
    set_at: float
    """When it was made, given a new target or resumed."""
    alert_count: int
    started_after: int
    """The last alert before `set_at`."""
    rearmed_after: int
    """The last alert after which it could not be bought at the target."""


class WatchAlert(NamedTuple):
    id: str
    """What the API, mailboxes and browsers know it by."""
    watch_id: int
    number: int
    """Its place among its watch's alerts."""
    listing_id: int
    changed_at: float
    price_cents: int
    target_cents: int
    previous_cents: int | None
    """The price at the watch's alert before this one."""
    cause: Cause
    confirmed_by: Confirmation
    fired_at: float
    sent: bool = False
    """It has reached the user."""
    withdrawn: Withdrawal | None = None

    def is_for(self, offer: ConfirmedOffer | None) -> bool:
        return offer is not None and (offer.listing_id, offer.price_cents) == (
            self.listing_id,
            self.price_cents,
        )


class NewAlert(NamedTuple):
    """What an alert would say."""

    offer: ConfirmedOffer
    cause: Cause
    previous_cents: int | None


class WatchDecision(NamedTuple):
    state: WatchState
    news: NewAlert | None = None
    """The alert to make."""
    withdraw: tuple[tuple[int, Withdrawal], ...] = ()
    """Alerts by number."""
    rearm: bool = False
    check: tuple[int, ...] = ()
    """Listings whose next check the watch is waiting for."""
    again: tuple[int, float] | None = None
    """A listing, and when to decide about its watches again even if nothing happens."""
    objection: Withdrawal | Literal["wait"] | None = None
    """Why the alert that is being delivered may not go now."""


_WATCH_STATE = attrgetter(*set(Watcher._fields) - {"id", "target_cents", "set_at"})
_ALERT_STATE = attrgetter(*set(WatchAlert._fields) - {"id", "watch_id", "target_cents"})


def alike(
    watches: Iterable[Watcher], alerts: Mapping[int, Sequence[WatchAlert]], coverage: CoveredOffers
) -> Iterable[list[Watcher]]:
    """Groups for which `decide` has one answer, since it compares a target and its time only with the offers."""
    prices = [offer.price_cents for offer in coverage.offers]
    times = sorted(offer.since for offer in coverage.offers)
    groups = defaultdict(list)
    for watch in watches:
        met, older = bisect(prices, watch.target_cents), bisect(times, watch.set_at)
        groups[met, older, _WATCH_STATE(watch), *map(_ALERT_STATE, alerts.get(watch.id, ()))].append(watch)
    return groups.values()


def decide(
    watch: Watcher,
    alerts: Sequence[WatchAlert],
    coverage: CoveredOffers,
    now: float,
    sending: WatchAlert | None = None,
) -> WatchDecision:
    """`alerts` are the latest that are not withdrawn, newest first.

    Only what has been sent counts as told. An unsent alert stands while it is what we would say anyway.
    """
    own = [alert for alert in alerts if alert.listing_id in coverage.listing_ids]
    told = [alert for alert in own if alert.sent and alert.number > watch.started_after]
    decision = _from_told(watch, told, coverage, now)
    lapsed = {alert: _lapse(alert, watch, alerts, coverage, decision) for alert in alerts}
    withdraw = [(each.number, why) for each, why in lapsed.items() if why and not (each.sent and each in own)]
    if any(not (alert.sent or why) for alert, why in lapsed.items()):
        decision = decision._replace(news=None)
    if sending:
        by_number = {alert.number: why for alert, why in lapsed.items()}
        decision = _before_sending(sending, by_number.get(sending.number, "replaced"), coverage, decision)
    return decision._replace(withdraw=tuple(withdraw))


def _from_told(
    watch: Watcher, told: Sequence[WatchAlert], coverage: CoveredOffers, now: float
) -> WatchDecision:
    if watch.paused:
        return WatchDecision("paused")
    met = [offer for offer in coverage.offers if offer.price_cents <= watch.target_cents]
    if not met:
        rearm = bool(told) and told[0].number > watch.rearmed_after and _is_over(told[0], coverage)
        return WatchDecision("above_target" if coverage.offers else "no_offer", rearm=rearm)
    unchecked: tuple[int, ...] = ()
    for offer in met:
        cause = _cause(watch, told, coverage, offer, now)
        if cause is None:
            return _nothing_new(watch, told, coverage, offer)._replace(check=unchecked)
        if offer.freshness != "fresh":
            unchecked += (offer.listing_id,)
        if offer.freshness == "unknown":
            continue
        awaited = _to_check_first(offer, told, coverage, now)
        if awaited or offer.freshness == "due":
            return WatchDecision("checking", check=unchecked + awaited)
        news = NewAlert(offer, cause, told[0].price_cents if told else None)
        return WatchDecision("alerting", news, check=unchecked)
    return WatchDecision("unchecked", check=unchecked)


def _to_check_first(
    offer: ConfirmedOffer, told: Sequence[WatchAlert], coverage: CoveredOffers, now: float
) -> tuple[int, ...]:
    """Stores follow each other: another may have cut with this one, and this may have risen with the one last named."""
    named = coverage.offer_at(told[0].listing_id) if told else None
    awaited = []
    for each in coverage.rivals:
        if each.listing_id == offer.listing_id:
            is_in_doubt = named is not None and each.checked_at < named.since
        else:
            is_in_doubt = each.may_beat(offer, now)
        if is_in_doubt:
            awaited.append(each.listing_id)
    return tuple(awaited)


def _is_over(alert: WatchAlert, coverage: CoveredOffers) -> bool:
    """While no offer meets the target: whether that is the store's doing, and not a fault or a void."""
    return alert.listing_id in coverage.sold_out or coverage.offer_at(alert.listing_id) is not None


def _cause(
    watch: Watcher, told: Sequence[WatchAlert], coverage: CoveredOffers, offer: ConfirmedOffer, now: float
) -> Cause | None:
    """Why an offer that meets the target is worth an alert, if it is."""
    if not told:
        return "already_met" if offer.since <= watch.set_at else "crossed"
    last, today = told[0], [each for each in told if now < each.fired_at + QUIET]
    if last.number <= watch.rearmed_after and not today:
        return "crossed"
    if _is_further_below(min(each.price_cents for each in (last, *today)), offer.price_cents):
        return "fell_further"
    # Two stores that take turns at selling out are each named once a day.
    was_named = any(each.listing_id == offer.listing_id for each in today)
    return None if was_named or _still_meets(last, watch, coverage) else "other_store"


def _nothing_new(
    watch: Watcher, told: Sequence[WatchAlert], coverage: CoveredOffers, offer: ConfirmedOffer
) -> WatchDecision:
    quiet_until = told[0].fired_at + QUIET
    if _cause(watch, told, coverage, offer, quiet_until):
        return WatchDecision("quiet", again=(offer.listing_id, quiet_until))
    return WatchDecision("told")


def _still_meets(alert: WatchAlert, watch: Watcher, coverage: CoveredOffers) -> bool:
    offer = coverage.offer_at(alert.listing_id)
    return offer is not None and offer.price_cents <= watch.target_cents


def _lapse(
    alert: WatchAlert,
    watch: Watcher,
    alerts: Sequence[WatchAlert],
    coverage: CoveredOffers,
    wanted: WatchDecision,
) -> Withdrawal | None:
    """Why the alert no longer holds, if it does not."""
    offer = coverage.offer_at(alert.listing_id)
    is_wanted = alert.is_for(wanted.news.offer) if wanted.news else alert.sent or wanted.state == "checking"
    reasons: dict[Withdrawal, bool] = {
        "other_product": alert.listing_id not in coverage.listing_ids,
        "paused": watch.paused,
        "restarted": alert.number <= watch.started_after,
        "unavailable": offer is None,
        "price_moved": not alert.is_for(offer),
        "unchecked": offer is not None and offer.freshness == "unknown",
        "replaced": alert != alerts[0] or not is_wanted,
    }
    return next((reason for reason, applies in reasons.items() if applies), None)


def _before_sending(
    alert: WatchAlert, lapse: Withdrawal | None, coverage: CoveredOffers, decision: WatchDecision
) -> WatchDecision:
    if why := alert.withdrawn or lapse:
        return decision._replace(objection=why)
    offer = coverage.offer_at(alert.listing_id)
    if offer and offer.freshness == "due":
        return decision._replace(objection="wait", check=(*decision.check, alert.listing_id))
    return decision._replace(objection="wait" if decision.state == "checking" else None)


def _is_further_below(told_cents: int, cents: int) -> bool:
    memory = Memory(armed=False, price=Decimal(told_cents))
    return may_alert(memory, Decimal(cents))

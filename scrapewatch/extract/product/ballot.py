"""Choose one price from what the markup states and what the page shows, or none."""

from collections import defaultdict
from dataclasses import dataclass, field
from decimal import Decimal

from scrapewatch.extract.product.evidence import Offer, Origin, Reading
from scrapewatch.extract.product.scoring import Shown

_WEIGHTS: dict[Origin, float] = {"json-ld": 5.0, "microdata": 5.0, "opengraph": 4.5, "embedded-json": 3.2}
_ENOUGH = 3.0
_UNSEEN = 5.1
"""The most that markup counts for when the page does not show its price."""
_TOO_CLOSE = 0.15


@dataclass
class Candidate:
    """One amount, with everything that speaks of it."""

    stated: dict[Origin, Offer] = field(default_factory=dict)
    shown: list[Shown] = field(default_factory=list)

    @property
    def best_shown(self) -> Shown | None:
        return max(self.shown, key=lambda each: each.score, default=None)

    @property
    def origin(self) -> Origin:
        return next(iter(self.stated), "visible")

    @property
    def amount(self) -> Decimal:
        stated = (offer.price for offer in self.stated.values() if offer.price)
        return next(stated, None) or max(self.shown, key=lambda each: each.score).money.amount

    @property
    def support(self) -> float:
        # A page's kinds of markup come from one database, so a second one adds little.
        stated = _WEIGHTS[self.origin] + 0.7 * (len(self.stated) - 1) if self.stated else 0
        best = self.best_shown
        if best is None:
            return min(stated, _UNSEEN)
        if best.score < 3 and any(each.is_aside for each in self.shown):
            return min(stated, _ENOUGH + 0.2)
        return stated + max(best.score, 0) if stated else best.score


def asked_for(reading: Reading) -> list[Offer]:
    """The offers of the variant that the URL names. What all offers match names none of them."""
    chosen = [offer for offer in reading.offers if offer.asked_for]
    return chosen if len(chosen) < len(reading.offers) else []


def elect(readings: list[Reading], shown: list[Shown]) -> Candidate | None:
    candidates = _candidates(readings, shown)
    variant_prices = next(
        filter(None, ({offer.price for offer in asked_for(each)} for each in readings)), None
    )
    if variant_prices:
        return _variant(candidates, variant_prices)
    ranked = sorted(candidates.values(), key=lambda candidate: -candidate.support)
    if not ranked or ranked[0].support < _ENOUGH:
        return None
    is_a_toss_up = (
        len(ranked) > 1 and not ranked[0].stated and ranked[0].support - ranked[1].support < _TOO_CLOSE
    )
    return None if is_a_toss_up else ranked[0]


def _variant(candidates: dict[Decimal, Candidate], prices: set[Decimal | None]) -> Candidate | None:
    """A page shows its default variant until its scripts run, so what it shows cannot outvote this."""
    own = [candidate for amount, candidate in candidates.items() if amount in prices]
    return max(own, key=lambda candidate: candidate.support, default=None)


def _candidates(readings: list[Reading], shown: list[Shown]) -> dict[Decimal, Candidate]:
    candidates: dict[Decimal, Candidate] = defaultdict(Candidate)
    amounts = {each.money.amount for each in shown}
    for reading in readings:
        # Among equals the first wins, and that should be one that can be bought.
        for offer in sorted(reading.offers, key=lambda offer: offer.in_stock is False):
            if offer.price and not _is_in_cents(reading, offer.price, amounts):
                candidates[offer.price].stated.setdefault(reading.origin, offer)
    for each in shown:
        candidates[each.money.amount].shown.append(each)
    return candidates


def _is_in_cents(reading: Reading, price: Decimal, shown: set[Decimal]) -> bool:
    return reading.origin == "embedded-json" and price not in shown and price / 100 in shown

from datetime import UTC, datetime, timedelta
from decimal import Decimal
from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scrapewatch.alerts import prices as alerts
from scrapewatch.alerts.prices import Memory, ObservedPrice, PastPrice
from scrapewatch.model.values import Money
from scrapewatch.sources.alerts import AlertRule

START = datetime(2026, 3, 1, tzinfo=UTC)
DAY = timedelta(days=1)


def offers(script):
    """Prices such as `88`, `88:USD` or, out of stock, `88!`."""
    for index, word in enumerate(script.split()):
        amount, _, currency = word.removesuffix("!").partition(":")
        yield ObservedPrice(
            Money(Decimal(amount), currency or "EUR"), not word.endswith("!"), START + index * DAY
        )


def play(rule, script):
    memory, fired = Memory(), {}
    for index, offer in enumerate(offers(script)):
        memory, reason = rule(memory, offer)
        if reason:
            fired[index] = reason
    return fired


def target(amount, currency=None):
    return partial(alerts.at_or_below, Money(Decimal(amount), currency))


def move(direction, by):
    return partial(alerts.moved, direction, AlertRule(when=direction, by=by).by)


def lowest(days):
    points = []

    def rule(memory, offer):
        if not points or points[-1].price != offer.price:
            points.append(PastPrice(offer.seen_at, offer.price))
        return alerts.lowest(days, points, memory, offer)

    return rule


@pytest.mark.parametrize(
    ("script", "nights"),
    [
        ("100 88 87 80", [1, 3]),
        ("100 90 90.00 90", [1]),
        ("85 85 85", [0]),
        ("88 91 88", [0, 2]),
        ("88 90 88", [0]),
        ("80 76.01 76", [0, 2]),
        ("88 86 84 83", [0, 3]),
        ("100 88! 88! 88 88! 88", [3]),
        ("88 95! 88", [0, 2]),
        ("100 88:USD 70:USD 100", []),
        ("88 120:USD 88", [0]),
        ("0 0 0", [0]),
    ],
)
def test_a_target_of_90(script, nights):
    assert list(play(target(90), script)) == nights


def test_a_target_in_another_currency_is_never_met():
    assert play(target(90, "GBP"), "100 50") == {}


def test_a_target_alert_says_why():
    assert play(target(90), "100 88 87 80") == {
        1: "88 EUR is at or below the target of 90 EUR",
        3: "80 EUR is at or below the target of 90 EUR, and 9.1% below the last alert's 88 EUR",
    }


@pytest.mark.parametrize(
    ("direction", "by", "script", "nights"),
    [
        ("down", "10%", "100 90 90 89", [1]),
        ("down", "10%", "100 96 92 88 85", [3]),
        ("down", "10%", "100 120 105", [2]),
        ("down", "10%", "100 80! 80", [2]),
        ("down", "10%", "100 500! 100", []),
        ("down", "10%", "100 50:USD 44:USD", [2]),
        ("down", 5, "100 95.01 95", [2]),
        ("up", "10%", "100 80 88 90", [2]),
        ("up", 2.5, "100 102 102.5", [2]),
        ("up", "10%", "0 0 5", [2]),
        ("up", "10%", "100 15000:JPY", []),
    ],
)
def test_moves(direction, by, script, nights):
    assert list(play(move(direction, by), script)) == nights


def test_a_move_says_why():
    assert play(move("down", "10%"), "50.00 44.00") == {
        1: "44.00 EUR is down 6.00 (12%) from 50.00 EUR; the rule asks for 10%"
    }


@pytest.mark.parametrize(
    ("script", "nights"),
    [
        ("100 100 100 95 95 95 95 95", [3]),
        ("100 100 95", []),
        ("80 100 100 95 95 95 95", []),
        ("80 100 100 100 95", [4]),
        ("100 100 100 95 94 90", [3, 5]),
        ("100 100 100 95 99 94", [3, 5]),
        ("100 100 100 95 99 95", [3]),
        ("100 100 100 95! 95", [4]),
        ("100 100 100 95:USD 90:USD", []),
    ],
)
def test_lowest_in_three_days(script, nights):
    assert list(play(lowest(3), script)) == nights


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.tuples(st.integers(70, 110), st.sampled_from(["", "!", ":USD"])), max_size=20))
def test_seeing_an_offer_again_never_alerts_again(script):
    twice = " ".join(f"{amount}{mark} {amount}{mark}" for amount, mark in script)
    for rule in (target(90), move("down", "5%"), move("up", 3), lowest(3)):
        assert all(night % 2 == 0 and script[night // 2][1] != "!" for night in play(rule, twice))

"""Random events at three shops, judged from the shopper's side.

Whenever they can buy at their target and do not know it, they are soon told, once, of the best offer.
The model sees only the shops' pages, the operator's corrections and the mailbox.
"""

import random
import re
from dataclasses import dataclass, field
from itertools import groupby

import pytest
from support.tracker import text_of

from scrapewatch.tracker.actions import corrections, planning
from scrapewatch.tracker.context import Tracker
from scrapewatch.tracker.rules.spans import HOUR, MINUTE

pytestmark = pytest.mark.slow

GTIN = "4006381333931"
PRICES = (40, 49, 50, 55, 70, 90)


@dataclass(eq=False)
class Point:
    cents: int
    void: bool = False


@dataclass(eq=False)
class Shop:
    id: int
    url: str
    points: list
    product: int = 0
    in_stock: bool = True

    @property
    def cents(self):
        return self.points[-1].cents

    def shows(self, target):
        return self.in_stock and self.cents <= target

    def sells_at(self, target):
        return self.shows(target) and not self.points[-1].void


@dataclass
class Email:
    shop: Shop
    point: Point
    day: int
    was_missed: bool = False
    """Since then, there has been a time when they could buy nowhere."""
    was_interrupted: bool = False
    """Since then, there has been a time when they could not buy there."""


@dataclass
class Shopper:
    address: str
    any_store: bool
    target: int = 6500
    watch_ids: list = field(default_factory=list)
    paused: bool = False
    by_email: bool = True
    subscribed: bool = True
    emails: list = field(default_factory=list)


def judge(shopper, shops, day, mail_is_up, received):
    """`received` holds the address and the price of each email since the last event."""
    target, home = shopper.target, shops[0]
    covered = [each for each in shops if each is home or (shopper.any_store and each.product == home.product)]
    best = min((each for each in covered if each.sells_at(target)), key=lambda each: each.cents, default=None)
    true_emails = [each for each in shopper.emails if each.shop in covered and not each.point.void]
    last = true_emails[-1] if true_emails else None
    is_missed = last and not best and not last.shop.shows(target) and not last.shop.points[-1].void
    is_gone = last and not last.shop.shows(target)
    for email in shopper.emails:
        email.was_missed |= bool(is_missed)
        email.was_interrupted |= bool(is_gone and not best)

    if not (best and mail_is_up and shopper.by_email and shopper.subscribed) or shopper.paused:
        assert not received, "told of what they cannot buy, or against their wish"
        return
    is_much_better = last and best.cents <= last.point.cents * 0.95
    knows = last and last.shop.sells_at(target) and not is_much_better
    today = [each for each in true_emails if each.day == day]
    if not (today or (knows and not last.was_missed)):
        assert received, "not told"
    if received:
        assert len(received) == 1, "told twice at once"
        assert received[0] == (best.url, best.cents), "not told of the best offer"
        assert not knows or last.was_interrupted, "told what they knew"
        is_repeat = any(each.shop is best and best.cents > each.point.cents * 0.95 for each in today)
        assert not is_repeat, "told twice in a day"
        shopper.emails.append(Email(best, best.points[-1], day))


class World:
    """Each method that takes a shop and a shopper is an event."""

    def __init__(self, service, seed, watches_each):
        self.service, self.random, self.day, self.read = service, random.Random(seed), 0, 0
        urls = [f"http://{name}.test/{name}" for name in "abc"]
        self.shops = [Shop(service.track(url, 90, gtin13=GTIN), url, [Point(9000)]) for url in urls]
        self.shoppers = [
            Shopper("any@example.org", any_store=True),
            Shopper("one@example.org", any_store=False),
        ]
        home = service.listing(self.shops[0].id)
        for shopper in self.shoppers:
            subject = {"product_id": home.product_id} if shopper.any_store else {"listing_id": home.id}
            client = service.client(shopper.address)
            for extra in range(watches_each):
                shopper.watch_ids.append(
                    service.watch(target=shopper.target + extra, client=client, **subject)
                )

    def price(self, shop, _shopper):
        self._ask(shop, self.random.choice(PRICES))

    def both_cut(self, shop, _shopper):
        """The tracker comes upon only one of the two by itself."""
        for each in (shop, self._other_than(shop)):
            self._cut(each)

    def all_rise(self, _shop, _shopper):
        for each in self.shops:
            self._ask(each, max(PRICES))

    def cut_for_one_check(self, shop, _shopper):
        usual = shop.cents
        if shop.in_stock and usual > 4100:
            self._ask(shop, 30)
            self._check([shop])
            shop.points.append(Point(usual))
            self._show(shop)

    def cut_then_new_target(self, shop, shopper):
        self._cut(shop)
        self._check([shop])
        self.new_target(shop, shopper)

    def stock(self, shop, _shopper):
        shop.in_stock = not shop.in_stock
        self._show(shop)

    def new_target(self, _shop, shopper):
        shopper.target, shopper.emails = {6500: 9500, 9500: 6500}[shopper.target], []
        for extra, watch_id in enumerate(shopper.watch_ids):
            self._patch(shopper, [watch_id], target_price_cents=shopper.target + extra)

    def pause(self, _shop, shopper):
        shopper.paused, shopper.emails = not shopper.paused, []
        self._patch(shopper, shopper.watch_ids, status="paused" if shopper.paused else "active")

    def channel(self, _shop, shopper):
        """Push is on in no browser."""
        shopper.by_email = not shopper.by_email
        self._patch(shopper, shopper.watch_ids, channels=["push", "email"] if shopper.by_email else ["push"])

    def unsubscribe(self, _shop, shopper):
        shopper.subscribed = not shopper.subscribed
        self.service.session(shopper.address).submit("/account/email", on=shopper.subscribed)

    def split_or_join(self, shop, _shopper):
        other = self._other_than(shop)
        if other.product == shop.product:
            corrections.split(self.service.tracker, shop.id)
            shop.product = max(each.product for each in self.shops) + 1
        else:
            corrections.join(self.service.tracker, shop.id, other.id)
            for each in [each for each in self.shops if each.product == other.product]:
                each.product = shop.product

    def void_or_undo(self, shop, _shopper):
        """Any of the last three points."""
        times = self.service.sql(f"SELECT at FROM points WHERE listing_id = {shop.id} ORDER BY at")
        assert len(times) == len(shop.points), "a change of price has no point"
        point, (at,) = self.random.choice(list(zip(shop.points, times, strict=True))[-3:])
        point.void = not point.void
        corrections.set_void(self.service.tracker, shop.id, at, void=point.void)

    def outage(self, _shop, _shopper):
        self.service.mailbox.refusal = None if self.service.mailbox.refusal else "451 try later"

    def next_day(self, _shop, _shopper):
        self.service.clock.sleep(25 * HOUR)
        self.service.mailbox.refusal = None
        self.day += 1

    def restart(self, _shop, _shopper):
        old = self.service.tracker
        old.__exit__()
        self.service.tracker = self.service.web.tracker = Tracker(old.settings, old.clock)

    def play(self, event):
        shop = self.random.choice([self.shops[0], *self.shops])
        getattr(self, event)(shop, self.random.choice(self.shoppers))
        for checked in ([shop], self.shops):
            self._check(checked)
            for _ in range(2):
                self.service.work(after=MINUTE)
                self.service.perform("confirm_by_time")
                self.service.run_jobs(retries=True)
                self.service.work()
        self._judge()

    def _judge(self):
        mailbox = self.service.mailbox
        new, self.read = mailbox.messages[self.read :], len(mailbox.messages)
        for shop in self.shops:
            standing = [cents for cents, _ in groupby(each.cents for each in shop.points if not each.void)]
            assert self.service.charted(shop.id) == standing, "the chart is not the points that stand"
        for shopper in self.shoppers:
            received = [what_it_says(email) for email in new if email["To"] == shopper.address]
            judge(shopper, self.shops, self.day, not mailbox.refusal, received)

    def _check(self, shops):
        with self.service.tracker.database.write() as connection:
            planning.hurry(self.service.tracker, connection, [each.id for each in shops])
        self.service.work(after=1)

    def _cut(self, shop):
        if lower := [each for each in PRICES if each * 100 + shop.id < shop.cents]:
            self._ask(shop, self.random.choice(lower))

    def _ask(self, shop, euros):
        cents = euros * 100 + shop.id  # No two shops ask the same.
        if cents != shop.cents:
            shop.points.append(Point(cents))
            self._show(shop)

    def _show(self, shop):
        self.service.sell(shop.url, f"{shop.cents / 100:.2f}", in_stock=shop.in_stock, gtin13=GTIN)

    def _other_than(self, shop):
        return self.random.choice([each for each in self.shops if each is not shop])

    def _patch(self, shopper, watch_ids, **fields):
        client = self.service.client(shopper.address)
        for watch_id in watch_ids:
            assert client.patch(f"/v1/watches/{watch_id}", json=fields).status_code == 200


def what_it_says(email):
    return re.search(r"at the store: (\S+)", text_of(email))[1], int(re.sub(r"\D", "", email["Subject"]))


EVENTS = {
    "cuts": {"both_cut": 5, "all_rise": 3, "cut_for_one_check": 1, "next_day": 3},
    "new watches": {"price": 3, "cut_then_new_target": 3},
    "stock": {"price": 2, "stock": 4, "next_day": 2},
    "channels": {"new_target": 2, "channel": 3},
    "unsubscribing": {"new_target": 2, "unsubscribe": 3},
    "corrections": {"price": 4, "void_or_undo": 5, "split_or_join": 1, "next_day": 1},
}
EVENTS["everything"] = {name: 1 for mix in EVENTS.values() for name in mix}
EVENTS["everything"] |= {"price": 4, "outage": 1, "pause": 1, "restart": 1}


@pytest.mark.parametrize(("mix", "watches_each"), [*((mix, 1) for mix in EVENTS), ("everything", 2)])
def test_a_shopper_who_can_buy_and_does_not_know_is_told_once_of_the_best_offer(service, mix, watches_each):
    world = World(service, f"{mix} {watches_each}", watches_each)
    for event in world.random.choices(list(EVENTS[mix]), EVENTS[mix].values(), k=30):
        print(event)  # Shown when the test fails.
        world.play(event)
    service.tracker.__exit__()
    assert world.read

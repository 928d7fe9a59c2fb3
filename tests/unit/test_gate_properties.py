"""Every doubt ends: seeded nights of wild values, put straight before the gate."""

import random
from collections import Counter
from dataclasses import replace
from decimal import Decimal

import pytest

from scrapewatch.diff.coverage import coverage_of
from scrapewatch.gate import examine
from scrapewatch.gate.evidence import Evidence, Place
from scrapewatch.gate.groups import Difference, Group, groups_of, traits_of
from scrapewatch.gate.item_pages import ItemPageFacts
from scrapewatch.gate.settling import settle
from scrapewatch.model.values import digest, to_json
from scrapewatch.sources.source import Source

FIELDS = {"price": {"select": "b", "type": "price"}, "in_stock": {"select": "i", "type": "bool"}}
SOURCE = Source(name="shop", file="shop.toml", url="http://shop.example/", rows="li", key="id", fields=FIELDS)


def row(price, currency="GBP", in_stock=True):
    return {"price": Decimal(price), "price_currency": currency, "in_stock": in_stock}


def changed(rows, **values):
    return {key: each | {name: value() for name, value in values.items()} for key, each in rows.items()}


def one_price(rows, chance):
    price = Decimal(chance.randrange(200, 390))
    return changed(rows, price=lambda: price)


# Each keeps up one trouble, with other values every night.
TROUBLES = {
    "one price": one_price,
    "sold out": lambda rows, chance: changed(
        rows, in_stock=lambda: False, price=lambda: Decimal(chance.randrange(40, 90))
    ),
    "dollars": lambda rows, chance: changed(
        rows, price_currency=lambda: "USD", price=lambda: Decimal(chance.randrange(40, 900))
    ),
    "steep rise": lambda rows, chance: changed(rows, price=lambda: Decimal(chance.randrange(1001, 3900))),
    "steep fall": lambda rows, chance: changed(rows, price=lambda: Decimal(chance.randrange(101, 390)) / 100),
    "half gone": lambda rows, chance: dict(list(rows.items())[: len(rows) // 2]),
    "all new": lambda rows, chance: {f"n{chance.random()}": each for each in rows.values()},
}


class Nights:
    """Keeps what the history would, and nothing else."""

    def __init__(self, chance):
        self.first = {f"k{n}": row(chance.randrange(40, 90)) for n in range(chance.randrange(16, 40))}
        self.stored, self.withheld, self.habits = dict(self.first), {}, {}

    def run(self, rows, own_page=lambda difference: ItemPageFacts()):
        differences = [self._difference(key, rows.get(key)) for key in sorted(self.stored | rows)]
        evidence = Evidence(
            SOURCE,
            coverage_of((to_json(each), True) for each in rows.values()),
            is_compared=True,
            differences=[each for each in differences if each.before != each.after],
            places={0: Place(SOURCE.url, len(rows))},
            having=lambda name, value: Counter(0 for each in rows.values() if each[name] == value),
            habits=self.habits,
        )
        objections, doubts = examine(evidence)
        assert not objections
        verdict = settle(doubts, evidence, own_page, seed="")
        self.withheld = verdict.withheld
        kept = {key: self.stored[key] for key in self.withheld if key in self.stored}
        self.stored = {key: each for key, each in rows.items() if key not in self.withheld} | kept
        for record in verdict.records:
            self.habits |= dict.fromkeys(record.signs, record.items) if record.outcome == "stood" else {}
        return verdict

    def _difference(self, key, after):
        before, earlier, mark = self.stored.get(key), self.withheld.get(key), digest(after)
        if before and after:
            names = [name for name in after if before[name] != after[name]]
            traits = list(traits_of(before, after, names, SOURCE.all_fields))
        else:
            traits = [Group("arrived" if after else "missing")]
            traits += [Group("still missing")] if earlier and not after else []
        return Difference(key, before, after, groups_of(traits, 0, bool(after)), mark, earlier)


@pytest.mark.parametrize("trouble", TROUBLES)
def test_what_has_stood_for_three_runs_is_stored_although_its_values_move(trouble):
    for seed in range(15):
        chance = random.Random(seed)
        nights = Nights(chance)
        for _ in range(2):
            verdict = nights.run(TROUBLES[trouble](nights.first, chance))
            assert (nights.stored, verdict.reasons_to_hold) == (nights.first, []), seed
        shown = TROUBLES[trouble](nights.first, chance)
        verdict = nights.run(shown)
        assert (nights.stored, verdict.reasons_to_hold) == (shown, []), seed

        nights.stored, shown = dict(nights.first), TROUBLES[trouble](nights.first, chance)
        verdict = nights.run(shown)
        assert (nights.stored, bool(verdict.usual)) == (shown, True), f"not usual the next time: {seed}"


def test_the_wait_does_not_start_again_when_a_moving_value_raises_another_doubt():
    nights = Nights(random.Random(1))
    for price in (300, 310, 2001):
        nights.run(changed(nights.first, price=lambda price=price: Decimal(price)))
    assert {each["price"] for each in nights.stored.values()} == {2001}


@pytest.mark.parametrize("trouble", TROUBLES)
def test_what_passes_sooner_is_never_stored_and_never_becomes_usual(trouble):
    chance = random.Random(trouble)
    nights = Nights(chance)
    for _ in range(10):
        for _ in range(chance.randint(1, 2)):
            nights.run(TROUBLES[trouble](nights.first, chance))
            assert nights.stored == nights.first
        assert not nights.run(nights.first).withheld


@pytest.mark.parametrize("seed", range(20))
def test_whatever_the_site_does_no_item_is_three_runs_behind_unless_the_run_is_held(seed):
    chance = random.Random(seed)
    nights, trouble = Nights(chance), "one price"
    shown = [nights.first]

    def as_it_was(difference):
        return replace(ItemPageFacts(), price=difference.before["price"], currency="GBP", in_stock=True)

    for _ in range(30):
        trouble = chance.choice(list(TROUBLES)) if chance.random() < 0.4 else trouble
        shown.append(TROUBLES[trouble](nights.first, chance) if chance.random() < 0.9 else nights.first)
        verdict = nights.run(shown[-1], as_it_was) if chance.random() < 0.2 else nights.run(shown[-1])
        keys = nights.stored.keys() | shown[-1].keys()
        behind = [key for key in keys if all(nights.stored.get(key) != each.get(key) for each in shown[-3:])]
        assert not behind or verdict.reasons_to_hold

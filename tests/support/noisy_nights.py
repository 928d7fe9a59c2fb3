"""Unattended nights: of the demo store with seeded noise, and of sites that never lie but move a lot."""

import random
import sqlite3
from collections import Counter, defaultdict
from contextlib import ExitStack, closing
from datetime import UTC, datetime, timedelta
from decimal import Decimal

from scrapewatch import demo_store, nightly
from scrapewatch.model.values import from_json
from scrapewatch.project import Project
from scrapewatch.project.starter import bundled_sources

from .honest_sites import HONEST_SITES
from .site import serving_site

START = datetime(2026, 1, 1, 4, tzinfo=UTC)
QUIET_AT_FIRST = 4
CYCLE, SALE, CLEAR_OUT = 40, range(10, 14), range(24, 32)


class AnswerKey:
    """Each fact's values in order, and how far each source has reported them."""

    def __init__(self):
        self.values = defaultdict(list)
        self.told = {}
        self.tally = Counter()

    def add(self, products):
        now = {(each.sku, "listed"): True for each in products}
        now |= {(each.sku, name): getattr(each, name) for each in products for name in ("price", "in_stock")}
        gone = {fact: False for fact in self.values if fact[1] == "listed" and fact not in now}
        for fact, value in (gone | now).items():
            if self.values[fact][-1:] != [value]:
                self.values[fact].append(value)
        return now

    def check_change(self, source, fact, value):
        """A change is true if the shop has had that value since the one that was last reported."""
        later = range(len(self.values[fact]) - 1, self.told.get((source, fact), -1), -1)
        found = next((number for number in later if self.values[fact][number] == value), None)
        self.tally["false" if found is None else "true"] += 1
        if found is not None:
            self.told[source, fact] = found

    def check_state(self, known, truth):
        """After a night on which the shop showed everything rightly, the history must agree with it."""
        self.tally["missed"] += sum(
            known.get(fact) != truth.get(fact) for fact in known.keys() | truth.keys()
        )


def simulate(folder, nights, seed, noisy_share=0.4):
    """Two sources read the shop, one with its total and one without. Nobody accepts anything."""
    chance, key, deck = random.Random(seed), AnswerKey(), []
    noises = demo_store.HARMLESS_NOISE | demo_store.FAULTS
    with demo_store.serving(START.date()) as store:
        project = _project(folder, store.url)
        for night in range(nights):
            now, noise = START + timedelta(days=night), None
            _set_day(store, now.date(), night, seed)
            if night >= QUIET_AT_FIRST and chance.random() < noisy_share:
                deck = deck or chance.sample(sorted(noises), len(noises))
                noise = deck.pop()
            store.noise = noises.get(noise)
            store.requests.clear()
            truth = key.add(store.products())
            checks = nightly.scrape(project, project.sources(), now).checks
            key.tally["item pages"] += sum(each.path.startswith("/products/") for each in store.requests)
            key.tally["noisy nights"] += bool(noise)
            _score(project, key, checks, truth, is_shown_rightly=noise not in demo_store.FAULTS)
    return key.tally


def _project(folder, url):
    text = bundled_sources()["scrapers/demo.toml"].replace("http://demo-store.localhost", url)
    (folder / "scrapers").mkdir(parents=True)
    (folder / "scrapers/with-total.toml").write_text(text, "utf-8")
    (folder / "scrapers/plain.toml").write_text(text.replace('total = ".total"', ""), "utf-8")
    return Project.open(folder, {})


def _set_day(store, day, night, seed):
    """Besides the rule's own changes, each cycle has a sale on everything and a clear-out of 40%."""
    store.day = day
    store.reset()
    products = store.products()
    for each in products if night % CYCLE in SALE else []:
        for sku in {each.sku, *(variant.sku for variant in each.variants[:1])}:
            store.set_price(sku, each.price * Decimal("0.7"))
    for each in products if night % CYCLE in CLEAR_OUT else []:
        if random.Random(f"{seed} {night // CYCLE} {each.sku}").random() < 0.4:
            store.withdraw(each.sku)


def _score(project, key, checks, truth, is_shown_rightly):
    with closing(sqlite3.connect(project.history_file)) as db:
        changes = db.execute(
            "SELECT source, key, kind, field, after FROM change_log "
            "WHERE run = (SELECT max(run) FROM run_log) AND NOT baseline"
        ).fetchall()
        items = db.execute("SELECT source, data FROM current_items WHERE state != 'gone'").fetchall()
    for source, item, kind, field, after in changes:
        value = from_json(after or "null") if field else kind != "removed"
        key.check_change(source, (from_json(item)["sku"], field or "listed"), value)
    for check in checks if is_shown_rightly else []:
        key.tally["needless holds"] += check.status != "ok"
        rows = [from_json(data) | {"listed": True} for source, data in items if source == check.source]
        facts = {(row["sku"], name): row[name] for row in rows for name in ("listed", "price", "in_stock")}
        key.check_state(facts, truth)


def simulate_honest_sites(folder, nights, seed):
    """By site, a tally of its changes, those stored on their night, and its nights that were stopped or frozen.

    A night is frozen if a stored fact is none that the site showed on it or on the two before.
    """
    tallies = {name: Counter() for name in HONEST_SITES}
    with ExitStack() as stack:
        sites = {name: kind(random.Random(f"{seed} {name}")) for name, kind in HONEST_SITES.items()}
        (folder / "scrapers").mkdir(parents=True)
        for name, site in sites.items():
            source = site.serve(stack.enter_context(serving_site()))
            (folder / f"scrapers/{name}.toml").write_text(source, "utf-8")
        project = Project.open(folder, {})
        for night in range(nights):
            for site in sites.values():
                site.next_night()
            for check in nightly.scrape(project, project.sources(), START + timedelta(days=night)).checks:
                tallies[check.source]["stopped"] += check.status != "ok"
                shown = [_facts(items) for items in sites[check.source].nights[-3:]]
                _score_honest_night(tallies[check.source], shown, _facts(_stored(project, check.source)))
    return tallies


def _stored(project, source):
    with closing(sqlite3.connect(project.history_file)) as db:
        rows = db.execute("SELECT data FROM current_items WHERE source = ? AND state != 'gone'", [source])
        return {row.get("id", "page"): row for row in (from_json(data) for (data,) in rows)}


def _facts(items):
    facts = {(key, "listed"): True for key in items}
    for key, row in items.items():
        facts |= {(key, name): row[name] for name in ("price", "in_stock", "text") if name in row}
    return facts


def _score_honest_night(tally, shown, stored):
    """`shown` are the facts of the last three nights."""
    tonight, before = shown[-1], shown[-2:][0]
    facts = stored.keys() | tonight.keys() | before.keys()
    tally["frozen"] += any(all(stored.get(fact) != night.get(fact) for night in shown) for fact in facts)
    moved = [fact for fact in facts if tonight.get(fact) != before.get(fact)]
    tally["changes"] += len(moved)
    tally["on time"] += sum(stored.get(fact) == tonight.get(fact) for fact in moved)

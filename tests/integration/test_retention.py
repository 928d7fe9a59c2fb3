"""What the history keeps when nobody has said how much."""

import random
from datetime import timedelta
from itertools import pairwise

import pytest
from support.projects import FIRST_NIGHT, InstantClock
from support.site import as_json

from scrapewatch import nightly
from scrapewatch.model.values import from_json

SOURCE = """
url = "{url}/"
format = "json"
rows = "items"
key = "id"
track = "price"
fields = {{ id = "id", name = "name", price = {{ select = "price", type = "price" }} }}
"""


@pytest.fixture
def run_at(site, scratch):
    scratch.source(SOURCE.format(url=site.url))

    def run(hours, **prices):
        items = [{"id": key, "name": f"The {key}", "price": price} for key, price in prices.items()]
        site.routes["/"], project = as_json({"items": items}), scratch.open()
        now = FIRST_NIGHT + timedelta(hours=hours)
        assert nightly.scrape(project, project.sources(), now, clock=InstantClock()).exit_status == 0

    return run


def kept_runs(scratch):
    return [run for (run,) in scratch.sql("SELECT DISTINCT run FROM snapshots ORDER BY run")]


@pytest.mark.parametrize(
    ("hours", "settings", "kept"),
    [(1, "", 35), (24, "", 30), (168, "", 30), (1, "retention.snapshots = 4", 4)],
)
def test_thirty_days_or_thirty_runs_are_kept(run_at, scratch, hours, settings, kept):
    scratch.write("scrapewatch.toml", settings)
    for number in range(35):
        run_at(number * hours, jug=100 + number)
    assert kept_runs(scratch) == list(range(36 - kept, 36))


def test_an_item_that_left_long_ago_keeps_its_prices_and_its_name(run_at, scratch):
    scratch.write("scrapewatch.toml", "retention.snapshots = 1")
    for day, mug in enumerate([{"mug": 5}, {"mug": 6}, {}, {}, {}]):
        run_at(24 * day, jug=9, cup=3, **mug)
    assert scratch.points("mug", "price") == [(1, 5), (2, 6)]
    query = "SELECT data FROM versions WHERE data LIKE '%mug%' ORDER BY id DESC"
    assert from_json(scratch.sql(query)[0][0])["price"] == 6


def terms(chance):
    words = ["boat", "hirer", "clean", '"dry"', "茶", "🫖", "a\\b", "hour", "agreed", "returns"]
    return [f"Clause {number}: {' '.join(chance.choices(words, k=30))}. So it is." for number in range(100)]


def test_every_version_of_a_text_is_kept_in_little_room(watched, scratch):
    scratch.write("scrapewatch.toml", "retention.snapshots = 2")
    watched.define("text")
    chance, versions = random.Random(1), []
    clauses = terms(chance)
    for night in range(12):
        if night % 2 == 0:
            for place in (chance.randrange(10), chance.randrange(90, 100)):
                clauses[place] = f"Amended on night {night}. {clauses[place]}"
            versions.append("\n".join(clauses))
        watched.night(versions[-1], "text/plain; charset=utf-8")
    edits = scratch.sql("SELECT before, after FROM change_log WHERE field = 'text' ORDER BY run")
    assert [tuple(map(from_json, edit)) for edit in edits] == list(pairwise(versions))
    ((stored,),) = scratch.sql(
        "SELECT (SELECT sum(length(data)) FROM stored_versions) + (SELECT total(length(before)) FROM changes)"
    )
    assert stored < 1.3 * len(versions[0])


def test_points_days_lets_old_versions_of_a_text_go(watched, scratch):
    scratch.write("scrapewatch.toml", "retention = { snapshots = 1, points_days = 2 }")
    watched.define("text")
    clauses = "\n".join(terms(random.Random(1)))
    for night in range(6):
        watched.night(f"Version {night}\n{clauses}", "text/plain; charset=utf-8")
    assert scratch.sql("SELECT run FROM change_log ORDER BY run") == [(4,), (5,), (6,)]

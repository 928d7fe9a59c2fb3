"""A report that takes files over from the last one is the same as one made from nothing."""

import random
import shutil

import pytest
from support.report_pages import Shops, good, goods

from scrapewatch.report.pages import runs


@pytest.fixture
def shops(scratch, site):
    return Shops(scratch, site)


def contents(folder):
    return {
        file.relative_to(folder).as_posix(): file.read_bytes() for file in folder.rglob("*") if file.is_file()
    }


def inode(shops, path):
    return (shops.public / path).stat().st_ino


@pytest.mark.parametrize(
    ("seed", "settings", "source"),
    [
        (1, "", ""),
        (2, "retention.snapshots = 3", "keep = true"),
        (3, "retention.points_days = 2", "keep = false"),
    ],
)
def test_it_is_the_same_as_one_made_from_nothing(shops, tmp_path, monkeypatch, seed, settings, source):
    monkeypatch.setattr(runs, "FULL_PAGE", runs.FULL_PAGE._replace(moves=1))
    chance, record = random.Random(seed), shops.scratch.root / "data/report.json"
    shops.scratch.write("scrapewatch.toml", settings)
    for name in ("jugs", "mugs"):
        shops.define(name, source)

    def offer():
        if chance.random() < 0.15:
            return 404
        return [good(sku, f"£{chance.randrange(38, 41)}") for sku in chance.sample("abcd", 3)] + goods(5)

    shops.run(1, jugs=goods(5), mugs=goods(5))
    for step in range(2, 9):
        shops.run(
            step // 2 + 1,
            hour=step,
            **{name: offer() for name in chance.choice([["jugs"], ["jugs", "mugs"]])},
        )
        shops.publish()
        aside, kept = shops.public.rename(tmp_path / "aside"), record.read_bytes()
        shops.publish()
        assert contents(aside) == contents(shops.public)
        shutil.rmtree(shops.public)
        aside.rename(shops.public)
        record.write_bytes(kept)


def test_old_runs_and_sources_that_did_not_run_are_taken_over(shops):
    for day in (1, 2, 3):
        shops.run(day, jugs=[good("a", f"£{40 + day}")], mugs=goods(3))
    shops.publish()
    paths = ("runs/2.html", "data/mugs.csv", "data/jugs.csv", "index.html")
    before = [inode(shops, path) for path in paths]
    shops.run(3, hour=1, jugs=[good("a", "£39")])
    shops.publish()
    assert [inode(shops, path) == old for path, old in zip(paths, before, strict=True)] == [
        True,
        True,
        False,
        False,
    ]


def test_a_current_report_is_left_alone_until_something_differs(shops):
    shops.run(1, jugs=goods(3))
    shops.publish()
    before = inode(shops, "index.html")
    shops.publish()
    assert inode(shops, "index.html") == before
    (shops.public / "data/jugs.csv").write_text("scribbled on")
    shops.publish()
    assert shops.read("data/jugs.csv").startswith("sku,")
    shops.scratch.write("scrapewatch.toml", 'title = "Jugs"')
    shops.publish()
    assert shops.texts("title", "runs/1.html")[0].endswith("Jugs")

"""A month of a list that lies in a file, beside git-history."""

import json
import shutil
import sqlite3
import subprocess
import sys
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

from benchmarks.measuring import Cost, Figure, measure, medians, peer, ratio, require
from benchmarks.shop import TABLE_SOURCE, Shop, write_source

NIGHTS = 30


def month(folder: Path) -> Iterator[Figure]:
    shop = Shop(20_000, changes=400)
    nights = _write_nights(folder, shop, NIGHTS)
    repository = _commit_nights(folder, shop)
    ours, theirs = medians(partial(_afresh, folder, shop, nights), partial(_git_history, repository, shop))
    size = _megabytes(_history(folder))
    yield Figure(
        "git-history on 30 nights of 20,000 items, 2% changing a night",
        f"{theirs.cpu:.1f} CPU s; a file of {_megabytes(repository / 'items.db'):.1f} MB",
    )
    yield ratio("`scrape` of the same, in one process", ours, theirs, "git-history", 0.08)
    yield Figure("Its history", f"a file of {size:.1f} MB", "10 MB", size <= 10)


def small(folder: Path) -> Iterator[Figure]:
    shop = Shop(1140, changes=18)
    _afresh(folder, shop, _write_nights(folder, shop, NIGHTS))
    size = _megabytes(_history(folder))
    yield Figure(
        "30 nights of 1,140 items, 18 changes a night", f"a file of {size:.2f} MB", "1 MB", size <= 1
    )


def _write_nights(folder: Path, shop: Shop, nights: int) -> list[Path]:
    write_source(folder, "shop", "items.csv", TABLE_SOURCE)
    files = [folder / f"{night}.csv" for night in range(nights)]
    for night, file in enumerate(files):
        file.write_bytes(Shop(shop.size, shop.changes, night).csv_file())
    return files


def _afresh(folder: Path, shop: Shop, nights: list[Path]) -> Cost:
    shutil.rmtree(_history(folder).parent, ignore_errors=True)
    return measure(sys.executable, "-m", "benchmarks.nights", folder, shop.changes, *nights)


def _commit_nights(folder: Path, shop: Shop) -> Path:
    repository = folder / "repository"
    git = [
        "git",
        "-C",
        str(repository),
        "-c",
        "user.name=benchmark",
        "-c",
        "user.email=benchmark@example.org",
    ]
    subprocess.run(["git", "init", "-qb", "main", repository], check=True)
    for night in range(NIGHTS):
        items = map(Shop(shop.size, shop.changes, night).item, range(shop.size))
        (repository / "items.json").write_text(json.dumps(list(items)))
        subprocess.run([*git, "add", "items.json"], check=True)
        subprocess.run([*git, "commit", "-qm", str(night)], check=True)
    return repository


def _git_history(repository: Path, shop: Shop) -> Cost:
    (repository / "items.db").unlink(missing_ok=True)
    cost = measure(
        peer("git-history"), "file", "items.db", "items.json", "--id", "sku", "--silent", folder=repository
    )
    with closing(sqlite3.connect(repository / "items.db")) as db:
        (versions,) = db.execute("SELECT count(*) FROM item_version").fetchone()
    require(versions == shop.size + (NIGHTS - 1) * shop.changes, f"git-history stored {versions} versions")
    return cost


def _history(folder: Path) -> Path:
    return folder / "data" / "scrapewatch.sqlite3"


def _megabytes(file: Path) -> float:
    return file.stat().st_size / 1e6

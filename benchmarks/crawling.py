"""Whole commands against a server: `scrape` beside Scrapy, many hosts at once, and growth."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing
from datetime import date, timedelta
from functools import partial
from pathlib import Path

from benchmarks.measuring import HERE, SCRAPEWATCH, Cost, Figure, measure, medians, peer, ratio, require
from benchmarks.shop import HTML_SOURCE, JSON_SOURCE, Shop, serving, write_source


def scrape(folder: Path) -> Iterator[Figure]:
    shop = Shop(10_000, changes=200)
    with serving(shop.html_page) as url:
        write_source(folder, "shop", url, HTML_SOURCE)
        first, later, scrapy = medians(
            partial(first_night, folder, shop),
            partial(next_night, folder, shop),
            partial(_scrapy, folder, shop, url),
            times=5,
        )
    yield Figure("Scrapy on 500 pages of 50 KB, 10,000 items", str(scrapy))
    yield ratio("`scrape` of the same, first night", first, scrapy, "Scrapy", 0.4)
    yield ratio("`scrape` of the same, a later night with 2% changed", later, scrapy, "Scrapy", 0.25)


def hosts(folder: Path) -> Iterator[Figure]:
    shop, delay = Shop(400), 0.5
    with ExitStack() as stack:
        for number in range(20):
            url = stack.enter_context(serving(shop.html_page))
            write_source(folder, f"shop-{number}", url, f"delay = {delay}\n{HTML_SOURCE}")
        (cost,) = medians(partial(first_night, folder, shop))
    # robots.txt and 20 pages have 20 pauses between them.
    share = cost.wall / (20 * delay)
    yield Figure(
        "20 hosts of 20 pages, 0.5 s delay",
        f"{cost.wall:.2f} s; {share:.2f}× the pauses",
        "1.10×",
        share <= 1.1,
    )


def render(folder: Path) -> Iterator[Figure]:
    shop = Shop(100_000, changes=2000)
    rendering = partial(measure, *SCRAPEWATCH, "render", folder=folder)
    with serving(shop.json_page) as url:
        write_source(folder, "shop", url, JSON_SOURCE)
        first, after_first, _, after_later = medians(
            partial(first_night, folder, shop), rendering, partial(next_night, folder, shop), rendering
        )
    # On the first night every item is also listed as a change, in each of the downloads.
    for night, cost in (("the first night", after_first), ("a later night", after_later)):
        work = f"`render` of 100,000 items with all downloads, after {night}"
        yield ratio(work, cost, first, "their first `scrape`", 0.8)


def growth(folder: Path) -> Iterator[Figure]:
    for size in (10_000, 100_000):
        yield _whole_commands(folder / str(size), size)


def million(folder: Path) -> Iterator[Figure]:
    yield _whole_commands(folder, 1_000_000)


def start(folder: Path) -> Iterator[Figure]:
    ours, theirs = medians(
        partial(measure, *SCRAPEWATCH, "--help", folder=folder),
        partial(measure, peer("scrapy"), "--help", folder=folder),
        times=11,
    )
    yield ratio("`scrapewatch --help`", ours, theirs, "Scrapy's", 0.3)


def _whole_commands(project: Path, size: int) -> Figure:
    shop = Shop(size, changes=size // 50)
    with serving(shop.json_page) as url:
        write_source(project, "shop", url, JSON_SOURCE)
        costs = [first_night(project, shop), next_night(project, shop)]
    costs.append(measure(*SCRAPEWATCH, "render", folder=project))
    return Figure(
        f"{size:,} items by JSON: first `scrape`; second; `render`",
        "; ".join(map(str, costs)),
        "200 MB",
        all(cost.megabytes <= 200 for cost in costs),
    )


def first_night(project: Path, shop: Shop) -> Cost:
    for folder in ("data", "public"):
        shutil.rmtree(project / folder, ignore_errors=True)
    return _night(project, shop, shop.size)


def next_night(project: Path, shop: Shop) -> Cost:
    shop.night += 1
    return _night(project, shop, shop.changes)


def _night(project: Path, shop: Shop, changes: int) -> Cost:
    today = date(2026, 3, 1) + timedelta(shop.night)
    cost = measure(*SCRAPEWATCH, "scrape", "--now", f"{today}T04:00Z", folder=project)
    with closing(sqlite3.connect(project / "data/scrapewatch.sqlite3")) as db:
        found = db.execute(
            "SELECT DISTINCT records, changes FROM checks WHERE run = (SELECT max(id) FROM runs)"
        )
        require(
            found.fetchall() == [(shop.size, changes)],
            "scrapewatch did not find the shop's items and changes",
        )
    return cost


def _scrapy(folder: Path, shop: Shop, url: str) -> Cost:
    items = folder / "items.jsonl"
    settings = ["-L", "WARNING", "-s", "ROBOTSTXT_OBEY=1", "-s", "TELNETCONSOLE_ENABLED=0"]
    cost = measure(
        peer("scrapy"),
        "runspider",
        HERE / "spider.py",
        "-a",
        f"url={url}",
        "-O",
        items,
        *settings,
        folder=folder,
    )
    require(items.read_text().count("\n") == shop.size, "Scrapy did not find the shop's items")
    return cost

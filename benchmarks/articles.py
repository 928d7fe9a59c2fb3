"""Many small sources: a later night beside urlwatch, a run with nothing due, and the Python API."""

import json
import random
import secrets
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import partial
from pathlib import Path

from benchmarks.measuring import SCRAPEWATCH, Cost, Figure, measure, medians, peer, ratio, require
from benchmarks.shop import WORDS, serving

_ARTICLES, _HOSTS, _EDITS = 200, 20, 4
_BY_API = """
import sys
from datetime import datetime
from scrapewatch.api import open_project
print(sum(len(result.changes) for result in open_project().scrape(now=datetime.fromisoformat(sys.argv[1]))))
"""


@dataclass
class Library:
    """Articles of about 90 KB, of which a few are edited each night. Every reply has a new token."""

    night: int = 0
    urls: list[str] = field(default_factory=list)

    @property
    def now(self) -> str:
        return f"{date(2026, 3, 1) + timedelta(self.night)}T04:00Z"

    def page(self, number: int) -> bytes:
        chance, token = random.Random(number), secrets.token_hex(16)
        edits = (self.night * _EDITS + _ARTICLES - number) // _ARTICLES
        text = "".join(
            f"<p>The {' '.join(chance.choices(WORDS, k=60))}, as was said.</p>\n" for _ in range(30)
        )
        links = "".join(f'<li class="entry"><a href="/topics/{n}">Topic {n}</a></li>\n' for n in range(500))
        state = json.dumps({"token": token, "words": chance.choices(WORDS, k=5000)})
        return f"""<!doctype html><html lang="en"><head><title>Article {number}</title>
<meta name="csrf-token" content="{token}"><script nonce="{token}">window.state = {state}</script></head>
<body><nav><ul>{links}</ul></nav><main><h1>Article {number}</h1>{text}
<p>This article has been revised {edits} times since it was first published.</p></main>
<footer>All rights reserved</footer></body></html>""".encode()


def articles(folder: Path) -> Iterator[Figure]:
    with _library(folder) as library:
        (folder / "jobs.yaml").write_text(
            "---\n".join(f"url: {url}\nfilter: [css: main, html2text]\n" for url in library.urls)
        )
        _scrape(folder, library)
        _urlwatch(folder, library)
        ours, theirs = medians(
            partial(_next_night, folder, library), partial(_urlwatch, folder, library), times=5
        )
    yield Figure("urlwatch on 200 articles of 90 KB, 4 of them edited", str(theirs))
    yield ratio("`scrape` of the same, as 200 sources", ours, theirs, "urlwatch", 0.2)
    share = ours.megabytes / theirs.megabytes
    yield Figure("Its memory", f"{share:.2f}× urlwatch's", "1×", share <= 1)


def routine(folder: Path) -> Iterator[Figure]:
    with _library(folder) as library:
        _scrape(folder, library)
        for _ in range(29):
            _next_night(folder, library)
        command, api = medians(partial(_next_night, folder, library), partial(_next_by_api, folder, library))
        measure(*SCRAPEWATCH, "render", folder=folder)
        idle = [
            partial(measure, *SCRAPEWATCH, job, "--now", library.now, folder=folder)
            for job in ("scrape", "build")
        ]
        scrape, build = medians(*idle)
    yield ratio("The API's `scrape()` of 200 sources with 30 nights", api, command, "the command", 1.1)
    yield ratio("`build` of the same with nothing due", build, scrape, "`scrape` with nothing due", 1.5)


@contextmanager
def _library(folder: Path) -> Iterator[Library]:
    library = Library()
    (folder / "scrapers").mkdir()
    with ExitStack() as stack:
        hosts = [stack.enter_context(serving(library.page)) for _ in range(_HOSTS)]
        for number in range(1, _ARTICLES + 1):
            library.urls.append(url := f"{hosts[number % _HOSTS]}?page={number}")
            (folder / f"scrapers/article-{number}.toml").write_text(
                f'url = "{url}"\nformat = "text"\nevery = "1d"\n'
            )
        yield library


def _scrape(folder: Path, library: Library) -> Cost:
    return measure(*SCRAPEWATCH, "scrape", "--now", library.now, folder=folder)


def _next_night(folder: Path, library: Library) -> Cost:
    library.night += 1
    cost = _scrape(folder, library)
    with closing(sqlite3.connect(folder / "data/scrapewatch.sqlite3")) as db:
        found = db.execute(
            "SELECT sum(records), sum(changes) FROM run_log WHERE run = ?", [library.night + 1]
        )
        require(found.fetchone() == (_ARTICLES, _EDITS), "scrapewatch did not find the edits")
    return cost


def _next_by_api(folder: Path, library: Library) -> Cost:
    library.night += 1
    cost = measure(sys.executable, "-c", _BY_API, library.now, folder=folder)
    require(int(cost.output) == _EDITS, "the API did not give the edits")
    return cost


def _urlwatch(folder: Path, library: Library) -> Cost:
    files = ["--urls", "jobs.yaml", "--config", "urlwatch.yaml", "--cache", "cache.db", "--hooks", "hooks.py"]
    cost = measure(peer("urlwatch"), *files, folder=folder)
    require(
        not library.night or cost.output.count("+This article") == _EDITS, "urlwatch did not find the edits"
    )
    return cost

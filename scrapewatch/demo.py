"""A month of the demo store and its rivals, through the real pipeline, in a project folder of its own."""

import shutil
from collections.abc import Callable
from datetime import datetime, timedelta
from pathlib import Path

from scrapewatch import demo_store, nightly
from scrapewatch.model.errors import SettingsError
from scrapewatch.model.urls import DEMO_RIVAL, DEMO_STOREFRONTS
from scrapewatch.project import Project
from scrapewatch.project.folder import SETTINGS_FILE
from scrapewatch.project.starter import bundled_sources, write_new_files

FOLDER = "scrapewatch-demo"
NIGHTS = 30
_MARKER = ".scrapewatch-demo"
_SETTINGS = """\
title = "The demo store, watched"

[[compare]]
name     = "kitchen"
sources  = ["demo", "demo-rival", "demo-abroad"]
mine     = "demo"
rates    = "demo-rates"
shipping = { demo = { cost = 3.95, free_from = 50 }, demo-rival = { cost = 4.95, free_from = 60 } }
"""
_UNDERCUT_RULE = """
[[alerts]]
when = "undercut"
by   = "10%"
"""


def make_project(parent: Path) -> Project:
    """Starts afresh each time, but only ever empties a folder that it made itself."""
    root = parent / FOLDER
    if (root / _MARKER).exists():
        for made in ("data", "public", "scrapers"):
            shutil.rmtree(root / made, ignore_errors=True)
        (root / SETTINGS_FILE).unlink(missing_ok=True)
    elif root.exists():
        raise SettingsError(f"{root} exists and is not the demo's; move it away, or choose a place with -C")
    bundled = bundled_sources()
    sources = {
        "scrapers/demo.toml": bundled["scrapers/demo.toml"] + _UNDERCUT_RULE,
        "scrapers/demo-abroad.toml": bundled["scrapers/_demo-abroad.toml"],
        "scrapers/demo-rates.toml": _with_made_up_rates(bundled["scrapers/_ecb-rates.toml"]),
        "scrapers/demo-news.toml": bundled["scrapers/_demo-news.toml"],
        "scrapers/demo-rival.toml": bundled["scrapers/_demo-rival.toml"],
        "scrapers/demo-scroll.toml": bundled["scrapers/demo-scroll.toml"],
        "scrapers/demo-terms.toml": bundled["scrapers/_demo-terms.toml"],
    }
    write_new_files(root, {_MARKER: "", SETTINGS_FILE: _SETTINGS} | sources)
    return Project.open(root)


def _with_made_up_rates(recipe: str) -> str:
    settings = recipe[recipe.index("url ") :].replace("https://www.ecb.europa.eu", f"http://{DEMO_RIVAL}")
    return f'about  = "Made-up rates, in the form of the European Central Bank\'s daily file."\n{settings}'


def run_month(project: Project, last_night: datetime, on_night: Callable[[int], None]) -> nightly.Night:
    """Starting a browser takes seconds, so it runs on the last night only."""
    sources = project.sources()
    by_http = [source for source in sources if source.door == "http"]
    for number in range(1, NIGHTS):
        on_night(number)
        nightly.scrape(project, by_http, last_night - timedelta(days=NIGHTS - number))
    on_night(NIGHTS)
    with demo_store.serving(last_night.date(), DEMO_STOREFRONTS[DEMO_RIVAL]) as rival:
        # One page shows wrong prices, so that the front page has a doubt to show.
        rival.noise = demo_store.FAULTS["placeholder prices"]
        return nightly.scrape(project, sources, last_night, local_ports={DEMO_RIVAL: rival.port})

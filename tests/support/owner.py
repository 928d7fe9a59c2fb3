"""Somebody whose nights run on the stand-in for GitHub."""

import json
import shutil
from contextlib import contextmanager

from support.github import TOKEN, files_in, github_stand_in, zipped
from support.projects import ScratchProject
from support.runner import Runner
from support.site import html

from scrapewatch.history.lineage import parse_manifest
from scrapewatch.project.starter import starter_files, write_new_files
from scrapewatch.restore import back_up

SCRAPE, TESTS = "Scrape", "Run the tests and the live checks"
SETTINGS = """
usage_channel = "billing"
channels.chat.webhook = "{url}/chat"
channels.billing.webhook = "{url}/billing"
"""
SOURCE = """
url = "{url}/"
rows = "li"
key = ["sku"]
fields = {{ sku = "@id", price = {{ select = ".price", type = "price" }} }}
alerts = [{{ when = "down", by = "10%" }}]
"""


class Owner:
    """Has a repository made by `init`, which watches one shop."""

    def __init__(self, folder, github, site):
        self.folder, self.github, self.site = folder, github, site
        self.repository = ScratchProject(folder / "repository")
        self.repository.write("scrapewatch.toml", SETTINGS.format(url=site.url))
        self.repository.source(SOURCE.format(url=site.url))
        # The bundled sources would ask real sites.
        write_new_files(self.repository.root, starter_files(examples=False))
        self.runner = Runner(self.repository.root, github, folder)
        self.play = self.runner.play
        site.routes |= {"/chat": 204, "/billing": 204}
        self.shop()

    def shop(self, kettle=40, items=20, price_class="price"):
        prices = {"kettle": kettle} | {f"cup-{number}": 5 + number for number in range(1, items)}
        rows = (f'<li id="{sku}"><b class="{price_class}">£{price}</b></li>' for sku, price in prices.items())
        self.site.routes["/"] = html(f"<ul>{''.join(rows)}</ul>")

    def had_nights(self, *kettle_prices):
        """Leaves the artifacts and the site of earlier nights, sooner than playing them would."""
        earlier = ScratchProject(shutil.copytree(self.repository.root, self.folder / "earlier"))
        for price in kettle_prices:
            self.shop(price)
            earlier.run()
            copy = files_in(back_up(earlier.open(), self.folder / "copy").parent)
            self.github.add_artifact(zipped(copy))
            self.github.site = {f"data/{name}": data for name, data in copy.items()}
        self.site.asked.clear()
        return self.saved().lineage

    def play_until_saved(self, **inputs):
        return self.play(killed_before=TESTS, **inputs)

    def saved(self, name="scrapewatch-history"):
        return parse_manifest(self.github.unpacked(name)["manifest.json"])

    def published(self):
        return parse_manifest(self.github.site["data/manifest.json"])

    def page(self, name):
        return self.github.site[name].decode()

    def told(self, channel):
        return [json.loads(asked.body) for asked in self.site.asked if asked.target == f"/{channel}"]


@contextmanager
def owner_of_a_repository(folder, site):
    with github_stand_in() as github:
        yield Owner(folder, github, site)
    assert github.hosts_with_token <= {"api", "uploads"}
    assert not any(TOKEN.encode() in data for data in github.site.values())

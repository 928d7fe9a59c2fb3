"""Shops whose shelves a test can change between nights, in one comparison."""

import csv
import json

from selectolax.lexbor import LexborHTMLParser
from support.site import as_json

from scrapewatch.report import publish

SOURCE = """
url = "{url}/{name}"
format = "json"
rows = "items"
key = ["id"]
track = ["price", "in_stock"]
{more}
[fields]
id = "id"
name = "name"
price = {{ select = "price", type = "price" }}
in_stock = {{ select = "in_stock", type = "bool" }}
url = {{ select = "url", type = "url" }}
"""
KETTLE = "Fernwick Alder Kettle KT-170 1.7 l"


class Rivals:
    """Each shop starts with the kettle at £40, and enough goods of its own that one may come or go."""

    def __init__(self, site, scratch, rule="", names=("shop", "rival"), settings="", fields=""):
        self.site, self.scratch = site, scratch
        self.shelves = {name: {} for name in names}
        scratch.write(
            "scrapewatch.toml",
            f'[[compare]]\nname = "kitchen"\nsources = {json.dumps(names)}\nmine = "shop"\n{settings}',
        )
        for name in names:
            more = f"alerts = [{{ {rule} }}]" if rule and name == "shop" else ""
            scratch.source(SOURCE.format(url=site.url, name=name, more=more) + fields, name)
            self.put(name, "k", name=KETTLE)
            for number in range(9):
                self.put(name, f"own-{number}", name=f"{name}{'x' * number}")

    def put(self, shop, key, **values):
        usual = {"id": key, "price": "£40", "in_stock": True, "url": f"https://{shop}.example/{key}"}
        self.shelves[shop][key] = self.shelves[shop].get(key, usual) | values

    def night(self, *names, down=()):
        for name, shelf in self.shelves.items():
            self.site.routes[f"/{name}"] = 404 if name in down else as_json({"items": list(shelf.values())})
        return self.scratch.run(*names)

    def alerts(self):
        """The latest run's reasons."""
        query = "SELECT reason FROM alerts WHERE run = (SELECT max(id) FROM runs)"
        return [reason for (reason,) in self.scratch.sql(query)]

    def publish(self):
        return publish(self.scratch.open()).parent / "compare" / "kitchen"

    def shown(self, selector, page="index.html"):
        document = LexborHTMLParser((self.publish() / page).read_text("utf-8"))
        return [" ".join(node.text(separator=" ").split()) for node in document.css(selector)]

    def cells(self):
        return self.shown(".compared td.number")

    def table(self):
        return list(csv.DictReader((self.publish() / "prices.csv").read_text("utf-8-sig").splitlines()))

    def pairs(self, file="matches.json"):
        entries = json.loads((self.publish() / file).read_text("utf-8"))
        return [[offer["key"]["id"] for offer in entry["offers"]] for entry in entries]

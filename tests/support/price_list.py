"""A shop of one page whose prices a test sets night by night, and the source that watches it."""

from support.site import html

SOURCE = """
rows = "li"
key = ["sku"]
track = ["price"]
retries = 0

[fields]
sku = "@id"
name = "a"
url = { select = "a@href", type = "url" }
price = { select = "b", type = "price" }
in_stock = { select = "i", type = "bool", pattern = "In stock" }
"""


class PriceList:
    def __init__(self, site, scratch):
        self.site = site
        self.scratch = scratch

    def rules(self, *rules):
        alerts = "".join(f"\n[[alerts]]\n{rule}\n" for rule in rules)
        self.scratch.source(f'url = "{self.site.url}/"{SOURCE}{alerts}')

    def night(self, **prices):
        """A price is in euros unless it starts with `$`, and `"80 out"` is sold out. Returns the alerts."""
        self.site.routes["/"] = html("".join(_row(sku, str(price)) for sku, price in prices.items()))
        self.last = self.scratch.run()
        return self.alerts()

    def outage(self):
        self.site.routes["/"] = 503
        self.last = self.scratch.run()
        return self.alerts()

    def alerts(self):
        query = "SELECT label, reason FROM alert_log WHERE run = (SELECT max(id) FROM runs) ORDER BY position"
        return [f"{label}: {reason}" for label, reason in self.scratch.sql(query)]


def _row(sku, offer):
    price, _, out = offer.partition(" ")
    shown = price if price.startswith("$") else f"€{price}"
    return f'<li id="{sku}"><a href="/{sku}">{sku}</a><b>{shown}</b><i>{"Sold out" if out else "In stock"}</i></li>'

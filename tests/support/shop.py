"""A paged catalogue on the scripted site, and a source that reads it."""

from html import escape

from support.site import html

SOURCE = """\
url = "{url}"
rows = "li.item"
key = ["sku"]
{settings}
[fields]
sku = "@data-sku"
name = ".name"
price = {{ select = ".price", type = "price" }}
in_stock = {{ select = ".stock", type = "bool", pattern = "In stock" }}
{fields}
[pages]
{pages}
{tables}
"""


def item(sku, price="£10.00", stock="In stock", name=None):
    return {"sku": sku, "name": name or f"Item {sku}", "price": price, "stock": stock}


def card(item):
    spans = "".join(
        f'<span class="{name}">{escape(str(value))}</span>'
        for name, value in item.items()
        if name != "sku" and value is not None
    )
    return f'<li class="item" data-sku="{item["sku"]}"><a href="/item/{item["sku"]}">More</a>{spans}</li>'


def listing(items, next=None, extra=""):
    link = f'<a class="next" href="{next}">Next</a>' if next else ""
    return html(f"<ul>{''.join(map(card, items))}</ul>{link}{extra}")


class Shop:
    """Answers `/?page=N` from `items`. A route in the site for one page's whole address overrides it."""

    def __init__(self, site, scratch, size=50, per_page=10):
        self.site = site
        self.scratch = scratch
        self.per_page = per_page
        self.items = {f"{number:03}": item(f"{number:03}") for number in range(1, size + 1)}
        site.routes["/"] = lambda asked: self.page(int(asked.query.get("page", 1)))
        self.define()

    def define(self, settings="", fields="", pages='next = "a.next"', tables="", path="/?page=1"):
        url = self.site.url + path
        self.scratch.source(
            SOURCE.format(url=url, settings=settings, fields=fields, pages=pages, tables=tables)
        )

    def rows(self, number):
        return list(self.items.values())[(number - 1) * self.per_page : number * self.per_page]

    def page(self, number):
        following = f"/?page={number + 1}" if self.rows(number + 1) else None
        return listing(self.rows(number), following, f'<p class="total">{len(self.items)} items</p>')

    def answer(self, number, answer):
        self.site.routes[f"/?page={number}"] = answer

    def mend(self):
        for target in [target for target in self.site.routes if "?" in target]:
            del self.site.routes[target]

    def remove(self, *numbers):
        for number in numbers:
            del self.items[f"{number:03}"]

"""Sites that never lie, but move in the ways that a fault does. No source of theirs has an `[expect]`."""

from decimal import Decimal
from itertools import count, cycle

from .site import Reply, html, redirect

LIST_SOURCE = """\
url = "{url}/"
rows = "li"
key = "id"
pages.next = "a.next"
[fields]
id = "@id"
name = "h2"
"""
FIELDS = {
    "price": 'price = { select = "b", type = "price" }\n',
    "in_stock": 'in_stock = { select = "i", type = "bool", pattern = "In stock" }\n',
}


def framed(content):
    menu = '<nav><a href="/about">About</a> <a href="/contact">Contact</a></nav>'
    return html(f"{menu}<main><h1>Harbour Town</h1>{content}</main>", "<title>Today | Harbour Town</title>")


class HonestList:
    """`story` yields each night's items, by id."""

    fields = ()
    per_page = 50

    def __init__(self, chance):
        self.chance, self.nights = chance, []
        self._story = self.story()

    def next_night(self):
        self.nights.append(next(self._story))

    def serve(self, server):
        """Returns the source that reads it."""
        server.routes["/"] = lambda asked: self.page(int(asked.query.get("from", 0)))
        return LIST_SOURCE.format(url=server.url) + "".join(FIELDS[name] for name in self.fields)

    def page(self, first):
        items, last = list(self.nights[-1].items()), first + self.per_page
        rows = "".join(self.row(*each) for each in items[first:last])
        more = f'<a class="next" href="/?from={last}">More</a>' if items[last:] else ""
        return framed(f"<ul>{rows}</ul>{more}" if rows else "<p>There are none at present.</p>")

    def row(self, key, item):
        price = f"<b>£{item['price']}</b>" if item.get("price") else ""
        stock = {True: "<i>In stock</i>", False: "<i>Sold out</i>", None: ""}[item.get("in_stock")]
        return f'<li id="{key}"><h2>Entry {key}</h2>{price}{stock}</li>'


class Fares(HonestList):
    """Every fare moves each night, and once a month all drop to one price for four days."""

    fields = ("price",)

    def story(self):
        for night in count():
            is_offer = 8 <= night % 30 < 12
            fares = (29 if is_offer else 60 + 7 * n + self.chance.randrange(20) for n in range(16))
            yield {f"f{n}": {"price": fare} for n, fare in enumerate(fares)}


class Lettings(HonestList):
    """Over four pages. New flats trickle in, and about two in five are let together every three weeks."""

    per_page = 10

    def story(self):
        flats, numbers = list(range(36)), count(36)
        for night in count():
            if night % 21 == 6:
                flats = [flat for flat in flats if self.chance.random() > 0.4]
            flats += [next(numbers) for _ in range(self.chance.randrange(2 + (len(flats) < 30)))]
            yield {f"l{flat}": {} for flat in reversed(flats)}


class Headlines(HonestList):
    """Two pages, nearly all new each day."""

    per_page = 8

    def story(self):
        newest = 16
        while True:
            yield {f"h{n}": {} for n in range(newest, newest - 16, -1)}
            newest += self.chance.randrange(13, 20)


class Chart(HonestList):
    """A top ten of eighteen, whose entries leave and come back."""

    fields = ("price",)

    def story(self):
        while True:
            ranked = sorted(range(18), key=lambda n: n + self.chance.gauss(0, 6))
            yield {f"c{n}": {"price": 10 + n - (self.chance.random() < 0.1)} for n in ranked[:10]}


class Bakery(HonestList):
    """Everything is sold out for three days in ten, and what is sold out shows no price."""

    fields = ("price", "in_stock")

    def story(self):
        for night in count():
            is_open = night % 10 < 7
            yield {f"b{n}": {"price": 3 + n if is_open else None, "in_stock": is_open} for n in range(10)}


class Tenders(HonestList):
    """A round of up to nine, and then none at all."""

    def story(self):
        for turn in count():
            yield from [{f"t{turn}-{n}": {} for n in range(self.chance.randrange(2, 10))}] * 4
            yield from [{}] * self.chance.randrange(3, 6)


class PennyAuction(HonestList):
    """All lots start again at £1 each week, and are bid up fast."""

    fields = ("price",)

    def story(self):
        while True:
            bids = [1] * 14
            for _ in range(7):
                yield {f"a{n}": {"price": bid} for n, bid in enumerate(bids)}
                bids = [bid + self.chance.randrange(2, 30) for bid in bids]


class Market(HonestList):
    """Each day's prices are in a file of their own, behind one address."""

    def story(self):
        cents = [self.chance.randrange(2000, 9000) for _ in range(15)]
        while True:
            yield {f"m{n}": {"price": Decimal(each) / 100} for n, each in enumerate(cents)}
            cents = [max(100, each + self.chance.randrange(-60, 61)) for each in cents]

    def serve(self, server):
        def todays_file(_asked):
            lines = "".join(f"{key},{item['price']}\n" for key, item in self.nights[-1].items())
            return Reply(f"id,price\n{lines}", headers={"Content-Type": "text/csv"})

        def latest(_asked):
            server.routes[path := f"/{self.chance.getrandbits(32):x}.csv"] = todays_file
            return redirect(path)

        server.routes["/"] = latest
        fields = 'fields.id = "id"\nfields.price = { select = "price", type = "price" }'
        return f'url = "{server.url}/"\nformat = "csv"\nkey = "id"\n{fields}'


class RoadReport(HonestList):
    """A short text whose news often sounds like an error notice."""

    REPORTS = (
        "The pass is open to all traffic. Expect slush above the tree line in the early hours.",
        "Shut for maintenance from Monday, with a diversion through the valley.",
        "Chains are required. Lorries must wait at the lower gate until a plough has been through.",
        "Something went wrong with the tunnel's lights, so convoys run each hour.",
    )

    def story(self):
        for report in cycle(self.REPORTS):
            yield from [{"page": {"text": f"Harbour Town\n{report}"}}] * self.chance.randrange(3, 6)

    def serve(self, server):
        server.routes["/"] = lambda _: framed(f"<p>{self.nights[-1]['page']['text'].splitlines()[1]}</p>")
        return f'url = "{server.url}/"\nformat = "text"'


HONEST_SITES = {
    kind.__name__.lower(): kind
    for kind in (Fares, Lettings, Headlines, Chart, Bakery, Tenders, PennyAuction, Market, RoadReport)
}

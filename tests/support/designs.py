"""One small catalogue in many designs, as shops write them."""

from dataclasses import dataclass, replace
from decimal import Decimal

from support.site import html


@dataclass(frozen=True)
class Good:
    sku: str
    name: str
    price: Decimal
    in_stock: bool = True
    was: Decimal | None = None

    @property
    def link(self):
        return f"/p/{self.sku}/{self.name.lower().replace(' ', '-')}"

    @property
    def stock(self):
        return "In stock" if self.in_stock else "Sold out"

    def on_sale(self):
        return replace(self, price=self.price - 5, was=self.price)


_THINGS = ("Kettle", "Teapot", "Toaster", "Grinder", "Skillet", "Ladle", "Whisk", "Colander", "Grater")
GOODS = [
    Good(f"K{7001 + 37 * number}", f"{finish} {thing}", Decimal("14.95") + number * 17 % 60, number % 5 != 3)
    for number, (finish, thing) in enumerate((f, t) for t in _THINGS for f in ("Copper", "Enamel"))
]
_MENU = "".join(
    f'<li class="item"><a href="/c/{word}">{word}</a></li>' for word in (*_THINGS, "Sale", "Gifts")
)
_FOOTER = "".join(
    f'<div class="column"><h4>{word}</h4><p>All about our {word.lower()}, in plain words.</p>'
    f'<a href="/{word}">Read on about {word}</a></div>'
    for word in ("Delivery", "Returns", "Warranty", "Payment")
)


def framed(content):
    top = f'<header><p>Free delivery over €50</p><nav><ul class="menu">{_MENU}</ul></nav></header>'
    return html(f"{top}<main>{content}</main><footer>{_FOOTER}</footer>", "<title>Kitchen things</title>")


def each(goods, row):
    return "".join(map(row, goods))


def was(good, template):
    return template.format(good.was) if good.was else ""


def cards(goods, onward):
    rows = each(
        goods,
        lambda g: (
            f"""<li class="product" data-sku="{g.sku}"><h2><a href="{g.link}">{g.name}</a></h2>
        <p>{was(g, "<s class=was>€{}</s>")} <span class="price">€{g.price}</span></p>
        <p class="stock">{g.stock}</p></li>"""
        ),
    )
    return f"<ul>{rows}</ul>" + onward('<a class="next" href="{}">Next</a>')


def renamed(goods, onward):
    rows = each(
        goods,
        lambda g: (
            f"""<article class="tile" data-article="{g.sku}">
        <a href="{g.link}"><img src="/{g.sku}.jpg" alt="{g.name}"></a>
        <a class="tile__title" href="{g.link}">{g.name}</a> {was(g, "<span class=tile__old>€{}</span>")}
        <span class="tile__amount">€{g.price}</span> <em class="tile__delivery">{g.stock}</em></article>"""
        ),
    )
    return f"<section>{rows}</section>" + onward('<a rel="next" href="{}">More kitchen things</a>')


def wrapped(goods, onward):
    def card(g):
        return f"""<div class="col-md-4"><div class="card" data-sku="{g.sku}"><div class="card-body">
        <h3 class="card-title"><a href="{g.link}"><span>{g.name}</span></a></h3>
        <div class="pricing"><div class="now">€{g.price}</div>{was(g, "<del>€{}</del>")}</div>
        <div class="status"><span class="badge">{g.stock}</span></div></div></div></div>"""

    rows = "".join(
        f'<div class="row">{each(goods[at : at + 3], card)}</div>' for at in range(0, len(goods), 3)
    )
    return rows + onward('<ul class="pagination"><li><a aria-label="Next" href="{}">›</a></li></ul>')


def table(goods, onward):
    rows = each(
        goods,
        lambda g: (
            f"""<tr><td>{g.sku}</td><td><a href="{g.link}">{g.name}</a></td>
        <td>€{g.price + 20}</td><td>€{g.price}</td><td>{g.stock}</td></tr>"""
        ),
    )
    head = "<tr><th>SKU</th><th>Product</th><th>RRP</th><th>Our price</th><th>Availability</th></tr>"
    return f"<table>{head}{rows}</table>" + onward('<p><a href="{}">Next page</a></p>')


def utility_classes(goods, onward):
    rows = each(
        goods,
        lambda g: (
            f"""<div class="flex flex-col rounded-lg p-4 md:p-6 hover:shadow">
        <a class="text-lg font-bold" href="{g.link}">{g.name}</a>
        <div class="mt-2 flex gap-2">{was(g, '<span class="line-through text-sm">€{}</span>')}
        <span class="text-xl font-semibold">€{g.price}</span></div>
        <span class="text-xs text-{"green" if g.in_stock else "red"}-600">
        {"Available now" if g.in_stock else "Out of stock"}</span><button class="px-4">Add</button></div>"""
        ),
    )
    return f'<div class="grid grid-cols-3 gap-4">{rows}</div>' + onward(
        '<a class="px-4" href="{}">Next →</a>'
    )


def css_modules(goods, onward):
    rows = each(
        goods,
        lambda g: (
            f"""<a class="Card_root__x8Kq2" href="{g.link}?from=list&amp;rank={goods.index(g)}">
        <p class="Card_name__3fGh1">{g.name}</p><p class="Card_code__a91Bc">Ref. {g.sku}</p>
        <p class="Card_price__Zz0Pq"><span>€{int(g.price)}</span><sup>{str(g.price)[-2:]}</sup></p>
        {"" if g.in_stock else '<p class="Card_flag__77aBc">Sold out</p>'}</a>"""
        ),
    )
    return f'<div class="Grid_root__9dK2s">{rows}</div>' + onward('<a href="{}">Load more</a>')


def german(goods, onward):
    rows = each(
        goods,
        lambda g: (
            f"""<li class="artikel post-{g.sku[1:]} {"instock" if g.in_stock else "outofstock"}">
        <a href="{g.link}"><h2 class="titel">{g.name}</h2><span class="preis">
        {was(g, "<del><bdi>{} €</bdi></del>").replace(".", ",")} <bdi>{str(g.price).replace(".", ",")} €</bdi>
        </span></a><p class="lager">{"Sofort lieferbar" if g.in_stock else "Nicht lieferbar"}</p></li>"""
        ),
    )
    return f"<ul>{rows}</ul>" + onward('<a href="{}">Weiter</a>')


def serve(site, design, goods=GOODS, size=9):
    """At `/`, and from the second page on at `/?page=N`."""
    pages = [goods[at : at + size] for at in range(0, len(goods), size)]
    for number, shown in enumerate(pages, 1):
        link = f"/?page={number + 1}" * (number < len(pages))
        content = design(shown, lambda template, link=link: template.format(link) if link else "")
        site.routes["/" if number == 1 else f"/?page={number}"] = framed(f"<h1>Kitchen things</h1>{content}")


def product_page(good, price_class="price", code='<dl><dt>EAN</dt><dd class="ean">{}</dd></dl>'):
    others = cards([each for each in GOODS if each.sku != good.sku][:6], lambda _: "")
    return framed(
        f"""<div class="product-main"><h1>{good.name}</h1><p class="{price_class}">€{good.price}</p>
        <p class="availability">{good.stock}</p><button>Add to basket</button>{code.format(f"400{good.sku[1:]}")}
        </div><section><h2>You may also like</h2>{others}</section>"""
    )

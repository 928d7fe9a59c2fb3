"""The shop's HTML."""

import json
from collections.abc import Iterable, Mapping
from datetime import date
from decimal import Decimal
from html import escape

from .feeds import Post, Review, summary
from .goods import Storefront
from .pictures import picture
from .rule import CURRENCY, StoreProduct, Variant
from .store import PASSWORD, USERNAME, Store
from .web import Paging


def layout(store: Store, title: str, content: str, head: str = "") -> str:
    shop = store.storefront
    return f"""<!doctype html>
<html lang="en-GB" class="{shop.id}">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{escape(title)} | {escape(shop.name)}</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="/static/store.css">
{head}
</head>
<body>
<header>
<a class="logo" href="/">{escape(shop.name)}</a>
<nav aria-label="Shop"><a href="/">Catalogue</a> <a href="/scroll">Browse all</a> <a href="/more">Shelves</a>
<a href="/delivery">Local delivery</a> <a href="/news">News</a>
<a href="/reviews">Reviews</a> <a href="/members">Members</a></nav>
</header>
<main>
{content}
</main>
<footer><p>{escape(shop.name)} is a made-up shop. Its prices follow from the date.
<a href="/terms">Terms of sale</a></p></footer>
</body>
</html>
"""


def heading(shop: Storefront, title: str, total: int) -> str:
    return (
        f'<div class="intro"><h1>{title}</h1><p>{escape(shop.tagline)}</p>'
        f'<p class="total">{total} products</p></div>'
    )


def pounds(price: Decimal) -> str:
    return f"£{price:,.2f}"


def _availability(item: StoreProduct | Variant) -> str:
    return "In stock" if item.in_stock else "Sold out"


def _stock_line(item: StoreProduct | Variant) -> str:
    return f'<p class="stock" data-stock="{item.stock}">{_availability(item)}</p>'


def _was(product: StoreProduct) -> str:
    reduced = product.was and product.was > product.price
    return f' <s class="was">{pounds(product.was)}</s>' if product.was and reduced else ""


def card(product: StoreProduct, extra: str = "") -> str:
    return f"""<li class="product" data-sku="{product.sku}">{picture(product)}
<p class="brand">{product.brand}</p>
<h2><a href="{product.path}">{product.title}</a></h2>
<p class="prices"><span class="price">{pounds(product.price)}</span>{_was(product)}</p>
{_stock_line(product)}{extra}</li>
"""


def member_card(product: StoreProduct) -> str:
    price = f'<span class="member-price">{pounds(product.member_price)}</span>'
    return card(product, f'<p class="members">Members pay {price}</p>')


def grid(cards: Iterable[str]) -> str:
    return f'<ul id="products">\n{"".join(cards)}</ul>'


def pager(paging: Paging, link: str) -> str:
    """`link` lacks only the page's number."""
    before = f'<a rel="prev" href="{link}{paging.number - 1}">Previous</a>' if paging.number > 1 else ""
    after = f'<a class="next" rel="next" href="{link}{paging.number + 1}">Next</a>'
    return (
        f'<nav class="pager" aria-label="Pages">{before}<span>Page {paging.number} of {paging.last}</span>'
        f"{after if paging.number < paging.last else ''}</nav>"
    )


def growing_list(cards: Iterable[str], control: str) -> str:
    """A list that the script makes longer, when `control` is pressed or comes into view."""
    return (
        f'<ul id="products" data-done="false">{"".join(cards)}</ul>'
        f'<p id="more"><span role="status"></span>{control}</p><script src="/static/more.js"></script>'
    )


LOAD_MORE = '<button id="load-more" type="button">Load more</button>'
SIGN_OUT = '<form class="aside" method="post" action="/logout"><button type="submit">Sign out</button></form>'


def postcode_form(error: str = "") -> str:
    return f"""<form method="post" action="/delivery"><h1>Local delivery</h1>{_problem(error)}
<label>Your postcode <input id="postcode" name="postcode" autocomplete="postal-code" required></label>
<button id="check" type="submit">Show what we deliver</button></form>"""


def delivery_note(district: str) -> str:
    return (
        f'<p class="aside">Delivering to <b id="district">{escape(district)}</b>. '
        '<a href="/delivery?change=1">Change</a></p>'
    )


def _problem(error: str) -> str:
    return f'<p class="error" role="alert">{error}</p>' if error else ""


def product_details(product: StoreProduct, shown: StoreProduct | Variant) -> str:
    was = _was(product) if shown.sku == product.sku else ""
    return f"""<article class="details" data-sku="{shown.sku}">{picture(product)}
<div><p class="brand">{product.brand}</p>
<h1>{product.name}</h1>
<p class="prices"><span class="price">{pounds(shown.price)}</span>{was}</p>
{_stock_line(shown)}{_picker(product, shown)}
<p class="description">Made in small batches by {product.brand}, to be used daily and handed on.</p>
<dl><dt>SKU</dt><dd class="sku">{shown.sku}</dd><dt>GTIN</dt><dd class="gtin">{shown.gtin}</dd>
<dt>Model</dt><dd class="model">{product.model}</dd></dl></div></article>"""


def _picker(product: StoreProduct, shown: StoreProduct | Variant) -> str:
    options = "".join(
        f'<option value="{variant.sku}" data-price="{pounds(variant.price)}" data-stock="{variant.stock}" '
        f'data-gtin="{variant.gtin}"{" selected" * (variant.sku == shown.sku)}>{variant.name}</option>'
        for variant in product.variants
    )
    picker = f'<p><label for="variant">Size</label> <select id="variant">{options}</select></p>'
    return f'{picker}<script src="/static/variants.js" defer></script>' if options else ""


def structured_data(product: StoreProduct, shown: StoreProduct | Variant, origin: str) -> str:
    url = origin + product.path
    offers = [_offer(variant, f"{url}?variant={variant.sku}") for variant in product.variants]
    document = {
        "@context": "https://schema.org",
        "@type": "Product",
        "name": product.name,
        "sku": shown.sku,
        "gtin13": shown.gtin,
        "brand": {"@type": "Brand", "name": product.brand},
        "model": product.model,
        "url": url,
        "offers": offers or _offer(product, url),
    }
    text = json.dumps(document).replace("<", "\\u003c")
    return f'<script type="application/ld+json">{text}</script>'


def _offer(item: StoreProduct | Variant, url: str) -> dict[str, str]:
    return {
        "@type": "Offer",
        "sku": item.sku,
        "gtin13": item.gtin,
        "url": url,
        "price": str(item.price),
        "priceCurrency": CURRENCY,
        "availability": f"https://schema.org/{'InStock' if item.in_stock else 'OutOfStock'}",
    }


def post(entry: Post) -> str:
    return (
        f'<article class="post{" pinned" * entry.pinned}" data-id="{entry.id}"><h2>{entry.title}</h2>'
        f'<time datetime="{entry.day}">{entry.day}</time></article>\n'
    )


def review(entry: Review) -> str:
    return (
        f'<article class="review" data-stars="{entry.stars}"><h2>{entry.product}</h2>'
        f'<p class="text">{entry.text}</p><span class="author">{entry.author}</span> '
        f'<time datetime="{entry.day}">{entry.day}</time></article>\n'
    )


def login_form(token: str, error: str = "") -> str:
    return f"""<form id="login" method="post" action="/login"><h1>Sign in</h1>{_problem(error)}
<p>This shop is made up: sign in as <code>{USERNAME}</code> with <code>{PASSWORD}</code>.</p>
<input type="hidden" name="token" value="{token}">
<label>Username <input name="username" autocomplete="username" required></label>
<label>Password <input name="password" type="password" autocomplete="current-password" required></label>
<button type="submit">Sign in</button></form>"""


def terms_of_sale(clauses: Mapping[str, str], day: date) -> str:
    sections = "".join(f"<h2>{title}</h2>\n<p>{text}</p>\n" for title, text in clauses.items())
    return f"<h1>Terms of sale</h1>\n{sections}<p>Printed on {day}.</p>"


def rss(store: Store, entries: Iterable[Post], origin: str) -> str:
    items = "".join(
        f'<item><guid isPermaLink="false">{entry.id}</guid><title>{escape(entry.title)}</title>'
        f"<link>{escape(origin)}/news</link><pubDate>{entry.day:%a, %d %b %Y} 00:00:00 GMT</pubDate>"
        f"<description>{summary(entry, store.day)}</description></item>\n"
        for entry in entries
    )
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n<rss version="2.0"><channel>'
        f"<title>News from {escape(store.storefront.name)}</title><link>{escape(origin)}/news</link>"
        f"<description>The latest posts</description>\n{items}</channel></rss>\n"
    )


def sitemap(urls: Iterable[str]) -> str:
    entries = "".join(f"<url><loc>{escape(url)}</loc></url>\n" for url in urls)
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">\n{entries}</urlset>\n'
    )

"""Small product pages, written for the tests."""

import json

URL = "https://shop.example/products/copper-kettle"
BUY = "<button>Add to cart</button>"


def page(body="", head="", *, name="Copper Kettle", lang="en"):
    return (
        f'<html lang="{lang}"><head><title>{name} | The Shop</title>{head}</head><body>'
        '<header><a href="/">The Shop</a><p>Free shipping over $50</p><a href="/cart">Cart $0.00</a></header>'
        f"<main><h1>{name}</h1>{body}</main><footer>Gift cards from $10</footer></body></html>"
    )


def json_ld(*items):
    return "".join(f'<script type="application/ld+json">{json.dumps(item)}</script>' for item in items)


def product(offers, name="Copper Kettle", **more):
    return {"@context": "https://schema.org", "@type": "Product", "name": name, "offers": offers, **more}


def offer(price, availability="InStock", **more):
    stock = f"https://schema.org/{availability}"
    return {"@type": "Offer", "price": price, "priceCurrency": "USD", "availability": stock, **more}


def cards(wrapper="div"):
    card = (
        '<div><a href="/products/{0}">Mug number {0}</a><span class="price">${0}.50</span>' + BUY + "</div>"
    )
    return f"<{wrapper}>{''.join(map(card.format, [7, 8, 9]))}</{wrapper.split()[0]}>"

"""Small, plain pages of each kind. The saved pages are all large, and would teach nothing of these."""

from collections.abc import Iterator
from itertools import product
from random import Random

_WORDS = """alder birch canal dairy ember ferry grove harbour inlet jetty kiln lantern meadow nettle orchard pebble
quarry river saddle timber upland valley willow yarrow"""
_MENU = "".join(
    f'<li><a href="/{word}">{word}</a></li>' for word in ("Home", "Shop", "News", "About", "Contact")
)
_FRAMES = (
    "{}",
    f"<header><nav><ul>{_MENU}</ul></nav></header><main>{{}}</main><footer><p>All rights reserved.</p></footer>",
)
_TEXTS = (
    "<p>{sentence}</p>",
    "<p>{n}. {paragraph}</p>",
    "<h2>{name}</h2><p>{paragraph}</p>",
    '<section id="s{n}"><h2>{name}</h2><p>{paragraph}</p><p>{sentence}</p></section>',
    "<details><summary>{name}?</summary><p>{paragraph}</p></details>",
    "<h3>{name}</h3><ul><li>{sentence}</li><li>{other}</li></ul>",
)
_CARDS = (
    '<div class="item"><h3><a href="/p/{n}">{name}</a></h3><span class="price">£{price}</span></div>',
    '<div><a href="/p/{n}">{name}</a> <b>£{price}</b><p>In stock</p><button>Add to basket</button></div>',
)
_LISTS = (
    *(("{}", card) for card in _CARDS),
    ("{}", "<div><h3>{name}</h3><p>{sentence}</p><p>£{price}</p></div>"),
    ("{}", '<p><a href="/p/{n}">{name}</a> £{price}</p>'),
    (
        "{}",
        '<article><h2><a href="/{n}">{name}</a></h2><time>1 May 202{n}</time><p>{paragraph}</p></article>',
    ),
    ("{}", '<div class="review"><q>{sentence}</q><span class="author">{name}</span></div>'),
    ("{}", '<div class="job"><h2>{name}</h2><span class="place">{word} {n}</span></div>'),
    ("<ul>{}</ul>", '<li><a href="/{n}">{name}</a> <span>{word}</span></li>'),
    ("<dl>{}</dl>", '<dt><a href="/{n}">{name}</a></dt><dd>£{price}</dd>'),
    ("<table><tr><th>Name<th>Place<th>Level{}</table>", "<tr><td>{name}<td>{word}<td>{price}"),
    ("<table><tr><th>Code<th>Item<th>Price{}</table>", "<tr><td>K{n}<td>{name}<td>£{price}"),
    ("<table><tr><th>Name<th>Rate{}</table>", "<tr><td>{word}<td>{price}"),
)
_OFFERS = (
    '<p class="price">£{price}</p>',
    '<p class="price">£{price}</p><p>In stock</p><button>Add to basket</button><p>{paragraph}</p>',
    '<div itemscope itemtype="https://schema.org/Product"><p itemprop="price">£{price}</p></div>',
)
_SPECIFICATION = "<tr><th>{word} {n}<td>{price} cm"


def made_up_pages() -> Iterator[tuple[str, str]]:
    """Each page's kind and its HTML."""
    random = Random(1)

    def words(count: int) -> str:
        return " ".join(random.choices(_WORDS.split(), k=count)).capitalize()

    def filled(template: str, times: int = 1) -> str:
        return "".join(
            template.format(
                n=n,
                word=words(1),
                name=words(3),
                price=f"{random.uniform(5, 90):.2f}",
                sentence=words(random.randint(8, 18)) + ".",
                other=words(14) + ".",
                paragraph=words(random.randint(20, 45)) + ".",
            )
            for n in range(1, times + 1)
        )

    bodies = [("text", filled(part, times)) for part, times in product(_TEXTS, (1, 4, 12))]
    bodies += [("listing", box.format(filled(row, times))) for (box, row), times in product(_LISTS, (3, 12))]
    bodies += [
        *(("text", filled("<p>{name}</p>", times)) for times in (1, 3)),
        ("text", filled("<p>{name}</p><div>{word} {n}</div>")),
    ]
    bodies += [("listing", filled(card, 2)) for card in _CARDS]
    bodies += [("listing", filled(card, 4) + filled(part, 8)) for card, part in product(_CARDS, _TEXTS[::2])]
    bodies += [("listing", filled(_TEXTS[1], 2) + box.format(filled(row, 30))) for box, row in _LISTS]
    for times in (4, 12, 30):
        records = filled('{{"id": {n}, "title": "{name}", "price": {price}}},', times).rstrip(",")
        script = f'<script type="application/json" id="state">{{"results": [{records}]}}</script>'
        bodies += [("listing", script), ("listing", filled(_TEXTS[0]) + script)]
    bodies += [("text", filled(_TEXTS[2], 9) + box.format(filled(row, 4))) for box, row in _LISTS[6:]]
    for offer in _OFFERS:
        others = [f"<section><h2>More from us</h2>{filled(card, 6)}</section>" for card in _CARDS]
        extras = ("", f"<table>{filled(_SPECIFICATION, 8)}</table>", *others)
        bodies += [("product", filled(offer) + extra) for extra in extras]
    for (kind, body), frame in product(bodies, _FRAMES):
        title = words(2)
        yield kind, f"<title>{title}</title><body>{frame.format(f'<h1>{title}</h1>{body}')}</body>"

"""What an element's tag, classes and style suggest about the text inside it."""

import re
from collections.abc import Mapping
from functools import lru_cache

# Plain integers, since an enum's operators would double the time of a walk over the page.
HIDDEN, STRUCK, LINK, CONTROL, HEADING, CHROME, OTHERS, BREADCRUMB, BUY, CHOICE = (
    1 << bit for bit in range(10)
)
PRICE, CURRENT, FORMER, REGULAR, ASIDE, NET, NAME, STOCK, SKU = (1 << bit for bit in range(10, 19))

INHERITED = HIDDEN | STRUCK | LINK | CONTROL | HEADING | CHROME | OTHERS | BREADCRUMB | BUY | CHOICE
"""These hold for everything inside an element. The others speak only for text close to it."""

_BY_TAG = {
    **dict.fromkeys(["del", "s", "strike"], STRUCK),
    **dict.fromkeys(["header", "footer", "nav"], CHROME),
    **dict.fromkeys(["h1", "h2", "h3", "h4"], HEADING),
    **dict.fromkeys(["select", "label"], CHOICE),
    "button": CONTROL,
    "ins": CURRENT,
}
_BY_WORD = {
    PRICE: r"\w*price\w*|\w*preis|prix|precio|prezzo|preco|prijs|pris|cena|pret|fiyat|harga|prc|cost|amount|money|pricing",
    CURRENT: r"(?:current|final|sale|sales|special|now|new|our|actual|offer|deal|selling|promo|discounted|reduced)(?:price)?",
    FORMER: r"(?:old|was|rrp|msrp|mrp|uvp|before|previous|compare|original|strike\w*|crossed|barre|ancien|antes|through"
    r"|streich\w*|(?<!price )list(?= ?price)|retail(?= price))(?:price)?|priceold",
    REGULAR: r"regular|standard|normal|base",
    ASIDE: r"sav(?:e|ing|ings)|ship\w*|delivery|versand\w*|instal+ments?|monthly|financ\w+|credit|klarna|afterpay|affirm"
    r"|cuotas?|parcel\w*|per unit|ppu|grundpreis|warranty|insurance|coupon|bonus|points|loyalty|ecotaxe?|subtotal|tier",
    NET: r"excl\w*(?= (?:tax|vat))|ex ?vat|(?:without|no) (?:tax|vat)|netto|ht",
    NAME: r"(?:product|item|pdp) ?(?:name|title)",
    STOCK: r"\w*stock\w*|availab\w+|sold ?out|inventory",
    SKU: r"sku",
    BUY: r"add ?(?:to|2) ?(?:cart|bag|basket)|buy ?(?:now|button|btn)|(?:btn|button) (?:buy|cart)",
    CHROME: r"footer|mini ?(?:cart|basket|bag)|(?:mega|main) ?menu|navbar|top ?bar|cookies?|newsletter|announcement",
    OTHERS: r"related|recommend\w*|recos?|similar|(?:up|cross) ?sell\w*|carousel|slider|swiper|slick|recent\w*|viewed"
    r"|also|accessor\w+|suggest\w*|sponsored|bundle|best ?sellers?|tile|miniature|teaser|reviews|comparison",
    BREADCRUMB: r"breadcrumbs?",
}
_WORD_PATTERNS = {hint: re.compile(rf"(?<![a-z])(?:{words})(?![a-z])") for hint, words in _BY_WORD.items()}
_ANY_WORD = re.compile(rf"(?<![a-z])(?:{'|'.join(_BY_WORD.values())})(?![a-z])")
_WORD_BREAK = re.compile(r"[-_]+|(?<=[a-z])(?=[A-Z])")
_HIDING_CLASSES = frozenset({"hidden", "hide", "d-none", "is-hidden", "aok-hidden", "modal"})
_SHOWN_WHEN_WIDE = re.compile(r"\b(sm|md|lg|xl)[-:](block|flex|inline|grid)")
_NAMING_ATTRIBUTES = ("id", "itemprop", "data-testid", "data-test", "data-qa", "data-price-type")


def hints_of(tag: str, attributes: Mapping[str, str | None]) -> int:
    hints = _BY_TAG.get(tag, 0)
    if not attributes or tag in ("body", "html"):
        return hints
    if classes := attributes.get("class"):
        hints |= _of_classes(classes[:300])
    for name in _NAMING_ATTRIBUTES:
        if name in attributes:
            hints |= _of_name((attributes[name] or "")[:100])
    if style := attributes.get("style"):
        hints |= STRUCK * ("line-through" in style) | HIDDEN * ("display:none" in style.replace(" ", ""))
    if tag == "a" and not (attributes.get("href") or "#").startswith(("#", "javascript:")):
        hints |= LINK
    return hints | HIDDEN * ("hidden" in attributes) | STRUCK * ("data-a-strike" in attributes)


@lru_cache(maxsize=8192)
def _of_classes(classes: str) -> int:
    hints = 0
    for name in classes.split():
        hints |= (
            HIDDEN if name in _HIDING_CLASSES and not _SHOWN_WHEN_WIDE.search(classes) else _of_name(name)
        )
    return hints


@lru_cache(maxsize=8192)
def _of_name(name: str) -> int:
    words = _WORD_BREAK.sub(" ", name).lower()
    # A state such as "has-old-price" describes a wrapper, not the text in it.
    if words.startswith(("has ", "with ", "no ")) or not _ANY_WORD.search(words):
        return 0
    return sum(hint for hint, pattern in _WORD_PATTERNS.items() if pattern.search(words))

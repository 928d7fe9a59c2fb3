"""What an element's tag, classes and style suggest about the text inside it."""

import re
from collections.abc import Mapping
from functools import lru_cache

from scrapewatch.reading.page import hiding_mark
from scrapewatch.values.words import any_of

# Plain integers, since an enum's operators would double the time of a walk over the page.
HIDDEN, STRUCK, LINK, CONTROL, HEADING, CHROME, OTHERS, BREADCRUMB, BUY, CHOICE = (
    1 << bit for bit in range(10)
)
PRICE, CURRENT, FORMER, REGULAR, ASIDE, NET, UNIT = (1 << bit for bit in range(10, 17))
NAME, STOCK, SKU, ACTION, MAIN, ONCE, RECURRING = (1 << bit for bit in range(17, 24))

INHERITED = HIDDEN | STRUCK | LINK | CONTROL | HEADING | CHROME | OTHERS | BREADCRUMB | BUY | CHOICE | MAIN
"""These hold for everything inside an element. The others speak only for text close to it."""
ELSEWHERE = CHROME | OTHERS | LINK | HIDDEN
ROLES = CURRENT | FORMER | ASIDE

_BY_TAG = {
    **dict.fromkeys(["del", "s", "strike"], STRUCK),
    **dict.fromkeys(["header", "footer", "nav"], CHROME),
    **dict.fromkeys(["h1", "h2", "h3", "h4"], HEADING),
    **dict.fromkeys(["select", "label"], CHOICE),
    **dict.fromkeys(["main", "article"], MAIN),
    "button": CONTROL,
    "ins": CURRENT,
    "a": ACTION,
}
_BY_WORD = {
    PRICE: r"\w*price\w* \w*preis prix precio prezzo preco prijs pris cena pret fiyat prc cost amount money",
    CURRENT: r"""
        (current|final|sales?|special|now|new|our|actual|offer|deal|selling|promo)(price)? discounted reduced
    """,
    FORMER: r"""
        (old|was|rrp|msrp|mrp|uvp|before|previous|compare|original|crossed)(price)? barre ancien antes through
        strike\w* streich\w* (?<!price_)list_?price retail_price priceold
    """,
    REGULAR: r"regular standard normal base",
    ASIDE: r"""
        sav(e|ings?) ship\w* delivery versand\w* instal+ments? monthly financ\w+ credit klarna afterpay
        affirm cuotas? parcel\w* per_unit ppu grundpreis warranty insurance coupon bonus points loyalty
        ecotaxe? tier
    """,
    NET: r"excl\w*_(tax|vat) ex_?vat (without|no)_?(tax|vat) netto ht",
    ONCE: r"one_?(time|off) otp non_?(member|subscri\w+)",
    RECURRING: r"subscri\w+ recurring auto_?(ship|deliver\w*) members?(hip)?(price)? club(card)? vip",
    UNIT: r"unit(price)? per each",
    NAME: r"(product|item|pdp)_?(name|title)",
    STOCK: r"\w*stock\w* availab\w+ (?<!badge_)sold_?out inventory",
    SKU: r"sku (product|item|article)_?(reference|ref|code|number)",
    ACTION: r"btn button",
    BUY: r"add_?(to|2)_?(cart|bag|basket) buy_?(now|button|btn) (btn|button)_(buy|cart)",
    CHROME: r"""
        (?<!product_)(?<!card_)(?<!panel_)(?<!box_)footer (mini|block)_?(cart|basket|bag) (mega|main)_?menu navbar
        top_?bar cookies? newsletter
    """,
    OTHERS: r"""
        related recommend\w* recos? similar (up|cross)_?sell\w* carousel slider swiper slick recent\w*
        viewed also accessor\w+ suggest\w* sponsored bundle best_?sellers? tile miniature teaser reviews
        comparison
    """,
    BREADCRUMB: r"breadcrumbs?",
}


def _whole_words(patterns: str) -> re.Pattern[str]:
    return re.compile(f"(?<![a-z])(?:{any_of(patterns)})(?![a-z])")


_WORD_PATTERNS = {hint: _whole_words(patterns) for hint, patterns in _BY_WORD.items()}
_ANY_WORD = _whole_words(" ".join(_BY_WORD.values()))
_WORD_BREAK = re.compile(r"[-_]+|(?<=[a-z])(?=[A-Z])")
_NAMING_ATTRIBUTES = {
    "id",
    "itemprop",
    "data-testid",
    "data-test",
    "data-test-id",
    "data-qa",
    "data-hook",
    "data-price-type",
}


def hints_of(tag: str, attributes: Mapping[str, str | None]) -> int:
    hints = _BY_TAG.get(tag, 0)
    if not attributes or tag in ("body", "html"):
        return hints
    hints |= _of_classes((attributes.get("class") or "")[:300])
    for name in attributes.keys() & _NAMING_ATTRIBUTES:
        hints |= _of_name((attributes[name] or "")[:100])
    if "line-through" in (attributes.get("style") or ""):
        hints |= STRUCK
    if tag == "a" and not (attributes.get("href") or "#").startswith(("#", "javascript:")):
        hints |= LINK
    return hints | HIDDEN if hiding_mark(attributes) else hints


@lru_cache(maxsize=8192)
def _of_classes(classes: str) -> int:
    hints = 0
    for name in classes.split():
        hints |= HIDDEN if name == "modal" else _of_name(name)
    return hints


@lru_cache(maxsize=8192)
def _of_name(name: str) -> int:
    words = _WORD_BREAK.sub(" ", name).lower()
    # A state such as "has-old-price" describes a wrapper, not the text in it.
    if words.startswith(("has ", "with ", "no ")) or not _ANY_WORD.search(words):
        return 0
    return sum(hint for hint, pattern in _WORD_PATTERNS.items() if pattern.search(words))

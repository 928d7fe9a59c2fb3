"""Read all but the price from the visible page: the name, the stock and labelled values."""

import re
from collections.abc import Callable, Iterator
from functools import cache

from scrapewatch.extract.product import hints, vocabulary
from scrapewatch.extract.product.evidence import Reading
from scrapewatch.extract.product.layout import Layout
from scrapewatch.extract.product.values import gtin_of, sku_of, text_of

_CODE = re.compile(r"(?=[\w./-]*\d)[A-Za-z0-9][\w./-]{1,38}[A-Za-z0-9](?![\w%])")
_NOT_A_STATUS = hints.HIDDEN | hints.CHOICE | hints.LINK
_CONDITIONAL = re.compile(r"\b(if|when|once|in.stores?|wenn|sobald|si|se|quando)\b|\?", re.IGNORECASE)


def read_details(layout: Layout) -> Reading:
    places = [place for place in layout.own_places(reach=3000) if len(layout.texts[place]) <= 80]

    def labelled(label: str, read: Callable[[str], str | None]) -> str | None:
        return next(filter(None, map(read, _labelled(layout, places, label))), None)

    return Reading(
        "visible",
        name=text_of(layout.text_of(layout.title)) if layout.title else None,
        in_stock=_stock(layout),
        sku=labelled(vocabulary.SKU_LABEL, _code) or _sku_by_class(layout, places),
        gtin=labelled(vocabulary.GTIN_LABEL, gtin_of),
        brand=labelled(vocabulary.BRAND_LABEL, _name),
        model=labelled(vocabulary.MODEL_LABEL, _name),
    )


@cache
def _label_pattern(label: str) -> re.Pattern[str]:
    return re.compile(
        rf"\(?(?:{label})(?![^\W\d])(?P<mark>[ .:：\#№-]*)(?P<value>.*)", re.IGNORECASE | re.VERBOSE
    )


def _labelled(layout: Layout, places: list[int], label: str) -> Iterator[str]:
    """What follows each use of a label, in its own text or in the next."""
    pattern = _label_pattern(label)
    for place in places:
        if not (match := pattern.match(layout.texts[place])):
            continue
        if not match["value"]:
            following = (text.lstrip(":：# ") for text in layout.texts[place + 1 : place + 3])
            is_menu = layout.owners[place].context & (hints.LINK | hints.CONTROL | hints.HEADING)
            yield "" if is_menu else next(filter(None, following), "")
        elif match["mark"].strip() or " " not in match["value"] and _code(match["value"]):
            yield match["value"]


def _code(text: str) -> str | None:
    match = _CODE.match(text)
    return sku_of(match[0]) if match else None


def _name(text: str) -> str | None:
    return text_of(text) if len(text) <= 50 and not text.endswith(":") else None


def _sku_by_class(layout: Layout, places: list[int]) -> str | None:
    texts = (layout.texts[place] for place in places[:150] if layout.owners[place].hints & hints.SKU)
    return next(
        (text for text in texts if _CODE.fullmatch(text) and not re.fullmatch(r"\d+\.\d\d?", text)), None
    )


def _stock(layout: Layout) -> bool | None:
    """The status nearest to the title. A variant's label, or a promise for later, is none."""
    for place in layout.own_places(reach=120):
        text, box = layout.texts[place], layout.owners[place]
        if (
            place > layout.end_of_product
            or box.context & _NOT_A_STATUS
            or len(text) > 60
            or _CONDITIONAL.search(text)
        ):
            continue
        is_status = (
            not _can_buy(layout) or box.close_hints(most_texts=3) & hints.STOCK or place == layout.buy_button
        )
        if is_status and vocabulary.SOLD_OUT.within(text):
            return False
        if vocabulary.IN_STOCK.within(text) and not vocabulary.SOLD_OUT.within(text):
            return True
    return True if _can_buy(layout) else None


def _can_buy(layout: Layout) -> bool:
    if layout.buy_button is None or layout.buy_button > layout.end_of_product:
        return False
    box = layout.owners[layout.buy_button]
    return not box.context & hints.HIDDEN and not any(
        "disabled" in each.node.attributes for each in box.outwards(3)
    )

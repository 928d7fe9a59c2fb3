"""JSON-LD, microdata and RDFa as plain dictionaries, with lower-case keys."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, TypeAlias

from selectolax.lexbor import LexborHTMLParser, LexborNode

from scrapewatch.formats.product.values import as_list, text_of
from scrapewatch.model.values import is_number
from scrapewatch.reading.data import json_ld, objects_in
from scrapewatch.values.prices.elements import is_struck, price_text
from scrapewatch.values.prices.reading import MAX_TEXT_LENGTH

Item: TypeAlias = dict[str, Any]

MAX_PROPERTIES = 5_000
_MAX_DEPTH = 64
_LINK_PROPERTIES = ("url", "availability", "pricetype", "itemcondition", "validformembertier", "isvariantof")
_TEXT_PROPERTIES = re.compile(
    r"name|sku|productid|gtin\d*|isbn|mpn|brand|manufacturer|model|availability|pricecurrency|pricetype"
    r"|itemcondition|valueaddedtaxincluded|(inproductgroupwith|productgroup)id|(min)?value|unit(code|text)"
)


class Displayed(str):
    """A property's text as shoppers see it, which is read by locale, unlike its `content`."""


def types_of(item: Item) -> set[str]:
    return {_local_name(name) for name in as_list(item.get("@type")) if isinstance(name, str)}


def _local_name(name: str) -> str:
    return name.strip().rstrip("/").rpartition("/")[2].rpartition(":")[2].lower()


def json_ld_items(tree: LexborHTMLParser) -> list[Any]:
    roots = json_ld(tree)
    for item in list(objects_in(roots)):
        for key in list(item):
            value = item.pop(key)
            item[_local_name(key)] = str(value) if is_number(value) else value
    return roots


def microdata(tree: LexborHTMLParser) -> list[Item]:
    """The outermost items. Properties outside any item make up the last one, which has no type."""
    scopes: dict[int, Item] = {}
    outermost: list[Item] = []
    loose: Item = {}
    selector = "[itemscope], [itemtype], [itemprop], [typeof], [typeof] [property]"
    nodes = list({node.mem_id: node for node in tree.css(selector)}.values())[:MAX_PROPERTIES]
    referrers: dict[str, list[Item]] = defaultdict(list)
    for node in nodes:
        attributes = node.attributes
        kind = attributes.get("itemtype") or attributes.get("typeof")
        if kind or "itemscope" in attributes:
            scope = scopes[node.mem_id] = {"@type": (kind or "").split()}
            if identifier := attributes.get("itemid"):
                scope["@id"] = identifier
            for name in (attributes.get("itemref") or "").split()[:_MAX_DEPTH]:
                referrers[name].append(scope)
    for node in nodes:
        names = (node.attributes.get("itemprop") or node.attributes.get("property") or "").split()
        item = scopes.get(node.mem_id)
        if item and not names:
            outermost.append(item)
        owners = _owners(node, scopes, referrers) or [loose] if names else []
        for name in map(_local_name, names):
            value = item or _value(node, name)
            for owner in owners[:_MAX_DEPTH] if not name.startswith("@") else ():
                owner.setdefault(name, []).append(value)
    return [*outermost, loose]


def _owners(node: LexborNode, scopes: dict[int, Item], referrers: dict[str, list[Item]]) -> list[Item]:
    """The item around a property, and those whose `itemref` names it or an element around it."""
    owners = list(referrers.get(node.id or "", ()))
    for ancestor in _ancestors(node):
        if ancestor.mem_id in scopes:
            return [*owners, scopes[ancestor.mem_id]]
        if referrers and ancestor.is_element_node:
            owners += referrers.get(ancestor.id or "", ())
    return owners


def _ancestors(node: LexborNode) -> Iterator[LexborNode]:
    ancestor = node.parent
    for _ in range(_MAX_DEPTH):
        if ancestor is None:
            return
        yield ancestor
        ancestor = ancestor.parent


def _value(node: LexborNode, name: str) -> str | None:
    attributes = node.attributes
    if name in ("price", "lowprice"):
        if is_struck(node) or (node.parent and is_struck(node.parent)):
            return None
        given = attributes.get("content") or attributes.get("value")
        return given or (Displayed(price_text(node)) if len(node.text()) <= MAX_TEXT_LENGTH else None)
    link = attributes.get("href") if name in _LINK_PROPERTIES else None
    given = attributes.get("content") or link or attributes.get("value")
    return given or (text_of(node.text(separator=" ")) if _TEXT_PROPERTIES.fullmatch(name) else None)

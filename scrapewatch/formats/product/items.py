"""JSON-LD, microdata and RDFa as plain dictionaries: keys in lower case, references followed, variants grouped."""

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
_INHERITED = ("brand", "manufacturer", "itemcondition")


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


def items_in(value: Any) -> list[Item]:
    return [item for item in as_list(value) if isinstance(item, dict)]


def follow_references(roots: list[Any]) -> None:
    """Put each item in the place of its `{"@id": ...}`, or of its bare id. The result may have cycles."""
    items = list(objects_in(roots))
    by_id = {
        item["@id"]: item
        for item in items[::-1]
        if isinstance(item.get("@id"), str) and not _is_reference(item)
    }

    def whole(key: str, value: Any) -> Any:
        if isinstance(value, dict) and _is_reference(value):
            return by_id.get(text_of(value.get("@id")) or "", value)
        is_bare_id = isinstance(value, str) and key in (
            "offers",
            "pricespecification",
            "isvariantof",
            "hasvariant",
        )
        return by_id.get(value, value) if is_bare_id else value

    for item in items if by_id else ():
        for key, value in item.items():
            item[key] = [whole(key, each) for each in value] if isinstance(value, list) else whole(key, value)


def _is_reference(item: Item) -> bool:
    return item.keys() <= {"@id", "@type"}


def grouped(products: list[Item]) -> list[Item]:
    """The products, with a group in the place of its variants, whichever of the two names the other."""
    groups = {name: item for item in products if "productgroup" in types_of(item) for name in _names(item)}
    members: dict[str, list[Item]] = defaultdict(list)
    for item in products:
        parent = next(iter(as_list(item.get("isvariantof") or item.get("inproductgroupwithid"))), None)
        if name := next(_names(parent), text_of(parent)):
            members[name].append(item)
            groups.setdefault(name, parent if isinstance(parent, dict) else {})
    replaced = {id(variant): item for item in products for variant in items_in(item.get("hasvariant"))}
    for name, own in members.items():
        group = groups[name]
        variants = list({id(each): each for each in [*items_in(group.get("hasvariant")), *own]}.values())
        if len(variants) == 1:
            whole = {key: group[key] for key in (*_INHERITED, "name", "offers") if key in group} | own[0]
        else:
            whole = {key: own[0][key] for key in ("name", "brand") if key in own[0]} | group
            whole["hasvariant"] = variants
        replaced |= {id(each): whole for each in [group, *own]}
    kept = (replaced.get(id(item), item) for item in products)
    return list({id(item): item for item in kept}.values())


def variants_of(group: Item) -> list[Item]:
    inherited = {key: group[key] for key in _INHERITED if key in group}
    return [inherited | variant for variant in items_in(group.get("hasvariant"))]


def _names(group: Any) -> Iterator[str]:
    keys = ("@id", "productgroupid", "url", "name") if isinstance(group, dict) else ()
    return filter(None, (text_of(group.get(key)) for key in keys))

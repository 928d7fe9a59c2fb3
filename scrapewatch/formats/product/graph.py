"""schema.org items as a graph: references followed, and variants gathered under their group."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from scrapewatch.formats.product.items import Item, types_of
from scrapewatch.formats.product.values import as_list, text_of
from scrapewatch.reading.data import objects_in

_INHERITED = ("brand", "manufacturer", "itemcondition")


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

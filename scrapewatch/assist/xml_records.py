"""A guess for XML: which element repeats as a record, and what each holds."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from scrapewatch.assist.guess.result import Guess, guess_of, no_such_list
from scrapewatch.assist.looking import Landing
from scrapewatch.formats.markup import head_of
from scrapewatch.model.web import Response
from scrapewatch.reading.choose import MOST_RECORDS, Column, choose, is_usual

_DEEPEST_RECORD = 8
_DEEPEST_VALUE = 3
_SAMPLE = 200
_MOST_PATHS = 200


def is_product_feed(page: Response) -> bool:
    """A merchant's feed is RSS or Atom too, but lists all its products and not the newest."""
    return "base.google.com/ns/1.0" in (head := head_of(page.body)) and ":price" in head


def guess_xml(landing: Landing) -> Guess | None:
    from scrapewatch.formats.xml_documents import tree_of  # noqa: PLC0415 - few sources need lxml

    groups = _groups(tree_of(landing.page))
    merits = {path: merit for path, records in groups.items() if (merit := _merit(records))}
    paths = sorted(merits, key=lambda path: (merits[path], len(path)), reverse=True)
    if number := landing.hints.list_number:
        if number > len(paths):
            raise no_such_list(number, len(paths))
        paths = [paths[number - 1]]
    for path in paths[:5]:
        records = groups[path][:MOST_RECORDS]
        if choice := choose(_columns(records), landing.hints.examples):
            guess = guess_of(choice, {}, len(records))
            is_alone = not any(other[-1] == path[-1] for other in groups if other != path)
            rows = f"//{path[-1]}" if is_alone else "/" + "/".join(path)
            used = " ".join([rows, *(field["select"] for field in guess.settings["fields"].values())])
            known = {
                prefix: uri
                for each in records[:_SAMPLE]
                for inner in each.iter("{*}*")
                for prefix, uri in inner.nsmap.items()
            }
            namespaces = {prefix: uri for prefix, uri in known.items() if prefix and f"{prefix}:" in used}
            return replace(
                guess, settings=guess.settings | {"format": "xml", "rows": rows, "namespaces": namespaces}
            )
    return None


def _name(element: Any) -> str:
    local = str(element.tag).rpartition("}")[2]
    return f"{element.prefix}:{local}" if element.prefix else local


def _groups(root: Any) -> dict[tuple[str, ...], list[Any]]:
    """The elements that have attributes or other elements, by their path."""
    groups: dict[tuple[str, ...], list[Any]] = defaultdict(list)
    pending: list[tuple[tuple[str, ...], Any]] = [((_name(root),), root)]
    while pending:
        path, element = pending.pop()
        if path in groups or len(groups) < _MOST_PATHS:
            groups[path].append(element)
        inner = [child for child in element.iterchildren("{*}*") if len(child) or child.attrib]
        pending += [
            ((*path, _name(child)), child) for child in reversed(inner) if len(path) < _DEEPEST_RECORD
        ]
    return groups


def _values(element: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[str, str]]:
    """Each after its selector. An element that repeats has no one value."""
    for name, value in element.attrib.items():
        if not name.startswith("{"):
            yield "/".join([*path, f"@{name}"]), value.strip()
    if not len(element):
        yield "/".join(path) or ".", (element.text or "").strip()
    children = list(element.iterchildren("{*}*")) if len(path) < _DEEPEST_VALUE else []
    times = Counter(child.tag for child in children)
    for child in children:
        if times[child.tag] == 1:
            yield from _values(child, (*path, _name(child)))


def _label(selector: str) -> str:
    return " ".join(step.rpartition(":")[2].lstrip("@") for step in selector.split("/")).replace(".", "value")


def _merit(records: Sequence[Any]) -> float:
    labels = {_label(selector) for record in records[:5] for selector, value in _values(record) if value}
    has_price, has_name = (any(is_usual(label, name) for label in labels) for name in ("price", "name"))
    if len(records) < 2 and not has_price:
        return 0
    return (
        math.log2(1 + len(records)) * min(len(labels), 6) * (3 if has_price else 1) * (1.5 if has_name else 1)
    )


def _columns(records: Sequence[Any]) -> list[Column]:
    rows = [dict(_values(record)) for record in records]
    selectors = list(dict.fromkeys(selector for row in rows for selector, value in row.items() if value))
    return [
        Column(_label(selector), selector, [row.get(selector, "") for row in rows])
        for selector in selectors[:_MOST_PATHS]
    ]

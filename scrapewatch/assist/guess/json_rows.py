"""The list of items in JSON, and the fields of its records."""

import json
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Any

import jmespath

from scrapewatch.assist.guess.result import Extent, Guess, Hints, Said, guess_of, list_doubt, no_such_list
from scrapewatch.formats.json_paths import searcher
from scrapewatch.model.values import to_json
from scrapewatch.reading.choose import (
    ABOUT_THE_VISIT,
    MOST_COLUMNS,
    MOST_FIELDS,
    TOUCHED,
    Column,
    as_name,
    choose,
    is_usual,
)

_DEEPEST = 5
_DEEPEST_LIST = 12
_MOST_PLACES = 20_000
_SAMPLE = 100
_NEARLY_TIED = 0.7
_WRAPPERS = ("node", "item", "_source", "product", "attributes", "fields", "document", "variants")
_NOISE = re.compile(
    r"(.*_)?(typename|score|cursor|image\w*|thumb\w*|img|html|highlight\w*|minor_unit|fraction_digits|links_\w+)"
)
_NOT_ITEMS = re.compile(
    r"menu|nav|facet|filter|breadcrumb|footer|header|locale|language|countr|currenc|aggregation|categories|sort",
    re.IGNORECASE,
)
_OFFERS = re.compile("variant|offer|sku|price|option|size", re.IGNORECASE)
_DECIMALS = re.compile(r"(currency_)?(minor_units?|fraction_digits|exponent)")
_IN_CENTS = re.compile(r".*_(cents|pence|minor|cent_amount)")
_TOTAL = re.compile(
    r"(\w+_)?total(_(count|results|items|hits|products|elements|records|entries|value))?|count|(nb|num)_(hits|found|results)|(results?|items?|products?)_count|number_of_items"
)
_ENTITY = re.compile(r"&(#\d+|#x[\da-f]+|[a-z]{2,8});", re.IGNORECASE)


@dataclass(frozen=True)
class _Records:
    path: str
    records: list[dict[str, Any]]

    @cached_property
    def columns(self) -> list[Column]:
        paths = paths_in(self.records)
        if not _has("price", paths):
            paths += _first_offer(self.records)
        return [
            Column(_label(path), path, [_text(find(each)) for each in self.records[:1000]], for_machines=True)
            for path, find in zip(paths, map(searcher, paths), strict=True)
        ]

    @cached_property
    def score(self) -> float:
        paths = paths_in(self.records[:5])
        signs = [
            (_has("name", paths), 1.5),
            (_has("price", paths) or _first_offer(self.records), 3),
            (_NOT_ITEMS.search(self.path), 0.2),
        ]
        merit = math.log2(1 + len(self.records)) * min(len(paths), 6)
        return merit * math.prod(weight for is_so, weight in signs if is_so)

    @property
    def are_items(self) -> bool:
        """A page's scripts hold many lists that nobody would watch."""
        paths, count = [column.selector for column in self.columns], len(self.records)
        is_described = _has("price", paths) or (_has("url", paths) and count >= 5) or len(paths) >= 5
        return count > 1 and _has("name", paths) and is_described and not _NOT_ITEMS.search(self.path)


def guess_rows(data: Any, hints: Hints, only_items: bool = False) -> Guess | None:
    """All but the format and the paging. `only_items` is for the data in a page's scripts."""
    lists = sorted((_Records(*found) for found in lists_of_records(data)), key=lambda each: -each.score)[:10]
    lists = [each for each in lists if each.columns and (each.are_items or not only_items or hints.examples)]
    for example in hints.examples.values():
        lists = [each for each in lists if any(column.shows(example) for column in each.columns)]
    number = hints.list_number or 1
    if number > len(lists):
        if lists and not only_items:
            raise no_such_list(number, len(lists))
        return None
    chosen = lists[number - 1]
    is_a_table = not only_items and not any("." in column.selector for column in chosen.columns)
    useful = [each for each in chosen.columns if not _is_noise(each, hints, is_a_table)]
    choice = choose(useful, hints.examples, MOST_COLUMNS if is_a_table else MOST_FIELDS, hints.only_public)
    if not choice:
        return None
    for name, column in choice.columns.items():
        choice.fields[name] |= _spelling(name, choice.fields[name], column, chosen.columns)
    choice.left_out.extend(each.label for each in chosen.columns if each not in useful)
    guess = guess_of(choice, {"rows": chosen.path}, len(chosen.records), names_the_rest=not only_items)
    doubts = []
    rival = next((each for each in lists[1:2] if each.records != chosen.records), None)
    if rival and rival.score > _NEARLY_TIED * chosen.score and not (hints.list_number or hints.examples):
        doubts.append(list_doubt(f"the data has a second list, `{rival.path}`"))
    return replace(guess, unsure=doubts, extent=Extent(totals=[*_totals(data, chosen)]))


def lists_of_records(data: Any) -> Iterator[tuple[str, list[dict[str, Any]]]]:
    """Each after its path. A few sections that each hold a list are looked into as well."""
    pending: list[tuple[str, Any, int]] = [("", data, 0)]
    for path, value, depth in islice(pending, _MOST_PLACES):
        if isinstance(value, list) and value and all(isinstance(record, dict) for record in value):
            yield _unwrapped(path or "@", value)
            if len(value) <= 10 and not _has("price", paths_in(value[:1])) and not _first_offer(value):
                pending += ((f"{path}[{place}]", record, depth + 1) for place, record in enumerate(value))
        elif isinstance(value, dict) and depth < _DEEPEST_LIST:
            yield from _records_by_id(path, value)
            inner = (
                (_step(member), each)
                for member, each in value.items()
                if member and isinstance(each, dict | list)
            )
            pending += ((f"{path}.{step}".removeprefix("."), each, depth + 1) for step, each in inner)


def paths_in(records: Sequence[Any], lists: bool = False) -> list[str]:
    """The ways to the records' plain values, and perhaps to their lists."""
    found = [leaf for record in records[:_SAMPLE] for leaf in leaves(record)]
    nested = {path for path, value in found if isinstance(value, list | dict)}
    paths = dict.fromkeys(path for path, _ in found if lists or path not in nested)
    # An object that is null in one record looks like a plain value there.
    inner = {path.rpartition(".")[0] for path in paths}
    return [path for path in paths if path not in inner][: 10 * _SAMPLE]


def leaves(data: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[str, Any]]:
    if isinstance(data, dict) and len(path) < _DEEPEST:
        for member, value in data.items():
            if member:
                yield from leaves(value, (*path, _step(member)))
    else:
        yield ".".join(path) or "@", data


def _step(member: str) -> str:
    return member if member.isidentifier() and member.isascii() else json.dumps(member)


def _unwrapped(path: str, records: list[dict[str, Any]]) -> tuple[str, list[dict[str, Any]]]:
    """GraphQL and JSON-LD put each record into another, beside its position."""
    for wrapper in ("node", "item"):
        if all(isinstance(record.get(wrapper), dict) and len(record) <= 4 for record in records):
            return f"{path}[].{wrapper}".removeprefix("@"), [record[wrapper] for record in records]
    return path, records


def _records_by_id(path: str, members: dict[str, Any]) -> Iterator[tuple[str, list[dict[str, Any]]]]:
    """A store of state keeps its records in an object, under their ids."""
    records = [value for value in members.values() if isinstance(value, dict)]
    kinds = defaultdict(list)
    for record in records:
        if isinstance(kind := record.get("__typename"), str) and kind.isidentifier():
            kinds[kind].append(record)
    by_ids = sum(bool(re.search(r"\d", name)) for name in members) >= 0.8 * len(members)
    if by_ids and kinds:
        yield from (
            (f"values({path or '@'})[?__typename=='{kind}']", own)
            for kind, own in kinds.items()
            if len(own) > 1
        )
    elif by_ids and len(records) == len(members) > 2:
        yield f"values({path or '@'})", records


def _label(path: str) -> str:
    steps = (path.partition("[0].")[2] or path).split(".")
    while len(steps) > 1 and steps[0] in _WRAPPERS:
        del steps[0]
    return ".".join(steps).replace('"', "")


def _text(value: Any) -> str:
    if isinstance(value, str):
        return value.strip()
    return "" if value is None else to_json(value)


def _has(field: str, paths: Iterable[str]) -> bool:
    return any(is_usual(_label(path), field) for path in paths)


def _first_offer(records: Sequence[Any]) -> list[str]:
    """The paths to the price and stock of a product that keeps them in its variants."""
    for path, offers in leaves(records[0] if records else None):
        if isinstance(offers, list) and offers and isinstance(offers[0], dict) and _OFFERS.search(path):
            inner = paths_in(offers[:3])
            if _has("price", inner):
                wanted = ("price", "price_currency", "in_stock")
                return [f"{path}[0].{each}" for each in inner if any(_has(name, [each]) for name in wanted)]
    return []


def _is_noise(column: Column, hints: Hints, is_a_table: bool) -> bool:
    name = column.name
    if any(map(column.shows, hints.examples.values())):
        return False
    if ABOUT_THE_VISIT.fullmatch(name) and name not in ("uuid", "ref"):
        return True
    is_constant = (
        len(column.values) > 2
        and len(set(column.values)) == 1
        and not (is_usual(name) or TOUCHED.fullmatch(name))
    )
    return bool(_NOISE.fullmatch(name)) or (is_constant and not is_a_table)


def _spelling(name: str, field: Said, column: Column, columns: Sequence[Column]) -> Said:
    """What only JSON does to its values: prices in cents, and texts in HTML."""
    if field.get("type") == "price" and column.has_only(re.compile(r"-?\d+").fullmatch):
        box = column.selector.rpartition(".")[0]
        for other in columns:
            place, _, member = other.selector.rpartition(".")
            if place == box and _DECIMALS.fullmatch(as_name(member)):
                return {"minor_units": other.selector}
        return {"minor_units": 2} if _IN_CENTS.fullmatch(column.name) else {}
    # Names hold entities only now and then, so WordPress, which writes them all as HTML, is known by its links.
    is_wordpress = column.name.endswith("rendered") or any(each.name == "permalink" for each in columns)
    is_html = (name == "name" and is_wordpress) or any(map(_ENTITY.search, column.distinct))
    return {"unescape": True} if is_html and "type" not in field else {}


def _totals(data: Any, chosen: _Records) -> Iterator[tuple[Said, int]]:
    """Beside the list, or beside what holds it."""
    places = [chosen.path[: found.start()] for found in re.finditer(r"\.(?=[\w\"])", chosen.path)][-2:]
    for place in [] if chosen.path.startswith("values(") else [*reversed(places), ""][:2]:
        for path, value in leaves(
            jmespath.search(place, data) if place and place.count('"') % 2 == 0 else data
        ):
            is_named_so = _TOTAL.fullmatch(as_name(path.rpartition(".")[2])) and path.count(".") <= 2
            if is_named_so and type(value) is int and value >= len(chosen.records):
                yield {"total": f"{place}.{path}".removeprefix(".")}, value

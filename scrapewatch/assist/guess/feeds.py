"""A source for a JSON answer: its longest list of records, their plain values, and the way onward."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import jmespath

from scrapewatch.assist.guess.fields import ID_NAME, MOST_FIELDS, Said, as_name
from scrapewatch.model.urls import is_web_url
from scrapewatch.model.values import currency_column, is_number

_DEEPEST = 5
_SAMPLE = 100
_NEXT = re.compile(r"(.*_)?next(_page)?(_url|_link|_href)?")
_TOUCHED = re.compile(r"(last_|date_)?(updated|modified)(_at|_on)?")
_FIRST_FIELDS = ("name", "title", "price", "in_stock", "url")
_USUAL_NAMES = {"available": "in_stock", "price_amount": "price", "price_value": "price"}


def guess_feed(data: Any, examples: Mapping[str, str]) -> Said | None:
    rows, records = max(lists_of_records(data), key=lambda found: len(found[1]), default=("", []))
    plain = paths_in(records)
    offered = {} if "price" in map(_name_of, plain) else _first_offer(records)
    columns = {
        path: [jmespath.search(path, each) for each in records[:1000]] for path in [*plain, *offered.values()]
    }
    paths = {name: _path_of(example, columns) for name, example in examples.items()}
    if not columns or not all(paths.values()):
        return None
    for name, path in [*((_name_of(path), path) for path in plain), *offered.items()]:
        if name and path not in paths.values():
            paths.setdefault(name, path)
    if "price" in paths and "currency" in paths:
        paths[currency_column("price")] = paths.pop("currency")
    key = sorted((name for name, path in paths.items() if _identifies(name, columns[path])), key=len)[:1]
    names = dict.fromkeys([*key, *examples, *filter(paths.get, _FIRST_FIELDS), *paths])
    fields = {name: {"select": paths[name], **_typed(name, columns[paths[name]])} for name in names}
    fields = dict(list(fields.items())[:MOST_FIELDS])
    return {"format": "json", "rows": rows, "key": key, "fields": fields, "pages": _paging(data)}


def numbered_pages(data: Any, rows: int) -> Said:
    """The likeliest parameter for a feed without a next link. Feeds tend to repeat it in their answer."""
    stated = {path.rpartition(".")[2]: value for path, value in _leaves(data) if value == 0}
    if offset := next((name for name in ("offset", "skip", "start") if name in stated), None):
        return {"number": {"param": offset, "start": 0, "step": rows}}
    return {"number": {"param": "page", "start": 0} if "page" in stated else "page"}


def lists_of_records(data: Any) -> Iterator[tuple[str, list[dict[str, Any]]]]:
    for path, value in _leaves(data):
        if isinstance(value, list) and value and all(isinstance(record, dict) for record in value):
            yield path, value


def paths_in(records: Sequence[Any], lists: bool = False) -> list[str]:
    """The ways to the records' plain values, and perhaps to their lists."""
    leaves = [leaf for record in records[:_SAMPLE] for leaf in _leaves(record)]
    nested = {path for path, value in leaves if isinstance(value, list | dict)}
    paths = dict.fromkeys(path for path, _ in leaves if lists or path not in nested)
    # An object that is null in one record looks like a plain value there.
    inner = {path.rpartition(".")[0] for path in paths}
    return [path for path in paths if path not in inner][: 10 * _SAMPLE]


def _leaves(data: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[str, Any]]:
    if isinstance(data, dict) and len(path) < _DEEPEST:
        for member, value in data.items():
            step = member if member.isidentifier() and member.isascii() else json.dumps(member)
            if member:
                yield from _leaves(value, (*path, step))
    else:
        yield ".".join(path) or "@", data


def _name_of(path: str) -> str:
    return _USUAL_NAMES.get(as_name(path), as_name(path))


def _first_offer(records: Sequence[Any]) -> dict[str, str]:
    """The price and stock of a product that keeps them in its variants."""
    for path, offers in lists_of_records(records[0] if records else None):
        found = {_name_of(inner): f"{path}[0].{inner}" for inner in paths_in(offers)}
        if "price" in found:
            return {name: found[name] for name in ("price", "currency", "in_stock") if name in found}
    return {}


def _path_of(example: str, columns: Mapping[str, list[Any]]) -> str:
    wanted = {example.casefold(), example.replace(",", ".")}
    return next(
        (path for path, values in columns.items() if wanted & {str(v).casefold() for v in values}), ""
    )


def _paging(data: Any) -> Said:
    for path, value in _leaves(data):
        if _NEXT.fullmatch(as_name(path)) and isinstance(value, str) and value.startswith(("http", "/", "?")):
            return {"next": path}
    return {}


def _identifies(name: str, values: list[Any]) -> bool:
    is_named_so = ID_NAME.fullmatch(name) or name in ("url", "slug", "handle")
    distinct = {str(value) for value in values if value not in (None, "")}
    return bool(is_named_so) and len(distinct) == len(values)


def _typed(name: str, values: list[Any]) -> Said:
    known = [value for value in values if value is not None]
    if not known:
        return {"optional": True}
    if _TOUCHED.fullmatch(name):
        return {"volatile": True}
    if all(isinstance(value, bool) for value in known):
        return {"type": "bool"}
    if name.endswith("price") and all(re.search(r"\d", str(value)) for value in known):
        return {"type": "price"}
    if all(map(is_number, known)):
        return {"type": "int" if ID_NAME.fullmatch(name) else "number"}
    return {"type": "url"} if name == "url" or all(is_web_url(str(value)) for value in known) else {}

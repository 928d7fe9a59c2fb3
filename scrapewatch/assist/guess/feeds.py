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
_FIRST_FIELDS = ("name", "title", "price", "in_stock", "url")
_USUAL_NAMES = {"available": "in_stock", "price_amount": "price", "price_value": "price"}


def guess_feed(data: Any, examples: Mapping[str, str]) -> Said | None:
    rows, records = max(lists_of_records(data), key=lambda found: len(found[1]), default=("", []))
    columns = {path: [jmespath.search(path, each) for each in records[:1000]] for path in paths_in(records)}
    paths = {name: _path_of(example, columns) for name, example in examples.items()}
    if not columns or not all(paths.values()):
        return None
    for path in (path for path in columns if as_name(path) and path not in paths.values()):
        paths.setdefault(_USUAL_NAMES.get(as_name(path), as_name(path)), path)
    if "price" in paths and "currency" in paths:
        paths[currency_column("price")] = paths.pop("currency")
    key = sorted((name for name, path in paths.items() if _identifies(name, columns[path])), key=len)[:1]
    names = dict.fromkeys([*key, *examples, *filter(paths.get, _FIRST_FIELDS), *paths])
    fields = {name: {"select": paths[name], **_typed(name, columns[paths[name]])} for name in names}
    fields = dict(list(fields.items())[:MOST_FIELDS])
    return {"format": "json", "rows": rows, "key": key, "fields": fields, "pages": _paging(data)}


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
    if all(isinstance(value, bool) for value in known):
        return {"type": "bool"}
    if name.endswith("price") and all(re.search(r"\d", str(value)) for value in known):
        return {"type": "price"}
    if all(map(is_number, known)):
        return {"type": "int" if ID_NAME.fullmatch(name) else "number"}
    return {"type": "url"} if name == "url" or all(is_web_url(str(value)) for value in known) else {}

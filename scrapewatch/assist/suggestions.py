"""Selectors to try, when one finds nothing."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from itertools import islice

from selectolax.lexbor import LexborNode

from scrapewatch.assist.guess.json_rows import lists_of_records, paths_in
from scrapewatch.assist.guess.page import root_of
from scrapewatch.assist.guess.rows import likely_rows
from scrapewatch.assist.trial import Trial
from scrapewatch.formats import format_of
from scrapewatch.formats.documents import JsonDocument
from scrapewatch.model.web import Response
from scrapewatch.reading.elements import PLAIN_NAME, attribute, descendants
from scrapewatch.sources.source import Source
from scrapewatch.sources.types import split_selector, xpath_in

_MOST = 4
_CLASS_OR_ID = re.compile(r"[.#][A-Za-z_][\w-]*")


def suggestions(trial: Trial) -> dict[str, dict[str, int]]:
    """By setting, such as `rows`: selectors near its own, each with how much it finds on the first page."""
    source, sample = trial.source, next(iter(trial.samples), None)
    if not sample or sample.error or source.parse or not source.rows:
        return {}
    if not format_of(source).can_be_repaired or xpath_in(source.rows):
        return {}
    if not sample.readings:
        found = {"rows": _rows(source, sample.page)}
    else:
        empty = [
            name
            for name, spec in source.fields.items()
            if not (trial.coverage.filled.get(name) or spec.optional)
        ]
        selectors = {name: source.fields[name].select for name in empty}
        found = {
            name: _field(source, sample.page, css) for name, css in selectors.items() if not xpath_in(css)
        }
    return {name: dict(islice(near.items(), _MOST)) for name, near in found.items() if near}


def _rows(source: Source, page: Response) -> dict[str, int]:
    if source.format == "json":
        return {path: len(records) for path, records in lists_of_records(JsonDocument(page).root)}
    root = root_of(page)
    repeating = [rows.selector for rows in islice(likely_rows(root), _MOST) if rows.is_listing]
    counts = {css: len(root.css(css)) for css in [*_respelled(source.rows or "", root), *repeating]}
    return {css: count for css, count in counts.items() if count}


def _field(source: Source, page: Response, selector: str) -> dict[str, int]:
    if source.format == "json":
        document = JsonDocument(page)
        records = document.nodes(document.root, source.rows or "") or []
        near = get_close_matches(selector, paths_in(records))
        return {
            path: sum(bool(document.values(each, path, "text", False)) for each in records) for path in near
        }
    rows, (css, name) = root_of(page).css(source.rows or ""), split_selector(selector)
    counts = {near: sum(bool(row.css_first(near)) for row in rows) for near in _respelled(css, rows[0])}
    return {f"{near}@{name}" if name else near: count for near, count in counts.items() if count}


def _respelled(selector: str, under: LexborNode) -> Iterator[str]:
    """With one class or id exchanged for a like one that the page has; or that one alone, without its tag."""
    known = {
        sign + word: None
        for node in descendants(under)
        for sign, name in ((".", "class"), ("#", "id"))
        for word in attribute(node, name).split()
        if PLAIN_NAME.fullmatch(word)
    }
    for found in _CLASS_OR_ID.finditer(selector):
        containing = [word for word in known if found[0][1:] in word]
        for near in dict.fromkeys([*get_close_matches(found[0], known, n=2, cutoff=0.8), *containing[:2]]):
            respelled = selector[: found.start()] + near + selector[found.end() :]
            yield respelled if under.css_first(respelled) else near

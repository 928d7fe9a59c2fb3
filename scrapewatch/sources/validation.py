"""Rules between a source's keys that hold for every plan, format and pager. Those add their own."""

import re
from collections.abc import Callable, Mapping

from scrapewatch.model.urls import is_web_url
from scrapewatch.sources.fields import NUMERIC_TYPES, FieldSpec
from scrapewatch.sources.mistakes import Mistakes, broken_rules, needs_browser, unknown_fields
from scrapewatch.sources.policy import Plan
from scrapewatch.sources.privacy import privacy_mistakes
from scrapewatch.sources.source import Source
from scrapewatch.sources.types import header_named

CheckSelector = Callable[[str], object]
"""Raises ValueError for a selector that its format cannot use."""
_FOR_A_SITE = {"url", "urls", "urls_file", "pages", "cells", "detail", "login", "headers", "body"}


def common_mistakes(source: Source, check: CheckSelector, check_link: CheckSelector) -> Mistakes:
    yield from _addresses(source)
    yield from _selectors(source, check, check_link)
    yield from _detail(source, check)
    yield from _identity(source)
    yield from needs_browser(
        source, record=source.record, wait_for=source.wait_for, block=source.block, steps=source.steps
    )
    yield from broken_rules((source.door == "browser" and source.body, "door", "JSON needs no browser"))
    yield from privacy_mistakes(source)
    yield from _alerts(source)


def _addresses(source: Source) -> Mistakes:
    if not (source.start_urls or source.urls_file):
        yield "url", "a source needs `url`, `urls`, `urls_file` or `file`"
    if source.data_file:
        if source.format not in ("csv", "json", "xml"):
            yield "file", 'needs a `format` of "csv" (for a workbook too), "json" or "xml"'
        for key in sorted(source.model_fields_set & _FOR_A_SITE):
            yield key, "is for a site, and this source reads a `file`"
    for number, watched in enumerate(source.urls, 1):
        if not is_web_url(watched.url):
            yield f"urls.{number}", "should be a whole address, starting with http:// or https://"


def _selectors(source: Source, check: CheckSelector, check_link: CheckSelector) -> Mistakes:
    total = source.expect.total
    yield from _selector("rows", source.rows, check)
    if (link := source.pages.next) and not header_named(link):
        yield from _selector("pages.next", link, check if source.pages.next_param else check_link)
    yield from _selector("expect.empty", source.expect.empty, check)
    if total and not header_named(total.select):
        yield from _selector("expect.total", total.select, check)
    yield from _fields("fields", source.fields, check)
    yield from unknown_fields(source, "expect.required", source.expect.required)


def _detail(source: Source, check: CheckSelector) -> Mistakes:
    if not (detail := source.detail):
        return
    link = source.fields.get(detail.link)
    yield from _fields("detail.fields", detail.fields, check)
    yield from unknown_fields(source, "detail.link", [detail.link])
    yield from broken_rules(
        (link and link.type != "url", "detail.link", f"`{detail.link}` must have the type url"),
        (not source.key_fields, "detail", "needs `key`"),
        (source.plan is not Plan.WALK, "detail", "only a listing has detail pages"),
    )
    for name in detail.fields.keys() & source.fields.keys():
        yield f"detail.fields.{name}", "`[fields]` has this name already"


def _selector(key: str, selector: str | None, check: CheckSelector) -> Mistakes:
    try:
        if selector:
            check(selector)
    except ValueError as error:
        yield key, str(error)


def _fields(table: str, fields: Mapping[str, FieldSpec], check: CheckSelector) -> Mistakes:
    for name, spec in fields.items():
        key = f"{table}.{name}"
        yield from _selector(key, spec.select, check)
        yield from _selector(f"{key}.sale", spec.sale, check)
        for selector in spec.sale_period:
            yield from _selector(f"{key}.sale_period", selector, check)
        if isinstance(spec.minor_units, str):
            yield from _selector(f"{key}.minor_units", spec.minor_units, check)
        yield from _fields(f"{key}.fields", spec.fields, check)
        yield from broken_rules(
            (not re.fullmatch(r"[^_.][^.]*", name), key, "a name may not start with `_` or hold a dot"),
            (spec.noise and (spec.type not in NUMERIC_TYPES or spec.many), key, "`noise` needs one number"),
            (
                spec.minor_units is not None and spec.type != "price",
                key,
                '`minor_units` needs `type = "price"`',
            ),
            (spec.sale and (spec.type != "price" or spec.many), key, "`sale` needs one price"),
            (
                spec.sale_period and not (spec.sale and table == "fields"),
                key,
                "`sale_period` needs a row's `sale`",
            ),
            (spec.currency and spec.type != "price", key, '`currency` needs `type = "price"`'),
            (
                spec.key and spec.key not in spec.fields,
                key,
                f"its key `{spec.key}` is not one of its `fields`",
            ),
        )


def _identity(source: Source) -> Mistakes:
    keyless = not source.key_fields
    yield from broken_rules(
        (source.key and source.fingerprint, "key", "a fingerprint brings its own key"),
        (keyless and source.keep, "keep", "needs `key`: without one, items simply follow the latest run"),
        (keyless and source.track, "track", "needs `key`: without one, items simply follow the latest run"),
    )
    identifying = source.identifying_fields
    place = "fingerprint.fields" if source.fingerprint else "key"
    yield from unknown_fields(source, place, identifying)
    for name in identifying:
        if source.detail and name in source.detail.fields:
            yield place, f"`{name}` must be in `[fields]`, so that a failed detail page can be named"
    yield from unknown_fields(source, "track", (name.partition(".")[0] for name in source.track))
    for name in source.track:
        outer, _, inner = name.partition(".")
        spec = source.all_fields.get(outer)
        if inner and spec and not (spec.key and (inner in spec.fields or not source.declares_fields)):
            yield "track", f"`{name}` needs a list `{outer}` that has a `key` and the field `{inner}`"


def _alerts(source: Source) -> Mistakes:
    for number, rule in enumerate(source.alerts, 1):
        key = f"alerts.{number}"
        others = [name for name in rule.needed_fields if name not in rule.numeric_fields]
        yield from unknown_fields(source, key, others, in_lists=True)
        yield from unknown_fields(source, key, rule.numeric_fields, numeric=True, in_lists=True)
        if len(rule.variant_lists(source.all_fields)) > 1:
            yield key, "a rule can look into only one list"
        if rule.is_about_items and not source.key_fields:
            yield key, "an alert about items needs `key`"
        for name in set(rule.tracked_fields) - set(source.tracked):
            yield key, f"needs `{name}` in `track`"

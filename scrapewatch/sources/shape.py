"""What the history remembers of a source's definition: enough to show its items, and to notice an edit."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from urllib.parse import urlsplit

from scrapewatch.model.secrets import VARIABLE
from scrapewatch.model.urls import public_url
from scrapewatch.model.values import currency_column, digest
from scrapewatch.sources.base import Section
from scrapewatch.sources.fields import FieldSpec
from scrapewatch.sources.source import Source

_HOW_A_FIELD_IS_COMPARED = {"volatile", "noise", "optional", "ordered"}
READER_VERSION = 2
"""Raise it when a release reads the same page to other values, so that every row is read again."""
_LABELS = ("name", "title", "text", "headline")


@dataclass(frozen=True)
class Shape:
    door: str
    url: str
    about: str
    key: tuple[str, ...]
    keep: bool
    track: tuple[str, ...]
    columns: dict[str, str]
    """In order, each with its type: a field's own, or `currency`, or `list`."""
    readings: dict[str, str]
    """By column, a digest of how it is read."""
    reading: str
    """One digest of how all the declared columns are read."""
    scope: str
    """A digest of all that decides which rows there are."""
    record_keys: dict[str, str] = field(default_factory=dict)
    """For each list of records, such as variants, the field that tells them apart."""
    forgets: bool = False
    """Whether an item's past goes when it leaves."""
    rules: str = ""
    """A digest of its alert rules and targets."""
    own_reading: str = ""
    """For product pages: like `reading`, but without the recipes of other shops."""
    reader: int = 0
    method: int = 0
    """A digest of all that decides how a row is read and keyed, the version of the reader included."""

    @cached_property
    def label(self) -> str | None:
        """The column that best names an item to a person."""
        if list(self.columns) == [*self.key, "text"] == ["url", "text"]:
            return None  # A page's text is what changes; its address names it.
        return next((name for name in _LABELS if name in self.columns), None)

    def reads_like(self, other: "Shape") -> bool:
        """Whether the same pages give the same rows under both."""
        return (self.key, self.reading, self.scope) == (other.key, other.reading, other.scope)


def shape_of(source: Source, found: Iterable[str] = ()) -> Shape:
    """`found` are the columns that rows turned out to have; a Python source need not declare them."""
    columns: dict[str, str] = {}
    readings: dict[str, str] = {}
    options = [said] if source.options and (said := _said(source.options)) else []
    options += [source.encoding] if source.encoding else []
    for name, spec in _with_undeclared(source, list(found)).items():
        reading = digest(_said(spec, _HOW_A_FIELD_IS_COMPARED), source.locale, source.code_digest, *options)
        columns[name], readings[name] = "list" if spec.many or spec.fields else spec.type, reading
        if spec.type == "price":
            columns[currency_column(name)], readings[currency_column(name)] = "currency", reading
    return Shape(
        source.door,
        shown_url(next(iter(source.start_urls), "")),
        source.about,
        source.key_fields,
        bool(source.keep),
        source.tracked,
        columns,
        readings,
        digest(sorted((name, readings[name]) for name in source.all_fields)),
        _scope(source),
        {name: spec.key for name, spec in source.all_fields.items() if spec.key},
        forgets=source.keep is False,
        rules=digest(
            [_said(rule) for rule in (*source.alerts, *source.urls) if rule.model_fields_set != {"url"}]
        ),
        own_reading=_own_reading(source, options) if source.format == "product" else "",
        reader=READER_VERSION,
        method=_method(source, readings),
    )


def shown_url(url: str) -> str:
    return VARIABLE.sub("", public_url(url))


def _with_undeclared(source: Source, found: list[str]) -> Mapping[str, FieldSpec]:
    if source.declares_fields:
        return source.all_fields
    currencies = {currency_column(name) for name in found}
    return {
        name: FieldSpec(type="price" if currency_column(name) in found else "text")
        for name in found
        if name not in currencies
    } | source.all_fields


def _own_reading(source: Source, options: object) -> str:
    domains = {urlsplit(url).hostname or "" for url in source.start_urls}
    recipes = [_said(shop) for shop in source.shops if any(map(shop.covers, domains))]
    fields = {name: _said(spec, _HOW_A_FIELD_IS_COMPARED) for name, spec in source.all_fields.items()}
    return digest(fields, source.locale, options, recipes)


def _method(source: Source, readings: Mapping[str, str]) -> int:
    said = source.model_dump(
        mode="json", exclude_defaults=True, include={"format", "key", "fingerprint", "fields"}
    )
    return int(digest(said, readings, READER_VERSION)[:7], 16)


def _scope(source: Source) -> str:
    chosen = source.model_dump(
        mode="json",
        exclude_defaults=True,
        include={"door", "format", "rows", "body", "headers", "cells", "fingerprint", "steps"},
    )
    paging = _said(source.pages, {"max"})
    total = source.expect.total and _said(source.expect.total)
    urls = sorted(map(public_url, source.start_urls))
    if source.options and (options := _said(source.options)):
        chosen["options"] = options
    if source.sitemap:
        chosen["sitemap"] = _said(source.sitemap, {"max_pages"})
    return digest(urls, chosen, paging, total, bool(source.login), source.code_digest)


def _said(section: Section, but: set[str] | None = None) -> object:
    """Defaults are left out, so that a setting added in a later version is not taken for an edit."""
    return section.model_dump(mode="json", exclude_defaults=True, exclude=but)

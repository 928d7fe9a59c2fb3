"""A source: what to fetch, how to read it, and what to expect of it."""

import re
from collections.abc import Callable
from functools import cached_property
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, InstanceOf, field_validator, model_validator

from scrapewatch.model.secrets import VARIABLE
from scrapewatch.model.urls import host_of, is_web_url, public_url
from scrapewatch.model.values import currency_column
from scrapewatch.sources.alerts import AlertRule
from scrapewatch.sources.base import Section
from scrapewatch.sources.durations import Duration
from scrapewatch.sources.fields import FieldSpec
from scrapewatch.sources.locales import check_locale
from scrapewatch.sources.paging import Pages
from scrapewatch.sources.policy import CELL_COUNT, CELLS, PRODUCTS, ROWS, SHOP_PRODUCTS, TEXTS, Plan, Policy
from scrapewatch.sources.proxy import Proxy
from scrapewatch.sources.shops import Shop
from scrapewatch.sources.sitemap import SitemapSettings
from scrapewatch.sources.steps import Step
from scrapewatch.sources.types import (
    Count,
    Css,
    Margin,
    OneOrMore,
    Pattern,
    Positive,
    WebUrl,
    amount,
    percent,
)
from scrapewatch.sources.watchlist import ListedUrl

Door = Literal["http", "browser"]
FINGERPRINT = "fingerprint"


class Expect(Section):
    min_rows: Count = 1
    max_rows: Positive | None = None
    max_drop: Margin = percent(20)
    """A run is held when its rows fall by more than this and by more than `max_drop_rows`."""
    max_drop_rows: Count = 5
    max_turnover: Margin = percent(90)
    """Of the items, that may be replaced by others in one night."""
    max_coverage_drop: Margin = percent(50)
    max_failed_pages: Margin = percent(20)
    """Of product pages, detail pages or cells."""
    max_text_drop: Margin = percent(70)
    """Of a text's length. At 100%, even an error notice counts as an edit."""
    required: OneOrMore[str] = ()
    """Fields that every row must have."""
    total: FieldSpec | None = None
    """Where the site says how many rows there are."""
    tolerance: Margin = amount(0)
    empty: str | None = None
    """What a page shows when it rightly has no rows."""
    closing_tag: bool = True


class Detail(Section):
    link: str
    """The field that holds the address of a row's own page."""
    only: Literal["all", "changed", "new"] = "all"
    fields: Annotated[dict[str, FieldSpec], Field(min_length=1)]


class Login(Section):
    url: WebUrl
    form: Annotated[dict[str, str], Field(min_length=1)]
    """By the name of the form's input; the values are written as `${NAME}`."""


class Fingerprint(Section):
    fields: Annotated[OneOrMore[str], Field(min_length=1)]
    prefix: Positive | None = None
    ignore_case: bool = True


class Axis(Section):
    """One dimension of a grid: a list of values, or a number of days from the run's date."""

    values: tuple[str | int, ...] = ()
    days: Annotated[Positive, Field(le=1000)] | None = None
    start: Annotated[int, Field(ge=-1000, le=1000)] = 0

    @model_validator(mode="before")
    @classmethod
    def _values_alone(cls, given: Any) -> Any:
        if not isinstance(given, list):
            return given
        return {"values": list(dict.fromkeys(each if isinstance(each, int) else str(each) for each in given))}


def _host(given: str) -> str:
    url = given if "://" in given else f"https://{given}"
    if not is_web_url(url):
        raise ValueError('should be a host, such as "shop.example"')
    return host_of(url)


def _encoding(given: str) -> str:
    try:
        "a".encode(given)
    except (LookupError, ValueError):
        raise ValueError('should name an encoding, such as "utf-8" or "cp1251"') from None
    return given


def _url_alone(given: Any) -> Any:
    return {"url": given} if isinstance(given, str) else given


class SourceSettings(Section):
    """What a source's file may say."""

    url: WebUrl | None = None
    urls: tuple[Annotated[ListedUrl, BeforeValidator(_url_alone)], ...] = ()
    urls_file: str | None = None
    data_file: str | None = Field(default=None, alias="file")
    """In place of `url`: a path from the project's folder."""
    encoding: Annotated[str, AfterValidator(_encoding)] | None = None
    """Of a reply that names none."""
    about: str = ""
    """For the report: what this is, and why it uses its door."""
    door: Door = "http"
    format: str = "html"
    locale: Annotated[str, AfterValidator(check_locale)] | None = None
    every: Duration | None = None
    """A run that comes sooner after the last good one passes the source over."""
    delay: Annotated[float, Field(ge=0, le=120)] | None = None
    timeout: Annotated[float, Field(gt=0, le=3600)] = 30
    retries: Annotated[Count, Field(le=10)] = 2
    max_megabytes: Annotated[float, Field(gt=0, le=1000)] = 20
    max_minutes: Annotated[float, Field(gt=0)] = 180
    """The default leaves an hour of the nightly workflow's four for the report."""
    proxy: Proxy | None = None
    """Default: the project's."""
    hosts: OneOrMore[Annotated[str, AfterValidator(_host)]] = ()
    headers: dict[str, str] = Field(default_factory=dict)
    body: dict[str, Any] | None = None
    """Makes the request a POST of this JSON."""
    wait_for: Css | None = None
    block: OneOrMore[Pattern] = ()
    """Addresses that the browser is not to load."""
    steps: tuple[Step, ...] = ()
    record: bool = False
    rows: str | None = None
    key: OneOrMore[str] = ()
    keep: bool | None = None
    """True: an item that leaves stays among the items. False: its past goes with it. Unsaid: its past stays."""
    unsure: bool = False
    """The walk may miss items, so none is removed unless the rows reach `expect.total`."""
    track: OneOrMore[str] = ()
    fields: dict[str, FieldSpec] = Field(default_factory=dict)
    pages: Pages = Field(default_factory=Pages)
    expect: Expect = Field(default_factory=Expect)
    fingerprint: Fingerprint | None = None
    cells: dict[str, Axis] = Field(default_factory=dict)
    sitemap: SitemapSettings | None = None
    detail: Detail | None = None
    login: Login | None = None
    publish_private: bool = False
    alerts: tuple[AlertRule, ...] = ()

    @field_validator("headers")
    @classmethod
    def _can_be_sent(cls, headers: dict[str, str]) -> dict[str, str]:
        for name, value in headers.items():
            if name.lower() in ("user-agent", "accept-encoding", "host", "content-length"):
                raise ValueError(f"`{name}` is ours to set; `contact` in scrapewatch.toml says who you are")
            if not re.fullmatch(r"[\w-]+", name, re.ASCII) or not (value.isascii() and value.isprintable()):
                raise ValueError(f"`{name}` is not a header that HTTP allows")
        return {name.lower(): value for name, value in headers.items()}


class Source(SourceSettings):
    """A source's settings, together with its name and its code."""

    name: str
    file: str
    """Where it is defined."""
    data_file: str | None = None
    parse: Callable[..., Any] | None = None
    """A Python source's function from a page to rows and further requests."""
    code_digest: str = ""
    options: Any = None
    """The keys that belong to its format, as that format's `Options`."""
    format_policy: InstanceOf[Policy] | None = None
    shops: tuple[Shop, ...] = ()
    """The project's recipes for reading product pages."""

    def edited(self, **settings: Any) -> "Source":
        """Use this, not `model_copy`, which would carry the cached properties over."""
        values = {name: getattr(self, name) for name in Source.model_fields} | settings
        return Source.model_construct(self.model_fields_set | settings.keys(), **values)

    @cached_property
    def start_urls(self) -> tuple[str, ...]:
        addresses = [self.url, self.data_file, *(watched.url for watched in self.urls)]
        return tuple(dict.fromkeys(filter(None, addresses)))

    @cached_property
    def plan(self) -> Plan:
        if self.format_policy:
            return Plan.ADDRESSES if self.format_policy is TEXTS else Plan.WALK
        if self.cells:
            return Plan.GRID
        if self.parse:
            return Plan.PYTHON
        if self.format == "product":
            return Plan.ADDRESSES if self.sitemap is None else Plan.SITEMAP
        return Plan.WALK

    @cached_property
    def policy(self) -> Policy:
        by_plan = {Plan.ADDRESSES: PRODUCTS, Plan.SITEMAP: SHOP_PRODUCTS, Plan.GRID: CELLS}
        return self.format_policy or by_plan.get(self.plan, ROWS)

    @property
    def declares_fields(self) -> bool:
        """False where a row may bring fields that the source does not name."""
        return self.plan is not Plan.PYTHON

    @property
    def has_secrets(self) -> bool:
        """Whether its pages or their traffic could show one. A proxy's password never gets that far."""
        texts = [*self.start_urls, *self.headers.values(), *(step.value or "" for step in self.steps)]
        return bool(
            self.login
            or VARIABLE.search(str(self.body))
            or any(map(VARIABLE.search, texts))
            or any(public_url(url) != url for url in self.start_urls)
        )

    @cached_property
    def has_targets(self) -> bool:
        return any(listed.target for listed in self.urls)

    @cached_property
    def key_fields(self) -> tuple[str, ...]:
        return (FINGERPRINT,) if self.fingerprint else self.policy.key or tuple(self.cells) or self.key

    @property
    def identifying_fields(self) -> tuple[str, ...]:
        """The declared fields from which the key is made."""
        return self.fingerprint.fields if self.fingerprint else self.key

    @cached_property
    def detail_columns(self) -> frozenset[str]:
        """Those that come from a row's own page."""
        fields = self.detail.fields if self.detail else {}
        return frozenset([*fields, *map(currency_column, fields)])

    @cached_property
    def tracked(self) -> tuple[str, ...]:
        return self.track if "track" in self.model_fields_set else self.policy.tracked

    @cached_property
    def all_fields(self) -> dict[str, FieldSpec]:
        """Every field that an item has: those that are declared, and those that we supply."""
        declared = self.fields | (self.detail.fields if self.detail else {})
        supplied = {
            name: FieldSpec(type="date" if axis.days else "text") for name, axis in self.cells.items()
        }
        if self.cells:
            supplied[CELL_COUNT] = FieldSpec(type="int")
        if self.fingerprint:
            supplied[FINGERPRINT] = FieldSpec()
        return self.policy.fields(supplied | declared)

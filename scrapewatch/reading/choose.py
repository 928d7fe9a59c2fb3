"""From the named columns of some records to a source's fields and key.

A table, a workbook, JSON, XML and an HTML table all offer their columns here, and so get the same answer.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from typing import Any

from scrapewatch.model.urls import is_web_url
from scrapewatch.model.values import currency_column
from scrapewatch.model.wording import quoted
from scrapewatch.values.prices import looks_like_money
from scrapewatch.values.prices.currencies import CODES, currency_of
from scrapewatch.values.stock import read_stock

Settings = dict[str, Any]

MOST_RECORDS = 50_000
MOST_FIELDS = 10
"""Of a page or a nested answer, whose further values are seldom worth watching."""
MOST_COLUMNS = 500
NO_VALUE = ("", "-", "–", "—", "n/a", "na", "none", "null", "nan")
ID_NAME = re.compile(r"(.*_)?(id|sku|asin|ean|gtin|isbn|code|ref)")
ABOUT_THE_VISIT = re.compile(
    r"(.*[\W_])?(pos|position|rank|ranking|index|idx|slot|sr|ref|click|search|query|request|session|tracking|track"
    r"|impression|trace|react|cel|ved)_?-?(id)?|qid|uuid|i|s|sid",
    re.IGNORECASE,
)

_CURRENCY = currency_column("price")
_PRICE = r"(price|\w*preis|prix|precio|prezzo|preço|\w*prijs|pris|cena|цена)"
_ARTICLE = r"(item|product|article|art|artikel|part|order|bestell|produkt|stock|catalog(ue)?)"
_BARCODE = r"ean(13)?|gtin|upc|isbn|barcode|mpn"
_USUAL_NAMES = {
    "id": rf"""id sku {_ARTICLE}_?(id|no|nr|num|number|nummer|code) r[eé]f(erence|érence|erencia)? c[oó]d(e|igo|ice)
        артикул .*_(id|sku|code) {_BARCODE} asin uuid slug handle key""",
    "name": rf"""name title ({_ARTICLE}|display)_?(name|title|bezeichnung) headline title_rendered bezeichnung
        nom(bre|e)? d[eé]signation libell[eé] naam namn nazwa название наименование titel produc?k?t[o]? produit
        item artikel article description omschrijving""",
    "price": rf"""(final|current|selling|sell|sales|our|your)_{_PRICE}(_amount|_value)? price
        (prices|offers|offers_low)_price
        pric(e|es|ing)_(current|final|now|amount|value|gross)(_\w+)? (unit|net|regular)_{_PRICE}(_.*)? {_PRICE}
        {_PRICE}_.* .*_{_PRICE}(_.*)? pricing_.* vk fee cost msrp rrp uvp""",
    _CURRENCY: r"(\w+_)?currency(_code|_id)? währung devise moneda valuta",
    "in_stock": r"""(is_)?in_?stock (is_|offers_)?availab(le|ility)(_for_sale)? stock(_status)? lieferbar
        verfügbar(keit)? (lager)?bestand disponib\w+ voorraad (inventory_|stock_)?(qty|quantity)""",
    "url": r"url permalink link href loc (product|item|web|html|canonical)_(url|link) deeplink",
}
"""For each usual field, the names under which records give it, the best first."""
_SALE_PRICE = re.compile(
    rf"(sale|special|promo|offer|discounted|angebots|aktions|sonder|actie)_?{_PRICE}(_amount|_value)?"
)
_SALE_DATES = [
    ("sale_price_effective_date",),
    ("date_sale_price_starts", "date_sale_price_ends"),
    ("special_price_from_date", "special_price_to_date"),
]
"""As merchant feeds, WooCommerce and Magento name them."""
_FORMER_PRICE = re.compile(
    r"(^|_)(rrp|msrp|uvp|list|compare|old|was|former|original|recommended|max)(en)?(_|pr|$)"
)
_COST = re.compile(
    r"(^|_)(costs?|purchase|buy|buying|wholesale|trade|dealer|supplier|landed|floor|margin|markup|profit|ek|achat"
    r"|compra|coste?o?|acquisto|zakupu)(_|pr|$)|einkauf|inkoop|inköp|закуп"
)
_SHOWN_TO_CUSTOMERS = re.compile(
    rf"(product_|item_)?({_BARCODE}|sku|brand|marke|manufacturer|model|size|colou?r|variant|option\d_value|condition"
    r"|category|description|weight|pack(_size)?|unit|shipping|delivery|image(_url|_link)?)"
)
TOUCHED = re.compile(
    r"(last_?|date_)?(updated?|modified|mod|exported|fetched|indexed)(_at|_on|_date|_gmt)?|timestamp|stand"
)
_COUNTER = re.compile(r"pos(ition)?|no|nr|row|line|index|lfd_nr|unnamed_0|")
_PERIOD = re.compile(r"(.*_)?(year|yr|jahr|quarter|month|week|day|hour|period|season|age|size|zip|number|no)")
_NUMBER = re.compile(
    r"-?((0|[1-9]\d{0,8})([.,]\d+)?([eE][-+]\d\d?)?|[1-9]\d{0,2}([.,' ])\d{3}(\5\d{3})*([.,]\d\d?)?)"
)
_THOUSANDS_OR_DECIMALS = re.compile(r"-?[1-9]\d{0,2}[.,]\d{3}")
_AMOUNT = re.compile(r"\D{0,6}\d[\d.,'’\s]*(E\+?\d+)?\D{0,6}")
_COUNT = re.compile(r"-?(0|[1-9]\d*)([.,]00?)?")
_TRUTH = re.compile(rf"true|false|yes|no|y|n|{_COUNT.pattern}")
_YES_AND_NO = [("ja", "nein"), ("oui", "non"), ("ja", "nee"), ("sí", "no"), ("si", "no"), ("tak", "nie")]


@dataclass(frozen=True, eq=False)
class Column:
    label: str
    """As the header or the markup names it."""
    selector: str
    values: Sequence[str]
    """One for each record; empty where that has none."""
    for_machines: bool = False
    """Whether `1.250` is surely one and a quarter."""

    @cached_property
    def name(self) -> str:
        return _words(self.label).removeprefix("variant_")

    @cached_property
    def distinct(self) -> list[str]:
        return [value for value in dict.fromkeys(self.values) if value.lower() not in NO_VALUE]

    @property
    def is_sparse(self) -> bool:
        return 2 * sum(map(bool, self.values)) <= len(self.values)

    @property
    def counts_rows(self) -> bool:
        first = list(self.values[:500])
        return any(first == list(map(str, range(start, start + len(first)))) for start in (0, 1))

    @property
    def is_sorted(self) -> bool:
        order = sorted(self.values, key=lambda value: (len(value), value))
        return list(self.values) in (order, order[::-1])

    def has_only(self, test: Callable[[str], object]) -> bool:
        return bool(self.distinct) and all(map(test, self.distinct))

    def has_mostly(self, test: Callable[[str], object]) -> bool:
        sample = [value for value in self.values[:2000] if value.lower() not in NO_VALUE] or self.distinct
        return bool(sample) and sum(bool(test(value)) for value in sample) >= 0.8 * len(sample)

    def shows(self, example: str) -> bool:
        return bool({example.casefold(), example.replace(",", ".")} & {*map(str.casefold, self.values)})


@dataclass(frozen=True)
class Records:
    """A list that a file holds."""

    settings: Settings
    """What a source must say to find it, such as `rows`."""
    columns: Sequence[Column] = ()
    rival: str = ""
    """What to call it, if it is too good to be passed over in silence."""
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class Choice:
    key: list[str]
    fields: dict[str, Settings]
    columns: dict[str, Column]
    """By field, the column that it reads."""
    left_out: list[str]
    """The labels of the columns that no field reads."""
    notes: list[str] = field(default_factory=list)


def as_name(text: str) -> str:
    return _words(text)[:30].strip("_")


def _words(text: str) -> str:
    return re.sub(r"[\W_]+", "_", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", text)).lower().strip("_")


def is_usual(label: str, field: str | None = None) -> bool:
    """Whether records often have a column of this name: for that field, or for any."""
    patterns = _USUAL_NAMES[field] if field else " ".join(_USUAL_NAMES.values())
    return label.count(" ") < 6 and bool(re.fullmatch("|".join(patterns.split()), _words(label)))


def choose(
    columns: Sequence[Column],
    examples: Mapping[str, str],
    most: int = MOST_COLUMNS,
    only_public: bool = False,
) -> Choice | None:
    """The usual fields first, then the others. None if no column shows one of the user's examples.

    `only_public` keeps to what a shop shows its customers, since all that is read gets published.
    """
    counters = [each for each in columns if _COUNTER.fullmatch(each.name) and each.counts_rows]
    columns = [each for each in columns if each not in counters]
    chosen: dict[str, Column] = {}
    for name, example in examples.items():
        if not (found := next((each for each in columns if each.shows(example)), None)):
            return None
        chosen[name] = found
    allowed = [each for each in columns if not only_public or _may_be_public(each)]
    _add_usual(chosen, allowed)
    sale = {} if "price" in examples else _sale_settings(chosen.get("price"), columns, allowed)
    _add_others(chosen, [each for each in allowed if each.selector != sale.get("sale")], only_public)
    fields = {name: {"select": each.selector, **_typed(name, each)} for name, each in chosen.items()}
    if sale:
        fields["price"] |= sale
    notes = [] if "price" in examples else _notes_on_price(chosen.get("price"), columns)
    key = _key(chosen, fields, columns)
    if counters and chosen and not key and "row" not in chosen:
        key, chosen["row"] = ["row"], counters[0]
        notes.append(
            "Only their numbers tell the rows apart, so a row that is put in changes those after it."
        )
    for name in key:
        fields[name] = {"select": chosen[name].selector} | ({"type": "url"} if name == "url" else {})
    kept = {name: chosen[name] for name in [*key, *list(chosen)[:most]]}
    left_out = [
        each.label for each in columns if each not in kept.values() and each.selector != sale.get("sale")
    ]
    return Choice(key, {name: fields[name] for name in kept}, kept, left_out, notes) if kept else None


def _may_be_public(column: Column) -> bool:
    is_known = is_usual(column.name) or _SHOWN_TO_CUSTOMERS.fullmatch(column.name)
    return bool(is_known) and not _COST.search(column.name)


def _add_usual(chosen: dict[str, Column], columns: Sequence[Column]) -> None:
    fits: dict[str, Callable[[Column], object]] = {
        "id": lambda column: all(column.values) and not re.fullmatch(_BARCODE, column.name),
        "name": lambda column: column.distinct,
        "price": lambda column: column.has_mostly(_AMOUNT.fullmatch),
        _CURRENCY: lambda column: "price" in chosen and column.has_only(CODES.__contains__),
        "in_stock": _as_stock,
        "url": lambda column: column.has_only(re.compile(r"\S*[/?]\S*").fullmatch),
    }
    for name, patterns in _USUAL_NAMES.items():
        named = [each for pattern in patterns.split() for each in columns if re.fullmatch(pattern, each.name)]
        if name == "id":
            # A row's number moves when a row is put in above it, and a brand's id is no product's.
            named = [each for each in named if 4 * len(each.distinct) >= len(each.values)]
            named.sort(key=lambda column: column.counts_rows)
        if name == "price":
            named += [each for each in columns if each.has_mostly(_is_money)]
            named.sort(key=_drawbacks_as_price)
        for column in named:
            if name not in chosen and column not in chosen.values() and fits[name](column):
                chosen[name] = column


def _drawbacks_as_price(column: Column) -> tuple[bool, ...]:
    is_cost, is_former = bool(_COST.search(column.name)), bool(_FORMER_PRICE.search(column.name))
    is_sale = bool(_SALE_PRICE.fullmatch(column.name))
    return is_cost and column.name != "cost", is_cost, column.is_sparse, is_former and not is_sale, is_sale


def _is_money(text: str) -> bool:
    return len(text) < 20 and looks_like_money(text)


def _sale_settings(price: Column | None, columns: Sequence[Column], allowed: Sequence[Column]) -> Settings:
    """A merchant's feed may have no column for a sale price, or for its dates, while nothing is on sale."""
    if not price or _SALE_PRICE.fullmatch(price.name):
        return {}
    settings: Settings = {}
    names = {each.name for each in columns}
    if price.selector.endswith(":price") or (
        price.selector == "price" and {"title", "availability"} <= names
    ):
        sale = price.selector.removesuffix("price") + "sale_price"
        settings = {"sale": sale, "sale_period": f"{sale}_effective_date"}
    for each in allowed:
        if _SALE_PRICE.fullmatch(each.name) and (not each.distinct or each.has_mostly(_AMOUNT.fullmatch)):
            settings.setdefault("sale", each.selector)
    for dates in _SALE_DATES:
        if settings and names >= set(dates):
            settings["sale_period"] = [
                each.selector for name in dates for each in columns if each.name == name
            ]
    return settings


def _notes_on_price(price: Column | None, columns: Sequence[Column]) -> list[str]:
    if price and any(_COST.search(each.name) or _FORMER_PRICE.search(each.name) for each in columns):
        return [
            f"{quoted(price.label)} is taken for the price. `--example price=VALUE` chooses another column."
        ]
    return []


def _add_others(chosen: dict[str, Column], columns: Sequence[Column], only_public: bool) -> None:
    for number, column in enumerate(columns, 1):
        # `in_stock` tells only whether a count is above zero.
        is_a_count = column is chosen.get("in_stock") and column.has_only(_COUNT.fullmatch)
        if column in chosen.values() and not is_a_count:
            continue
        if only_public and not _SHOWN_TO_CUSTOMERS.fullmatch(column.name):
            continue
        name = as_name(column.name)
        if not name or name in chosen:
            name = f"{name or 'column'}_{number}"
        chosen[name] = column


def _as_stock(column: Column) -> Settings:
    if column.has_only(lambda value: _TRUTH.fullmatch(value.lower()) or read_stock(value) is not None):
        return {"type": "bool"}
    for yes, no in _YES_AND_NO:
        if column.has_only(lambda value: value.lower() in (yes, no)):  # noqa: B023 - it is called at once
            return {"type": "bool", "map": {yes: True, no: False}}
    return {}


def _typed(name: str, column: Column) -> Settings:
    if TOUCHED.fullmatch(column.name):
        return {"volatile": True}
    settings: Settings = {}
    is_priced = name == "price" or (name != _CURRENCY and is_usual(column.name, "price"))
    if (
        is_priced
        and column.has_mostly(_AMOUNT.fullmatch)
        and (name == "price" or column.has_only(_AMOUNT.fullmatch))
    ):
        settings = {"type": "price"} | _currency_in(column.label)
    elif name == "in_stock":
        settings = _as_stock(column)
    elif name != "name" and not is_usual(column.name, "id") and (kind := _type_of(name, column)):
        settings = {"type": kind}
    return settings | ({"optional": True} if column.is_sparse else {})


def _type_of(name: str, column: Column) -> str | None:
    if column.has_only(is_web_url) or (name == "url" and column.has_only(lambda value: " " not in value)):
        return "url"
    if column.has_only(re.compile(r"\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])").fullmatch):
        return "date"
    if column.has_only(lambda value: value.lower() in ("true", "false")):
        return "bool"
    # As text, 1.250 is watched all the same, and cannot be misread.
    marked = [value for value in column.distinct if "." in value or "," in value]
    is_open = marked and not column.for_machines and all(map(_THOUSANDS_OR_DECIMALS.fullmatch, marked))
    return "number" if not is_open and column.has_only(_NUMBER.fullmatch) else None


def _currency_in(label: str) -> Settings:
    """As in "Price (EUR)". Some codes are words too, so only capitals count unless all of the label has them."""
    words = re.findall(r"[€£]|[^\W\d_]+", label)
    usual = ("EUR", "USD", "GBP", "CHF", "€", "£")
    signs = [word for word in words if word.upper() in usual or (word in CODES and not label.isupper())]
    return {"currency": currency_of(signs[0])} if signs else {}


def _key(
    chosen: Mapping[str, Column], fields: Mapping[str, Settings], columns: Sequence[Column]
) -> list[str]:
    """The fewest fields that tell the records apart, and never a measure. A record that comes twice is one item."""
    records = len(set(zip(*(column.values for column in chosen.values()), strict=True)))
    steady: list[tuple[bool, bool, bool, bool, int, str]] = []
    for name, column in chosen.items():
        kind = fields[name].get("type")
        is_a_label = (column is columns[0] and column.is_sorted) or _PERIOD.fullmatch(column.name)
        is_a_measure = kind in ("price", "bool") or (not is_a_label and column.has_only(_NUMBER.fullmatch))
        is_an_id = name == "id" or is_usual(column.name, "id")
        if all(column.values) and not fields[name].get("volatile") and (is_an_id or not is_a_measure):
            steady.append((name != "id", not is_an_id, name != "url", name != "name", len(steady), name))
    names = [rank[-1] for rank in sorted(steady)[:8]]
    # An id that repeats is that of a product in several sizes, and a column that is unique by chance is no better.
    keys: list[Sequence[str]] = [
        [name] for name in names if name in (names[0], "url", "name") or is_usual(chosen[name].name, "id")
    ]
    keys += [
        *combinations(names, 2),
        *combinations(names[:6], 3),
        *(names[:size] for size in range(4, len(names) + 1)),
    ]
    for key in keys:
        if len(set(zip(*(chosen[name].values for name in key), strict=True))) == records:
            return list(key)
    return []

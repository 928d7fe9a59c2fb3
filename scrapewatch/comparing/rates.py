"""Exchange rates: from the settings' table, or from a source that has them."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from decimal import Context, Decimal
from typing import NamedTuple

from scrapewatch.history import History, matches
from scrapewatch.model.errors import SettingsError
from scrapewatch.model.values import Value, is_number

# A rate is used as it is shown, so that a reader can check the sum.
_SHOWN_DIGITS = Context(prec=6)


class Rate(NamedTuple):
    of: str | None
    into: str | None
    value: Decimal
    day: date | None
    """None for a rate that the settings give."""


@dataclass(frozen=True)
class Rates:
    worth: Mapping[str | None, Decimal] = field(default_factory=dict)
    """Of one unit of each currency, all in any one of them."""
    days: Mapping[str | None, date] = field(default_factory=dict)

    def between(self, of: str | None, into: str | None) -> Rate | None:
        if of not in self.worth or into not in self.worth:
            return None
        days = [self.days[code] for code in (of, into) if code in self.days]
        value = _SHOWN_DIGITS.divide(self.worth[of], self.worth[into]).normalize()
        return Rate(of, into, value, min(days, default=None))

    def convert(self, amount: Decimal, of: str | None, into: str | None) -> Decimal | None:
        if of == into:
            return amount
        rate = self.between(of, into)
        return amount * rate.value if rate else None


def rates_of_table(table: Mapping[str, Decimal], currency: str | None) -> Rates:
    return Rates(dict([*table.items(), (currency, Decimal(1))]))


def rates_of_source(history: History, source: str) -> Rates:
    """Each item says how many units of its `currency` one unit of its `base` buys, as central banks do."""
    worth: dict[str | None, Decimal] = {}
    days: dict[str | None, date] = {}
    bases = set()
    for _, row, last_seen, _ in matches.listed_items(history, source):
        code, value = currency_code(row.get("currency")), worth_at(row.get("rate"))
        bases.add(currency_code(row.get("base")))
        if code in worth:
            raise SettingsError(f"`{source}` has two rates for {code}")
        if code and value:
            worth[code], days[code] = value, last_seen.date()
            with suppress(ValueError):
                days[code] = date.fromisoformat(str(row.get("date"))[:10])
    if bases and (not worth or len(bases) > 1 or "" in bases):
        raise SettingsError(
            f"`{source}` needs the fields `currency`, `rate` and `base`, as in scrapers/_ecb-rates.toml: "
            "the rate is a number, and says how much of the currency one unit of the base buys"
        )
    return Rates(worth | dict.fromkeys(bases, Decimal(1)), days)


def currency_code(value: Value) -> str:
    return value.strip().upper() if isinstance(value, str) else ""


def worth_at(rate: Value) -> Decimal | None:
    """What one unit is worth in the base, from a source's `rate`."""
    return 1 / Decimal(rate) if is_number(rate) and rate > 0 else None

"""The `[[compare]]` tables of scrapewatch.toml: which shops are compared with each other."""

import re
from decimal import Decimal
from typing import Annotated, Any, Self

from pydantic import Field, field_validator, model_validator

from scrapewatch.sources.base import Section, nearest
from scrapewatch.sources.types import CurrencyCode

_LARGEST = 10**12
_Amount = Annotated[Decimal, Field(ge=0, lt=_LARGEST)]


class Shipping(Section):
    """What a shop asks for delivering one item, in its own currency."""

    cost: _Amount
    free_from: _Amount | None = None

    @model_validator(mode="before")
    @classmethod
    def _cost_alone(cls, given: Any) -> Any:
        return given if isinstance(given, dict | Shipping) else {"cost": given}

    def for_price(self, price: Decimal) -> Decimal:
        return Decimal(0) if self.free_from is not None and price >= self.free_from else self.cost


class CompareSettings(Section):
    name: str
    sources: tuple[str, ...]
    mine: str | None = None
    """The source that the others are rivals of."""
    currency: CurrencyCode | None = None
    """What prices are ranked in. Default: that of `mine`."""
    rates: dict[str, Decimal] | str = Field(default_factory=dict)
    """What one unit of each other currency costs in `currency`, or the name of a source that has the rates."""
    shipping: dict[str, Shipping] = Field(default_factory=dict)

    @field_validator("name")
    @classmethod
    def _can_name_a_folder(cls, name: str) -> str:
        if not re.fullmatch(r"\w(?:[\w -]{0,58}\w)?", name):
            raise ValueError("names a folder, so it should be up to 60 letters, digits, spaces, - and _")
        return name

    @field_validator("currency", mode="before")
    @classmethod
    def _is_a_code(cls, given: Any) -> str:
        return _currency_code(given)

    @field_validator("rates", mode="before")
    @classmethod
    def _is_a_table_or_a_name(cls, given: Any) -> Any:
        if isinstance(given, str):
            return given
        if not isinstance(given, dict):
            raise ValueError("should be a table, such as { EUR = 0.86 }, or the name of a source")
        for code, rate in given.items():
            if not re.fullmatch(r"\d{1,12}(\.\d{1,30})?(e-\d\d?)?", str(rate)) or not Decimal(str(rate)):
                raise ValueError(f"{code}: should be a number above 0, such as 0.86")
        return {_currency_code(code): rate for code, rate in given.items()}

    @model_validator(mode="after")
    def _names_its_sources(self) -> Self:
        if len(self.sources) < 2 or len(set(self.sources)) < len(self.sources):
            raise ValueError("sources: should name two or more sources, each once")
        if self.mine is not None and self.mine not in self.sources:
            raise ValueError(f"mine: should be one of `sources`{nearest(self.mine, list(self.sources))}")
        for shop in self.shipping:
            if shop not in self.sources:
                raise ValueError(f"shipping: `{shop}` is not in `sources`{nearest(shop, list(self.sources))}")
        if self.rates and not (self.currency or self.mine):
            raise ValueError("rates: needs `currency` or `mine`, to say what prices are ranked in")
        return self

    @property
    def all_sources(self) -> tuple[str, ...]:
        """The shops, and the source of the rates."""
        return (*self.sources, self.rates) if isinstance(self.rates, str) else self.sources

    @property
    def pairs_file(self) -> str:
        """Where in the project the user confirms and forbids pairs."""
        return f"compare/{self.name}.txt"


def _currency_code(given: object) -> str:
    if not re.fullmatch(r"[A-Za-z]{3}", str(given)):
        raise ValueError(f"`{given}` should be a currency's code of three letters, such as GBP")
    return str(given).upper()

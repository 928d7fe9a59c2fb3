"""How one value is read from a row, and how it is compared."""

import re
from datetime import date
from decimal import Decimal
from functools import cached_property
from typing import Annotated, Any, Literal

from pydantic import Field, ValidationInfo, field_validator, model_validator

from scrapewatch.sources.base import Section
from scrapewatch.sources.types import CurrencyCode, Margin, OneOrMore, Pattern

FieldType = Literal["text", "int", "number", "price", "bool", "url", "date"]
NUMERIC_TYPES = ("int", "number", "price")


class FieldSpec(Section):
    select: str = ""
    type: FieldType = "text"
    pattern: Pattern | None = None
    many: bool = False
    ordered: bool = False
    """Whether another order of a list's values is a change."""
    map: dict[str, str | int | bool] | None = None
    """Words to values, such as `{One = 1}`."""
    default: str | int | bool | Decimal | None = None
    """What the field is when its selector finds nothing."""
    currency: CurrencyCode | None = None
    """For prices that do not name their own."""
    sale: str | None = None
    """A selector for a sale price, which counts in a row that has one above zero."""
    sale_period: OneOrMore[str] = ()
    """A selector for `START/END`, or one for each. A row's sale price counts only between them."""
    minor_units: Annotated[int, Field(ge=0, le=9, strict=True)] | str | None = None
    """For 1999 that means 19.99: the number of decimals, or a selector that finds it in the row."""
    unescape: bool = False
    """For JSON whose texts hold HTML entities, such as `&amp;`."""
    optional: bool = False
    """It may vanish from many rows at once without holding the run."""
    volatile: bool = False
    """Stored, but never compared."""
    noise: Margin | None = None
    fields: dict[str, "FieldSpec"] = Field(default_factory=dict)
    """Makes this a list of records, such as variants, one for each match."""
    key: str | None = None
    """The field that tells those records apart."""

    @property
    def selectors(self) -> list[str]:
        """All by which it is read."""
        others = [self.sale, *self.sale_period, self.minor_units]
        inner = [each for spec in self.fields.values() for each in spec.selectors]
        return [self.select, *(each for each in others if isinstance(each, str)), *inner]

    @cached_property
    def on_sale(self) -> "FieldSpec":
        """How its sale price is read."""
        return self.model_copy(update={"select": self.sale, "sale": None, "optional": True})

    @model_validator(mode="before")
    @classmethod
    def _selector_alone(cls, given: Any) -> Any:
        return {"select": given} if isinstance(given, str) else given

    @field_validator("default", mode="before")
    @classmethod
    def _of_the_fields_type(cls, given: Any, info: ValidationInfo) -> Any:
        return None if given is None else _typed_default(given, info.data.get("type", "text"))


_NUMBER = (r"-?[0-9]{1,30}(\.[0-9]{1,30})?", "a number, such as 0 or 9.99")
_DEFAULTS = {
    "int": (r"-?[0-9]{1,30}", "a whole number"),
    "number": _NUMBER,
    "price": _NUMBER,
    "bool": (r"(?i)true|false|yes|no|0|1", "true or false"),
    "date": (r"[0-9]{4}-[0-9]{2}-[0-9]{2}", "a date, such as 2026-03-04"),
}


def _typed_default(given: Any, kind: str) -> str | int | bool | Decimal:
    """Quotes round a number, or none round a text, are forgiven."""
    text = str(given)
    if kind not in _DEFAULTS:
        if isinstance(given, bool | list | dict):
            raise ValueError(f'should be a text in quotes, since the field\'s type is "{kind}"')
        return text
    pattern, wanted = _DEFAULTS[kind]
    if not re.fullmatch(pattern, text):
        raise ValueError(f'should be {wanted}, since the field\'s type is "{kind}"; or leave it out for null')
    if kind == "bool":
        return text.lower() in ("true", "yes", "1")
    if kind == "date":
        return date.fromisoformat(text).isoformat()
    return Decimal(text) if "." in text else int(text)


PRODUCT_FIELDS: dict[str, FieldType] = {
    "url": "url",
    "name": "text",
    "price": "price",
    "in_stock": "bool",
    "sku": "text",
    "gtin": "text",
    "brand": "text",
    "model": "text",
}

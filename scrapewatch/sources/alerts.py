"""The `[[alerts]]` tables of a source: when to tell somebody, and through which channels."""

from collections.abc import Mapping
from datetime import timedelta
from decimal import Decimal
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, StringConstraints, TypeAdapter, field_validator, model_validator

from scrapewatch.sources.base import Section
from scrapewatch.sources.durations import Duration
from scrapewatch.sources.fields import FieldSpec
from scrapewatch.sources.types import CurrencyCode, Margin, OneOrMore, Pattern, Positive

When = Literal[
    "at_or_below",
    "at_or_above",
    "down",
    "up",
    "lowest",
    "undercut",
    "back_in_stock",
    "sold_out",
    "new_item",
    "removed",
    "changed",
    "broken",
    "recovered",
]
_LIMIT_KEYS: dict[When, str] = {
    "at_or_below": "target",
    "at_or_above": "target",
    "down": "by",
    "up": "by",
    "lowest": "days",
}
_OWN_OPTIONS: dict[str, When] = {
    "fields": "changed",
    "lines": "changed",
    "remind": "broken",
    "by": "undercut",
}
_ITEM_FILTERS = ("only", "contains", "not_contains", "while_text", "unless_text")


def pattern_in(phrase: str) -> str | None:
    """The regular expression, if the phrase is one between slashes."""
    return phrase[1:-1] if len(phrase) > 2 and phrase[0] == phrase[-1] == "/" else None


def _check_phrase(phrase: str) -> str:
    if pattern := pattern_in(phrase):
        TypeAdapter(Pattern).validate_python(pattern)
    return phrase


Phrase = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Phrases = OneOrMore[Phrase]
PhrasesOrPatterns = OneOrMore[Annotated[Phrase, AfterValidator(_check_phrase)]]


class AlertRule(Section):
    when: When
    target: Annotated[Decimal, Field(ge=0)] | None = None
    by: Margin | None = None
    days: Annotated[Positive, Field(le=3650)] | None = None
    field: str = "price"
    fields: OneOrMore[str] = ()
    """Those that `changed` watches. None means all."""
    currency: CurrencyCode | None = None
    stock_field: str = "in_stock"
    only: dict[str, str | int | bool] = Field(default_factory=dict)
    """The rule applies to the items that have these values."""
    contains: Phrases = ()
    not_contains: Phrases = ()
    while_text: PhrasesOrPatterns = ()
    """The rule fires only while the item's text has one of these."""
    unless_text: PhrasesOrPatterns = ()
    """The rule is silent while the item's text has one of these."""
    lines: Literal["added", "removed"] | None = None
    """`changed` tells only of these."""
    cooldown: Duration | None = None
    remind: Duration = timedelta(days=7)
    channels: OneOrMore[str] | None = None
    """None means every channel; an empty list means the report alone."""

    @field_validator("only", mode="before")
    @classmethod
    def _with_dotted_names(cls, given: Any) -> Any:
        """TOML reads an unquoted `variants.size` as a table in a table."""
        if not isinstance(given, dict):
            return given
        tables = {name: value for name, value in given.items() if isinstance(value, dict)}
        return {name: value for name, value in given.items() if name not in tables} | {
            f"{outer}.{inner}": value for outer, table in tables.items() for inner, value in table.items()
        }

    @model_validator(mode="after")
    def _has_its_own_keys(self) -> Self:
        needed = _LIMIT_KEYS.get(self.when)
        if needed and getattr(self, needed) is None:
            raise ValueError(f'`when = "{self.when}"` needs `{needed}`')
        own = {needed, *(key for key, when in _OWN_OPTIONS.items() if when == self.when)}
        foreign = {*_LIMIT_KEYS.values(), *_OWN_OPTIONS} - own
        foreign |= set() if self.is_about_items else set(_ITEM_FILTERS)
        for key in sorted(foreign & self.model_fields_set):
            if getattr(self, key) not in (None, {}):
                raise ValueError(f'`{key}` has no meaning with `when = "{self.when}"`')
        return self

    @property
    def is_about_prices(self) -> bool:
        return self.when in _LIMIT_KEYS

    @property
    def is_about_items(self) -> bool:
        """Such a rule needs a source with a key."""
        return self.when not in ("broken", "recovered")

    @property
    def watched_fields(self) -> tuple[str, ...]:
        """Those that `changed` is limited to. `field = "x"` is as good as `fields = ["x"]`."""
        is_named = self.when == "changed" and "field" in self.model_fields_set
        return self.fields or ((self.field,) if is_named else ())

    @property
    def needed_fields(self) -> tuple[str, ...]:
        """The fields that the source must have."""
        reads_stock = self.when in ("back_in_stock", "sold_out") or "stock_field" in self.model_fields_set
        stock = [self.stock_field] if reads_stock else []
        return (*self.numeric_fields, *stock, *self.watched_fields, *self.only)

    @property
    def numeric_fields(self) -> tuple[str, ...]:
        """The fields that must be a price, a number or an int."""
        return (self.field,) if self.is_about_prices else ()

    @property
    def tracked_fields(self) -> tuple[str, ...]:
        """The fields that the source must list in `track`."""
        return (self.field,) if self.when == "lowest" else ()

    @property
    def named_channels(self) -> tuple[str, ...]:
        return self.channels or ()

    def variant_lists(self, fields: Mapping[str, FieldSpec]) -> list[str]:
        """The lists of records that the rule looks into, by a name such as `variants.price`."""
        outers = (name.partition(".")[0] for name in self.needed_fields if name not in fields)
        return [outer for outer in dict.fromkeys(outers) if outer in fields and fields[outer].key]

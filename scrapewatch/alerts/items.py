"""An item as one rule sees it: its variants, its price and stock, and whether the rule applies to it."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from scrapewatch.formats.line_filters import finds, without_bars
from scrapewatch.model.values import Money, Row, Value, currency_column, digest, is_number
from scrapewatch.sources.alerts import AlertRule, pattern_in
from scrapewatch.sources.fields import FieldSpec


@dataclass(frozen=True)
class SourceRule:
    """A rule, together with the fields of the source that it belongs to."""

    rule: AlertRule
    fields: Mapping[str, FieldSpec]

    @cached_property
    def id(self) -> str:
        """Of the condition alone, so that changing who is told, or of which items, repeats nothing."""
        rule = self.rule
        limit = rule.by.size if rule.by else rule.target or Decimal(rule.days or 0)
        condition = (rule.when, rule.field, limit.normalize(), rule.by and rule.by.percent, rule.currency)
        # A rule that waits out a cooldown falls behind its twin that does not.
        return digest(*condition, *([rule.cooldown] if rule.cooldown else []))

    @cached_property
    def cooldown_id(self) -> str:
        return digest("cooldown", self.rule.model_dump(mode="json", exclude_defaults=True))

    @cached_property
    def variant_list(self) -> str | None:
        return next(iter(self.rule.variant_lists(self.fields)), None)

    def variants(self, row: Row) -> dict[str, Row]:
        """By each variant's key, the item's values plus the variant's own, named like `variants.price`.

        A rule that looks into no list gets the item itself, under the empty name.
        """
        if not (outer := self.variant_list):
            return {"": row}
        records = row.get(outer)
        own = {name: value for name, value in row.items() if name != outer}
        return {
            str(record.get(self.fields[outer].key or "")): own
            | {f"{outer}.{name}": value for name, value in record.items()}
            for record in (records if isinstance(records, list) else [])
            if isinstance(record, dict)
        }

    def price(self, row: Row) -> Money | None:
        name = self._variants_own(self.rule.field, row)
        amount, currency = row.get(name), row.get(currency_column(name))
        return Money(Decimal(amount), str(currency) if currency else None) if is_number(amount) else None

    def in_stock(self, row: Row) -> bool | None:
        stock = row.get(self._variants_own(self.rule.stock_field, row))
        return stock > 0 if isinstance(stock, int | Decimal) else None

    def applies_to(self, row: Row) -> bool:
        """By `while_text`, `unless_text` and `only`. In a list, one match is enough."""
        if self.rule.while_text and not _shows_any(self.rule.while_text, row):
            return False
        return not _shows_any(self.rule.unless_text, row) and all(
            str(wanted).casefold() in {str(each).casefold() for each in plain_values(row.get(name))}
            for name, wanted in self.rule.only.items()
        )

    def accepts_words_of(self, row: Row) -> bool:
        """By `contains` and `not_contains`."""
        rule = self.rule
        if not rule.contains and not rule.not_contains:
            return True
        texts = list(map(folded, _texts(row)))
        return self.accepts({phrase for phrase in self.phrases if any(phrase in text for text in texts)})

    @cached_property
    def phrases(self) -> list[str]:
        return [folded(phrase) for phrase in (*self.rule.contains, *self.rule.not_contains)]

    def accepts(self, found: set[str]) -> bool:
        """`found` are those of `phrases` that occur."""
        wanted, unwanted = set(map(folded, self.rule.contains)), set(map(folded, self.rule.not_contains))
        return bool(found & wanted or not wanted) and not found & unwanted

    def _variants_own(self, name: str, row: Row) -> str:
        """A variant's own price and stock count before those of its item."""
        own = f"{self.variant_list}.{name}"
        return own if self.variant_list and own in row else name


def plain_values(value: Value) -> Iterator[Value]:
    """Every text, number and bool, however deep in lists and records."""
    if isinstance(value, list | dict):
        for each in value.values() if isinstance(value, dict) else value:
            yield from plain_values(each)
    elif value is not None:
        yield value


def folded(text: str) -> str:
    """Without letter case, and with each run of spacing as one space."""
    return " ".join(text.casefold().split())


def _texts(row: Row) -> list[str]:
    """Links are left out: all of a site's share the site's name."""
    return [each for each in plain_values(row) if isinstance(each, str) and not _is_link(each)]


def _shows_any(phrases: Iterable[str], row: Row) -> bool:
    for phrase in phrases:
        pattern = pattern_in(phrase)
        for text in _texts(row):
            if pattern and finds(f"(?im){pattern}", text):
                return True
            if folded(without_bars(phrase)) in folded(without_bars(text)):
                return True
    return False


def _is_link(text: str) -> bool:
    return text.startswith(("http://", "https://")) and len(text.split()) == 1

"""The rules that fire on what happened to an item in one run: it came, went, sold out or changed."""

import re
from collections.abc import Callable, Iterator
from itertools import chain
from typing import NamedTuple

from scrapewatch.alerts.items import SourceRule, folded, plain_values
from scrapewatch.diff import words
from scrapewatch.model.runs import ChangeKind
from scrapewatch.model.values import Row, Value, currency_column, is_number
from scrapewatch.model.wording import clipped, counted
from scrapewatch.sources.alerts import When
from scrapewatch.values.prices import plain_money

_CHARACTERS_OF_EDITS = 30_000
_MOST_LINES = 60


class ItemEvent(NamedTuple):
    kinds: frozenset[ChangeKind]
    before: Row
    """Differs from `after` only in the changes that the run reports, so never by noise."""
    after: Row
    """For a removed item, its last values."""


class Explanation(NamedTuple):
    reason: str
    details: tuple[str, ...] = ()


def judge(watch: SourceRule, event: ItemEvent) -> Iterator[tuple[str, Row, Explanation]]:
    """For each variant that the rule fires on, its name, its values and why."""
    earlier = watch.variants(event.before)
    for variant, row in watch.variants(event.after).items():
        if watch.applies_to(row):
            own = ItemEvent(event.kinds, earlier.get(variant, row), row)
            if explanation := RULES[watch.rule.when](watch, own):
                yield variant, row, explanation


def _new_item(watch: SourceRule, event: ItemEvent) -> Explanation | None:
    return _about_item("is new", watch, event.after) if "added" in event.kinds else None


def _removed(watch: SourceRule, event: ItemEvent) -> Explanation | None:
    return _about_item("was removed", watch, event.after, "last at") if "removed" in event.kinds else None


def _back_in_stock(watch: SourceRule, event: ItemEvent) -> Explanation | None:
    """Stock that was unknown was not out."""
    was_away = "relisted" in event.kinds or watch.in_stock(event.before) is False
    is_back = was_away and watch.in_stock(event.after)
    return _about_item("is back in stock", watch, event.after) if is_back else None


def _sold_out(watch: SourceRule, event: ItemEvent) -> Explanation | None:
    has_run_out = watch.in_stock(event.before) and watch.in_stock(event.after) is False
    return _about_item("is sold out", watch, event.after) if has_run_out else None


def _about_item(news: str, watch: SourceRule, row: Row, at: str = "at") -> Explanation | None:
    if not watch.accepts_words_of(row):
        return None
    price = watch.price(row)
    return Explanation(f"{news}, {at} {plain_money(price)}" if price else news)


def _changed(watch: SourceRule, event: ItemEvent) -> Explanation | None:
    _, before, after = event
    names = [
        name
        for name in watch.rule.watched_fields or _without_currencies(after)
        if any(before.get(column) != after.get(column) for column in (name, currency_column(name)))
    ]
    if watch.rule.lines:
        return _changed_lines(watch, names, event)
    found = (_phrases_added(watch.phrases, before.get(name), after.get(name)) for name in names)
    if not names or (watch.phrases and not watch.accepts(set(chain.from_iterable(found)))):
        return None
    reasons, details = zip(*(_described(name, before, after) for name in names), strict=True)
    return Explanation("; ".join(reasons), tuple(chain.from_iterable(details)))


def _changed_lines(watch: SourceRule, names: list[str], event: ItemEvent) -> Explanation | None:
    """By `lines`. An edited line counts as one removed and one added, and `contains` searches those asked for."""
    is_added = watch.rule.lines == "added"
    reasons, lines = [], []
    for name in names:
        old, new = _lines_of(event.before.get(name)), _lines_of(event.after.get(name))
        if found := words.added_lines(old, new) if is_added else words.added_lines(new, old):
            reasons.append(f"{name} {'gained' if is_added else 'lost'} {counted(len(found), 'line')}")
            lines += found
    if not lines or not watch.accepts_words_of({"text": "\n".join(lines)}):
        return None
    details = [clipped(line, _CHARACTERS_OF_EDITS // _MOST_LINES) for line in lines[:_MOST_LINES]]
    if len(lines) > _MOST_LINES:
        details.append(f"And {len(lines) - _MOST_LINES:,} more, in the report.")
    return Explanation("; ".join(reasons), tuple(details))


def _lines_of(value: Value) -> list[str]:
    entries = value if isinstance(value, list) else [value]
    return [line for entry in entries for line in _in_words(entry).splitlines()]


def _without_currencies(row: Row) -> list[str]:
    currencies = set(map(currency_column, row))
    return [name for name in row if name not in currencies]


def _described(name: str, before: Row, after: Row) -> Explanation:
    old, new = _spelled(name, before), _spelled(name, after)
    if not words.is_text_edit(old, new):
        return Explanation(f"{name} changed from {old or 'nothing'} to {new or 'nothing'}")
    passages, left_out = words.excerpt(old, new, _CHARACTERS_OF_EDITS)
    details = [words.marked(passage) for passage in passages]
    if left_out:
        details.append(f"And {left_out:,} more, in the report.")
    places = len(passages) + left_out
    how = f"was edited in {counted(places, 'place')}" if places else "changed in its spacing alone"
    return Explanation(f"{name} {how}", tuple(details))


def _spelled(name: str, row: Row) -> str:
    value, currency = row.get(name), row.get(currency_column(name))
    return f"{_in_words(value)} {currency}" if currency and is_number(value) else _in_words(value)


def _in_words(value: Value) -> str:
    match value:
        case None:
            return ""
        case bool():
            return "yes" if value else "no"
        case list():
            return ", ".join(map(_in_words, value))
        case dict():
            return f"({', '.join(f'{name} {_spelled(name, value)}' for name in _without_currencies(value))})"
        case _:
            return str(value)


def _phrases_added(phrases: list[str], before: Value, after: Value) -> Iterator[str]:
    """Those with at least one new word: "in stock" is added when "out of stock" becomes it."""
    old, new = (folded(" | ".join(map(str, plain_values(value)))) for value in (before, after))
    is_added = bytearray()
    for kind, text in words.compare(old, new):
        if kind != "removed":
            is_added += bytes([kind == "added"]) * len(text)
    for phrase in phrases:
        if any(any(is_added[at.start() : at.end()]) for at in re.finditer(re.escape(phrase), new)):
            yield phrase


RULES: dict[When, Callable[[SourceRule, ItemEvent], Explanation | None]] = {
    "new_item": _new_item,
    "removed": _removed,
    "back_in_stock": _back_in_stock,
    "sold_out": _sold_out,
    "changed": _changed,
}

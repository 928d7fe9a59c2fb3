"""How a plan, a format or a pager says that a source's keys cannot work together."""

from collections.abc import Iterable, Iterator

from scrapewatch.sources.base import nearest
from scrapewatch.sources.fields import NUMERIC_TYPES
from scrapewatch.sources.source import Source

Mistakes = Iterator[tuple[str, str]]
"""Each is a key, and what is wrong with it."""


def broken_rules(*rules: tuple[object, str, str]) -> Mistakes:
    """Each rule is whether it is broken, the key, and the message."""
    return ((key, message) for is_broken, key, message in rules if is_broken)


def unknown_fields(
    source: Source, key: str, names: Iterable[str], numeric: bool = False, in_lists: bool = False
) -> Mistakes:
    """With `in_lists`, a name such as `variants.price` may reach into a list of records that has a key."""
    known = dict(source.all_fields)
    for outer, spec in source.all_fields.items():
        if in_lists and spec.key:
            known |= {f"{outer}.{inner}": each for inner, each in spec.fields.items()}
    for name in names:
        if name not in known and source.declares_fields:
            yield key, f"`{name}` is not a field{nearest(name, list(known))}"
        elif numeric and name in known and known[name].type not in NUMERIC_TYPES:
            yield key, f"`{name}` must have the type int, number or price"


def needs_browser(source: Source, **used: object) -> Mistakes:
    if source.door != "browser":
        yield from ((key, 'needs `door = "browser"`') for key, value in used.items() if value)

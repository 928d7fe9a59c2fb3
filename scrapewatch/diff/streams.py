"""Yesterday's items and tonight's rows, side by side. Both come in key order, so memory stays flat."""

from collections.abc import Iterable, Iterator

from msgspec import Struct

from scrapewatch.model.runs import ItemState
from scrapewatch.sources.shape import Shape


class Stored(Struct, gc=False):
    key: str
    data: str | None
    """JSON; None once the item is gone and not kept."""
    state: ItemState = "seen"
    reported: str | None = None
    id: int = 0
    version: int | None = None
    digest: int | None = None
    """Of what its values were read from."""
    method: int | None = None
    """The `Shape.method` that they were read by."""
    reader: int = 0
    outdated: str | None = None
    """JSON: the columns that an edit changed while the item was not seen."""


class Seen(Struct, gc=False, order=True):
    key: str
    data: str
    readable: bool = True
    digest: int | None = None


Pair = tuple[Stored | None, Seen | None]


def merge(stored: Iterable[Stored], seen: Iterable[Seen]) -> Iterator[Pair]:
    olds = iter(stored)
    old = next(olds, None)
    for new in seen:
        while old and old.key < new.key:
            yield old, None
            old = next(olds, None)
        if old and old.key == new.key:
            yield old, new
            old = next(olds, None)
        else:
            yield None, new
    while old:
        yield old, None
        old = next(olds, None)


def unequal(pairs: Iterable[Pair], shape: Shape) -> Iterator[Pair]:
    """Those of which something must be stored."""
    for old, new in pairs:
        if not (old and new and _is_as_stored(old, new, shape)):
            yield old, new


def _is_as_stored(old: Stored, new: Seen, shape: Shape) -> bool:
    if old.data != new.data or old.state != "seen" or not new.readable or old.reader != shape.reader:
        return False
    return not new.digest or (old.digest, old.method) == (new.digest, shape.method)


def have_one_origin(old: Stored, new: Seen) -> bool:
    """Whether both were read from the same markup or line, so that any difference is our own doing."""
    return bool(new.digest) and old.digest == new.digest

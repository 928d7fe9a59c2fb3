"""Finding the item that we know again, however tonight's page spells the link or the spaces in its key."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property

from scrapewatch.diff.streams import Stored
from scrapewatch.model.values import Row, from_json, to_json
from scrapewatch.reading.urls import differing_parameters, page_of, parameters_of, without_parameters

_FEW = 3


class KnownKeys:
    """No parameter is ignored for its name: only for varying in most rows of a page while the items stay."""

    def __init__(
        self, fields: Sequence[str], links: Sequence[str], load: Callable[[], Iterable[str]]
    ) -> None:
        """`links` are those of the key's `fields` that hold an address. `load` is called only if it is needed."""
        self._fields = fields
        self._link = next((name for name in links if name in fields), None)
        self._others = [name for name in fields if name != self._link]
        self._load = load
        self._varying: set[str] = set()

    def respell(self, rows: Sequence[Row], others: Callable[[], Iterable[Row]] = tuple) -> None:
        """Gives the rows of one page the keys that they are known by. Its `others` have these already."""
        if link := self._link:
            linked = [row for row in rows if isinstance(row.get(link), str)]
            if any(map(self._is_unknown, linked)):
                self._respell_links(link, [*linked, *others()])
            return
        for row in rows:
            if any(" " in value for name in self._fields if isinstance(value := row.get(name), str)):
                row |= self._twin(row) or {} if self._is_unknown(row) else {}

    def restore_renamed(
        self, rows: Sequence[Row], marks: Sequence[str], stored: Callable[[], Iterable[Stored]]
    ) -> None:
        """A site that moves gives its old entries new ids. One that agrees in all `marks` keeps the id it had."""

        def key_of(row: Row) -> str:
            return to_json({name: row.get(name) for name in self._fields})

        def mark_of(row: Row) -> str:
            return to_json([row.get(name) for name in marks])

        unknown = {
            mark_of(row): row
            for row in rows
            if self._fields and all(map(row.get, marks)) and self._is_unknown(row)
        }
        listed = set(map(key_of, rows))
        for item in stored() if unknown else ():
            if (
                item.data
                and item.key not in listed
                and (row := unknown.pop(mark_of(from_json(item.data)), None))
            ):
                row |= from_json(item.key)

    def _respell_links(self, field: str, rows: Sequence[Row]) -> None:
        unknown = [(row, str(row[field]), self._twin(row)) for row in rows if self._is_unknown(row)]
        differing = [
            differing_parameters(link, str(twin[field])) if twin else set() for _, link, twin in unknown
        ]
        counts = Counter(name for names in differing for name in names)
        self._varying |= {name for name, times in counts.items() if times >= max(_FEW, len(rows) / 2)}
        in_use = {name for row in rows for name in parameters_of(str(row[field]))}
        for (row, link, twin), names in zip(unknown, differing, strict=True):
            if twin and not names & (in_use - self._varying):
                row |= twin
            elif self._varying:
                row[field] = without_parameters(link, self._varying)

    def _is_unknown(self, row: Row) -> bool:
        return to_json({name: row.get(name) for name in self._fields}) not in self._keys

    def _twin(self, row: Row) -> Row | None:
        """The one known key that shares a mark with this row's."""
        key = next(filter(None, map(self._by_mark.get, map(hash, self._marks(row)))), None)
        return from_json(key) if key else None

    @cached_property
    def _keys(self) -> set[str]:
        return set(self._load())

    @cached_property
    def _by_mark(self) -> dict[int, str | None]:
        """By the mark's hash, since the marks of a long file would fill the memory."""
        found: dict[int, str | None] = {}
        for key in self._keys:
            for mark in map(hash, self._marks(from_json(key))):
                found[mark] = None if mark in found else key
        return found

    def _marks(self, row: Row) -> Iterator[tuple[str, ...]]:
        """Many items can share a page such as `product.php`, so the page with each parameter is a mark too."""
        rest = to_json([row.get(name) for name in self._others]).replace(" ", "")
        link = str(row.get(self._link)) if self._link else ""
        page, parameters = (rest, page_of(link)), sorted(parameters_of(link).items())
        yield (*page, to_json(parameters))
        yield page
        yield from ((*page, name, *values) for name, values in parameters)


def drop_advertisers_parameters(field: str, advertisements: Sequence[Row], others: Sequence[Row]) -> None:
    """An advertisement's link keeps only the parameters that the page's other rows have."""
    usual = (
        {name for row in others for name in parameters_of(str(row.get(field)))} if advertisements else set()
    )
    for row in advertisements if others else ():
        if isinstance(link := row.get(field), str):
            row[field] = without_parameters(link, parameters_of(link).keys() - usual)

"""All that the gate is told about a night, and the two things that a check can answer."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from enum import IntEnum, StrEnum
from functools import cached_property

from scrapewatch.diff.coverage import Coverage
from scrapewatch.gate.groups import Difference, Group, count_groups
from scrapewatch.model.endings import Ending
from scrapewatch.model.frames import Frame
from scrapewatch.model.values import Value, digest
from scrapewatch.model.visits import Visit
from scrapewatch.sources.source import Source

FEW = 5


class Patience(IntEnum):
    """When a doubt that no evidence settles is believed. The first three count the runs that it waits."""

    AT_ONCE = 0
    SECOND_RUN = 1
    THIRD_RUN = 2
    UNTIL_PROVEN = 3
    """Never for lasting. It may well pass, so only its third run is held."""
    UNTIL_ACCEPTED = 4
    """Never for lasting, and each of its runs is held."""


THIRD_RUN = Patience.THIRD_RUN


class SecondRead(StrEnum):
    DENIED = "a second read showed the old price or stock"
    UNSURE = "a second read did not bear the new price out"


@dataclass(frozen=True)
class Place:
    """Items that are served together: a page of a listing, or the product pages of one host."""

    url: str
    rows: int
    visit: Visit | None = None
    last_visit: Visit | None = None
    """Neither visit holds its keys."""
    last_rows: int = 0
    has_old_rows: bool = False
    """Whether it still lists any of the items that it listed last time."""

    @property
    def frames(self) -> tuple[Frame | None, Frame | None]:
        """The last one, and tonight's."""
        return self.last_visit.frame if self.last_visit else None, self.visit.frame if self.visit else None


@dataclass(frozen=True)
class Evidence:
    source: Source
    coverage: Coverage
    before: Coverage | None = None
    """Of the last run that left no doubt open. None on a baseline."""
    complete: bool = True
    is_compared: bool = False
    """Whether tonight's items are compared with known ones, by key."""
    differences: Iterable[Difference] = ()
    """Can be read more than once."""
    places: Mapping[int, Place] = field(default_factory=dict)
    last_places: Mapping[int, int] = field(default_factory=dict)
    """How many rows each page of the last walk had."""
    endings: tuple[Ending, ...] = ()
    gaps: tuple[str, ...] = ()
    """What fetching again has shown to be wrong with the walk."""
    read_as_text: Callable[[str], str] = lambda _field: ""
    """What a field's selector finds in the first row."""
    having: Callable[[str, Value], Counter[int]] = lambda _field, _value: Counter()
    """By place, how many of tonight's rows have a value in a field."""
    own_place: Callable[[str], Place] = lambda _key: Place("", 1)
    """The page that an item was read from, by its key."""
    second_reads: Mapping[str, SecondRead] = field(default_factory=dict)
    """By key, the moves that were read again and not borne out."""
    habits: Mapping[str, int] = field(default_factory=dict)
    """The signs that this source has shown and been believed in, each with the most items that it was of."""

    @cached_property
    def sizes(self) -> Counter[Group]:
        return count_groups(self.differences)

    def rows_in(self, group: Group) -> int:
        return self.coverage.rows if group.place is None else self.places[group.place].rows

    def where(self, group: Group) -> str:
        return "" if group.place is None else f" on {self.places[group.place].url}"

    def unless_accepted(self, sign: str, patience: Patience = Patience.UNTIL_ACCEPTED) -> Patience:
        """For what looks broken, but may be the site's way. Once a person has said so, it is an ordinary doubt."""
        return THIRD_RUN if digest(sign) in self.habits else patience


@dataclass(frozen=True)
class Objection:
    """A reason to store nothing of the run until someone accepts it."""

    reason: str


@dataclass(frozen=True)
class Doubt:
    """A reason not to believe one group of changes without evidence."""

    trouble: str
    """What is suspected. It stays the same while the values move."""
    group: Group
    reason: str
    patience: Patience = THIRD_RUN
    also: tuple[Group, ...] = ()
    """Other changes that share its fate, such as the items that arrived on the same page."""
    signs: tuple[str, ...] = ()
    """Where a trouble can show in several ways, tonight's. Each becomes usual by itself."""

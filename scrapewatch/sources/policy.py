"""The two things that set sources apart: which addresses are fetched, and what an item and its absence mean."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto

from scrapewatch.sources.fields import PRODUCT_FIELDS, FieldSpec

STOCK_FIELD = "in_stock"
CELL_COUNT = "count"


class Plan(Enum):
    """Which addresses a run fetches. Each has its module in `crawl/plans`."""

    WALK = auto()
    """From each start URL to the list's last page. `[pages]` and `[detail]` are for this plan alone."""
    ADDRESSES = auto()
    """Each address in the source's list, which is one item."""
    SITEMAP = auto()
    """The pages that a shop's sitemaps list, as many in each run as its budget allows."""
    GRID = auto()
    """One request for each combination of `[cells]`, such as each date and party size."""
    PYTHON = auto()
    """The requests that a function of the user's yields."""

    @property
    def finds_items(self) -> bool:
        """Whether the site's pages say which items there are. Otherwise we ask for each by itself."""
        return self in (Plan.WALK, Plan.PYTHON)


class Absence(Enum):
    """What it means that a whole run lacks an item."""

    REMOVAL = auto()
    AGE = auto()
    """It has slid off the end of a list of the newest, so neither its going nor its coming back is news."""
    OUR_CHOICE = auto()
    """We no longer ask for it. Only its own page can say that it is gone."""


@dataclass(frozen=True, eq=False)
class Policy:
    """What an item is, and what its absence or its change means. As it stands, it is that of a list's rows."""

    absence: Absence = Absence.REMOVAL
    key: tuple[str, ...] = ()
    """Where an item brings its own."""
    tracked: tuple[str, ...] = ()
    """Unless the source says `track`."""
    stock_fields: tuple[str, ...] = (STOCK_FIELD,)

    def fields(self, declared: Mapping[str, FieldSpec]) -> dict[str, FieldSpec]:
        """The declared fields, and those that such an item always has."""
        return dict(declared)

    def is_removed(self, is_known_to_be_gone: bool) -> bool:
        """Whether an absent item is reported."""
        return self.absence is Absence.REMOVAL or (self.absence is Absence.OUR_CHOICE and is_known_to_be_gone)


class _Products(Policy):
    def fields(self, declared: Mapping[str, FieldSpec]) -> dict[str, FieldSpec]:
        supplied = {
            name: declared.get(name, FieldSpec()).model_copy(update={"type": kind})
            for name, kind in PRODUCT_FIELDS.items()
        }
        return supplied | {name: spec for name, spec in declared.items() if name not in supplied}


class _SampledProducts(_Products):
    def fields(self, declared: Mapping[str, FieldSpec]) -> dict[str, FieldSpec]:
        """Each run reads other products, so how many of them have a value says nothing."""
        return {
            name: spec.model_copy(update={"optional": not spec.select or spec.optional})
            for name, spec in super().fields(declared).items()
        }


class _Texts(Policy):
    def fields(self, declared: Mapping[str, FieldSpec]) -> dict[str, FieldSpec]:
        return {"url": FieldSpec(type="url"), "text": FieldSpec()}


ROWS = Policy()
ENTRIES = Policy(Absence.AGE)
"""Of a feed."""
PRODUCTS = _Products(Absence.OUR_CHOICE, key=("url",), tracked=("price", STOCK_FIELD))
SHOP_PRODUCTS = _SampledProducts(Absence.OUR_CHOICE, PRODUCTS.key, PRODUCTS.tracked)
TEXTS = _Texts(Absence.OUR_CHOICE, key=("url",))
"""Each is a document, whose sudden replacement is more likely a fault than an edit."""
CELLS = Policy(Absence.OUR_CHOICE, stock_fields=(STOCK_FIELD, CELL_COUNT))
"""Each sums up the rows of one answer, and so has no values when there are none."""

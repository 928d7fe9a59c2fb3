"""What the user tells `add`, and what a guess gives back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from scrapewatch.model.errors import SettingsError
from scrapewatch.model.urls import with_public_urls
from scrapewatch.model.wording import counted, listed, quoted
from scrapewatch.reading.choose import Choice
from scrapewatch.sources.shops import Shop

Said = dict[str, Any]
"""Settings as a source's file says them."""

ONE_PAGE = "none"
"""What `--next` takes for a list that has no further pages."""
_FEW_ROWS = 5


@dataclass(frozen=True)
class Hints:
    examples: Mapping[str, str] = field(default_factory=dict)
    kind: str | None = None
    shops: Sequence[Shop] = ()
    list_number: int | None = None
    """Which of the page's lists, the likeliest being 1."""
    next_page: str | None = None
    """The second page's address, or `ONE_PAGE`."""
    key: Sequence[str] = ()
    rows: str | None = None
    """The selector of the rows, where the user has pointed at them."""
    only_public: bool = False
    """Whether to keep to the columns that a shop shows its customers, as for the user's own file."""


class Answer(NamedTuple):
    """One way to settle a doubt otherwise than the guess did."""

    label: str
    hints: Mapping[str, Any]
    """The fields of `Hints` to replace."""


class Unsure(NamedTuple):
    doubt: str
    """What to look at."""
    remedy: str
    """The option that settles it."""
    about: str = ""
    """The setting in doubt: `format`, `rows`, `pages`, `key` or `fields.NAME`."""
    answers: Sequence[Answer] = ()

    def __str__(self) -> str:
        return f"unsure: {with_public_urls(self.doubt)}; {self.remedy}"


def paging_doubt(doubt: str) -> Unsure:
    remedy = f"give the second page's address with `--next URL`, or say `--next {ONE_PAGE}`"
    return Unsure(doubt, remedy, "pages", [Answer("There is only one page", {"next_page": ONE_PAGE})])


def list_doubt(doubt: str) -> Unsure:
    remedy = "`--list 2` takes that one, and `--list 1` keeps this one"
    return Unsure(doubt, remedy, "rows", [Answer("Take the other list", {"list_number": 2})])


def field_doubt(name: str, doubt: str, others: Sequence[str] = ()) -> Unsure:
    """`others` are values that the field may rather have."""
    answers = [Answer(f"The {name} is {value}", {"examples": {name: value}}) for value in others]
    return Unsure(
        doubt, f"give the first row's {name} with `--example {name}=VALUE`", f"fields.{name}", answers
    )


@dataclass(frozen=True)
class Extent:
    """What the first page says of the length of its list."""

    pagings: Sequence[Said] = ()
    """Other ways onward, as settings to try. One is taken if it reads more rows than the guess's own."""
    totals: Sequence[tuple[Said, int]] = ()
    """Each number of rows that the page states, after the `[expect]` settings that read it."""
    sign_of_more: str = ""
    """In words: what suggests further rows that the guess's own settings do not reach."""
    starts_later: bool = False
    """Whether the address is of a later page than the list's first."""
    numberings: Sequence[str | Said] = ()
    """Values of `pages.number` that nothing promises. They need no browser, so they are tried first."""


@dataclass(frozen=True)
class Guess:
    settings: Said
    """What the source's file is to say. The address is the user's, unless this has a `url`."""
    rows: int = 1
    unsure: Sequence[Unsure] = ()
    notes: Sequence[str] = ()
    """Sentences for the user that are no doubts, such as an offer of a better way."""
    wider_key: Sequence[str] = ()
    """To fall back on, if the key turns out not to be unique."""
    extent: Extent = Extent()
    is_a_long_read: bool = False
    """Whether the page is so plainly a text that no script could make it anything else."""

    @property
    def is_product(self) -> bool:
        return self.settings.get("format") == "product" and "sitemap" not in self.settings

    @property
    def is_text(self) -> bool:
        return self.settings.get("format") == "text"

    @property
    def is_convincing(self) -> bool:
        """A few rows without prices may be decoration, around a list that a script has yet to draw."""
        has_items = self.rows >= _FEW_ROWS or "price" in self.settings.get("fields", ())
        return has_items or self.is_product or self.is_a_long_read

    @property
    def is_one_page(self) -> bool:
        return not self.is_product and not self.settings.get("pages")

    @property
    def worth(self) -> tuple[bool, bool, int]:
        return self.is_convincing, not self.is_one_page, 0 if self.is_text else self.rows


def keeping_history(settings: Said) -> Said:
    """An item that is away for a night keeps its past prices."""
    if not settings["key"]:
        return settings
    return settings | {
        "keep": True,
        "track": [name for name in ("price", "in_stock") if name in settings["fields"]],
    }


def guess_of(choice: Choice, settings: Said, rows: int, names_the_rest: bool = True) -> Guess:
    notes = list(choice.notes)
    if choice.left_out and names_the_rest:
        names = listed([quoted(label) for label in choice.left_out])
        notes.append(f"These columns are left out: {names}. To watch and publish one, add it to `[fields]`.")
    return Guess(keeping_history(settings | {"key": choice.key, "fields": choice.fields}), rows, notes=notes)


def no_such_list(number: int, lists: int) -> SettingsError:
    return SettingsError(f"--list {number}: the page has {counted(lists, 'list')}")

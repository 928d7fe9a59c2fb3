"""A source in the making, beside the page that it reads. Each correction gives a new sketch, and asks no site."""

import tomllib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from scrapewatch.assist.guess.page import guess_source, root_of
from scrapewatch.assist.guess.result import ONE_PAGE, Answer, Guess, Hints, Said, Unsure, keeping_history
from scrapewatch.assist.pointing.fields import field_at
from scrapewatch.assist.pointing.page import NumberedPage
from scrapewatch.assist.pointing.selectors import control_at, link_at, list_at, part_at, selector_at
from scrapewatch.assist.samples import Sample, read_samples
from scrapewatch.assist.source_text import Setting, edited, written
from scrapewatch.assist.trial import Trial, repeated_keys
from scrapewatch.formats import format_of
from scrapewatch.model.errors import SettingsError
from scrapewatch.model.web import Response
from scrapewatch.project import Project
from scrapewatch.reading.next_page import PageLinks
from scrapewatch.sources.policy import TEXTS, Plan
from scrapewatch.sources.source import Source

DOUBT_COMMENT = "# unsure: "
_OF_A_READING = ("format", "locale", "rows", "key", "keep", "track", "unsure", "fields", "pages")
_OF_COMPARING = ("noise", "volatile", "currency")


@dataclass(frozen=True)
class Sketch:
    project: Project
    source: Source
    text: str
    page: Response
    numbered: NumberedPage | None
    """None for a reply that is no web page, such as a PDF."""
    saved_text: str | None = None
    """What its file said when it was opened. None for a new source."""
    hints: Hints = field(default_factory=Hints)
    guess: Guess | None = None
    """One that no walk has put to the test yet."""
    doubts: Sequence[Unsure] = ()
    answered: frozenset[str] = frozenset()
    """The doubts that the user has settled, which are not raised again."""
    notes: Sequence[str] = ()
    trial: Trial | None = None
    """Of the text as it is now."""
    is_corrected: bool = False
    """Whether it holds work of the user's that a new guess would undo."""

    @cached_property
    def settings(self) -> Said:
        return tomllib.loads(self.text)

    @cached_property
    def sample(self) -> Sample:
        (sample,) = read_samples(self.source, self.project.settings.shops, [self.page])
        return sample

    @property
    def repeated_keys(self) -> int:
        return len(repeated_keys(self.source, self.sample.readings))

    @property
    def kind(self) -> str:
        """As `add --as` names it."""
        if self.source.policy is TEXTS:
            return "text"
        if self.source.sitemap or self.hints.kind == "shop":
            return "shop"
        return "product" if self.source.format == "product" else "listing"

    def edited(self, edits: Mapping[Setting, Any]) -> "Sketch":
        """Raises SettingsError if the source would be wrong. An edit settles the doubts about its setting."""
        if not edits:
            return self
        changed = self.with_text(edited(self.text, _with_consequences(self.settings, edits)))
        topics = {".".join(map(str, setting[:length])) for setting in edits for length in (1, 2)}
        guess = None if "pages" in topics else self.guess
        return replace(changed, is_corrected=True, guess=guess).settling(
            [doubt for doubt in self.doubts if doubt.about in topics]
        )

    def with_text(self, text: str) -> "Sketch":
        """A new source is laid out as `add` writes it."""
        if self.saved_text is None:
            text = written(tomllib.loads(text), [str(doubt) for doubt in self.doubts])
        source = self.project.load(self.project.root / self.source.file, text)
        return replace(self, text=text, source=source, trial=self.trial if text == self.text else None)

    def settling(self, doubts: Sequence[Unsure]) -> "Sketch":
        if not doubts:
            return self
        answered = self.answered | {doubt.doubt for doubt in doubts}
        return replace(self, answered=answered).doubting(self.doubts)

    def doubting(self, doubts: Sequence[Unsure]) -> "Sketch":
        """With these doubts, less the settled ones, in its comments and in `unsure`."""
        doubts = [doubt for doubt in doubts if doubt.doubt not in self.answered]
        lines = [line for line in self.text.splitlines(keepends=True) if not line.startswith(DOUBT_COMMENT)]
        text = "".join([*(written({}, [str(doubt)]) for doubt in doubts), *lines]).lstrip("\r\n")
        is_paged = self.source.plan is Plan.WALK and self.settings.get("key")
        is_unsure = is_paged and (doubts or self._starts_later())
        marked = replace(self, doubts=doubts).with_text(
            edited(text, {("unsure",): True if is_unsure else None})
        )
        return replace(marked, trial=self.trial)

    def answering(self, doubt: Unsure, answer: Answer | None) -> "Sketch":
        """None says that the guess is right."""
        if not answer:
            return self.settling([doubt])
        hints = dict(answer.hints)
        if doubt.about in ("", "format", "rows"):
            return self.guessed_anew(**hints)
        return self._guessed_in_part(doubt.about, **hints).settling([doubt])

    def guessed_anew(self, **hints: Any) -> "Sketch":
        """Reads the page as `add` would with these hints. How the page is reached stays, and so do the alerts."""
        told = Hints(shops=self.project.settings.shops, **hints)
        guess = None if told.kind == "text" else guess_source(self.page, told)
        if not guess and told.kind == "listing":
            raise SettingsError("no list was found on this page", advice="click a part of one row to show it")
        # A product without a price waits for the user to point at one, or to load the page in a browser.
        return self._taking(guess or Guess({"format": "product" if told.kind == "product" else "text"}), told)

    def with_list_at(self, number: int) -> "Sketch":
        present = self.source.rows if self.source.format == "html" else None
        return self.with_rows(list_at(self._numbered(), number, present))

    def with_rows(self, selector: str) -> "Sketch":
        return replace(self.guessed_anew(kind="listing", rows=selector), is_corrected=True)

    def with_field_at(self, number: int, name: str | None) -> "Sketch":
        """On a page that is watched as a text, a field makes it a product."""
        sketch = self
        if self.kind == "text":
            sketch = self._taking(Guess({"format": "product"}), Hints(kind="product"))
        name, said = field_at(self._numbered(), number, sketch.source, name)
        return sketch._with_field(name, said)

    def with_typed_field(self, name: str, selector: str) -> "Sketch":
        if not (name and selector) or name in self.source.fields:
            raise SettingsError("a new field needs a selector, and a name that no other has")
        return self._with_field(name, {"select": selector} | ({"type": "price"} if name == "price" else {}))

    def _with_field(self, name: str, said: Said) -> "Sketch":
        """Of an old field, what is said of comparing it stays."""
        old = self.settings.get("fields", {}).get(name)
        if isinstance(old, dict):
            said = said | {key: old[key] for key in _OF_COMPARING if key in old}
        edits: dict[Setting, Any] = {("fields", name): said}
        if "fields" not in self.settings:
            edits = {("fields",): {name: said}}
        if not old and self.source.key and name in _usually_tracked([name]):
            edits["track",] = [*self.source.track, name]
        return self.edited(edits)

    def with_next_at(self, number: int) -> "Sketch":
        """A link is followed; anything else is pressed, in a browser."""
        if link := link_at(self._numbered(), number):
            return self._guessed_in_part("pages", next_page=link)
        return self.edited(
            {("door",): "browser", ("pages",): {"more": selector_at(self._numbered(), number)}}
        )

    def with_one_page(self) -> "Sketch":
        return self._guessed_in_part("pages", next_page=ONE_PAGE)

    def with_scrolling(self) -> "Sketch":
        return self.edited({("door",): "browser", ("pages",): {"scroll": True}})

    def with_part_at(self, number: int) -> "Sketch":
        sketch = self if self.kind == "text" else self.guessed_anew(kind="text")
        parts = [*sketch.source.options.select, part_at(self._numbered(), number)]
        return sketch.edited({("select",): list(dict.fromkeys(parts))})

    def without_part_at(self, number: int) -> "Sketch":
        sketch = self if self.kind == "text" else self.guessed_anew(kind="text")
        parts = [*sketch.source.options.exclude, part_at(self._numbered(), number)]
        return sketch.edited({("exclude",): list(dict.fromkeys(parts))})

    def with_step_at(self, number: int, action: str, value: str | None, may_publish: bool) -> "Sketch":
        """The page is then out of date, until it is loaded again."""
        step = {action: control_at(self._numbered(), number)} | ({} if value is None else {"value": value})
        edits: dict[Setting, Any] = {("door",): "browser", ("steps", len(self.source.steps)): step}
        if may_publish:
            edits["publish_private",] = True
        return replace(self.edited(edits), is_corrected=self.is_corrected)

    def with_field_renamed(self, old: str, new: str) -> "Sketch":
        """Only for a new source: the history knows a field by its name."""
        if new in self.source.all_fields:
            raise SettingsError(f"there is a field `{new}` already")
        fields = {new if name == old else name: said for name, said in self.settings["fields"].items()}
        settings = self.settings | {"fields": fields}
        for key in ("key", "track"):
            settings[key] = [new if name == old else name for name in getattr(self.source, key)]
        return replace(self.with_text(written(settings)), is_corrected=True)

    def _taking(self, guess: Guess, hints: Hints) -> "Sketch":
        settings = dict(guess.settings)
        # Only a browser can tell that a list grows as it is scrolled, and one has.
        if settings.get("rows") and not settings.get("pages") and self.source.pages.scroll:
            settings["pages"] = self.settings["pages"]
        keys = [*_OF_A_READING, *format_of(self.source).Options.model_fields, *settings]
        edits: dict[Setting, Any] = {(key,): settings.get(key) or None for key in keys}
        if "expect" not in settings:
            edits["expect", "total"] = None
        sketch = replace(self, doubts=(), answered=frozenset()).with_text(edited(self.text, edits))
        return replace(sketch, hints=hints, guess=guess, notes=guess.notes, is_corrected=False).doubting(
            guess.unsure
        )

    def _guessed_in_part(self, about: str, **hints: Any) -> "Sketch":
        """Takes one setting from a new guess, and leaves the user's other corrections as they are."""
        rows = self.source.rows if self.source.format == "html" else None
        told = replace(self.hints, rows=rows, list_number=None if rows else self.hints.list_number)
        guess = guess_source(self.page, replace(told, kind="listing", **hints))
        value: Any = guess.settings if guess else {}
        for key in about.split("."):
            value = value.get(key) or {}
        if not guess or (not value and about != "pages"):
            raise SettingsError(
                f"nothing was found for `{about}`", advice="point at it, or type its selector"
            )
        if about != "pages":
            return self.edited({tuple(about.split(".")): value})
        # Only a new walk can show that the page's total still counts the rows.
        return replace(self.edited({("pages",): value or None, ("expect", "total"): None}), guess=guess)

    def _starts_later(self) -> bool:
        return bool(self.numbered) and PageLinks(root_of(self.page), self.page.url).starts_later

    def _numbered(self) -> NumberedPage:
        if not self.numbered:
            raise SettingsError("this is no web page, so there is nothing to point at")
        return self.numbered


def _with_consequences(settings: Said, edits: Mapping[Setting, Any]) -> dict[Setting, Any]:
    """A field that goes leaves `key` and `track`, and what needs a key goes with the key."""
    gone = {setting[1] for setting, value in edits.items() if setting[:-1] == ("fields",) and value is None}
    edits = dict(edits)
    for key in ("key", "track") if settings.get("rows") else ():
        names = edits.get((key,), settings.get(key)) or []
        names = [names] if isinstance(names, str) else names
        if gone.intersection(names):
            edits[key,] = [name for name in names if name not in gone] or None
    if ("key",) in edits and not edits["key",]:
        edits |= {("keep",): None, ("track",): None, ("unsure",): None}
    elif ("key",) in edits and not settings.get("key"):
        edits["track",] = _usually_tracked(settings.get("fields", ())) or None
    return edits


def _usually_tracked(fields: Iterable[str]) -> list[str]:
    return list(keeping_history({"key": True, "fields": fields})["track"])

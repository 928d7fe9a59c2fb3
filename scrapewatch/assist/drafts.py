"""A guess put to the test: the source is walked, mended where the walk shows a better way, and doubted."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from scrapewatch.assist.guess.page import root_of
from scrapewatch.assist.guess.result import Guess, Said, Unsure, field_doubt, paging_doubt
from scrapewatch.assist.looking import Landing
from scrapewatch.assist.samples import read_samples
from scrapewatch.assist.source_text import written
from scrapewatch.assist.trial import Trial, run_trial
from scrapewatch.formats.keys import key_of
from scrapewatch.model.values import Row
from scrapewatch.model.web import Response
from scrapewatch.model.wording import counted
from scrapewatch.project.loading import parse_source
from scrapewatch.reading.next_page import PageLinks
from scrapewatch.sources.policy import Plan

PAGES_TRIED = 5
_KEY_REMEDY = "name the fields that tell them apart with `--key FIELD`"


@dataclass(frozen=True)
class Draft:
    settings: Said
    trial: Trial
    unsure: Sequence[Unsure] = ()
    notes: Sequence[str] = ()

    @property
    def text(self) -> str:
        return written(self.settings, [str(each) for each in self.unsure])

    @property
    def rows(self) -> int:
        return self.trial.coverage.rows

    @property
    def has_reached_the_end(self) -> bool:
        return not self.trial.failure and self.trial.findings.check.complete

    def rows_on(self, page: Response) -> list[Row]:
        (sample,) = read_samples(self.trial.source, (), [page])
        return [reading.row for reading in sample.readings]

    def shows_the_items_of(self, page: Response) -> bool:
        """Whether the trial's first page has mostly the same keys as this one."""
        fields, samples = self.trial.source.key_fields, self.trial.samples
        if not (fields and samples):
            return True
        ours, theirs = (
            {key_of(row, fields) for row in self.rows_on(each)} for each in (samples[0].page, page)
        )
        return len(ours & theirs) >= min(len(ours), len(theirs)) / 2


def tried(name: str, settings: Said, landing: Landing) -> Draft:
    source = parse_source(name, written(settings))
    return Draft(settings, run_trial(source, landing.context, pages=PAGES_TRIED))


def settled(draft: Draft, guess: Guess, landing: Landing) -> Draft:
    """The best of the guess's alternatives, with all that is still in doubt."""
    if draft.trial.source.plan is not Plan.WALK:
        return replace(draft, unsure=guess.unsure, notes=[*guess.notes, *draft.trial.findings.check.notes])
    draft = _with_unique_key(draft, guess, landing)
    draft = _with_best_paging(draft, guess, landing)
    unsure = [*guess.unsure, *_doubts_about_rows(draft, guess, landing), *_doubts_about_the_end(draft, guess)]
    settings, notes = dict(draft.settings), list(guess.notes)
    # Only a whole walk shows that the page's number counts our rows.
    if confirmed := [
        said for said, total in guess.extent.totals if total == draft.rows and draft.has_reached_the_end
    ]:
        settings["expect"] = settings.get("expect", {}) | confirmed[0]
    if guess.extent.starts_later:
        notes.append(
            "This is not the list's first page. Items that move to an earlier page would seem to be gone, "
            "so the source removes none. Add the first page to watch the whole list."
        )
    if settings.get("key") and (unsure or guess.extent.starts_later):
        settings["unsure"] = True
    return Draft(settings, draft.trial, unsure, notes)


def _retried(draft: Draft, changes: Said, landing: Landing) -> Draft:
    return tried(draft.trial.source.name, draft.settings | changes, landing)


def _with_unique_key(draft: Draft, guess: Guess, landing: Landing) -> Draft:
    """What is unique on the first page need not be on the next."""
    failure = draft.trial.failure
    if failure and failure.failure_class == "drift" and guess.wider_key and not landing.hints.key:
        wider = _retried(draft, {"key": guess.wider_key}, landing)
        return draft if wider.trial.failure else wider
    return draft


def _with_best_paging(draft: Draft, guess: Guess, landing: Landing) -> Draft:
    """Left short of its end, a source would report as removed whatever slips past its last page."""
    failure = draft.trial.failure
    is_counted = not failure and any(total == draft.rows for _, total in guess.extent.totals)
    is_short = failure.failure_class == "drift" if failure else guess.is_one_page or _link_left(draft)
    for changes in _other_pagings(guess) if is_short and not is_counted else ():
        other = _retried(draft, changes, landing)
        is_longer = other.rows > (guess.rows if failure else draft.rows)
        # A site that ignores the number gives the same page each time, but for a row or two that it rotates.
        is_ignored = other.trial.source.pages.number and other.trial.findings.check.repeats > guess.rows
        if not (other.trial.failure or is_ignored) and is_longer and other.shows_the_items_of(landing.page):
            return other
    return draft


def _other_pagings(guess: Guess) -> list[Said]:
    """A page that states more rows than it has, and shows no way to them, may still take the usual parameter."""
    extent = guess.extent
    is_at_a_loss = not extent.pagings and any(total > guess.rows for _, total in extent.totals)
    numberings = extent.numberings or (["page"] if is_at_a_loss and guess.is_one_page else [])
    return [*({"pages": {"number": number}} for number in numberings), *extent.pagings]


def _link_left(draft: Draft) -> str | None:
    """Where the last page of a walk by links still leads, by a link that the source's selector misses."""
    page = draft.trial.last_page
    if (
        not (page and draft.has_reached_the_end and draft.trial.source.pages.next)
        or draft.trial.source.door == "browser"
    ):
        return None
    root = root_of(page)
    rows = root.css(draft.settings["rows"]) if "format" not in draft.settings else []
    onward = PageLinks(root, page.url).next_beside(rows)
    return onward.url if onward and onward.is_sure and onward.is_a_later_page else None


def _doubts_about_rows(draft: Draft, guess: Guess, landing: Landing) -> Iterator[Unsure]:
    trial = draft.trial
    if not trial.source.key_fields:
        yield Unsure("nothing tells the rows apart, so no change can be reported", _KEY_REMEDY, "key")
    elif (
        trial.source.door == "http"
        and "url" not in guess.settings
        and not draft.shows_the_items_of(landing.page)
    ):
        yield Unsure(
            "a second load of the page gave other keys, so its items would come and go", _KEY_REMEDY, "key"
        )
    if problem := next((each for each in trial.findings.problems if each.field), None):
        rows = counted(trial.findings.check.parse_errors, "row")
        is_alone = all(each.field == problem.field for each in trial.findings.problems)
        fields = f"`{problem.field}`" if is_alone else f"`{problem.field}` or another field"
        yield field_doubt(str(problem.field), f"{fields} cannot be read in {rows} ({problem.message})")


def _doubts_about_the_end(draft: Draft, guess: Guess) -> Iterator[Unsure]:
    extent = guess.extent
    totals = [total for _, total in extent.totals]
    if not draft.has_reached_the_end or draft.rows in totals:
        return
    if totals and min(totals) > draft.rows and not extent.starts_later:
        yield paging_doubt(
            f"the page states {counted(min(totals), 'result')} and the walk found {draft.rows:,}"
        )
    elif extent.sign_of_more and not draft.settings.get("pages"):
        yield paging_doubt(f"there may be more rows: the page has {extent.sign_of_more}")
    elif link := _link_left(draft):
        yield Unsure(
            f"the walk ended on a page that still leads to {link}",
            "set `pages.next` to that link's selector",
            "pages",
        )
    elif draft.trial.source.pages.number and draft.rows <= guess.rows:
        yield paging_doubt("the page leads to a second one, but paging by number found no rows there")

"""When the last page has been read, the missing items are looked for once more."""

from collections.abc import Callable

from scrapewatch.crawl.frames import still_shown
from scrapewatch.crawl.run import SourceRun
from scrapewatch.fetch.statuses import PAST_THE_END
from scrapewatch.gate.objections import fall_in_rows
from scrapewatch.model.errors import DriftError, FailureError
from scrapewatch.model.visits import Visit
from scrapewatch.model.web import Request
from scrapewatch.model.wording import counted
from scrapewatch.paging import pager_of
from scrapewatch.paging.base import FetchedPage
from scrapewatch.sources.policy import Absence

_MOST_LOOKS = 10
_VAIN_LOOKS_IF_UNSTABLE = 4


def recheck_walk(run: SourceRun, read: Callable[[Request], FetchedPage]) -> None:
    """`read` fetches a page of the last walk that this one left out."""
    if run.known.has_same_keys and run.check.complete and run.source.policy.absence is not Absence.AGE:
        _look_for_arrivals(run)
        _look_for_missing_items(run, read if run.known.has_same_scope else None)


def _look_for_arrivals(run: SourceRun) -> None:
    """A page that starts with late rows of the one before: a new item has pushed them down since we began."""
    if not run.check.repeats or not pager_of(run.source.pages).has_fixed_pages:
        return
    first, earlier, shifted = 0, tuple[str, ...](), set[int]()
    for position, page in sorted(run.collected.pages.items()):
        visit = run.stage.visit(page.visit.address) if page.visit else None
        keys = visit.keys if visit else ()
        if position - 1 not in run.collected.pages:
            first = position
        elif keys and keys[0] in earlier[1:]:
            shifted.add(first)
        earlier = keys
    for position in sorted(shifted):
        _reread(run, position)


def _look_for_missing_items(run: SourceRun, read: Callable[[Request], FetchedPage] | None) -> None:
    """Items slip between pages while we walk: reread the page where each was last time, and its neighbours."""
    walked = {run.reader.address(stop.request): position for position, stop in run.collected.pages.items()}
    stage, rows, losses = run.stage, run.stage.count, _pages_with_losses(run)
    has_repeats = run.check.repeats and not pager_of(run.source.pages).overlaps
    sequels, vain_looks = list[str](), 0
    for _ in range(_MOST_LOOKS + 1):
        # Where rows that tie come in another order each time, one look in vain proves little.
        if not losses or vain_looks >= (_VAIN_LOOKS_IF_UNSTABLE if has_repeats or stage.count > rows else 1):
            break
        before = stage.count
        around = (run.collected.around(walked.get(each.address, each.position or 0)) for each in losses)
        sequels += filter(None, (_reread(run, position) for position in sorted(set[int]().union(*around))))
        vain_looks = 0 if stage.count > before else vain_looks + 1
        losses = losses if vain_looks else _pages_with_losses(run)
    else:
        run.collected.gaps.append("each look shows other rows; pin their order with `pages.sort`")
    if found := stage.count - rows:
        run.check.notes.append(f"Reading again found {counted(found, 'row')} that had slipped between pages.")
    if read and not run.source.pages.next_param:
        _look_past_the_end([each for each in losses if each.url and each.address not in walked], run, read)
    if losses and sequels:
        raise DriftError(f"the walk ended at {sequels[0]}, which now leads further; try again later")


def _pages_with_losses(run: SourceRun) -> list[Visit]:
    """Of the last walk. A long file's keys are not remembered, so any missing item may be its own."""
    missing = run.stage.missing()
    walk = run.past.walk() if missing else ()
    return [each.changed(keys=()) for each in walk if each.later_rows or not missing.isdisjoint(each.keys)]


def _reread(run: SourceRun, position: int) -> str | None:
    """Returns the page's address if the walk ended on it and now would not."""
    stop = run.collected.pages[position]
    try:
        page = run.collected.fetch_again(position)
    except DriftError as error:
        if not stop.rows and error.status in PAST_THE_END:
            return None
        raise
    if stop.rows and not page.readings:
        raise DriftError(f"{page.url} had rows a moment ago and has none now; try again later")
    if not stop.rows:
        has_come_back = page.url == stop.request.url and run.collected.add_overlooked(page, position)
        return page.url if has_come_back else None
    run.collected.add_overlooked(page, position)
    _look_outside_the_rows(run, page)
    was_last = position + 1 not in run.collected.pages
    return page.url if was_last and page.listing.next not in (None, stop.next) else None


def _look_outside_the_rows(run: SourceRun, page: FetchedPage) -> None:
    """After a redesign, the items that `rows` no longer finds are still on their page."""
    last = run.reader.last_visit(page.request)
    if last and fall_in_rows(run.source, last.rows, page.visit.rows) and not run.collected.gaps:
        missing = [key for key in last.keys if not run.stage.get(key)]
        if still_shown(page, missing, run.past):
            run.collected.gaps.append(f"{page.url} still shows the missing items; check `rows`")


def _look_past_the_end(visits: list[Visit], run: SourceRun, read: Callable[[Request], FetchedPage]) -> None:
    """A walk that ends sooner than the last one did is complete only if the pages that it left out are gone."""
    for visit in visits:
        try:
            readings = read(Request(visit.url or "")).readings
        except FailureError as error:
            if error.status not in PAST_THE_END:
                run.collected.gaps.append(f"the walk ended early, and beyond its end: {error}")
                return
            continue
        if still := sum(not run.stage.get(each.key) and bool(run.past.row(each.key)) for each in readings):
            cause = f"the walk ended because {run.collected.endings[-1].reason}, but {visit.url} still lists"
            run.collected.gaps.append(f"{cause} {still:,} of the missing items; check `[pages]`")
            return

"""Checks that hold the whole run: the source no longer reads the site as its author meant it to."""

from collections.abc import Iterator

from scrapewatch.gate.evidence import FEW, Evidence, Objection
from scrapewatch.gate.groups import Group
from scrapewatch.model.endings import Way
from scrapewatch.model.values import currency_column
from scrapewatch.model.wording import counted
from scrapewatch.sources.policy import CELLS
from scrapewatch.sources.source import Source

# APIs cap their results at round numbers; a shop's stock rarely is one.
_ROUND = 100
SURELY_A_CAP = 500


def unmet_expectations(evidence: Evidence) -> Iterator[Objection]:
    expect, now = evidence.source.expect, evidence.coverage
    # A list that was read before and is empty now is weighed by its page, unless the source forbids it.
    may_be_empty = evidence.places and "min_rows" not in expect.model_fields_set
    if evidence.complete and now.rows < expect.min_rows and not may_be_empty:
        yield Objection(f"{counted(now.rows, 'row')} came, and `expect.min_rows` is {expect.min_rows:,}")
    if expect.max_rows and now.rows > expect.max_rows:
        yield Objection(f"{counted(now.rows, 'row')} came, and `expect.max_rows` is {expect.max_rows:,}")
    for name in expect.required:
        if lacking := now.rows - now.filled.get(name, 0):
            yield Objection(f"{lacking:,} of {now.rows:,} rows lack `{name}`, which is in `expect.required`")
    if now.unreadable > expect.max_coverage_drop.of(now.rows):
        yield Objection(f"{now.unreadable:,} of {now.rows:,} rows have a value that cannot be read")


def collapsed_fields(evidence: Evidence) -> Iterator[Objection]:
    source, now, before = evidence.source, evidence.coverage, evidence.before
    if not before:
        return
    # An empty cell has no values, and that is its news.
    rows_now, rows_before = (each.occupied if source.policy is CELLS else each.rows for each in (now, before))
    currencies = set(map(currency_column, before.filled))
    has_one_template = source.plan.finds_items or source.policy is CELLS
    for name, had in before.filled.items():
        if not rows_before or name in currencies or may_vanish(source, name):
            continue
        expected = min(had, rows_before) * rows_now // rows_before
        # Many shops show no price for what is sold out.
        has = now.filled.get(name, 0) + evidence.sizes[Group("unpriced", None, name)]
        is_telling = expected - has > FEW or (had >= rows_before and not has and has_one_template)
        if is_telling and expected - has > source.expect.max_coverage_drop.of(expected):
            cause = f"`{name}` has a value in {has:,} of {rows_now:,} rows, where it had one in {had:,}"
            yield Objection(f"{cause} of {rows_before:,}; check its selector, or set `optional = true` on it")


def empty_grid(evidence: Evidence) -> Iterator[Objection]:
    expect, now = evidence.source.expect, evidence.coverage
    had = evidence.before.occupied if evidence.before and evidence.complete else 0
    if had > expect.max_drop_rows and not now.occupied and not expect.empty:
        yield Objection("all cells are empty now; check `rows`, or set `expect.empty`")


def may_vanish(source: Source, name: str) -> bool:
    """A field that a TOML source no longer declares was taken out on purpose."""
    spec = source.all_fields.get(name)
    return spec.optional if spec else source.declares_fields


def uncompared_losses(evidence: Evidence) -> Iterator[Objection]:
    """Without a key, or after an edit, there are no single items to doubt."""
    before, now = evidence.before, evidence.coverage
    if evidence.is_compared:
        return
    yield from map(Objection, evidence.gaps)
    is_listed = evidence.complete and evidence.source.plan.finds_items and now.shortfall != 0
    if before and is_listed and (reason := fall_in_rows(evidence.source, before.rows, now.rows)):
        yield Objection(f"{reason}; check `rows` and `[pages]`, or set `expect.total` or `expect.max_drop`")


def fall_in_rows(source: Source, before: int, now: int) -> str | None:
    is_steep = before - now > max(int(source.expect.max_drop.of(before)), source.expect.max_drop_rows)
    return f"the rows fell from {before:,} to {now:,}" if is_steep else None


def capped_results(evidence: Evidence) -> Iterator[Objection]:
    return (Objection(suspicion) for rows, suspicion in suspected_caps(evidence) if rows >= SURELY_A_CAP)


def suspected_caps(evidence: Evidence) -> Iterator[tuple[int, str]]:
    for ending in () if evidence.source.expect.total or evidence.source.pages.size else evidence.endings:
        rows = ending.page_sizes[0] if len(ending.page_sizes) == 1 else 0
        if ending.way in (Way.EMPTY_PAGE, Way.BLANK_PAGE) and rows and not rows % _ROUND:
            cause = f"the first page has exactly {rows:,} rows and {ending.reason}"
            advice = "page by value with `[pages.cursor]`, or set `pages.size` if that is all there is"
            yield rows, f"the site may cap its results: {cause}; {advice}"

"""A repair from start to end: recall the values, look at the pages, plan the edit, try it, write it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from difflib import unified_diff
from itertools import chain, islice
from typing import NamedTuple

from scrapewatch.assist.fixtures import fixtures_in_force
from scrapewatch.assist.looking import Look, looking_at
from scrapewatch.assist.repair.candidates import page_table
from scrapewatch.assist.repair.plan import RepairFinding, RepairPlan, plan_fields, plan_listing
from scrapewatch.assist.saving import renew_fixtures, save_text
from scrapewatch.assist.source_text import edited
from scrapewatch.assist.trial import Trial, past_of, run_trial
from scrapewatch.crawl import Context
from scrapewatch.crawl.pages import raise_for_obstacle
from scrapewatch.formats import format_of, format_with_fields
from scrapewatch.history.past import Past
from scrapewatch.model.errors import DriftError, SettingsError
from scrapewatch.model.values import Row, from_json
from scrapewatch.model.wording import counted, listed
from scrapewatch.project import Project
from scrapewatch.project.files import read_text
from scrapewatch.project.loading import parse_source
from scrapewatch.sources.source import Source

_PAGES_TRIED = 3
_ITEM_PAGES = 4
_MOST_KNOWN = 20_000


class Known(NamedTuple):
    rows: list[Row]
    origin: str
    was_paged: bool


@dataclass(frozen=True)
class Repair:
    source: Source
    reference: str
    """Where the known values came from."""
    findings: list[RepairFinding]
    before: str
    after: str
    trial: Trial
    """Of the mended source."""

    @property
    def edit(self) -> list[str]:
        """The lines that go and come, after `-` and `+`, each among its neighbours."""
        diff = unified_diff(self.before.splitlines(), self.after.splitlines(), lineterm="", n=1)
        # Its first three lines name the two files and the first place.
        return [" …" if line.startswith("@@") else line for line in islice(diff, 3, None)]

    @property
    def lost(self) -> str:
        return listed([f"`{each.setting}`" for each in self.findings if each.outcome == "lost"])

    @property
    def is_whole(self) -> bool:
        return not self.lost and not self.trial.failure


def why_not_repairable(source: Source) -> str | None:
    if source.parse or source.cells:
        return "repair cannot mend Python sources or cells"
    if not format_of(source).can_be_repaired:
        return f"repair cannot mend the format `{source.format}`"
    if not source.rows and not source.fields:
        return f"`{source.name}` has no selectors to mend"
    return None


def find_repair(source: Source, context: Context) -> Repair:
    project = context.project
    if reason := why_not_repairable(source):
        raise SettingsError(f"{reason}; see `scrapewatch try {source.name}`")
    before = read_text(project.source_files()[source.name], source.file)
    with past_of(project, source.name) as past:
        known = _recall(source, project, past)
        plan = _plan(source, context, known)
        after = edited(before, plan.edits)
        mended = parse_source(source.name, after).edited(urls=source.urls, code_digest=source.code_digest)
        trial = run_trial(mended, context, past, _PAGES_TRIED)
    reference = f"{counted(len(known.rows), 'item')} of {known.origin}"
    return Repair(source, reference, plan.findings, before, after, trial)


def apply_repair(repair: Repair, project: Project, today: date) -> Iterator[str]:
    """Yields what it did. Fixtures of the old design stay, and are no longer tested."""
    source = repair.trial.source
    save_text(project, source.file, repair.before, repair.after)
    yield f"Wrote {source.file}"
    if not repair.is_whole:
        return
    yield from renew_fixtures(project, source, repair.trial.samples, today, "repair")


def _recall(source: Source, project: Project, past: Past) -> Known:
    """From the history; or, as on a laptop whose history lives in CI, from the latest fixture."""
    walk = list(islice(past.walk(), 2))
    stored = (item for item in past.items() if item.state != "gone")
    first = {key: row for visit in walk[:1] for key in visit.keys if (row := past.row(key))}
    others = (from_json(item.data) for item in stored if item.data and item.key not in first)
    if rows := list(islice(chain(first.values(), others), _MOST_KNOWN)):
        return Known(rows, "the last good run", was_paged=len(walk) > len(source.start_urls))
    if fixtures := fixtures_in_force(project.fixtures, source.name):
        fixture = fixtures[-1]
        page = fixture.manifest.pages[0]
        rows = page.rows if source.rows else fixture.rows
        return Known(rows, f"fixtures/{source.name}/{fixture.folder.name}", bool(page.next))
    raise SettingsError(
        f"`{source.name}` has neither a good run nor a fixture to compare with; "
        "bring its history back with `scrapewatch restore`, or start afresh with `scrapewatch add URL`"
    )


def _plan(source: Source, context: Context, known: Known) -> RepairPlan:
    with looking_at(source, context) as look:
        if not source.rows:
            return _with_item_pages(RepairPlan(), look, known.rows, "url")
        for page in look.first_page():
            if plan := plan_listing(source, page, known.rows, known.was_paged):
                _require_key(source, plan)
                if source.detail:
                    return _with_item_pages(plan, look, known.rows, source.detail.link)
                return plan
    raise_for_obstacle(page)
    if source.door == "http" and source.format == "html" and "<script" in page.text.lower():
        plan = _plan(source.edited(door="browser"), context, known)
        plan.settle(("door",), "http", "browser", "the known items appear only once scripts have run")
        return plan
    raise DriftError(
        f"{page.url} lists none of the known items, so there is nothing to go by; "
        "check `url`, or start afresh with `scrapewatch add URL`"
    )


def _require_key(source: Source, plan: RepairPlan) -> None:
    lost = {each.setting for each in plan.findings if each.outcome == "lost"}
    for name in source.identifying_fields:
        if f"fields.{name}" in lost:
            raise DriftError(
                f"the page lists the known items, but no longer their `{name}`, which is their key; "
                f"choose another `key` in {source.file}, which starts a new baseline, and run repair again"
            )


def _with_item_pages(plan: RepairPlan, look: Look, known: Sequence[Row], link: str) -> RepairPlan:
    """The selectors that are read from an item's own page: a detail page, or a product's."""
    source = look.source
    place = ("detail", "fields") if source.detail else ("fields",)
    fields = source.detail.fields if source.detail else source.all_fields
    items, readers = [], []
    for item in [item for item in known if item.get(link)][:_ITEM_PAGES]:
        # One that has gone since says nothing about the others.
        with suppress(DriftError):
            readers.append(format_with_fields(source).reader(source, look.page(str(item[link]))))
            items.append(item)
    selected = {name: spec for name, spec in fields.items() if spec.select}
    if readers:
        sought = [str(item[name]) for item in items for name in selected if item.get(name)]
        plan_fields(plan, place, selected, page_table(source, readers, sought), list(items), ())
    return plan

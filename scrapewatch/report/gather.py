"""What the report is written from: the runs, and the state of each source."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from scrapewatch.history import History, lineage, reading
from scrapewatch.model.doubts import LoggedDoubt
from scrapewatch.model.errors import HistoryError
from scrapewatch.model.periods import Period, in_time_order, latest_period
from scrapewatch.model.records import LoggedChange, Run
from scrapewatch.model.runs import Check
from scrapewatch.project import Project
from scrapewatch.report.timeline import Calendar
from scrapewatch.sources.shape import Shape

if TYPE_CHECKING:
    from scrapewatch.report.compare.table import ComparisonTable

RECENT_RUNS = 30

SourceStatus = Literal["ok", "held", "failed", "not_due", "not_run", "retired"]


@dataclass(frozen=True)
class SourceState:
    """One source, and its part in each run, oldest first."""

    name: str
    shape: Shape
    checks: list[tuple[Run, Check]]
    status: SourceStatus
    allowed_seconds: int
    """How long after one check the next is overdue."""

    @property
    def run(self) -> Run:
        return self.checks[-1][0]

    @property
    def check(self) -> Check:
        return self.checks[-1][1]

    @property
    def retired(self) -> bool:
        """Its file is no longer in scrapers/. Its history is still published."""
        return self.status == "retired"

    @property
    def is_in_trouble(self) -> bool:
        return self.status in ("held", "failed")

    @cached_property
    def is_behind(self) -> bool:
        """Its items should have been checked, and were not."""
        return self.status == "not_run" or (self.is_in_trouble and not self.check.stored)

    @cached_property
    def open_doubts(self) -> list[LoggedDoubt]:
        doubts = self.last_good.doubts_of(self.name) if self.last_good else []
        return [doubt for doubt in doubts if doubt.is_open]

    @property
    def recent(self) -> list[tuple[Run, Check]]:
        return self.checks[-RECENT_RUNS:]

    @property
    def last_fetched(self) -> Run:
        """The last run that got as far as asking the site, which an accepted one does not."""
        return next((run for run, check in reversed(self.checks) if check.traffic.requests), self.run)

    @cached_property
    def last_good(self) -> Run | None:
        return next((run for run, check in reversed(self.checks) if check.stored), None)


@dataclass(frozen=True)
class ReportData:
    project: Project
    history: History
    runs: list[Run]
    """In the order in which they were stored."""
    latest: Run
    """By date. An accepted run is stored later, but is as old as the run that was held."""
    day: Period
    sources: dict[str, SourceState]
    never_run: list[str]
    """The project's sources that the history does not know."""

    @cached_property
    def moments(self) -> dict[int, int]:
        return {run.id: run.moment for run in self.runs}

    @cached_property
    def shapes(self) -> dict[str, Shape]:
        return {name: source.shape for name, source in self.sources.items()}

    @cached_property
    def comparisons(self) -> list["ComparisonTable"]:
        if not self.project.settings.compare:
            return []
        from scrapewatch.report.compare.table import comparison_tables  # noqa: PLC0415 - loads the matcher

        return comparison_tables(self)

    @cached_property
    def recent_runs(self) -> list[Run]:
        """Those that get a page, newest first: the day's, each source's latest, and any with news kept."""
        recent = {run.id for source in self.sources.values() for run, _ in source.recent}
        recent |= {run.id for run in self.day.runs}
        recent |= {doubt.run for source in self.sources.values() for doubt in source.open_doubts}
        for run in self.runs:
            kept = (check for check in run.checks if check.stored and check.source not in run.pruned)
            if any(check.changes or check.parse_errors or run.doubts for check in kept):
                recent.add(run.id)
        return [run for run in reversed(self.runs) if run.id in recent]

    @property
    def stale_at(self) -> int:
        """When a newer report is overdue. While no source is due, there is no run and so no new report."""
        usual = self.latest.moment + _seconds_allowed(self.project)
        overdue = (
            each.run.moment + each.allowed_seconds for each in self.sources.values() if not each.retired
        )
        return max(usual, min(overdue, default=usual))

    def changes(self, period: Period, group: reading.ChangeGroup = "moved") -> Iterator[LoggedChange]:
        for run in period.runs:
            changes = reading.changes(self.history, run.id, group=group)
            yield from (change for change in changes if change.source in self.sources)

    def pruned_changes(self, period: Period) -> Counter[str]:
        """Only their number is still known."""
        checks = (check for run in period.runs for check in run.checks if check.source in run.pruned)
        return Counter(changed=sum(check.changes for check in checks if not check.baseline))

    @cached_property
    def last_word_on(self) -> dict[tuple[str, str, str], tuple[Run, LoggedDoubt]]:
        """For each doubt, by its identity."""
        return {doubt.identity: (run, doubt) for run in self.runs for doubt in run.doubts}

    @cached_property
    def edition(self) -> tuple[object, ...]:
        """What differs between any two reports of different runs."""
        return (
            self.history.meta("lineage"),
            self.history.generation,
            self.latest.moment,
            self.stale_at,
            [*self.sources],
        )

    @cached_property
    def keyless(self) -> frozenset[str]:
        return frozenset(name for name, shape in self.shapes.items() if not shape.key)

    @cached_property
    def calendars(self) -> dict[str, Calendar]:
        return {name: self._calendar(source) for name, source in self.sources.items()}

    def _calendar(self, source: SourceState) -> Calendar:
        pruned = [run.id for run, _ in source.checks if source.name in run.pruned]
        first_good = next((run.id for run, check in source.checks if check.stored), 0)
        return Calendar(
            self.moments,
            until=(source.last_good or source.run).moment,
            may_forget_after=first_good if pruned and source.shape.forgets else None,
        )


def gather(project: Project, history: History) -> ReportData | None:
    """None if every source that has run was removed."""
    if not lineage.latest_run(history):
        raise HistoryError(f"{project.history_file} holds no run yet", "run `scrapewatch build` first")
    if not (runs := reading.runs(history)):
        return None
    by_date, day, files = in_time_order(runs), latest_period(runs), project.source_files()
    checks = defaultdict(list)
    for run in by_date:
        for check in run.checks:
            checks[check.source].append((run, check))
    in_use = {*files, *(check.source for check in runs[-1].checks)}
    intervals, sources = _intervals(project), {}
    for name, shape in reading.shapes(history).items():
        if name in checks:
            allowed = _seconds_allowed(project) + intervals.get(name, 0)
            status = _status(*checks[name][-1], name in intervals, day, by_date[-1].moment - allowed)
            sources[name] = SourceState(
                name, shape, checks[name], status if name in in_use else "retired", allowed
            )
    never_run = [name for name in files if name not in checks]
    return ReportData(project, history, runs, by_date[-1], day, sources, never_run)


def _status(run: Run, check: Check, has_interval: bool, day: Period, overdue_before: int) -> SourceStatus:
    if check.status != "ok" or run.id >= day.runs[0].id:
        return check.status
    return "not_due" if has_interval and run.moment >= overdue_before else "not_run"


def _intervals(project: Project) -> dict[str, int]:
    """Each `every`, in seconds. It is read from the files: a source that is passed over stores nothing."""
    sources = project.loadable_sources()[0] if project.source_files() else []
    return {source.name: round(source.every.total_seconds()) for source in sources if source.every}


def _seconds_allowed(project: Project) -> int:
    return round(project.settings.stale_after_hours * 3600)

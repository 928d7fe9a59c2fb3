"""A night as Markdown, for the job summary: what moved and what failed."""

from collections.abc import Iterator, Mapping, Sequence

from scrapewatch.diff.nested import split_prices
from scrapewatch.diff.words import excerpt, is_text_edit, marked
from scrapewatch.display import OUTCOMES, field_in_words, item_name, key_in_words, kind_in_words, percentage
from scrapewatch.history import History, lineage, reading, test_results
from scrapewatch.history.reading_alerts import stuck_channels
from scrapewatch.model.clock import timestamp
from scrapewatch.model.doubts import LoggedDoubt
from scrapewatch.model.periods import Period, latest_period
from scrapewatch.model.records import LoggedChange, Run
from scrapewatch.model.runs import Check, Failure
from scrapewatch.model.values import Value, to_json
from scrapewatch.model.wording import clipped, counted
from scrapewatch.project import Project
from scrapewatch.sources.shape import Shape
from scrapewatch.triage import FIRST_GUESS, LiveCheck, ResultGroup, Results

MAX_CHANGES = 25
# GitHub drops a summary of over 1 MiB whole.
MAX_BYTES = 1_000_000
_SHORT, _LONG = 80, 600


def summary_of(history: History, after_generation: int | None = None, project: Project | None = None) -> str:
    """Covers the latest day, any earlier run since that generation, and the project's present state."""
    runs, last = reading.runs(history), lineage.latest_run(history)
    first = last if after_generation is None else lineage.first_run_after(history, after_generation)
    in_use = project.source_files() if project else {}
    blocks = [f"> {note.text}" for note in lineage.notes(history)]
    if runs and first <= last:
        first = min(first, latest_period(runs).runs[0].id)
        period, shapes = Period([run for run in runs if run.id >= first]), reading.shapes(history)
        blocks += _sources(period, [check for check in Period(runs).checks if check.source in in_use])
        if project and project.settings.compare:
            from scrapewatch.report.compare.job_summary import comparison_blocks  # noqa: PLC0415

            blocks += comparison_blocks(project, history, _code)
        blocks += [block for run in reversed(period.runs) for block in _run(history, run, shapes)]
    else:
        blocks.append("No run was recorded.")
    blocks += [
        f"Alerts for {_code(channel)} are **waiting**: {_code(error, _LONG)}"
        for channel, error in stuck_channels(history).items()
    ]
    kept = test_results.latest_results(history)
    blocks += _tests(kept.results) if kept and kept.run >= first else ["No test results were recorded."]
    return "\n\n".join(blocks).encode()[:MAX_BYTES].decode(errors="ignore")


def _sources(period: Period, last_checks: list[Check]) -> Iterator[str]:
    """Each source as it stands now: one that failed before the period is still failing."""
    ran = {check.source: check for check in period.checks}
    checks = [check for _, check in sorted(({each.source: each for each in last_checks} | ran).items())]
    yield "## Sources"
    yield _table(
        ["Source", "Status", "Records", "Changes"], [_row(each, each.source in ran) for each in checks]
    )
    if failures := [_failure(check, check.failure) for check in checks if check.failure]:
        yield "### What failed"
        yield _bullets(failures)


def _run(history: History, run: Run, shapes: Mapping[str, Shape]) -> Iterator[str]:
    yield f"## Run of {timestamp(run.started)}"
    if failures := [f"{_code(check.source)} ({check.status})" for check in run.checks if not check.stored]:
        yield f"Not checked: {', '.join(failures)}."
    if run.doubts:
        yield "### Doubts"
        left_out = [f"and {more:,} more, in the report"] if (more := len(run.doubts[MAX_CHANGES:])) else []
        yield _bullets([*map(_doubt, run.doubts[:MAX_CHANGES]), *left_out])
    changes = reading.changes(history, run.id, group="moved", limit=MAX_CHANGES)
    moved = [_change(change, shapes[change.source]) for change in changes]
    if moved:
        more = run.changes - len(moved)
        yield "### What moved"
        yield _bullets([*moved, *([f"and {more:,} more, in the report"] if more > 0 else [])])
    elif any(doubt.is_open for doubt in run.doubts):
        yield "Nothing else moved in what could be checked."
    elif any(check.stored and not check.baseline for check in run.checks):
        yield "Nothing moved in the sources that could be checked." if failures else "Nothing moved."


def _doubt(doubt: LoggedDoubt) -> str:
    about = f"{_code(doubt.source)}, {counted(doubt.items, 'item')}"
    return f"**{OUTCOMES[doubt.outcome]}:** {about}: {_code(doubt.reason, _LONG)}; {doubt.settlement}"


def _row(check: Check, has_run: bool) -> list[str]:
    if not check.stored:
        return [_code(check.source), f"**{check.status}**", "", ""]
    if not has_run:
        return [_code(check.source), "ok in an earlier run", f"{check.records:,}", ""]
    changes = "baseline" if check.baseline else f"{check.changes:,}"
    return [_code(check.source), "**held in part**" if check.failure else "ok", f"{check.records:,}", changes]


def _failure(check: Check, failure: Failure) -> str:
    source, cause = _code(check.source), f"({failure.failure_class}): {_code(failure.cause, _LONG)}"
    if check.status == "held":
        return f"{source} is held {cause}. If that is right, run the workflow with it as `accept`."
    return f"{source} failed {cause}" + (
        f". What to do: {_code(failure.advice, _LONG)}" if failure.advice else ""
    )


def _change(change: LoggedChange, shape: Shape) -> str:
    item = f"{_code(change.source)} {' '.join(map(_code, change.key.values()))}"
    if (name := item_name(shape, change.key, change.row)) != key_in_words(change.key):
        item = f"{_code(name)} in {item}"
    return f"{item}: {'; '.join(map(_news, split_prices(change, shape)))}"


def _news(change: LoggedChange) -> str:
    if change.kind != "changed":
        return kind_in_words(change.kind)
    field = _code(field_in_words(change))
    if is_text_edit(change.before, change.after):
        passages, left_out = excerpt(str(change.before), str(change.after), _LONG)
        more = f" and {counted(left_out, 'more edit')}" if left_out else ""
        return f"{field} was edited: {' '.join(_code(marked(each), 2 * _LONG) for each in passages)}{more}"
    percent = "" if change.percent is None else f" ({percentage(change.percent)})"
    return f"{field} {_code(change.before)} → {_code(change.after)}{percent}"


def _tests(results: Results) -> Iterator[str]:
    yield "## Tests"
    lines = [f"{_code(layer.name)}: {layer.tally}" for layer in results.layers]
    yield _bullets([*lines, *map(_live, results.live)]) or "No tests ran."
    if results.groups:
        more = [f"and {results.unlisted:,} more"] if results.unlisted else []
        yield "### Failed tests"
        yield _bullets([*map(_group, results.groups), *more])
    if any(group.guessed for group in results.groups):
        yield FIRST_GUESS


def _live(check: LiveCheck) -> str:
    outcome = f"**{check.failure_class}**" if check.failure_class else check.outcome
    fields = f" in {', '.join(map(_code, check.fields))}" if check.fields else ""
    rows = "" if check.rows is None else f" (rows: {check.rows:,})"
    return f"live check of {_code(check.source)}: {outcome}{fields}{rows}"


def _group(group: ResultGroup) -> str:
    others = f" and {group.count - 1:,} more" if group.count > 1 else ""
    tests = f"{_code(group.tests[0], _LONG)}{others}"
    return f"**{group.failure_class}** ({group.rule}): {tests}: {_code(group.message, _LONG)}"


def _code(value: Value, longest: int = _SHORT) -> str:
    """Inside a code span of one line, no text becomes a link, a mention or markup."""
    text = " ".join((value if isinstance(value, str) else to_json(value)).replace("`", "'").split()) or '""'
    return f"`{clipped(text, longest)}`"


def _bullets(lines: Sequence[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)


def _table(head: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(cells)} |" for cells in [head, ["---"] * len(head), *rows])

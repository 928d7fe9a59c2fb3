"""What `try`, `add` and `repair` show in the terminal."""

from collections.abc import Iterator, Mapping, Sequence
from difflib import unified_diff
from itertools import starmap

from rich.table import Table
from rich.text import Text

from scrapewatch.assist.repair import Repair
from scrapewatch.assist.samples import raw_values
from scrapewatch.assist.suggestions import suggestions
from scrapewatch.assist.trial import Trial
from scrapewatch.cli.output import console, plain, print_table
from scrapewatch.model.runs import Change
from scrapewatch.model.values import Row, Value, currency_column, from_json, to_json
from scrapewatch.render.wording import clipped, contrasted, counted, listed, shown

_EXAMPLES = 5
_NARROWEST_COLUMN = 12
_DIFF_STYLES = {"-": "red", "+": "green"}


def say(text: object = "", style: str = "") -> None:
    console().print(plain(text, style), soft_wrap=True)


def print_trial(trial: Trial) -> None:
    print_heading(trial)
    if trial.rows:
        say()
        print_table(["field", "filled", "raw, in the first row", "parsed"], _field_lines(trial))
        print_rows(trial)
    say()
    for line in (*_walk_lines(trial), *_problem_lines(trial)):
        say(line)
    _print_outlook(trial)
    print_failure(trial)
    for setting, near in suggestions(trial).items():
        say(f"\nNear `{setting}`:", "bold")
        print_table(["selector", "rows"], near.items())


def print_heading(trial: Trial) -> None:
    source, check = trial.source, trial.findings.check
    door = "a browser" if source.door == "browser" else "HTTP"
    pages = counted(check.pages or len(trial.samples), "page")
    reach = f"the first {pages}" if not check.complete and check.pages > 1 else pages
    say(f"{source.name}: {counted(trial.coverage.rows, 'row')} from {reach}, by {door}", "bold")


def print_rows(trial: Trial) -> None:
    """Long values are cut to the terminal's width, the longest first."""
    names = [name for name in _fields(trial) if any(row.get(name) is not None for row in trial.rows)]
    columns = [[name, *(_shown(row, name) for row in trial.rows)] for name in names]
    widths, room = [max(map(len, column)) for column in columns], console().width - 2 * len(names)
    limit = next((n for n in range(80, _NARROWEST_COLUMN, -1) if sum(min(w, n) for w in widths) <= room), 0)
    table = Table(box=None, pad_edge=False, header_style="bold")
    for name in names:
        table.add_column(plain(name), no_wrap=True)
    for values in list(zip(*columns, strict=True))[1:]:
        table.add_row(*(plain(clipped(value, limit or _NARROWEST_COLUMN)) for value in values))
    say()
    console().print(table)


def print_failure(trial: Trial) -> None:
    if failure := trial.failure:
        status = "would be held" if trial.findings.check.status == "held" else "failed"
        line = f"{trial.source.name} {status} ({failure.failure_class}): {failure.message}"
        console(stderr=True).print(plain(line, "red"), soft_wrap=True)


def print_file(name: str, text: str) -> None:
    say(f"\n{name}", "bold")
    for line in text.splitlines():
        say(f"  {line}".rstrip(), "cyan" if line.startswith("[") else "")


def print_repair(repair: Repair) -> None:
    say(f"{repair.source.name}: compared with {repair.reference}", "bold")
    say()
    lines = [
        [each.setting, plain(each.outcome, _style(each.outcome)), each.selector, each.evidence]
        for each in repair.findings
    ]
    print_table(["setting", "is", "selector", "evidence"], lines)
    if diff := list(unified_diff(repair.before.splitlines(), repair.after.splitlines(), lineterm="", n=1))[
        2:
    ]:
        say(f"\n{repair.source.file}", "bold")
        for line in diff[1:]:
            say(" …" if line.startswith("@@") else line, _DIFF_STYLES.get(line[0], "dim"))
    say()
    if repair.lost:
        say(f"Could not find {repair.lost} again; that is left for you to mend.", "red")
    else:
        print_heading(repair.trial)
        _print_outlook(repair.trial)
        print_failure(repair.trial)


def _print_outlook(trial: Trial) -> None:
    if outlook := trial.outlook:
        kinds = [f"{times:,} {kind.replace('_', ' ')}" for kind, times in outlook.kinds.items()]
        run = "If accepted, a run" if trial.failure else "A run"
        where = "" if trial.findings.check.complete else " on these pages"
        say(f"{run} would report {listed(kinds) or 'no change'}{where}.")
        if outlook.first:
            say()
            print_table(["key", "kind", "field", "before", "after"], starmap(_change_line, outlook.first))
        if more := outlook.kinds.total() - len(outlook.first):
            say(f"and {more:,} more")
    elif not trial.source.key_fields and trial.rows:
        say("The source has no `key`, so a run would report no changes.")
    elif not trial.failure:
        say("A run would be a baseline, with nothing to compare.")


def _change_line(key: Row, change: Change) -> list[str]:
    values = contrasted(change.before, change.after) if change.field else ("", "")
    return [_key(key), change.kind, change.field or "", *values]


def _style(outcome: str) -> str:
    return {"mended": "green", "lost": "red"}.get(outcome, "dim")


def _fields(trial: Trial) -> list[str]:
    columns = list(trial.coverage.filled)
    return [name for name in columns if name not in map(currency_column, columns)]


def _field_lines(trial: Trial) -> Iterator[Sequence[object]]:
    raw, rows = raw_values(trial.source, trial.samples), trial.coverage.rows
    firsts = [sample.readings[0] for sample in reversed(trial.samples) if sample.readings]
    row = trial.rows[0] | {name: value for first in firsts for name, value in first.row.items()}
    errors = {name: error for first in firsts for name, error in first.errors.items()}
    for name in _fields(trial):
        filled = trial.coverage.filled[name]
        share = plain(f"{filled:,} of {rows:,}", "green" if filled == rows else "yellow" if filled else "red")
        parsed = plain(errors[name], "red") if name in errors else _parsed(row, name)
        yield [name, share, _raw(raw, name), parsed]


def _raw(raw: Mapping[str, list[str]], name: str) -> Text:
    if name in raw and not raw[name]:
        return plain("nothing found", "red")
    return plain(clipped(", ".join(map(to_json, raw.get(name, []))), 60))


def _parsed(row: Row, name: str) -> str:
    return clipped(f"{to_json(row.get(name))} {row.get(currency_column(name)) or ''}".rstrip(), 60)


def _shown(row: Row, name: str) -> str:
    value: Value = row.get(name)
    return "" if value in (None, []) else shown(value, row.get(currency_column(name)))


def _key(key: Row) -> str:
    return clipped(" · ".join(map(shown, key.values())), 60)


def _walk_lines(trial: Trial) -> Iterator[str]:
    is_cut = trial.source.pages.first is None and not trial.findings.check.complete
    for ending in list(dict.fromkeys(trial.endings))[:_EXAMPLES]:
        cut_here = is_cut and "pages.first" in ending
        yield f"Paging stopped because {'of --pages' if cut_here else ending}."
    if repeated := trial.repeated_keys:
        examples = (
            f"{_key(from_json(key))} ({times} times)" for key, times in repeated.most_common(_EXAMPLES)
        )
        yield f"{counted(len(repeated), 'key')} repeated: {', '.join(examples)}."
    elif trial.source.key_fields and not trial.failure:
        yield "No key is repeated."
    yield from trial.findings.check.notes


def _problem_lines(trial: Trial) -> Iterator[str]:
    problems = trial.findings.problems
    if problems:
        yield f"{counted(trial.findings.check.parse_errors, 'row')} with a parse error:"
    for problem in problems[:_EXAMPLES]:
        field = f"`{problem.field}`: " if problem.field else ""
        yield f"  {_key(from_json(problem.key)) or problem.page}: {field}{problem.message}"

"""What `try`, `add` and `repair` show in the terminal."""

from collections.abc import Iterator, Mapping, Sequence

from rich.text import Text

from scrapewatch.assist.repair import Repair
from scrapewatch.assist.samples import fields_among, raw_values
from scrapewatch.assist.suggestions import suggestions
from scrapewatch.assist.trial import Trial
from scrapewatch.cli.history_output import CHANGE_HEADINGS, change_cells, print_edit
from scrapewatch.cli.output import bare_table, console, plain, print_table, say
from scrapewatch.diff.words import is_text_edit
from scrapewatch.display import key_in_words, shown
from scrapewatch.model.runs import Change
from scrapewatch.model.values import Row, Value, currency_column, to_json
from scrapewatch.model.wording import clipped, counted

_EXAMPLES = 5
_NARROWEST_COLUMN, _WIDEST_COLUMN = 12, 80
_LONGEST_CELL = 60
_DIFF_STYLES = {"-": "red", "+": "green"}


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
    say(f"{trial.source.name}: {trial.reach}", "bold")


def print_rows(trial: Trial) -> None:
    fields = fields_among(trial.coverage.filled)
    names = [name for name in fields if any(row.get(name) is not None for row in trial.rows)]
    lines = [[_shown(row, name) for name in names] for row in trial.rows if names]
    width, table = _column_width([names, *lines]), bare_table()
    for name in names:
        table.add_column(plain(name), no_wrap=True)
    for cells in lines:
        table.add_row(*(plain(clipped(cell, width)) for cell in cells))
    say()
    console().print(table)


def _column_width(lines: Sequence[Sequence[str]]) -> int:
    """The most that a column may take, if the table is to fit the terminal. Narrow ones leave room for others."""
    needs = [max(map(len, column)) for column in zip(*lines, strict=True)]
    room = console().width - 2 * len(needs)
    for width in range(_WIDEST_COLUMN, _NARROWEST_COLUMN, -1):
        if sum(min(need, width) for need in needs) <= room:
            return width
    return _NARROWEST_COLUMN


def print_failure(trial: Trial) -> None:
    if failure := trial.failure:
        status = "would be held" if trial.findings.check.status == "held" else "failed"
        say(f"{trial.source.name} {status} ({failure.failure_class}): {failure.message}", "red", stderr=True)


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
    if repair.after != repair.before:
        _print_edit(repair)
    say()
    if repair.lost:
        say(f"Could not find {repair.lost} again; that is left for you to mend.", "red")
    else:
        print_heading(repair.trial)
        _print_outlook(repair.trial)
        print_failure(repair.trial)


def _print_edit(repair: Repair) -> None:
    say(f"\n{repair.source.file}", "bold")
    for line in repair.edit:
        say(line, _DIFF_STYLES.get(line[0], "dim"))


def _print_outlook(trial: Trial) -> None:
    if trial.forecast:
        say(trial.forecast)
    if outlook := trial.outlook:
        if outlook.first:
            say()
            _print_changes([(key_in_words(key, _LONGEST_CELL), change) for key, change in outlook.first])
        if more := outlook.kinds.total() - len(outlook.first):
            say(f"and {more:,} more")


def _print_changes(changes: Sequence[tuple[str, Change]]) -> None:
    edits = [(key, change) for key, change in changes if is_text_edit(change.before, change.after)]
    if lines := [change_cells(*each) for each in changes if each not in edits]:
        print_table(CHANGE_HEADINGS, lines)
    for key, change in edits:
        print_edit(key, change)


def _style(outcome: str) -> str:
    return {"mended": "green", "lost": "red"}.get(outcome, "dim")


def _field_lines(trial: Trial) -> Iterator[Sequence[object]]:
    raw, rows = raw_values(trial.source, trial.samples), trial.coverage.rows
    firsts = [sample.readings[0] for sample in reversed(trial.samples) if sample.readings]
    row = trial.rows[0] | {name: value for first in firsts for name, value in first.row.items()}
    errors = {name: error for first in firsts for name, error in first.errors.items()}
    for name in fields_among(trial.coverage.filled):
        filled = trial.coverage.filled[name]
        share = plain(f"{filled:,} of {rows:,}", "green" if filled == rows else "yellow" if filled else "red")
        parsed = plain(errors[name], "red") if name in errors else _parsed(row, name)
        yield [name, share, _raw(raw, name), parsed]


def _raw(raw: Mapping[str, list[str]], name: str) -> Text:
    if name in raw and not raw[name]:
        return plain("nothing found", "red")
    return plain(clipped(", ".join(map(to_json, raw.get(name, []))), _LONGEST_CELL))


def _parsed(row: Row, name: str) -> str:
    return clipped(f"{to_json(row.get(name))} {row.get(currency_column(name)) or ''}".rstrip(), _LONGEST_CELL)


def _shown(row: Row, name: str) -> str:
    value: Value = row.get(name)
    return "" if value in (None, []) else shown(value, row.get(currency_column(name)))


def _walk_lines(trial: Trial) -> Iterator[str]:
    is_cut = trial.source.pages.first is None and not trial.findings.check.complete
    for ending in list(dict.fromkeys(trial.endings))[:_EXAMPLES]:
        cut_here = is_cut and "pages.first" in ending
        yield f"Paging stopped because {'of --pages' if cut_here else ending}."
    if repeated := trial.repeated_keys:
        examples = (
            f"{key_in_words(key, _LONGEST_CELL)} ({times} times)"
            for key, times in repeated.most_common(_EXAMPLES)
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
        yield f"  {key_in_words(problem.key, _LONGEST_CELL) or problem.page}: {field}{problem.message}"

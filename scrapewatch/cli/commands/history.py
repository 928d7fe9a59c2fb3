"""The commands that read the history."""

from typing import TYPE_CHECKING

import click

from scrapewatch.cli.options import current_project, directory_option
from scrapewatch.model.errors import SettingsError

if TYPE_CHECKING:
    from scrapewatch.model.records import LoggedChange
    from scrapewatch.model.runs import Check

_json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, not a table.")


@click.command()
@click.argument("names", metavar="[SOURCE]...", nargs=-1)
@click.option(
    "--runs", default=1, type=click.IntRange(min=1), help="How many runs of each source. Default: 1."
)
@_json_option
@directory_option
def changes(names: tuple[str, ...], runs: int, as_json: bool) -> None:
    """List what moved in the latest runs."""
    from scrapewatch.cli.output import print_json_list, print_table
    from scrapewatch.history import History, reading
    from scrapewatch.sources.base import nearest

    with History.for_reading(current_project().history_file) as history:
        known = list(reading.shapes(history))
        if unknown := [name for name in names if name not in known]:
            raise SettingsError(
                *(f"the history has no source `{name}`{nearest(name, known)}" for name in unknown)
            )
        every = [(run, check) for run in reversed(reading.runs(history)) for check in run.checks]
        chosen = [
            pair for name in names or known for pair in [p for p in every if p[1].source == name][:runs]
        ]
        if as_json:
            print_json_list(
                _entry(change)
                for run, check in chosen
                for change in reading.changes(history, run.id, check.source)
            )
            return
        for run, check in chosen:
            click.echo(f"{check.source}, {run.started:%Y-%m-%d %H:%M} UTC: {_outcome(check)}")
            if moved := list(map(_line, reading.changes(history, run.id, check.source, "moved"))):
                print_table(["key", "kind", "field", "before", "after", ""], moved)


@click.command()
@_json_option
@directory_option
def usage(as_json: bool) -> None:
    """Print the usage ledger."""
    from scrapewatch.cli.output import print_json_list, print_table
    from scrapewatch.history import History, ledger

    with History.for_reading(current_project().history_file) as history:
        entries = ledger.entries(history)
    if as_json:
        print_json_list(entries)
        return
    rows = [[each.started, each.source, each.baseline_rows, each.changes, each.id] for each in entries]
    total = [
        "total",
        "",
        sum(each.baseline_rows for each in entries),
        sum(each.changes for each in entries),
        "",
    ]
    print_table(["run", "source", "baseline rows", "changes", "id"], [*rows, total])


def _outcome(check: "Check") -> str:
    if check.failure:
        return f"could not check ({check.status}, {check.failure.failure_class})"
    if check.baseline:
        return f"first run, {check.records:,} items"
    return f"{check.changes:,} changed" if check.changes else "nothing moved"


def _entry(change: "LoggedChange") -> dict[str, object]:
    return {name: getattr(change, name) for name in ("source", "key", "kind", "field", "before", "after")}


def _line(change: "LoggedChange") -> list[str]:
    from scrapewatch.render.wording import contrasted, percentage, shown

    values = contrasted(change.before, change.after) if change.field else ("", "")
    share = percentage(change.percent) if change.percent else ""
    return [" · ".join(map(shown, change.key.values())), change.kind, change.field or "", *values, share]


COMMANDS = [changes, usage]

"""The commands that list, rename and remove sources."""

from datetime import datetime
from typing import TYPE_CHECKING

import click

from scrapewatch.cli.commands.report import write_report
from scrapewatch.cli.options import current_project, directory_option, now_option
from scrapewatch.cli.streams import print_error

if TYPE_CHECKING:
    from scrapewatch.nightly.overview import SourceOverview
    from scrapewatch.project import Project


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print JSON, not a table.")
@now_option
@directory_option
def sources(as_json: bool, now: datetime) -> None:
    """List the sources, each with its state and last change."""
    from scrapewatch.cli.output import print_json_list, print_table
    from scrapewatch.nightly.overview import overview

    rows, errors = overview(current_project(), now)
    if as_json:
        print_json_list(rows)
    else:
        print_table(
            ["source", "state", "items", "last run", "last change", "not due until"], map(_cells, rows)
        )
    for error in errors:
        print_error(error.cause, error.advice)


@click.command()
@click.argument("old")
@click.argument("new")
@directory_option
def rename(old: str, new: str) -> None:
    """Rename a source, together with its history and fixtures."""
    from scrapewatch.nightly import managing

    managing.rename(current_project(), old, new)
    click.echo(f"Renamed `{old}` to `{new}`.")
    _refresh_report(current_project())


@click.command()
@click.argument("name", metavar="SOURCE")
@click.option("--forget", is_flag=True, help="Delete its history too. This cannot be undone.")
@directory_option
def remove(name: str, forget: bool) -> None:
    """Take a source out of the project and the report. Its history is kept."""
    from scrapewatch.nightly import managing
    from scrapewatch.nightly.overview import removal_in_words

    project = current_project()
    folder = managing.remove(project, name, forget)
    click.echo(removal_in_words(project, name, forget, folder))
    _refresh_report(current_project())


def _cells(row: "SourceOverview") -> list[object]:
    from scrapewatch.display import day_and_time

    past = [day_and_time(moment) if moment else "never" for moment in (row.last_run, row.last_change)]
    return [
        row.source,
        row.state,
        row.items or 0,
        *past,
        day_and_time(row.not_due_until) if row.not_due_until else "",
    ]


def _refresh_report(project: "Project") -> None:
    if project.has_report and project.history_file.exists():
        write_report(project)


COMMANDS = [sources, rename, remove]

"""The commands that run a night."""

import os
import signal
import sys
from datetime import datetime
from typing import TYPE_CHECKING

import click

from scrapewatch.cli.commands.report import write_report
from scrapewatch.cli.options import current_project, directory_option, now_option, sources_argument
from scrapewatch.cli.streams import print_error
from scrapewatch.model.errors import SettingsError

if TYPE_CHECKING:
    from scrapewatch.project import Project


@click.command()
@sources_argument
@now_option
@directory_option
def build(names: tuple[str, ...], now: datetime) -> None:
    """The main job: scrape, then render."""
    project = current_project()
    status = _scrape(project, names, now)
    write_report(project)
    sys.exit(status)


@click.command()
@sources_argument
@now_option
@directory_option
def scrape(names: tuple[str, ...], now: datetime) -> None:
    """Fetch, check, diff and store; deliver alerts."""
    sys.exit(_scrape(current_project(), names, now))


@click.command()
@click.argument("name", metavar="SOURCE")
@directory_option
def accept(name: str) -> None:
    """Take a source's held run as true."""
    from scrapewatch import nightly
    from scrapewatch.cli.night_output import print_night

    project = current_project()
    print_night(nightly.accept(project, *project.sources([name])))
    click.echo("Run `scrapewatch render` to bring the report up to date.")


def _scrape(project: "Project", names: tuple[str, ...], now: datetime) -> int:
    """Returns the exit status. A mistake in one source's file costs only that source."""
    from scrapewatch import nightly
    from scrapewatch.cli.night_output import print_night
    from scrapewatch.cli.output import warn
    from scrapewatch.cli.progress import showing_progress
    from scrapewatch.model.urls import is_loopback

    sources, errors = project.loadable_sources(names)
    for error in errors.values():
        print_error(error.cause, error.advice)
    if not sources:
        sys.exit(SettingsError.exit_status)
    urls = [url for source in sources if not source.data_file for url in source.start_urls]
    if not project.contact and not all(map(is_loopback, urls)):
        warn("set `contact` in scrapewatch.toml, so that a site's owner can reach you")
    try:
        with showing_progress() as progress:
            night = nightly.scrape(project, sources, now, progress, even_if_not_due=bool(names))
    except KeyboardInterrupt:
        warn("interrupted; the history is whole")
        # An ordinary exit would wait for every crawl that is asleep or waiting for an answer.
        os._exit(128 + signal.SIGINT)
    print_night(night)
    if errors:
        warn(f"not checked, for the mistakes above: {', '.join(errors)}")
    return SettingsError.exit_status if errors else night.exit_status


COMMANDS = [build, scrape, accept]

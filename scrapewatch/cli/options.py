"""Arguments and options that several commands share."""

from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from scrapewatch.project import Project

_DIRECTORY = "scrapewatch.directory"


def _remember_directory(context: click.Context, _option: click.Parameter, directory: Path | None) -> None:
    if directory:
        context.meta[_DIRECTORY] = directory


def _parse_moment(_context: click.Context, _option: click.Parameter, text: str | None) -> datetime:
    try:
        moment = datetime.fromisoformat(text) if text else datetime.now(UTC)
    except ValueError:
        raise click.BadParameter(f"{text!r} is not an ISO time such as 2026-03-01T04:00Z") from None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


sources_argument = click.argument("names", metavar="[SOURCE]...", nargs=-1)
directory_option = click.option(
    "-C",
    "--directory",
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    callback=_remember_directory,
    expose_value=False,
    help="The project's folder. Default: the current one.",
)
now_option = click.option(
    "--now",
    metavar="ISO_TIME",
    callback=_parse_moment,
    help="Date the run, and set the demo store's day. UTC unless it names a zone.",
)


def directory() -> Path:
    """What `-C` said, before or after the command's name."""
    return Path(click.get_current_context().meta.get(_DIRECTORY, "."))


def current_project() -> "Project":
    from scrapewatch.project import Project

    return Project.open(directory())

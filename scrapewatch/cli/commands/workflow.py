"""The steps of the GitHub workflow that are of no use outside it."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from scrapewatch.cli.options import current_project, directory_option
from scrapewatch.model.errors import ScrapewatchError
from scrapewatch.model.wording import counted, listed

if TYPE_CHECKING:
    from scrapewatch.project import Project

_folder_argument = click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))


@click.group()
def workflow() -> None:
    """Steps of the GitHub workflow that `init` writes."""


@workflow.command()
@directory_option
def secrets() -> None:
    """Pass on those of $SECRETS that the project names."""
    from scrapewatch.ci.runner import pass_secrets_on

    names = pass_secrets_on(current_project())
    click.echo(f"Passed on {listed(names) if names else 'no secret'}.")


@workflow.command()
@_folder_argument
@directory_option
def request(folder: Path) -> None:
    """Carry out $ADD, $REPAIR and $REMOVE; leave the files in DIR."""
    from scrapewatch.ci.requests import Inputs, carry_out

    project = current_project()
    with _told_in_the_summary(project):
        carry_out(project, Inputs.of(project), folder)


@workflow.command()
@_folder_argument
@directory_option
def commit(folder: Path) -> None:
    """Check, commit and push the files that `request` left in DIR."""
    from scrapewatch.ci.committing import commit_request
    from scrapewatch.ci.requests import Inputs

    project = current_project()
    with _told_in_the_summary(project):
        commit_request(project, Inputs.of(project), folder)


@workflow.command()
@directory_option
def displaced() -> None:
    """Fail if GitHub cancelled a waiting run for this one."""
    from scrapewatch.ci.displaced import report_displaced
    from scrapewatch.fetch import Client

    project = current_project()
    with Client(project.contact, proxy=project.proxy) as client:
        count = report_displaced(project, client)
    if count:
        click.echo(
            f"::error::GitHub cancelled {counted(count, 'waiting run')} for this one. See the summary."
        )
        sys.exit(1)


@contextmanager
def _told_in_the_summary(project: "Project") -> Iterator[None]:
    from scrapewatch.ci.runner import add_to_summary, as_block

    try:
        yield
    except ScrapewatchError as error:
        told = "\n".join(filter(None, [error.cause, error.advice]))
        add_to_summary(project.environ, "**The repository was not changed.**", as_block(told))
        raise


COMMANDS = [workflow]

"""The commands of an unattended night: restore, backup, archive, triage and summary."""

from datetime import datetime
from pathlib import Path

import click

from scrapewatch.cli.options import current_project, directory_option, now_option
from scrapewatch.model.wording import printable


@click.command()
@click.option("--from", "given", metavar="FILE_OR_URL", help="A published site or database, or a backup.")
@click.option("--reset", is_flag=True, help="Start afresh, and never return to the history so far.")
@directory_option
def restore(given: str | None, reset: bool) -> None:
    """Bring back the history, from GitHub or from a copy.

    Reads GITHUB_API_URL, GITHUB_REPOSITORY and GITHUB_TOKEN. If it cannot tell whether there is a
    history, or which copy is the latest, it writes nothing and exits with 3.
    """
    from scrapewatch.ci.hosting import announce
    from scrapewatch.ci.runner import set_outputs
    from scrapewatch.fetch import Client
    from scrapewatch.restore import restore

    project = current_project()
    with Client(project.contact, proxy=project.proxy) as client:
        outcome = restore(project, client, given, reset)
    click.echo("\n".join([outcome.text, *(note.text for note in outcome.notes)]))
    announce(project, outcome.hosting)
    set_outputs(project.environ, generation=outcome.generation)


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@directory_option
def backup(folder: Path) -> None:
    """Write a whole copy of the history, with its manifest, to DIR."""
    from scrapewatch.restore import back_up

    click.echo(f"Wrote {back_up(current_project(), folder)}")


@click.command()
@now_option
@directory_option
def archive(now: datetime) -> None:
    """Attach the history to a GitHub release, if one is due."""
    from scrapewatch.fetch import Client
    from scrapewatch.restore import archive

    project = current_project()
    with Client(project.contact, proxy=project.proxy) as client:
        tag = archive(project, client, now)
    click.echo(f"Published the release {tag}." if tag else "No release is due.")


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option(
    "--json", "as_json", is_flag=True, help="Print a list of {test, class, message, rule, guessed}."
)
@directory_option
def triage(files: tuple[Path, ...], as_json: bool) -> None:
    """Sort the failures in JUnit XML by who must fix them."""
    from scrapewatch.ci.results import triage_as_json, triage_as_text

    project = current_project()
    click.echo(triage_as_json(project, files) if as_json else printable(triage_as_text(project, files)))


@click.command()
@click.option(
    "--after",
    metavar="GENERATION",
    type=click.IntRange(min=0),
    help="Besides the latest day, cover every run since this generation, which `restore` prints.",
)
@directory_option
def summary(after: int | None) -> None:
    """Print what moved and what failed as Markdown, for a job summary."""
    from scrapewatch.ci.hosting import withheld_notice
    from scrapewatch.ci.summary import summary_of
    from scrapewatch.history import History
    from scrapewatch.report.size import size_warning

    project = current_project()
    if notice := withheld_notice(project):
        click.echo(notice)
    if warning := size_warning(project.public):
        click.echo(f"> **Warning:** {warning}\n")
    with History.for_reading(project.history_file) as history:
        click.echo(printable(summary_of(history, after, project)))


COMMANDS = [restore, backup, archive, triage, summary]

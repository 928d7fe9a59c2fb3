"""The commands that write and serve the report."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from scrapewatch.cli.options import current_project, directory_option
from scrapewatch.model.errors import SettingsError

if TYPE_CHECKING:
    from scrapewatch.project import Project


@click.command()
@click.option(
    "--junit",
    metavar="FILE",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Keep pytest's JUnit XML results in the history, and show them. May be repeated.",
)
@directory_option
def render(junit: tuple[Path, ...]) -> None:
    """Write the report from the history. Needs no network."""
    from scrapewatch.ci.results import keep_results

    project = current_project()
    if junit:
        keep_results(project, junit)
    write_report(project)


@click.command()
@click.option(
    "--port",
    metavar="N",
    type=click.IntRange(0, 65535),
    default=8000,
    help="Default: 8000; 0 takes any free one.",
)
@directory_option
def preview(port: int) -> None:
    """Serve the report on this computer, trace viewer included."""
    from scrapewatch.report.preview import preview_server

    public = current_project().public
    if not (public / "index.html").exists():
        raise SettingsError(f"there is no report in {public}", advice="run `scrapewatch build` first")
    with preview_server(public, port) as server, suppress(KeyboardInterrupt):
        click.echo(f"Serving {public} at http://127.0.0.1:{server.server_port}/ (Ctrl+C stops)")
        server.serve_forever()


def write_report(project: "Project") -> None:
    from scrapewatch.ci.hosting import withhold_report
    from scrapewatch.cli.output import warn
    from scrapewatch.cli.progress import showing_status
    from scrapewatch.report import publish
    from scrapewatch.report.size import size_warning

    with showing_status("Writing the report"):
        front_page = publish(project)
        withhold_report(project)
    click.echo(f"Wrote {front_page}")
    if warning := size_warning(project.public):
        warn(warning)


COMMANDS = [render, preview]

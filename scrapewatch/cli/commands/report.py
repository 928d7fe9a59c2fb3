"""`render` and `preview`."""

from contextlib import suppress
from pathlib import Path

import click

from scrapewatch.cli.options import current_project, directory_option
from scrapewatch.model.errors import SettingsError


@click.command()
@directory_option
@click.option(
    "--junit",
    metavar="FILE",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Keep pytest's JUnit XML results in the history, and show them.",
)
def render(junit: tuple[Path, ...]) -> None:
    """Write the report from the history. Needs no network."""
    from rich.console import Console

    from scrapewatch.ci.results import keep_results
    from scrapewatch.report import publish

    project = current_project()
    if junit:
        keep_results(project, junit)
    with Console(stderr=True).status("Writing the report"):
        front_page = publish(project)
    click.echo(f"Report: {front_page}")


@click.command()
@directory_option
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, help="Default: 8000; 0 takes any free one."
)
def preview(port: int) -> None:
    """Serve the report on this computer, trace viewer included."""
    from scrapewatch.render.preview import preview_server

    public = current_project().public
    if not (public / "index.html").exists():
        raise SettingsError(f"there is no report in {public}; run `scrapewatch build` first")
    with preview_server(public, port) as server, suppress(KeyboardInterrupt):
        click.echo(f"Serving {public} at http://127.0.0.1:{server.server_port}/ (Ctrl+C stops)")
        server.serve_forever()


COMMANDS = [render, preview]

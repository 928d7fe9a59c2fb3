"""The commands that a new user runs first."""

import sys
from datetime import datetime
from pathlib import Path

import click

from scrapewatch.cli.commands.tracker import port_option, serve_demo
from scrapewatch.cli.options import current_project, directory, directory_option, now_option


@click.command()
@click.option(
    "--git-url",
    metavar="URL",
    help="Where the nightly workflow installs scrapewatch from. Default: where pip got it, if that was git.",
)
@directory_option
def init(git_url: str | None) -> None:
    """Start a project: sources, settings, tests, workflow."""
    from scrapewatch.project import starter
    from scrapewatch.project.workflow import WORKFLOW

    root, package = directory(), starter.package_at(git_url)
    is_empty = not starter.has_sources(root)
    wanted = starter.starter_files(package, examples=is_empty)
    written = starter.write_new_files(root, wanted)
    for path in wanted:
        click.echo(f"{'Wrote' if path in written else 'Kept '} {path}")
    if package and WORKFLOW in written:
        click.echo(f"The workflow installs {package}, which must be readable without a login.")
    if is_empty:
        click.echo("Set `contact` in scrapewatch.toml, then try `scrapewatch build demo`.")
    click.echo("\nTo run every night on GitHub:")
    for number, step in enumerate(starter.steps_left(current_project(), package), 1):
        click.echo(f"{number}. {step}")


@click.command()
@click.option(
    "--tracker", is_flag=True, help="Serve the price tracker instead, beside two shops with a year of prices."
)
@port_option
@now_option
@directory_option
def demo(now: datetime, tracker: bool, port: int) -> None:
    """Offline: a month of the demo store, then its report."""
    if tracker:
        serve_demo(port)
    else:
        _demo_report(now)


def _demo_report(now: datetime) -> None:
    from scrapewatch.cli.night_output import print_night
    from scrapewatch.cli.output import console
    from scrapewatch.demo import NIGHTS, make_project, run_month
    from scrapewatch.report import publish

    project = make_project(directory())
    click.echo(f"Scraping the demo store for {NIGHTS} nights, the last one with a browser too.")
    with console(stderr=True).status("") as status:
        night = run_month(project, now, lambda number: status.update(f"night {number} of {NIGHTS}"))
        status.update("rendering")
        report = publish(project)
    print_night(night)
    click.echo(f"\nOpen {report.resolve().as_uri()}")
    click.echo(f"or, to step through the browser's trace too, run `{_program()} preview -C {project.root}`")
    sys.exit(night.exit_status)


def _program() -> str:
    """In the checkout, `scrapewatch` is not on the user's PATH."""
    return "python build.py" if Path("build.py").exists() else "scrapewatch"


COMMANDS = [init, demo]

"""The commands that help to write, test and mend a source. They store no history and send nothing."""

import shlex
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from typing import TYPE_CHECKING, Any

import click

from scrapewatch.cli.options import current_project, directory_option, now_option, sources_argument

if TYPE_CHECKING:
    from scrapewatch.assist.trial import Trial
    from scrapewatch.crawl import Context
    from scrapewatch.project import Project
    from scrapewatch.sources.source import Source


def _parse_examples(
    _context: click.Context, _option: click.Parameter, given: tuple[str, ...]
) -> dict[str, str]:
    examples = {name.strip(): value.strip() for name, _, value in (each.partition("=") for each in given)}
    if not all(name.isidentifier() and name[0] != "_" and value for name, value in examples.items()):
        raise click.BadParameter("should be a field's name and a value on the page, as in price=24,95")
    return examples


@click.command()
@click.argument("url")
@click.option("--name", metavar="NAME", help="What to call the source. Default: after the address.")
@click.option(
    "--example",
    "examples",
    metavar="FIELD=VALUE",
    multiple=True,
    callback=_parse_examples,
    help="Find a field's selector from a value that you can see, as in price=24,95. May be repeated.",
)
@click.option(
    "--as",
    "kind",
    metavar="KIND",
    help="What to watch, such as product, listing, shop or text. Default: find out.",
)
@click.option(
    "--list",
    "list_number",
    metavar="N",
    type=click.IntRange(min=1),
    help="Take the page's Nth likeliest list.",
)
@click.option(
    "--next", "next_page", metavar="URL", help="The second page's address, or `none` if there is none."
)
@click.option("--key", metavar="FIELD", multiple=True, help="A field that tells rows apart. May be repeated.")
@click.option("--replace", is_flag=True, help="Write the source that --name names anew.")
@click.option("--publish-private", is_flag=True, help="Agree to publish rows that need a ${SECRET}.")
@click.option("--target", metavar="PRICE", help="Add an alert for a price at or below this one.")
@now_option
@directory_option
def add(
    url: str,
    name: str | None,
    replace: bool,
    target: str | None,
    publish_private: bool,
    now: datetime,
    **hints: Any,
) -> None:
    """Write a source for a product, a listing, a text, a feed or a file."""
    from scrapewatch.assist.adding import Wish, address_of, draft_source, save_source
    from scrapewatch.assist.guess.result import Hints
    from scrapewatch.assist.looking import probe_for
    from scrapewatch.cli.assist_output import print_failure, print_file, print_heading, print_rows
    from scrapewatch.cli.output import say
    from scrapewatch.project.data_files import typed_file

    if replace and not name:
        raise click.UsageError("--replace needs --name")
    project = current_project()
    address = typed_file(project.root, url) or address_of(url)
    wish = Wish(address, Hints(shops=project.settings.shops, **hints), name, target, replace, publish_private)
    with _visiting(project, [probe_for(wish.url)], now) as context:
        draft = draft_source(wish, context)
    trial, source = draft.trial, draft.trial.source
    print_heading(trial)
    print_rows(trial)
    print_file(source.file, draft.text)
    say()
    save_source(project, draft)
    say(f"Wrote {source.file}")
    if not trial.failure:
        _save(project, trial, now)
    for line in draft.notes:
        say(line)
    for doubt in draft.unsure:
        say(doubt, "yellow")
    if trial.failure:
        print_failure(trial)
        say(f"Edit the file, then run `scrapewatch try {source.name}`.")
        sys.exit(1)
    if target and not project.settings.channels:
        say("Its alerts show in the report alone until scrapewatch.toml has a `[channels.NAME]`.")
    if draft.unsure:
        again = f"scrapewatch add {shlex.quote(wish.url)} --name {source.name} --replace"
        say(f"To settle a doubt, give its option to `{again}`.")
    say(f"Start its history with `scrapewatch build {source.name}`.")


@click.command("try")
@sources_argument
@click.option(
    "--pages", metavar="N", type=click.IntRange(min=1), help="Stop after N pages. Default: read all."
)
@click.option("--save", is_flag=True, help="Keep the first page and its rows in fixtures/, as a test.")
@click.option("--show", is_flag=True, help="Open the browser in a window, to watch what it does.")
@now_option
@directory_option
def try_(names: tuple[str, ...], pages: int | None, save: bool, show: bool, now: datetime) -> None:
    """Show what a source reads, and what a run would report."""
    from scrapewatch.assist.trial import past_of, run_trial
    from scrapewatch.cli.assist_output import print_trial
    from scrapewatch.cli.output import say

    project, trials = current_project(), []
    sources = project.sources(names)
    with _visiting(project, sources, now, show and _can_show(sources)) as context:
        for source in sources:
            with past_of(project, source.name) as past:
                trials.append(run_trial(source, context, past, pages))
    for trial in trials:
        print_trial(trial)
        if save and trial.findings.check.status != "failed":
            _save(project, trial, now)
        if trial is not trials[-1]:
            say()
    sys.exit(0 if all(trial.rows and not trial.failure for trial in trials) else 1)


@click.command()
@click.argument("name", metavar="SOURCE")
@click.option("--write", is_flag=True, help="Apply the edit, and save the new page as a fixture.")
@now_option
@directory_option
def repair(name: str, write: bool, now: datetime) -> None:
    """Find a source's selectors again after a redesign."""
    from scrapewatch.assist.repair import apply_repair, find_repair
    from scrapewatch.cli.assist_output import print_repair
    from scrapewatch.cli.output import say

    project = current_project()
    (source,) = project.sources([name])
    with _visiting(project, [source], now) as context:
        found = find_repair(source, context)
    print_repair(found)
    if found.after == found.before:
        say("There is nothing to edit.")
    elif not write:
        say(f"Nothing was written. Apply the edit with `scrapewatch repair {name} --write`.")
    else:
        for line in apply_repair(found, project, now.date()):
            say(line)
    sys.exit(0 if found.is_whole else 1)


@contextmanager
def _visiting(
    project: "Project", sources: Sequence["Source"], now: datetime, show: bool = False
) -> Iterator["Context"]:
    from scrapewatch.cli.progress import showing_progress
    from scrapewatch.crawl.context import Context, open_client

    with open_client(project, sources, now) as client, showing_progress() as progress:
        yield Context(project, client, now, progress, shows_browser=show)


def _can_show(sources: Sequence["Source"]) -> bool:
    from scrapewatch.cli.output import warn
    from scrapewatch.fetch.installed import has_screen

    if all(source.door != "browser" for source in sources):
        warn('--show has nothing to show: it needs `door = "browser"`')
    elif not has_screen():
        warn("--show found no screen, so the browser stays hidden")
    return has_screen()


def _save(project: "Project", trial: "Trial", now: datetime) -> None:
    from scrapewatch.assist.fixtures import save_fixture
    from scrapewatch.cli.output import say

    if trial.source.data_file:
        return  # A copy would keep columns that the user may yet take out of the file.
    folder = save_fixture(project.fixtures, trial.source, project.settings.shops, trial.samples, now.date())
    say(f"Wrote {folder.relative_to(project.root).as_posix()}/")


COMMANDS = [add, try_, repair]

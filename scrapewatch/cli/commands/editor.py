"""The command that opens the editor."""

import os
import signal
import threading
from datetime import UTC, datetime

import click
from click.core import ParameterSource

from scrapewatch.cli.options import current_project, directory_option, now_option


@click.command()
@click.option("--port", metavar="N", type=click.IntRange(0, 65535), default=0, help="Default: any free one.")
@click.option("--no-open", is_flag=True, help="Only print the address.")
@now_option
@directory_option
def edit(port: int, no_open: bool, now: datetime) -> None:
    """Add, correct and run sources by clicking, in your browser."""
    import webbrowser

    from scrapewatch.cli.output import warn
    from scrapewatch.editor.server import EditorServer

    is_dated = click.get_current_context().get_parameter_source("now") is ParameterSource.COMMANDLINE
    server = EditorServer(
        current_project().root, port, lambda: now if is_dated else datetime.now(UTC), os.environ
    )
    click.echo(f"The editor is at {server.editor.address.url}\nCtrl+C stops it.")
    if not no_open:
        # A browser for the terminal would not return before it is closed.
        threading.Thread(target=webbrowser.open, args=[server.editor.address.url], daemon=True).start()
    server.run()
    if server.editor.is_running:
        warn("the run was interrupted; the history is whole")
        # An ordinary exit would wait for every crawl that is asleep or waiting for an answer.
        os._exit(128 + signal.SIGINT)


COMMANDS = [edit]

"""Lines, tables and JSON in the terminal. Scraped text is never taken for markup or control codes."""

import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import click

from scrapewatch.model.values import to_json
from scrapewatch.model.wording import printable

# rich takes long to import, and a night that writes to a log does without it.
if TYPE_CHECKING:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text


def console(stderr: bool = False) -> "Console":
    from rich.console import Console

    is_terminal = (sys.stderr if stderr else sys.stdout).isatty()
    return Console(
        stderr=stderr, markup=False, highlight=False, emoji=False, width=None if is_terminal else 200
    )


def plain(text: object, style: str = "") -> "Text":
    from rich.text import Text

    return Text(printable(str(text)), style)


def say(text: object = "", style: str = "", *, stderr: bool = False) -> None:
    if style:
        console(stderr).print(plain(text, style), soft_wrap=True)
    else:
        click.echo(printable(str(text)), err=stderr)


def warn(text: str) -> None:
    say(f"warning: {text}", stderr=True)


def bare_table() -> "Table":
    from rich.table import Table

    return Table(box=None, pad_edge=False, header_style="bold")


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    rows, table = list(rows), bare_table()
    for column, heading in enumerate(headings):
        is_numeric = all(isinstance(row[column], int | float) for row in rows)
        table.add_column(heading, justify="right" if is_numeric else "left", overflow="fold")
    for row in rows:
        table.add_row(*map(_cell, row))
    console().print(table)


def print_json_list(entries: Iterable[object]) -> None:
    """An entry a line, as they come."""
    opening = "["
    for entry in entries:
        click.echo(f"{opening}{to_json(entry)}".encode(), nl=False)
        opening = ",\n "
    click.echo("[]" if opening == "[" else "]")


def _cell(value: object) -> "Text":
    from rich.text import Text

    if isinstance(value, int | float):
        return Text(f"{value:,.1f}" if isinstance(value, float) else f"{value:,}")
    return value if isinstance(value, Text) else plain(value)

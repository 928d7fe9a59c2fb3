"""How far each source's crawl has come, on standard error."""

import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import TYPE_CHECKING

from scrapewatch.cli.output import console
from scrapewatch.model.clock import Clock
from scrapewatch.model.wording import counted

if TYPE_CHECKING:
    from scrapewatch.crawl.context import Progress as OnProgress

_SECONDS_BETWEEN_LOG_LINES = 10


@contextmanager
def showing_progress() -> Iterator["OnProgress"]:
    """A live line for each source in a terminal; in a log, a line now and then."""
    if not sys.stderr.isatty():
        yield _LogLines(Clock())
        return
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    columns = (SpinnerColumn(), TextColumn("{task.description}", markup=False), TimeElapsedColumn())
    with Progress(*columns, console=console(stderr=True), transient=True) as display:
        tasks = {}

        def show(source: str, pages: int, rows: int) -> None:
            if source not in tasks:
                tasks[source] = display.add_task(source, total=None)
            display.update(tasks[source], description=_line(source, pages, rows))

        yield show


def showing_status(text: str) -> AbstractContextManager[object]:
    return console(stderr=True).status(text) if sys.stderr.isatty() else nullcontext()


class _LogLines:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._last: dict[str, float] = {}

    def __call__(self, source: str, pages: int, rows: int) -> None:
        now = self._clock.monotonic()
        if now - self._last.setdefault(source, now) >= _SECONDS_BETWEEN_LOG_LINES:
            self._last[source] = now
            print(_line(source, pages, rows), file=sys.stderr, flush=True)


def _line(source: str, pages: int, rows: int) -> str:
    return f"{source}: {counted(pages, 'page')}, {counted(rows, 'row')}"

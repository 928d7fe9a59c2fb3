"""A thread that does one thing over and over."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from scrapewatch.tracker.errors import DatabaseUnavailableError

log = logging.getLogger(__name__)


@contextmanager
def repeating(task: Callable[[], None], seconds: float) -> Iterator[None]:
    stop = threading.Event()
    thread = threading.Thread(target=_repeat, args=(task, seconds, stop), daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def _repeat(task: Callable[[], None], seconds: float, stop: threading.Event) -> None:
    while not stop.is_set():
        pause = max(seconds, 2)
        try:
            task()
            pause = seconds
        except DatabaseUnavailableError as error:
            log.warning("%s", error)
        except Exception:  # The next round may well succeed, and nothing else would start it.
            log.exception("a recurring task failed")
        stop.wait(pause)

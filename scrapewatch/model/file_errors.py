"""What the system says about a user's file, as one of our errors."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from scrapewatch.model.errors import SettingsError


def place_of(error: BaseException, file: str) -> str:
    """The line of a user's Python file at which an exception arose."""
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.filename.replace("\\", "/").endswith(file)]
    return f"{file}: line {lines[-1]}" if lines else file


@contextmanager
def reading(file: object) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SettingsError(f"{file}: cannot be read: {error.strerror}") from None


@contextmanager
def writing(file: object) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SettingsError(f"{file}: cannot be written: {error.strerror}") from None

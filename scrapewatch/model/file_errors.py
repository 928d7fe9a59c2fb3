"""What the system says about a user's file, as one of our errors."""

from collections.abc import Iterator
from contextlib import contextmanager

from scrapewatch.model.errors import SettingsError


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

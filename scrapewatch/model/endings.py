"""How a walk through a list's pages came to its end."""

from dataclasses import dataclass
from enum import StrEnum, auto


class Way(StrEnum):
    """The values are stored, so that a run can tell whether it ended as the last one did."""

    LAST_PAGE = auto()
    LINK_BACK = auto()
    EMPTY_PAGE = auto()
    NOT_FOUND = auto()
    BLANK_PAGE = auto()
    """An answer without rows that is no listing either."""
    ERROR = auto()
    REDIRECT = auto()
    REPEAT = auto()
    ON_PURPOSE = auto()
    """We stopped early, so the absence of an item proves nothing."""


@dataclass(frozen=True)
class Ending:
    """Why the paging stopped, for one start URL."""

    reason: str
    way: Way = Way.LAST_PAGE
    page_sizes: tuple[int, ...] = ()

    @property
    def is_error(self) -> bool:
        return self.way in (Way.BLANK_PAGE, Way.ERROR)

    @property
    def is_inferred(self) -> bool:
        """The site did not say that this is the end; it only gave nothing more that we could use."""
        return self.is_error or self.way in (Way.REDIRECT, Way.REPEAT)

"""The frame of a page: what stays when its content changes, and goes when another page takes its place."""

from enum import Enum, auto

import msgspec


class Frame(msgspec.Struct, frozen=True, omit_defaults=True):
    """It holds digests alone, since it is published with the history."""

    heading: str = ""
    marks: tuple[str, ...] = ()
    """The parts of its title, and the links of its menus."""
    embeds: int = 0
    """How many scripts and inline frames it has. These can bring content that we do not see."""
    asks_password: bool = False
    text: str = ""
    """What a list's page says when it has no rows."""


class Likeness(Enum):
    SAME_PAGE = auto()
    SAME_SITE = auto()
    """The site's title and menus, around another heading."""
    FOREIGN = auto()


def likeness(last: Frame | None, now: Frame | None) -> Likeness:
    """Only HTML has a frame, so two files are always alike."""
    if last is None or now is None:
        return Likeness.SAME_PAGE if last is now else Likeness.FOREIGN
    kept = set(last.marks) & set(now.marks)
    if len(kept) < len(last.marks) / 2 or (now.asks_password and not last.asks_password):
        return Likeness.FOREIGN
    return Likeness.SAME_PAGE if last.heading == now.heading else Likeness.SAME_SITE

"""The frame of a page: what stays when its content changes, and goes when another page takes its place."""

from enum import Enum, auto

import msgspec


class Frame(msgspec.Struct, frozen=True, omit_defaults=True):
    """It holds digests alone, since it is published with the history."""

    heading: str = ""
    marks: tuple[str, ...] = ()
    """The parts of its title, and the links of its menus."""
    embeds: int = 0
    """How many scripts, inline frames and forms it has. These can bring, or bar, content that we do not see."""
    asks_password: bool = False
    text: str = ""
    """What a list's page says when it has no rows."""
    says_empty: bool | None = None
    """Whether those words sound like an empty list, or else like a fault. Only a hint."""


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


def may_be_emptied(last: Frame | None, now: Frame | None, is_expected: bool) -> bool:
    """Whether a page without rows is still the list's own. `is_expected`: the source says that it can be empty."""
    page = likeness(last, now)
    if not (last and now):
        return page is Likeness.SAME_PAGE or (is_expected and last is None)
    if now.says_empty is False or now.embeds > last.embeds:
        return False
    if is_expected:
        return page is Likeness.SAME_PAGE or (page is Likeness.SAME_SITE and bool(now.says_empty))
    # A title alone is too little to go by: many sites give every page the same.
    return page is Likeness.SAME_PAGE and bool(last.heading or len(last.marks) > 1)

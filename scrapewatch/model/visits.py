"""What we remember of a page until the next run."""

import zlib

import msgspec

from scrapewatch.model.frames import Frame


class PageRecord(msgspec.Struct, frozen=True, omit_defaults=True):
    """What a whole shop's source knows of one page. Times are in seconds since 1970."""

    checked: int = 0
    listed: int = 0
    """When a sitemap last had it."""
    due: int = 0
    """A page that shows no product is not asked for before this."""
    misses: int = 0
    """How many checks in a row found no product."""
    backlog: bool = False
    """It was there when we began to watch, so its product is not new when its turn comes."""
    reading: str = ""
    """A digest of how its product was read."""
    own_reading: str = ""
    landing: str = ""
    """If it was redirected, a digest of where to."""

    def changed(self, **facts: object) -> "PageRecord":
        return msgspec.structs.replace(self, **facts)


class Visit(msgspec.Struct, frozen=True, omit_defaults=True):
    address: str
    """A digest of the request."""
    position: int | None = None
    """In the walk; None for the page of a single item."""
    url: str | None = None
    """Only where it holds no secret, and asking for it is the whole request."""
    keys: tuple[str, ...] = ()
    later_rows: int = 0
    """A long file has this many items beyond those in `keys`."""
    tail: tuple[str, ...] = ()
    """The keys of its last rows."""
    frame: Frame | None = None
    """Of a text's page, and of a list's first."""
    validators: dict[str, str] = {}
    """The headers that make the next request conditional."""
    digest: int | None = None
    """Of the page less its tokens, if the same digest means the same rows and the same next page."""
    row_digests: tuple[int, ...] = ()
    size: int = 0
    next: str | None = None
    total: int | None = None
    closed: bool = False
    """The page ended with its closing tag."""
    abrupt: bool = False
    """The file ended without a line break."""
    landing: str = ""
    """If it was redirected to another path, a digest of that."""
    words: tuple[str, ...] = ()
    """Words in its heading, such as "maintenance", that would otherwise mark an obstacle."""
    reports_error: bool = False
    """The answer said that it failed, at least in part."""
    clues: tuple[tuple[str, str], ...] = ()
    """Of a table, how its columns showed that they write numbers and dates."""
    made: int = 0
    """When this copy of the page was made, in seconds since 1970: our time, less the age that it stated."""
    age: int = 0
    row: str = ""
    """For a detail page, a digest of the listing's row when it was read."""
    clicks: int | None = None
    """How often a button brought more rows."""
    button_stayed: bool = False
    """The list ended with its button still there."""
    record: PageRecord | None = None

    @property
    def rows(self) -> int:
        return len(self.keys) + self.later_rows

    def changed(self, **facts: object) -> "Visit":
        return msgspec.structs.replace(self, **facts)

    def packed(self) -> bytes:
        return zlib.compress(msgspec.json.encode(self))

    @classmethod
    def unpacked(cls, facts: bytes) -> "Visit":
        return msgspec.json.decode(zlib.decompress(facts), type=cls)

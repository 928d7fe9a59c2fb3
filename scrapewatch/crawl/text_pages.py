"""Pages and files that are each one long text."""

import re

from scrapewatch.crawl.frames import with_frame
from scrapewatch.crawl.pages import raise_for_obstacle
from scrapewatch.crawl.run import SourceRun
from scrapewatch.formats import format_of
from scrapewatch.formats.obstacles import LONGEST_OBSTACLE
from scrapewatch.formats.rows import ParsedPage
from scrapewatch.gate.pages import is_replaced
from scrapewatch.model.errors import DriftError, InfraError
from scrapewatch.model.frames import Likeness, likeness
from scrapewatch.model.urls import path_of
from scrapewatch.model.values import from_json
from scrapewatch.model.web import Response
from scrapewatch.paging.base import FetchedPage
from scrapewatch.reading.main_text import as_read_now, steady_text
from scrapewatch.reading.page import alarming_words, says_not_found
from scrapewatch.sources.shape import READER_VERSION
from scrapewatch.sources.source import Source

_A_FEW_LINES = 300
_BREAKS = re.compile(r"[\s-]+")


def with_text_frame(run: SourceRun, page: FetchedPage) -> FetchedPage:
    """A known obstacle that has nothing of the site around it is a failure. The gate weighs all else."""
    page, last = with_frame(page), run.reader.last_visit(page.request)
    if page.response and last and last.frame and likeness(last.frame, page.visit.frame) is Likeness.FOREIGN:
        (reading,) = page.readings
        old = str((run.past.row(reading.key) or {}).get("text", ""))
        if is_replaced(old, str(reading.row["text"])):
            raise_for_obstacle(page.response, alarming_words(old))
    return page


def read_text(run: SourceRun, url: str, key: str, response: Response) -> ParsedPage:
    source, past = run.source, run.past
    is_read_alike = past.shape and past.shape.reading == run.findings.shape.reading
    stored = next(past.items_with(past.ids_of([key])), None) if is_read_alike else None
    page = format_of(source).read(source, response)
    row, last = page.readings[0].row, None
    if stored and stored.data:
        last = str(from_json(stored.data)["text"])
        if stored.reader == READER_VERSION:
            row["text"] = steady_text(last, page.lines)
        else:
            last = as_read_now(last, page.lines)
            run.findings.spot_check.reread[stored.key] = {"text": last}
    row["url"], text = url, str(row["text"])
    if not text and not last:
        run.check.notes.append(f"No line of {url} passes the source's patterns, so its text is empty.")
    if last is not None and (last == text or is_rewrapped(last, text)):
        row["text"] = last
    elif last and is_replaced(last, text) and path_of(url) and not path_of(response.url):
        raise DriftError(f"{url} redirects to the site's front page", "the text may have moved; check `url`")
    elif not last:
        _require_no_notice(source, response, page.heading, text)
    return page


def is_rewrapped(last: str, text: str) -> bool:
    """Whether only the lines break elsewhere, be it within a word."""
    if _BREAKS.sub("", last) != _BREAKS.sub("", text):
        return False
    pieces = [*re.findall(r"(\w+)-\n(\w+)", last), *re.findall(r"(\w+)-\n(\w+)", text)]
    broken = {piece for piece in pieces if all(map(str.isalpha, piece))}

    def words(version: str) -> list[str]:
        joined = re.sub(
            r"\b(\w+)-\n?(\w+)",
            lambda found: "".join(found.groups()) if found.groups() in broken else found[0],
            version,
        )
        return joined.split()

    return words(last) == words(text)


def _require_no_notice(source: Source, response: Response, heading: str, text: str) -> None:
    """A first text has no past for the gate to go by, so its words must do.

    A short part that a selector chooses, such as a status line, may rightly speak of faults.
    """
    is_allowed = source.expect.max_text_drop.of(len(text)) >= len(text)
    longest = LONGEST_OBSTACLE if alarming_words(heading) else _A_FEW_LINES
    if is_allowed or format_of(source).content_selector(source) or len(text) > longest:
        return
    if words := alarming_words(f"{heading} {text}"):
        raise (DriftError if says_not_found(words[0]) else InfraError)(
            f'{response.url} shows a notice ("{words[0]}") in place of its text',
            'look at the page; if this is the text to watch, set `expect.max_text_drop = "100%"`',
        )
    raise_for_obstacle(response)

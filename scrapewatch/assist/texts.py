"""A guess for what is watched as one long text."""

from scrapewatch.assist.guess.result import Guess, Unsure
from scrapewatch.assist.looking import Landing, looking_at, probe_for
from scrapewatch.crawl.pages import raise_for_obstacle
from scrapewatch.formats import FORMATS
from scrapewatch.formats.text import is_html
from scrapewatch.model.errors import DriftError, InfraError
from scrapewatch.model.web import Response

_A_FEW_LINES = 300
_ALERT = 'To be told of each edit, add `[[alerts]]` with `when = "changed"`.'
_NO_LIST = (
    "The page's text is watched. For a list or a price on it, say `--as listing` or `--as product`, "
    "or name a value, as in `--example price=24,95`."
)
_UNSEEN = Unsure(
    "the page has little text, and no browser could show whether its scripts draw more",
    "install Chromium, or compare the text above with the page",
    "format",
)


def guess_text(landing: Landing) -> Guess | None:
    hints, page = landing.hints, landing.page
    if hints.examples or hints.key or hints.list_number:
        return None
    length = _length(page)
    notes = [*([_NO_LIST] if is_html(page) and not hints.kind else []), _ALERT]
    if length >= _A_FEW_LINES:
        return Guess({"format": "text"}, notes=notes)
    rendered = _rendered_length(landing) if "<script" in page.text.lower() else 0
    if rendered and rendered > 2 * length:
        return Guess({"door": "browser", "format": "text"}, notes=notes)
    raise_for_obstacle(page)
    return Guess({"format": "text"}, unsure=[_UNSEEN] * (rendered is None), notes=notes) if length else None


def guess_pdf(landing: Landing) -> Guess:
    """A scan or a locked file is refused here, before a source is written for it."""
    _read_as("pdf", landing.page)
    return Guess({"format": "pdf"}, notes=[_ALERT])


def _read_as(name: str, page: Response) -> str:
    chosen = FORMATS[name]
    (reading,) = chosen.read(probe_for(page.url).edited(options=chosen.default_options()), page).readings
    return str(reading.row["text"])


def _length(page: Response) -> int:
    try:
        return len(_read_as("text", page))
    except DriftError:
        return 0


def _rendered_length(landing: Landing) -> int | None:
    """None without a browser."""
    length = 0
    try:
        with looking_at(probe_for(landing.url).edited(door="browser"), landing.context) as look:
            for page in look.first_page():
                if (length := _length(page)) >= _A_FEW_LINES:
                    break
    except InfraError:
        return None
    return length

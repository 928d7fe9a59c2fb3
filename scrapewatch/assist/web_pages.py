"""A guess for an HTML page: by HTTP if that sees its content, else by browser."""

from dataclasses import replace

from scrapewatch.assist.guess.page import guess_source, root_of
from scrapewatch.assist.guess.paging import done_marker
from scrapewatch.assist.guess.result import Guess, Hints
from scrapewatch.assist.looking import Landing, Look, looking_at, probe_for
from scrapewatch.assist.texts import guess_text
from scrapewatch.formats.text import is_html
from scrapewatch.model.errors import InfraError
from scrapewatch.model.web import Response


def guess_web_page(landing: Landing) -> Guess | None:
    by_http = guess_source(landing.page, landing.hints, landing.again)
    if "<script" not in landing.page.text.lower() or not _may_be_more(by_http):
        return _checked(by_http, landing)
    try:
        with looking_at(probe_for(landing.url).edited(door="browser"), landing.context) as look:
            rendered = _rendered_guess(look, landing.hints)
    except InfraError:
        if guess := _checked(by_http, landing):
            return guess
        raise
    # The browser must earn its cost.
    if not rendered or rendered.is_text or (by_http and rendered.worth <= by_http.worth):
        return _checked(by_http, landing)
    return replace(rendered, settings={"door": "browser"} | rendered.settings)


def _checked(guess: Guess | None, landing: Landing) -> Guess | None:
    """A page that is taken for a text may turn out to have none, or to be a notice."""
    if not (guess and guess.is_text):
        return guess
    text = guess_text(landing)
    return text and replace(text, unsure=[*guess.unsure, *text.unsure] if is_html(landing.page) else [])


def _may_be_more(guess: Guess | None) -> bool:
    if not guess or not guess.is_convincing:
        return True
    extent = guess.extent
    promises_more = extent.sign_of_more or any(total > guess.rows for _, total in extent.totals)
    return guess.is_one_page and bool(promises_more) and not extent.pagings


def _rendered_guess(look: Look, hints: Hints) -> Guess | None:
    for page in look.first_page():
        if (guess := guess_source(page, hints)) and guess.is_convincing:
            break
    if not guess or "format" in guess.settings or not guess.is_one_page or hints.next_page:
        return guess
    if _grows(look, page, guess.settings["rows"]):
        done = done_marker(root_of(page))
        pages = {"scroll": True} | ({"done": done} if done else {})
        return replace(guess, settings=guess.settings | {"pages": pages})
    return guess


def _grows(look: Look, page: Response, rows: str) -> bool:
    def texts(response: Response) -> set[str]:
        return {node.text() for node in root_of(response).css(rows)}

    return any(texts(look.scrolled(rows, far)) - texts(page) for far in (False, True))

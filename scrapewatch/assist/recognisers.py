"""How `add` recognises what is at an address. A format that knows its own files needs nothing here."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from scrapewatch.assist.guess.json_api import guess_api
from scrapewatch.assist.guess.result import ONE_PAGE, Guess, guess_of, list_doubt, no_such_list
from scrapewatch.assist.looking import Landing, probe_for
from scrapewatch.assist.shops import guess_catalogue, guess_shop
from scrapewatch.assist.texts import guess_pdf, guess_text
from scrapewatch.assist.web_pages import guess_web_page
from scrapewatch.formats import FORMATS
from scrapewatch.formats.base import Format
from scrapewatch.formats.json import is_json
from scrapewatch.formats.markup import root_name
from scrapewatch.formats.pdf import is_pdf
from scrapewatch.formats.saved import file_encoding, unpacked
from scrapewatch.formats.text import is_binary, is_html
from scrapewatch.model.errors import DriftError, SettingsError
from scrapewatch.model.web import Response
from scrapewatch.model.wording import listed
from scrapewatch.reading.choose import choose


@dataclass(frozen=True)
class Recogniser:
    kinds: tuple[str, ...]
    """The values of `--as` that it serves."""
    fits: Callable[[Response], bool]
    """A quick look at the reply, which asks for nothing more."""
    guess: Callable[[Landing], Guess | None]
    """None passes the page on to the next recogniser."""
    only_when_asked: bool = False
    reads_files: bool = False
    """Whether it serves a file of the project too."""


def _recognisers() -> list[Recogniser]:
    """The first to fit and to make a guess is taken."""
    of_formats = [
        Recogniser((name, "listing"), each.recognises, partial(_guess_file, name), reads_files=name != "feed")
        for name, each in reversed(FORMATS.items())
        if type(each).recognises is not Format.recognises
    ]
    return [
        Recogniser(("pdf", "text"), is_pdf, guess_pdf),
        Recogniser(("shop",), lambda _: True, guess_shop, only_when_asked=True),
        *of_formats,
        Recogniser((), is_json, guess_catalogue),
        Recogniser(
            ("listing",), is_json, lambda landing: guess_api(landing.page, landing.hints), reads_files=True
        ),
        Recogniser(
            ("product", "listing"), lambda page: not (is_json(page) or is_binary(page)), guess_web_page
        ),
        Recogniser(("text",), lambda page: not is_binary(page), guess_text),
    ]


def check_kind(kind: str | None) -> None:
    kinds = list(dict.fromkeys(each for recogniser in _recognisers() for each in recogniser.kinds))
    if kind and kind not in kinds:
        raise SettingsError(f"--as: unknown kind `{kind}`", advice=f"the kinds are {listed(kinds)}")


def recognise(landing: Landing) -> Guess | None:
    probe, kind = probe_for(landing.url), landing.hints.kind
    page, hints = unpacked(landing.page, probe.max_megabytes), landing.hints
    if probe.data_file:
        hints = replace(hints, only_public=True, next_page=ONE_PAGE)
    for each in _recognisers():
        is_wanted = kind in each.kinds if kind else not each.only_when_asked
        is_wanted = is_wanted and (each.reads_files or not probe.data_file)
        if is_wanted and each.fits(page) and (guess := each.guess(replace(landing, page=page, hints=hints))):
            return _with_encoding(guess, page)
    if probe.data_file:
        raise DriftError(
            f"{page.url} holds no CSV, workbook, JSON or XML list with columns that a shop shows its customers",
            "name a column by one of its values, as in `--example price=24,95`",
        )
    return None


def _guess_file(name: str, landing: Landing) -> Guess | None:
    hints = landing.hints
    lists = FORMATS[name].lists(landing.page, hints.kind == name or hints.only_public)
    if lists and (hints.list_number or 1) > len(lists):
        raise no_such_list(hints.list_number or 1, len(lists))
    for records in lists[hints.list_number - 1 :][:1] if hints.list_number else lists:
        settings = {"format": name} | records.settings
        if not records.columns:
            return Guess(settings, notes=records.notes)
        if choice := choose(records.columns, hints.examples, only_public=hints.only_public):
            guess = guess_of(choice, settings, len(records.columns[0].values))
            is_open = not (hints.list_number or hints.examples)
            doubts = [list_doubt(other.rival) for other in lists[1:2] if other.rival and is_open]
            return replace(guess, unsure=doubts, notes=[*records.notes, *guess.notes])
    return None


def _with_encoding(guess: Guess, page: Response) -> Guess:
    """What was guessed from the bytes is written down, so that other bytes cannot bring another guess."""
    is_plain = guess.settings.get("format") in ("csv", "text") and not (
        is_binary(page) or is_html(page) or root_name(page.body)
    )
    if not is_plain or (encoding := file_encoding(page)).startswith("utf"):
        return guess
    note = f"The file is read as {encoding}. If its letters look wrong above, correct `encoding`."
    return replace(guess, settings=guess.settings | {"encoding": encoding}, notes=[*guess.notes, note])

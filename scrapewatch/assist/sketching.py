"""The steps of a sketch that ask the site or touch the project: starting it, loading its page, trying, saving."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from typing import Any

from scrapewatch.assist.adding import Wish, draft_source, free_name, landing_for
from scrapewatch.assist.drafts import PAGES_TRIED, settled, tried
from scrapewatch.assist.guess.result import Unsure
from scrapewatch.assist.looking import Landing, looking_at
from scrapewatch.assist.pointing.page import NumberedPage
from scrapewatch.assist.saving import renew_fixtures, require_inside, save_text, text_of
from scrapewatch.assist.sketch import DOUBT_COMMENT, Sketch
from scrapewatch.assist.source_text import Setting, edited, written
from scrapewatch.assist.trial import from_first_address, run_trial
from scrapewatch.crawl import Context
from scrapewatch.formats.text import is_html
from scrapewatch.model.errors import DriftError, SettingsError
from scrapewatch.model.web import Response
from scrapewatch.project import Project
from scrapewatch.sources.policy import Plan
from scrapewatch.sources.source import Source


def new_sketch(wish: Wish, context: Context) -> Sketch:
    """What `add` makes of the address. A web page in which it finds nothing can still be pointed at."""
    project, landing = context.project, landing_for(wish, context)
    try:
        draft = draft_source(wish, context, landing)
    except DriftError as error:
        if not is_html(landing.page) or wish.publish_private:
            raise
        name = free_name(landing.url, False, [name.lower() for name in project.source_files()])
        text = written({"url": landing.url, "format": "text"})
        source = project.load(project.scrapers / f"{name}.toml", text)
        return Sketch(project, source, text, landing.page, _numbered(landing.page), notes=[error.cause])
    source = project.load(project.root / draft.trial.source.file, draft.text)
    page = draft.trial.samples[0].page if draft.trial.samples else landing.page
    return Sketch(
        project,
        source,
        draft.text,
        page,
        _numbered(page),
        hints=wish.hints,
        doubts=draft.unsure,
        notes=draft.notes,
        trial=draft.trial,
    )


def sketch_of(source: Source, context: Context) -> Sketch:
    """Of a source that the project has, on today's first page."""
    if source.parse:
        raise SettingsError(f"`{source.name}` is written in Python", advice=f"edit {source.file}")
    text = text_of(context.project, source.file)
    samples = run_trial(from_first_address(source).edited(detail=None), context, pages=1).samples
    page = samples[0].page if samples else _first_page(source, context)
    comments = (
        line.removeprefix(DOUBT_COMMENT) for line in text.splitlines() if line.startswith(DOUBT_COMMENT)
    )
    doubts = [Unsure(*comment.partition("; ")[::2]) for comment in comments]
    return Sketch(
        context.project, source, text, page, _numbered(page), text, doubts=doubts, is_corrected=True
    )


def loaded_again(sketch: Sketch, context: Context) -> Sketch:
    """After its door or its steps have changed. What the user has not corrected is guessed anew."""
    page = _first_page(sketch.source, context)
    loaded = replace(sketch, page=page, numbered=_numbered(page))
    if sketch.is_corrected:
        return loaded
    try:
        return loaded.guessed_anew(kind=sketch.hints.kind)
    except SettingsError:
        return loaded.guessed_anew()


def put_to_the_test(sketch: Sketch, context: Context) -> Sketch:
    """Walks the first pages. A guess that is new is mended and doubted as `add` does it."""
    if not (sketch.guess and sketch.source.plan is Plan.WALK):
        return replace(sketch, trial=run_trial(sketch.source, context, pages=PAGES_TRIED))
    hints = replace(sketch.hints, key=sketch.source.key if sketch.is_corrected else ())
    landing = Landing(sketch.source.start_urls[0], sketch.page, hints, context)
    guess = replace(sketch.guess, settings=sketch.settings, unsure=sketch.doubts)
    draft = settled(tried(sketch.source.name, sketch.settings, landing), guess, landing)
    mended: dict[Setting, Any] = {
        (key,): value for key, value in draft.settings.items() if value != sketch.settings.get(key)
    }
    tested = sketch.with_text(edited(sketch.text, mended)).doubting(draft.unsure)
    return replace(tested, trial=draft.trial, guess=None, notes=draft.notes)


def save_sketch(sketch: Sketch, name: str, project: Project, today: date) -> Iterator[str]:
    """Yields what it wrote. `name` counts only for a new source."""
    file = sketch.source.file
    if sketch.saved_text is None:
        file = f"scrapers/{name}.toml"
    source = project.load(project.root / file, sketch.text)
    require_inside(project, file, f"fixtures/{source.name}/{today}")
    save_text(project, file, sketch.saved_text or "", sketch.text)
    yield f"Wrote {file}"
    if sketch.trial and not sketch.trial.failure:
        yield from renew_fixtures(project, source, sketch.trial.samples, today, "edit")


def _first_page(source: Source, context: Context) -> Response:
    with looking_at(source, context) as look:
        return next(look.first_page())


def _numbered(page: Response) -> NumberedPage | None:
    return NumberedPage(page) if is_html(page) else None

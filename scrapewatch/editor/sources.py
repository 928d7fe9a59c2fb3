"""The front page, and what is done to sources from it: add, run, accept, repair, rename, remove, import."""

import shutil
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from fastapi import APIRouter, HTTPException, Response, UploadFile

from scrapewatch import nightly
from scrapewatch.assist.adding import Wish, address_of
from scrapewatch.assist.guess.result import Hints
from scrapewatch.assist.importing.importer import import_jobs, read_job_file
from scrapewatch.assist.looking import probe_for
from scrapewatch.assist.repair import apply_repair, find_repair
from scrapewatch.assist.saving import require_inside
from scrapewatch.assist.sketching import new_sketch, sketch_of
from scrapewatch.editor.forms import Form, SentForm
from scrapewatch.editor.rendering import page, redirect
from scrapewatch.editor.source_settings import source_page
from scrapewatch.editor.state import Editor, Message, TheEditor
from scrapewatch.model.errors import ScrapewatchError, SettingsError
from scrapewatch.model.urls import is_loopback
from scrapewatch.nightly import managing
from scrapewatch.nightly.overview import overview, removal_in_words, troubles
from scrapewatch.project.data_files import typed_file
from scrapewatch.project.uncommitted import runs_on_github, uncommitted_files
from scrapewatch.report import publish

router = APIRouter()


@router.get("/")
def front_page(editor: TheEditor) -> Response:
    return _front_page(editor, Form())


def _front_page(editor: Editor, form: Form) -> Response:
    project, is_running = editor.project, editor.is_running
    values: dict[str, Any] = {"rows": [], "troubles": {}, "sources": {}, "errors": {}}
    if project.source_files():
        sources, errors = project.loadable_sources()
        values |= {"sources": {source.name: source for source in sources}, "errors": errors}
    if project.source_files() or project.history_file.exists():
        values |= {"rows": overview(project, editor.now())[0], "troubles": troubles(project)}
    is_on_github = runs_on_github(project.root)
    return page(
        editor,
        "sources.html",
        400 if form.mistakes else 200,
        form=form,
        project=project,
        run=editor.run,
        is_running=is_running,
        is_on_github=is_on_github,
        asks_real_sites=not all(
            is_loopback(url) or each.data_file
            for each in values["sources"].values()
            for url in each.start_urls
        ),
        uncommitted=uncommitted_files(project.root) if is_on_github else [],
        **values,
    )


@router.get("/progress")
def progress(editor: TheEditor) -> Response:
    """Nothing once the run is over."""
    if not editor.is_running:
        return Response(status_code=204)
    return page(editor, "run.html", run=editor.run, is_running=True)


@router.post("/add")
def add(editor: TheEditor, form: SentForm) -> Response:
    try:
        project, typed = editor.project, form.one("url")
        address = typed_file(project.root, typed) or address_of(typed)
        wish = Wish(
            address, Hints(shops=project.settings.shops), publish_private=bool(form.one("may_publish"))
        )
        return redirect(editor, editor.open_sketch(probe_for(address), partial(new_sketch, wish)))
    except ScrapewatchError as error:
        form.refuse("url", error.cause if "--" in error.advice else str(error))
        return _front_page(editor, form)


@router.post("/run")
def run(editor: TheEditor, form: SentForm) -> Response:
    _require_rest(editor)
    sources, errors = editor.project.loadable_sources(form.all("source"))
    editor.messages += [Message(f"`{name}` was not run: {error}", "bad") for name, error in errors.items()]
    if sources:
        editor.start_run(sources)
    return redirect(editor)


@router.post("/sources/{name}/point")
def point(editor: TheEditor, name: str) -> Response:
    (source,) = editor.project.sources([name])
    return redirect(editor, editor.open_sketch(source, partial(sketch_of, source)))


@router.post("/sources/{name}/accept")
def accept(editor: TheEditor, name: str) -> Response:
    _require_rest(editor)
    project = editor.project
    night = nightly.accept(project, *project.sources([name]))
    editor.run = None
    editor.messages += [Message(f"Accepted `{name}`."), *map(Message, night.sent)]
    editor.messages += [Message(warning, "warn") for warning in night.warnings]
    publish(project)
    return redirect(editor)


@router.post("/sources/{name}/repair")
def look_for_a_repair(editor: TheEditor, name: str) -> Response:
    (source,) = editor.project.sources([name])
    with ExitStack() as stack:
        editor.repairs[name] = find_repair(source, editor.visiting(source, stack))
    return redirect(editor, f"sources/{name}/repair")


@router.get("/sources/{name}/repair")
def show_repair(editor: TheEditor, name: str) -> Response:
    if name not in editor.repairs:
        return redirect(editor, f"sources/{name}")
    return page(editor, "repair.html", repair=editor.repairs[name])


@router.post("/sources/{name}/repair/apply")
def apply(editor: TheEditor, name: str) -> Response:
    if not (repair := editor.repairs.pop(name, None)):
        raise HTTPException(404, "this repair is no longer open")
    project, today = editor.project, editor.now().date()
    require_inside(project, repair.source.file, f"fixtures/{name}/{today}")
    editor.messages.append(Message("\n".join(apply_repair(repair, project, today))))
    editor.run = None
    return redirect(editor, f"sources/{name}")


@router.post("/sources/{name}/rename")
def rename(editor: TheEditor, name: str, form: SentForm) -> Response:
    new = form.one("name")
    try:
        _require_rest(editor)
        require_inside(editor.project, "scrapers", "fixtures")
        managing.rename(editor.project, name, new)
    except ScrapewatchError as error:
        form.refuse("name", str(error))
        return source_page(editor, name, form)
    editor.messages.append(Message(f"Renamed `{name}` to `{new}`."))
    _refresh(editor)
    return redirect(editor, f"sources/{new}")


@router.post("/sources/{name}/remove")
def remove(editor: TheEditor, name: str, form: SentForm) -> Response:
    _require_rest(editor)
    project, forget = editor.project, bool(form.one("forget"))
    require_inside(project, "scrapers", "fixtures", "removed")
    folder = managing.remove(project, name, forget)
    editor.messages.append(Message(removal_in_words(project, name, forget, folder)))
    _refresh(editor)
    return redirect(editor)


@router.get("/import")
def import_page(editor: TheEditor) -> Response:
    return page(editor, "import.html", form=Form(), jobs=[], lost=[])


@router.post("/import")
def import_file(editor: TheEditor, file: UploadFile) -> Response:
    project, name = editor.project, Path(file.filename or "").name
    with TemporaryDirectory() as folder:
        copy = Path(folder, "upload.yaml" if name.lower().endswith((".yaml", ".yml")) else "upload")
        with copy.open("wb") as stream:
            shutil.copyfileobj(file.file, stream)
        try:
            require_inside(project, "scrapers")
            found = read_job_file(copy)
            jobs = list(import_jobs(project, found.jobs))
        except ScrapewatchError as error:
            form = Form(mistakes={"file": [str(error).replace(str(copy), name)]})
            return page(editor, "import.html", 400, form=form, jobs=[], lost=[])
    return page(editor, "import.html", form=Form(), jobs=jobs, lost=found.lost)


def _require_rest(editor: Editor) -> None:
    if editor.is_running:
        raise SettingsError("a run is under way", advice="try again when it has ended")


def _refresh(editor: Editor) -> None:
    editor.run = None
    if editor.project.has_report and editor.project.history_file.exists():
        publish(editor.project)

"""A source's page: its settings, its alert rules and its file."""

import tomllib
from functools import partial
from pathlib import Path

from fastapi import APIRouter, HTTPException, Response

from scrapewatch.assist.saving import text_of
from scrapewatch.editor.forms import CHOICE, NUMBER, PAIRS, TEXT, TICKS, WORDS, Form, Layout, SentForm
from scrapewatch.editor.rendering import page, redirect
from scrapewatch.editor.saving import save_form, version_of
from scrapewatch.editor.state import Editor, Message, TheEditor
from scrapewatch.project import Project
from scrapewatch.sources.source import Source

router = APIRouter()

_RULE = {
    "when": TEXT,
    "target": NUMBER,
    "by": NUMBER,
    "days": NUMBER,
    "field": TEXT,
    "fields": TICKS,
    "lines": TEXT,
    "only": PAIRS,
    "contains": WORDS,
    "not_contains": WORDS,
    "while_text": WORDS,
    "unless_text": WORDS,
    "cooldown": TEXT,
    "remind": TEXT,
    "channels": CHOICE,
}
_WHOLE_FILE = Layout({})


@router.get("/sources/{name}")
def show(editor: TheEditor, name: str) -> Response:
    return source_page(editor, name, Form())


def source_page(editor: Editor, name: str, sent: Form) -> Response:
    """What was sent stands in place of what the file says."""
    project = editor.project
    path = _file_of(project, name)
    file, (loaded, errors) = f"scrapers/{path.name}", project.loadable_sources([name])
    text, is_toml = text_of(project, file), path.suffix.lower() == ".toml"
    form = _layout(loaded[0]).form_of(tomllib.loads(text)) if loaded and is_toml else Form()
    form.values |= {"name": [name], "text": [text], "version": version_of(text)} | sent.values
    form.mistakes = sent.mistakes
    return page(
        editor,
        "source.html",
        400 if form.mistakes else 200,
        name=name,
        file=file,
        is_toml=is_toml,
        source=next(iter(loaded), None),
        error=errors.get(name),
        channels=list(project.settings.channels),
        has_rivals=any(each.mine == name for each in project.settings.compare),
        shows_file="text" in sent.values or not loaded,
        form=form,
    )


@router.post("/sources/{name}")
def save(editor: TheEditor, name: str, form: SentForm) -> Response:
    project = editor.project
    path = _file_of(project, name)
    if path.suffix.lower() != ".toml":
        raise HTTPException(400, "the editor writes no Python")
    layout = _WHOLE_FILE if "text" in form.values else _layout(*project.sources([name]))
    if not save_form(editor, f"scrapers/{path.name}", layout, form, partial(project.load, path)):
        return source_page(editor, name, form)
    if form.one("then") == "run" and not editor.is_running:
        editor.start_run(project.sources([name]))
        return redirect(editor)
    editor.messages = editor.messages or [Message("Nothing had changed.", "info")]
    return redirect(editor, f"sources/{name}")


def _layout(source: Source) -> Layout:
    return Layout(
        {"about": TEXT, "every": TEXT, "key": TICKS, "keep": CHOICE, "track": TICKS},
        lists={"alerts": _RULE},
        implied={"track": list(source.policy.tracked)} if source.policy.tracked else {},
    )


def _file_of(project: Project, name: str) -> Path:
    if not (file := project.source_files().get(name)):
        raise HTTPException(404, f"there is no source `{name}`")
    return file

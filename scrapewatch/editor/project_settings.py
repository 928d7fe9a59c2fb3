"""The project's page: its title and contact, channels, comparisons and digests."""

import tomllib
from collections.abc import Iterable
from dataclasses import replace

from fastapi import APIRouter, Response

from scrapewatch.assist.saving import text_of
from scrapewatch.crawl.context import open_client
from scrapewatch.editor.forms import NUMBER, RATES, SECRET, TEXT, TICKS, Form, Input, Layout, SentForm
from scrapewatch.editor.rendering import page, redirect
from scrapewatch.editor.saving import save_form, version_of
from scrapewatch.editor.state import Editor, Message, TheEditor
from scrapewatch.nightly.delivery import send_tests
from scrapewatch.project import Project
from scrapewatch.project.folder import SETTINGS_FILE
from scrapewatch.sources.base import parse_toml, validated
from scrapewatch.sources.settings import Settings

router = APIRouter()

_CHANNEL = {"email": TEXT, "sender": TEXT, "smtp": SECRET, "webhook": SECRET, "apprise": SECRET}


def _shown_shipping(value: object) -> list[str]:
    if not isinstance(value, dict):
        return [str(value)]
    return [", free from ".join(str(value[key]) for key in ("cost", "free_from") if key in value)]


def _shipping(typed: list[str]) -> object:
    amounts = [NUMBER.said([part.strip(" ,")]) for part in typed[0].lower().split("free from", 1)]
    if any(isinstance(amount, str) for amount in amounts):
        raise ValueError("should be a cost, such as `4.95` or `4.95, free from 50`")
    return dict(zip(("cost", "free_from"), amounts, strict=False))


def _layout(sources: Iterable[str]) -> Layout:
    comparison = {"name": TEXT, "sources": TICKS, "mine": TEXT, "currency": TEXT, "rates": RATES}
    comparison |= {f"shipping.|{name}|": Input(_shown_shipping, _shipping) for name in sources}
    return Layout(
        {"title": TEXT, "contact": TEXT, "site_url": TEXT},
        lists={"compare": comparison, "digests": {"channel": TEXT, "every": TEXT}},
        tables={"channels": _CHANNEL},
    )


@router.get("/project")
def show(editor: TheEditor) -> Response:
    project = editor.project
    text = text_of(project, SETTINGS_FILE)
    form = _layout(project.source_files()).form_of(tomllib.loads(text))
    form.values["version"] = version_of(text)
    return _page(editor, form)


@router.post("/project")
def save(editor: TheEditor, form: SentForm) -> Response:
    project = editor.project
    layout = _layout(project.source_files())
    if not save_form(editor, SETTINGS_FILE, layout, form, lambda text: _check(project, text)):
        return _page(editor, form)
    if row := form.one("test"):
        _send_test(editor, form.one(f"channels.{row}.name"))
    editor.messages = editor.messages or [Message("Nothing had changed.", "info")]
    return redirect(editor, "project")


def _page(editor: Editor, form: Form) -> Response:
    project = editor.project
    saved = _layout([]).form_of(tomllib.loads(text_of(project, SETTINGS_FILE)))
    return page(
        editor,
        "project.html",
        400 if form.mistakes else 200,
        form=form,
        sources=list(project.source_files()),
        settings=project.settings,
        hidden_secrets={name for name, shown in saved.values.items() if not shown},
        variables={name for name, value in editor.environ.items() if value},
    )


def _check(project: Project, text: str) -> None:
    """A source that is right today must stay so: its rules may name a channel, or need a comparison."""
    edited = replace(project, settings=validated(Settings, parse_toml(text, SETTINGS_FILE), SETTINGS_FILE))
    if project.source_files() and (right := project.loadable_sources()[0]):
        edited.sources([source.name for source in right])


def _send_test(editor: Editor, channel: str) -> None:
    project = editor.project
    with open_client(project, [], editor.now()) as client:
        for what, error in send_tests(project, [channel], client.post):
            editor.messages.append(
                Message(f"could not send {what}: {error}", "bad") if error else Message(f"Sent {what}.")
            )

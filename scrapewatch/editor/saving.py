"""Saving a form into a file of the project."""

import tomllib
from collections.abc import Callable

from scrapewatch.assist.saving import ChangedMeanwhileError, require_inside, save_text, text_of
from scrapewatch.assist.source_text import edited
from scrapewatch.editor.forms import Form, Layout
from scrapewatch.editor.state import Editor, Message
from scrapewatch.model.errors import ScrapewatchError
from scrapewatch.model.values import digest


def version_of(text: str) -> list[str]:
    """A form carries this, to show that it was filled in from the file as it still is."""
    return [digest(text)]


def save_form(editor: Editor, file: str, layout: Layout, form: Form, check: Callable[[str], object]) -> bool:
    """Where it cannot be saved, the form gains its mistakes. A form with a `text` gives the whole file."""
    project = editor.project
    try:
        require_inside(project, file)
        before = text_of(project, file)
        if form.all("version") != version_of(before):
            raise ChangedMeanwhileError(file)
        if "text" in form.values and not layout.inputs:
            after = f"{form.one('text')}\n".replace("\n", "\r\n" if "\r\n" in before else "\n")
        else:
            after = edited(before, layout.edits(tomllib.loads(before), form))
        check(after)
        if after != before:
            save_text(project, file, before, after)
            editor.messages.append(Message(f"Wrote {file}"))
    except ChangedMeanwhileError as error:
        form.refuse("version", error.cause)
    except ScrapewatchError as error:
        layout.place(error, form)
    return not form.mistakes

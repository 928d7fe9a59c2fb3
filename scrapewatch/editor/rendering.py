"""Pages from templates, and errors as pages."""

import json
import re
from typing import Any
from urllib.parse import quote

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape
from starlette.exceptions import HTTPException

from scrapewatch.assist.repair.repairing import why_not_repairable
from scrapewatch.display import day_and_time, key_in_words, shown
from scrapewatch.editor.state import Editor, editor_of
from scrapewatch.model.errors import ScrapewatchError
from scrapewatch.model.urls import is_web_url, public_url
from scrapewatch.model.values import Row, currency_column
from scrapewatch.model.wording import clipped, counted, listed
from scrapewatch.sources.policy import TEXTS
from scrapewatch.values.prices import format_money

_POLICY = "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"


def sentence(message: object) -> Markup:
    """One of our messages, which are written for a terminal, as a sentence with its `code`."""
    text = str(message).strip()
    if re.match(r"[a-z]+[ ,]", text):
        text = text[0].upper() + text[1:]
    if not re.search(r"[.?!]$|/\S*$", text):
        text += "."
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))


def cell(row: Row, name: str) -> str:
    value = row.get(name)
    return "" if value in (None, []) else shown(value, row.get(currency_column(name)))


templates = Environment(
    loader=PackageLoader("scrapewatch.templates", "editor"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_FILTERS = (cell, clipped, counted, day_and_time, format_money, key_in_words, listed, public_url, sentence)
templates.filters |= {each.__name__: each for each in _FILTERS} | {
    "number": "{:,}".format,
    "json": json.dumps,
}
templates.tests |= {
    "web_url": is_web_url,
    "of_texts": lambda source: source.policy is TEXTS,
    "repairable": lambda source: not why_not_repairable(source),
}


def page(editor: Editor, template: str, status: int = 200, **values: Any) -> HTMLResponse:
    messages, editor.messages = editor.messages, []
    shared = {
        "root": f"/{editor.address.token}/",
        "report": f"{editor.outside.url}report/" if (editor.root / "public/index.html").exists() else None,
        "folder": editor.root.resolve().name,
        "messages": messages,
    }
    html = templates.get_template(template).render(shared | values)
    return HTMLResponse(html, status, {"content-security-policy": _POLICY})


def path_to(editor: Editor, path: str) -> str:
    return f"/{editor.address.token}/{quote(path)}"


def redirect(editor: Editor, path: str = "") -> RedirectResponse:
    return RedirectResponse(path_to(editor, path), 303)


def handle_errors(app: FastAPI) -> None:
    app.exception_handler(ScrapewatchError)(_refused)
    app.exception_handler(HTTPException)(_not_there)
    app.exception_handler(RequestValidationError)(_not_there)
    app.exception_handler(Exception)(_broken)


def _refused(request: Request, error: ScrapewatchError) -> Response:
    return _error_page(request, 400, "That did not work", [*error.args, *filter(None, [error.advice])])


def _not_there(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return _error_page(request, error.status_code, "That did not work", [error.detail])
    return _error_page(request, 400, "That did not work", ["the form was not complete"])


def _broken(request: Request, _error: Exception) -> Response:
    return _error_page(request, 500, "The editor has a fault", ["the terminal shows the details"])


def _error_page(request: Request, status: int, heading: str, lines: list[str]) -> Response:
    return page(editor_of(request), "error.html", status, heading=heading, lines=lines)

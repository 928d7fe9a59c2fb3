"""Pages from templates, and errors as pages or as JSON."""

import json
import math
import re
import secrets
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any
from urllib.parse import urlencode

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, RedirectResponse
from starlette.exceptions import HTTPException

from scrapewatch.tracker.errors import DatabaseUnavailableError, RateLimitedError, RefusedError
from scrapewatch.tracker.web import auth
from scrapewatch.tracker.web.site import site_of
from scrapewatch.tracker.wording import templates

_FOR_PROGRAMS = ("/v1", "/health", "/metrics")
_PAGE_IN_ACTION = re.compile(r"/(listings|watches)/[0-9]+|^/(account|extension)")
_NOT_JSON = "send the body as JSON, with `Content-Type: application/json`"


def page(request: Request, template: str, status: int = 200, **values: Any) -> HTMLResponse:
    site, user = site_of(request), auth.visitor(request)
    shared = {
        "title": site.tracker.settings.title,
        "path": request.scope["path"],
        "links": site.links,
        "user": user,
        "is_operator": auth.is_operator(request, user),
        "csrf": auth.csrf_token(request),
        "form_id": secrets.token_hex(16),
        "sign_in": sign_in_path(_page_of(request)),
        "now": site.tracker.now(),
    }
    return HTMLResponse(templates.get_template(template).render(shared | values), status)


def form_page(request: Request, template: str, error: RefusedError | None, **values: Any) -> HTMLResponse:
    """A page with a form, shown again with the reason if what was typed is refused."""
    status, problem = (error.http_status, sentence(str(error))) if error else (200, None)
    return page(request, template, status, problem=problem, **values)


def redirect(path: str) -> RedirectResponse:
    return RedirectResponse(path, 303)


def sign_in_path(next_path: str) -> str:
    is_worth_returning_to = next_path != "/" and not next_path.startswith(("/sign-in", "/unsubscribe"))
    return f"/sign-in?{urlencode({'next': next_path})}" if is_worth_returning_to else "/sign-in"


def local_path(path: str) -> str | None:
    """Signing in must not lead to another site."""
    return path if re.fullmatch(r"/(?![/\\])[!-~]{0,8000}", path) else None


def handle_errors(app: FastAPI) -> None:
    app.exception_handler(RefusedError)(_refused)
    app.exception_handler(RequestValidationError)(_invalid)
    app.exception_handler(HTTPException)(_by_status)
    app.exception_handler(DatabaseUnavailableError)(_unavailable)
    app.exception_handler(Exception)(_broken)


def _page_of(request: Request) -> str:
    """Where to come back to. For a form that is the page it is on, since its own address takes only a POST."""
    path: str = request.scope["path"]
    return path if request.method == "GET" else _page_of_form(path)


def _page_of_form(action: str) -> str:
    found = _PAGE_IN_ACTION.search(action)
    return found[0] if found else "/"


def _refused(request: Request, error: RefusedError) -> Response:
    headers = (
        {"Retry-After": str(math.ceil(error.retry_after))} if isinstance(error, RateLimitedError) else {}
    )
    if error.http_status == 401:
        if not _is_program(request):
            return redirect(sign_in_path(_page_of(request)))
        headers["WWW-Authenticate"] = "Bearer"
    return _failure(request, error.http_status, error.code, str(error), headers)


def _invalid(request: Request, error: RequestValidationError) -> Response:
    mistakes = error.errors()
    if any(mistake["loc"][0] == "path" for mistake in mistakes):
        return _by_status(request, HTTPException(404))
    # FastAPI leaves a body of any other type as bytes.
    message = _NOT_JSON if isinstance(error.body, bytes) else "; ".join(map(_mistake, mistakes[:10]))
    return _failure(request, 422, "invalid_request", message, {})


def _mistake(mistake: Mapping[str, Any]) -> str:
    place = ".".join(part for part in mistake["loc"][1:] if isinstance(part, str)) or mistake["loc"][0]
    return f"{place[:80]}: {mistake['msg'].removeprefix('Value error, ')}"


def _by_status(request: Request, error: HTTPException) -> Response:
    if error.status_code == 405 and request.method == "GET" and not _is_program(request):
        # A refused form leaves its address in the browser's bar and history.
        return redirect(_page_of_form(request.scope["path"]))
    code = "too_large" if error.status_code == 413 else HTTPStatus(error.status_code).name.lower()
    message = "there is nothing at this address" if error.status_code == 404 else error.detail
    return _failure(request, error.status_code, code, message, error.headers or {})


def _unavailable(request: Request, _error: Exception) -> Response:
    request.state.user = None
    return _failure(
        request, 503, "unavailable", "the database is not answering; try again", {"Retry-After": "2"}
    )


def _broken(request: Request, _error: Exception) -> Response:
    request.state.user = None
    return _failure(request, 500, "internal", "something went wrong on our side, and has been logged", {})


def _failure(request: Request, status: int, code: str, message: str, headers: Mapping[str, str]) -> Response:
    if _is_program(request):
        body = json.dumps({"error": {"code": code, "message": message}})
        return Response(body, status, headers, "application/json")
    heading = "Not found" if status == 404 else "That did not work"
    response = page(request, "message.html", status, heading=heading, message=sentence(message))
    response.headers.update(headers)
    return response


def sentence(message: str) -> str:
    return f"{message[:1].upper()}{message[1:]}."


def _is_program(request: Request) -> bool:
    return bool(request.scope["path"].startswith(_FOR_PROGRAMS))

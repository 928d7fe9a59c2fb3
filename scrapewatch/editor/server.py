"""Serving the editor at one port of this computer, and other people's content at a second."""

import mimetypes
import socket
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import uvicorn
from fastapi import FastAPI
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Receive, Scope, Send

from scrapewatch.editor import pairs, project_settings, sketches, source_settings, sources
from scrapewatch.editor.guard import Address, Guard
from scrapewatch.editor.rendering import handle_errors
from scrapewatch.editor.state import Editor
from scrapewatch.model.errors import SettingsError


class EditorServer:
    """It listens as soon as it is made, so its address can be opened before `run`."""

    def __init__(
        self, root: Path, port: int, now: Callable[[], datetime], environ: Mapping[str, str]
    ) -> None:
        self._sockets = [_listening(port), _listening(0)]
        own, outside = (Address(each.getsockname()[1]) for each in self._sockets)
        self.editor = editor = Editor(root, environ, now, own, outside)
        apps = {own.port: Guard(_own_app(editor), own), outside.port: Guard(_outside_app(editor), outside)}

        async def by_port(scope: Scope, receive: Receive, send: Send) -> None:
            await apps[scope["server"][1]](scope, receive, send)

        config = uvicorn.Config(
            by_port,
            log_level="warning",
            lifespan="off",
            ws="none",
            proxy_headers=False,
            timeout_graceful_shutdown=1,
        )
        self._server = uvicorn.Server(config)

    def run(self) -> None:
        try:
            with suppress(KeyboardInterrupt):
                self._server.run(self._sockets)
        finally:
            self.editor.close()

    def stop(self) -> None:
        self._server.should_exit = True


def _listening(port: int) -> socket.socket:
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise SettingsError(
            f"cannot listen on port {port}: {error.strerror}", advice="choose another with --port"
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _own_app(editor: Editor) -> ASGIApp:
    app = _app(editor)
    for module in (sources, source_settings, project_settings, sketches, pairs):
        app.include_router(module.router)
    app.mount(
        "/assets", StaticFiles(packages=[("scrapewatch.editor", "static"), ("scrapewatch.site", "assets")])
    )
    handle_errors(app)
    return app


def _outside_app(editor: Editor) -> ASGIApp:
    """The report, and a shown page's styles and pictures.

    At their own origin they cannot reach the editor, and do not use up the few connections that a browser gives it.
    """
    app = _app(editor)
    app.include_router(sketches.outside_router)
    app.mount("/report", StaticFiles(directory=editor.root / "public", html=True, check_dir=False))
    return app


def _app(editor: Editor) -> FastAPI:
    # Windows may have scripts registered as plain text, which a browser will not run.
    mimetypes.add_type("text/javascript", ".js")
    app = FastAPI(openapi_url=None, telemetry={"auto_configure": False})
    app.state.editor = editor
    return app

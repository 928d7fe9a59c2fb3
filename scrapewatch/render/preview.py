"""Serving the report on loopback, which the trace viewer needs."""

import sys
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from scrapewatch.model.errors import SettingsError


class _Handler(SimpleHTTPRequestHandler):
    # Windows may have scripts registered as plain text, which a browser will not run as a module.
    extensions_map = {".js": "text/javascript"}  # noqa: RUF012 - the base class's own way to set this

    def end_headers(self) -> None:
        self.send_header("Cache-Control", "no-cache")
        super().end_headers()

    def log_message(self, format: str, *args: object) -> None:
        """A reader has no use for a line per request."""


class _Server(ThreadingHTTPServer):
    request_queue_size = 64

    def handle_error(self, request: object, client_address: object) -> None:
        # A browser hangs up on a video as soon as it has read enough.
        if not isinstance(error := sys.exception(), ConnectionError):
            print(f"error: {error}", file=sys.stderr)


def preview_server(folder: Path, port: int) -> ThreadingHTTPServer:
    try:
        return _Server(("127.0.0.1", port), partial(_Handler, directory=folder))
    except OSError as error:
        raise SettingsError(
            f"cannot listen on port {port}: {error.strerror}; choose another with --port"
        ) from None

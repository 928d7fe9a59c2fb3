"""A web site on loopback that says whatever a test wants, however badly."""

import json
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Asked:
    target: str
    headers: dict
    body: bytes
    at: float

    @property
    def query(self):
        return dict(parse_qsl(urlsplit(self.target).query))


@dataclass
class Reply:
    body: str | bytes = ""
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Raw:
    """Bytes for the socket, piece by piece, after which the connection closes."""

    pieces: list
    pause: float = 0


def html(body, head=""):
    return f"<!doctype html><html><head><meta charset=utf-8>{head}</head><body>{body}</body></html>"


def as_json(value):
    return Reply(json.dumps(value), headers={"Content-Type": "application/json"})


def redirect(location):
    return Reply(status=302, headers={"Location": location})


def in_turn(*answers):
    """Gives each answer once, and the last for ever."""
    left = list(answers)
    return lambda asked: left.pop(0) if len(left) > 1 else left[0]


class Site(ThreadingHTTPServer):
    """`routes` maps a path, with or without its query, to text, a status, a reply or a function that gives one."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.routes = {}
        self.asked = []
        self.now = time.monotonic

    @property
    def targets(self):
        return [asked.target for asked in self.asked]

    def answer(self, asked):
        self.asked.append(asked)
        answer = self.routes.get(asked.target, self.routes.get(urlsplit(asked.target).path, 404))
        while callable(answer):
            answer = answer(asked)
        if isinstance(answer, int):
            return Reply(status=answer)
        return Reply(answer) if isinstance(answer, str) else answer


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def do_GET(self):
        length = int(self.headers.get("Content-Length", 0))
        body = self.rfile.read(length)
        if len(body) < length:
            raise ConnectionAbortedError("the sender died in mid-request")
        headers = {name.lower(): value for name, value in self.headers.items()}
        reply = self.server.answer(Asked(self.path, headers, body, self.server.now()))
        if isinstance(reply, Raw):
            self.close_connection = True
            for piece in reply.pieces:
                self.wfile.write(piece)
                time.sleep(reply.pause)
            return
        content = reply.body.encode() if isinstance(reply.body, str) else reply.body
        self.send_response(reply.status)
        for name, value in (
            {"Content-Type": "text/html", "Content-Length": len(content)} | reply.headers
        ).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    do_POST = do_GET

    def log_message(self, *_):
        pass


@contextmanager
def serving_site():
    with Site() as site:
        threading.Thread(target=site.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield site
        finally:
            site.shutdown()

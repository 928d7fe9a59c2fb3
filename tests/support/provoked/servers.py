"""The conftest.py of the provoked tests: a site that fails in every way."""

import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

PAGE = b"""<h1>Timeout: connection refused, net::ERR_TIMED_OUT</h1>
<p class="price">9.99</p><p class="price">5.00</p><a href="/hang">next</a>"""


class Site(BaseHTTPRequestHandler):
    def do_GET(self):
        path = self.path.strip("/")
        if path == "hang":
            self.server.closing.wait()
        elif path != "drop":
            self.send_response(int(path) if path.isdigit() else 302 if path == "loop" else 200)
            self.send_header("Content-Type", "text/html")
            self.send_header("Content-Length", str(len(PAGE) + (100 if path == "cut" else 0)))
            self.send_header("Location", "/loop")
            self.end_headers()
            self.wfile.write(PAGE)

    def log_message(self, *_):
        pass


def pytest_configure(config):
    config.addinivalue_line("markers", "expected: the failure's true class")


def pytest_collection_modifyitems(items):
    for item in items:
        item.user_properties += [("expected", mark.args[0]) for mark in item.iter_markers("expected")]


@pytest.fixture(scope="session")
def site():
    with ThreadingHTTPServer(("127.0.0.1", 0), Site) as server:
        server.closing = threading.Event()
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.closing.set()
        server.shutdown()


@pytest.fixture(scope="session")
def closed_port():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"

"""A loopback stand-in for GitHub: the API, Pages, the store behind downloads and the host for uploads.

Each has an origin of its own, as on GitHub, so that a test can see where the token goes.
"""

import hashlib
import io
import json
import re
import threading
import zipfile
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from urllib.parse import parse_qsl, urlsplit

TOKEN = "stand-in-token-5b1f0c"
REPOSITORY = "owner/watch"
_REPOSITORY_ID = 7
_EPOCH = datetime(2026, 3, 1, tzinfo=UTC)


def zipped(files, method=zipfile.ZIP_DEFLATED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return packed.getvalue()


def _moment(tick):
    """Whatever gets an id happens an hour after the last such thing."""
    return f"{_EPOCH + timedelta(hours=tick):%Y-%m-%dT%H:%M:%SZ}"


def files_in(folder):
    return {
        file.relative_to(folder).as_posix(): file.read_bytes() for file in folder.rglob("*") if file.is_file()
    }


class GitHub:
    def __init__(self):
        self.urls = {}
        self.artifacts = []
        self.releases = []
        self.tags = set()
        self.runs = []
        self.secrets = {}
        self.blobs = {}
        self.site = {}
        self.repository = {"id": _REPOSITORY_ID, "default_branch": "main", "fork": False}
        self.has_pages = True
        self.pages_need_sign_in = False
        self.day = 0
        self._last_days = {}
        self.faults = {}
        """By a pattern for "HOST METHOD PATH": a status to answer with, or "cut"."""
        self.permissions = {"actions": "read", "contents": "write", "pages": "read"}
        self.requests = []
        self.hosts_with_token = set()
        self._ids = count(1)

    @property
    def environ(self):
        return {"GITHUB_API_URL": self.urls["api"], "GITHUB_REPOSITORY": REPOSITORY, "GITHUB_TOKEN": TOKEN}

    @property
    def site_url(self):
        return f"{self.urls['pages']}/watch/"

    def add_artifact(self, blob, name="scrapewatch-history", branch="main", fork=False, days=90, **fields):
        number = next(self._ids)
        self._last_days[number] = self.day + days
        self.blobs[number] = blob
        run = {"repository_id": _REPOSITORY_ID, "head_repository_id": 99 if fork else _REPOSITORY_ID}
        artifact = {
            "id": number,
            "name": name,
            "size_in_bytes": len(blob),
            "archive_download_url": f"{self.urls['api']}/repos/{REPOSITORY}/actions/artifacts/{number}/zip",
            "expired": False,
            "created_at": _moment(number),
            "digest": f"sha256:{hashlib.sha256(blob).hexdigest()}",
            "workflow_run": run | {"id": number, "head_branch": branch},
        }
        self.artifacts.append(artifact | fields)
        return self.artifacts[-1]

    def add_run(self, title, event, waits=False):
        """As on GitHub, a new run cancels the one that is waiting."""
        number = next(self._ids)
        for run in self.runs:
            if run["status"] == "pending":
                run |= {"status": "completed", "conclusion": "cancelled", "updated_at": _moment(number)}
        times = dict.fromkeys(("run_started_at", "updated_at"), _moment(number))
        state = {"status": "pending" if waits else "in_progress", "conclusion": None}
        self.runs.append({"id": number, "event": event, "display_title": title} | times | state)
        return self.runs[-1]

    def pass_days(self, days):
        self.day += days
        for artifact in self.artifacts:
            artifact["expired"] |= self._last_days[artifact["id"]] <= self.day

    def unpacked(self, name):
        """The files in the latest artifact of that name."""
        *_, latest = (each for each in self.artifacts if each["name"] == name)
        with zipfile.ZipFile(io.BytesIO(self.blobs[latest["id"]])) as archive:
            return {file: archive.read(file) for file in archive.namelist()}

    def answer(self, host, method, path, query, headers, body):
        """A status and a body: bytes, JSON or, for a 302, the location."""
        if host == "pages" and self.pages_need_sign_in:
            return (200, b"<h1>Sign in</h1>") if path == "/login" else (302, f"{self.urls['pages']}/login")
        if host == "pages":
            return _found(self.site.get(path.removeprefix("/watch/")))
        if host == "store":
            return _found(self.blobs.get(int(path.strip("/"))))
        if headers.get("Authorization") != f"Bearer {TOKEN}":
            return 401, {"message": "Bad credentials"}
        if not self._permits(method, path):
            return 403, {"message": "Resource not accessible by integration"}
        if host == "uploads":
            return self._attach(self._release(path), query["name"], body)
        path = path.removeprefix(f"/repos/{REPOSITORY}")
        return self._read(path, query, headers) if method == "GET" else self._write(method, path, body)

    def _permits(self, method, path):
        scope = next((name for name in ("actions", "pages") if f"/{name}" in path), "contents")
        return self.permissions.get(scope) in (("read", "write") if method == "GET" else ("write",))

    def _read(self, path, query, headers):
        if download := re.fullmatch(r"/actions/artifacts/(\d+)/zip|/releases/assets/(\d+)", path):
            if download[2] and headers.get("Accept") != "application/octet-stream":
                return 200, {"id": download[2]}
            return 302, f"{self.urls['store']}/{download[1] or download[2]}?se=1&sig=signed"
        if path == "/actions/artifacts":
            named = [each for each in self.artifacts if each["name"] == query.get("name", each["name"])]
            return 200, {"total_count": len(named), "artifacts": _page(named, query)}
        pages = {"html_url": self.site_url, "public": not self.pages_need_sign_in}
        known = {
            "": self.repository | {"has_pages": self.has_pages},
            "/actions/workflows/nightly.yml/runs": {"workflow_runs": _page(self.runs[::-1], query)},
            "/pages": pages if self.has_pages else None,
            "/releases": _page(self.releases, query),
        }
        return _found(known.get(path))

    def _write(self, method, path, body):
        if method == "DELETE" and path.startswith("/git/refs/tags/"):
            self.tags.remove(path.rpartition("/")[2])
            return 204, b""
        if method == "DELETE":
            self.releases.remove(self._release(path))
            return 204, b""
        if method == "PATCH":
            self._release(path).update(json.loads(body), published_at=_moment(next(self._ids)))
            self.tags.add(self._release(path)["tag_name"])
            return 200, self._release(path)
        number = next(self._ids)
        upload_url = f"{self.urls['uploads']}/releases/{number}/assets{{?name,label}}"
        self.releases.append(json.loads(body) | {"id": number, "upload_url": upload_url, "assets": []})
        return 201, self.releases[-1]

    def _attach(self, release, name, body):
        if not release["draft"]:
            return 422, {"message": "Cannot upload assets to an immutable release"}
        number = next(self._ids)
        self.blobs[number] = body
        url = f"{self.urls['api']}/repos/{REPOSITORY}/releases/assets/{number}"
        release["assets"].append({"id": number, "name": name, "url": url})
        return 201, release["assets"][-1]

    def _release(self, path):
        return next(each for each in self.releases if each["id"] == int(re.search(r"\d+", path)[0]))


def _found(body):
    return (404, {"message": "Not Found"}) if body is None else (200, body)


def _page(items, query):
    size, page = min(int(query.get("per_page", 30)), 100), int(query.get("page", 1))
    return items[size * (page - 1) : size * page]


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        github, host, url = self.server.github, self.server.host, urlsplit(self.path)
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        line = f"{host} {self.command} {url.path}"
        github.requests.append(line)
        if TOKEN in str(self.headers):
            github.hosts_with_token.add(host)
        fault = next((fault for pattern, fault in github.faults.items() if re.search(pattern, line)), None)
        if isinstance(fault, int):
            self._reply(fault, {"message": "fault"})
        else:
            asked = (host, self.command, url.path, dict(parse_qsl(url.query)), self.headers, sent)
            self._reply(*github.answer(*asked), cut=fault == "cut")

    do_POST = do_PATCH = do_DELETE = do_GET

    def _reply(self, status, body, cut=False):
        self.send_response(status)
        if status == 302:
            self.send_header("Location", body)
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data[: len(data) // 2] if cut else data)

    def log_message(self, *_):
        pass


@contextmanager
def github_stand_in():
    github = GitHub()
    with ExitStack() as servers:
        for host in ("api", "pages", "store", "uploads"):
            server = servers.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), _Handler))
            server.github, server.host = github, host
            github.urls[host] = f"http://127.0.0.1:{server.server_port}"
            threading.Thread(target=server.serve_forever, args=[0.005], daemon=True).start()
            servers.callback(server.shutdown)
        yield github

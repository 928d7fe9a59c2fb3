"""Looking at copies, wherever they are, and noting what became of each."""

import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Literal
from urllib.parse import urljoin

from scrapewatch.fetch.statuses import GONE
from scrapewatch.fetch.transfers import RetryingSender
from scrapewatch.fetch.transport import OversizedError
from scrapewatch.history.lineage import DATABASE, MANIFEST, Manifest, parse_manifest
from scrapewatch.model.errors import FailureError
from scrapewatch.model.web import Request
from scrapewatch.restore import verifying
from scrapewatch.restore.choice import Copy, best_of, outranks
from scrapewatch.restore.verifying import UnusableError

Hosting = Literal["unknown", "none", "pages", "withheld"]
"""Whether the report goes to GitHub Pages. It is `withheld` from a site that may show a private project to all."""

_NOT_THERE = "is not there"


class Survey:
    def __init__(self, folder: Path) -> None:
        self.candidates: list[Copy] = []
        self.hosting: Hosting = "unknown"
        self._folder = folder

    @property
    def good_bytes(self) -> int:
        return sum(each.file.stat().st_size for each in self.candidates if each.file)

    def lost(self, name: str, reason: str) -> None:
        self.candidates.append(Copy(name, "lost", reason=reason))

    def unreachable(self, name: str, error: FailureError) -> None:
        self.candidates.append(Copy(name, "unreachable", reason=_out_of_reach(error)))

    def download(
        self,
        name: str,
        sender: RetryingSender,
        request: Request,
        sha256: str | None,
        claim: Manifest | None = None,
    ) -> None:
        best = best_of(self.candidates)
        if claim and best and not outranks(claim, best.identity):
            self.candidates.append(Copy(name, "outranked", claim))
        else:
            self._examine(name, lambda target: _download(sender, request, target), sha256, claim)

    def published(self, name: str, sender: RetryingSender, database_url: str) -> bool:
        """False, with nothing noted, if neither the database nor its manifest is there."""
        try:
            claim = _published_manifest(sender, database_url)
        except FailureError as error:
            self.unreachable(name, error)
            return True
        self.download(name, sender, Request(database_url), claim.sha256 if claim else None, claim)
        missing = not claim and self.candidates[-1].reason == _NOT_THERE
        if missing:
            self.candidates.pop()
        return not missing

    def file(self, name: str, path: Path) -> None:
        beside = path.parent / MANIFEST
        claim = parse_manifest(beside.read_bytes()) if path.name == DATABASE and beside.is_file() else None
        self._examine(name, lambda target: _copy(path, target), claim.sha256 if claim else None, claim)

    def _examine(
        self, name: str, fetch: Callable[[Path], None], sha256: str | None, claim: Manifest | None
    ) -> None:
        file = self._folder / str(len(self.candidates))
        try:
            fetch(file)
            self.candidates.append(Copy(name, "good", verifying.verify(file, sha256), file=file))
        except UnusableError as error:
            file.unlink(missing_ok=True)
            self.candidates.append(Copy(name, error.state, claim, str(error)))


def _published_manifest(sender: RetryingSender, database_url: str) -> Manifest | None:
    if not database_url.endswith(f"/{DATABASE}"):
        return None
    try:
        return parse_manifest(sender.read(urljoin(database_url, MANIFEST)))
    except FailureError as error:
        # Some hosts answer 403 for a file that they do not have.
        if error.status in (403, *GONE):
            return None
        raise


def _download(sender: RetryingSender, request: Request, target: Path) -> None:
    try:
        sender.download(request, target, verifying.MAX_BYTES)
    except OversizedError:
        raise verifying.too_large() from None
    except FailureError as error:
        if error.status in GONE:
            raise UnusableError(_NOT_THERE) from None
        raise UnusableError(_out_of_reach(error), "unreachable") from None


def _copy(path: Path, target: Path) -> None:
    if not path.is_file():
        raise UnusableError(_NOT_THERE)
    if path.with_name(f"{path.name}-journal").exists():
        raise UnusableError("is in the middle of a write; copy it with `scrapewatch backup`")
    if path.stat().st_size > verifying.MAX_BYTES:
        raise verifying.too_large()
    shutil.copyfile(path, target)


def _out_of_reach(error: FailureError) -> str:
    return f"could not be reached ({error})"

"""The user's files: reading them, a source in TOML or Python among them, and replacing them whole."""

import ast
import os
import runpy
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from w3lib.encoding import read_bom

from scrapewatch.formats.watchlist import read_watchlist
from scrapewatch.model.errors import SettingsError
from scrapewatch.model.file_errors import place_of, reading, writing
from scrapewatch.model.values import digest
from scrapewatch.project.loading import build_source
from scrapewatch.sources.base import parse_toml
from scrapewatch.sources.source import Source

MAX_FILE_BYTES = 10_000_000


def load_source(path: Path, text: str | None = None) -> Source:
    """`text` stands in for the file's, to check an edit before it is saved."""
    file = f"scrapers/{path.name}"
    text = read_text(path, file) if text is None else text
    if path.suffix.lower() == ".py":
        source = _python_source(path, text, file)
    else:
        source = build_source(parse_toml(text, file), name=path.stem, file=file)
    return _with_listed_urls(source, source.urls_file, path.parent) if source.urls_file else source


def read_text(path: Path, file: str) -> str:
    data = read_bytes(path, file)
    encoding, bom = read_bom(data)
    try:
        return data.removeprefix(bom or b"").decode(encoding or "utf-8")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise SettingsError(f"{file}: line {line} is not UTF-8", advice="save the file as UTF-8") from None


def read_bytes(path: Path, file: object, max_bytes: int = MAX_FILE_BYTES) -> bytes:
    with reading(file):
        if path.stat().st_size > max_bytes:
            raise SettingsError(f"{file}: larger than the limit of {max_bytes // 1_000_000} MB")
        return path.read_bytes()


def replace_files(contents: Mapping[Path, str | bytes]) -> None:
    """Writes the files, new or not, and makes their folders. Text is saved as UTF-8, with its line ends.

    Each is written beside its place first, and none moves in until all are there. So a full disk changes
    none of them, and a killed process cuts none. A link stays a link, and a file keeps its permissions.
    """
    drafts: dict[Path, Path] = {}
    try:
        for file, content in contents.items():
            with writing(file):
                target = Path(os.path.realpath(file))
                drafts[target] = target.with_name(f".{target.name}.{os.getpid()}.new")
                _write_draft(drafts[target], target, content)
        for target, draft in drafts.items():
            with writing(target):
                draft.replace(target)
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()


def _write_draft(draft: Path, target: Path, content: str | bytes) -> None:
    draft.parent.mkdir(parents=True, exist_ok=True)
    with draft.open("wb") as stream:
        if target.exists():
            shutil.copymode(target, draft)
        stream.write(content.encode() if isinstance(content, str) else content)
        stream.flush()
        os.fsync(stream.fileno())


def _python_source(path: Path, text: str, file: str) -> Source:
    try:
        module = runpy.run_path(str(path))
    except (Exception, SystemExit) as error:  # noqa: BLE001 - the user's own code can raise anything
        raise SettingsError(f"{place_of(error, file)}: {type(error).__name__}: {error}") from None
    if not isinstance(module.get("SETTINGS"), dict) or not callable(module.get("parse")):
        raise SettingsError(f"{file}: a Python source needs a dict `SETTINGS` and a function `parse(page)`")
    # Comments and layout are not part of the digest, so changing them is not an edit.
    code = digest(ast.unparse(ast.parse(text)))
    return build_source(
        module["SETTINGS"], name=path.stem, file=file, parse=module["parse"], code_digest=code
    )


def _with_listed_urls(source: Source, name: str, scrapers: Path) -> Source:
    path = next((folder / name for folder in (scrapers, scrapers.parent) if (folder / name).exists()), None)
    if not path:
        raise SettingsError(f"{source.file}: urls_file: there is no {name}, in scrapers/ or in the project")
    return source.edited(urls=source.urls + read_watchlist(read_bytes(path, name), name, source.locale))

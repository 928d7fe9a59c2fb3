"""fixtures/SOURCE/DATE/: saved pages, and in rows.json what the source read from them."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any

import msgspec

from scrapewatch.assist.samples import Sample, fields_among, read_samples
from scrapewatch.formats import format_of
from scrapewatch.model.errors import SettingsError
from scrapewatch.model.file_errors import reading
from scrapewatch.model.tokens import scrubbed
from scrapewatch.model.values import Row, to_json
from scrapewatch.model.web import Response
from scrapewatch.project.files import read_text, replace_files
from scrapewatch.sources.shops import Shop
from scrapewatch.sources.source import Source

ROWS_FILE = "rows.json"


class SavedPage(msgspec.Struct, kw_only=True, omit_defaults=True):
    file: Annotated[str, msgspec.Meta(pattern=r"^\w[\w.-]*$")]
    url: str
    content_type: str | None = None
    """Default: text in UTF-8."""
    next: str | None = None
    rows: list[dict[str, Any]]


class SavedRows(msgspec.Struct, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    about: str = ""
    skip: str = ""
    """Why the source is not expected to read these pages."""
    pages: list[SavedPage]


@dataclass(frozen=True)
class Fixture:
    folder: Path
    manifest: SavedRows

    @classmethod
    def load(cls, folder: Path) -> "Fixture":
        file = f"{_place(folder)}/{ROWS_FILE}"
        try:
            decoder = msgspec.json.Decoder(SavedRows, float_hook=Decimal)
            return cls(folder, decoder.decode(read_text(folder / ROWS_FILE, file)))
        except msgspec.DecodeError as error:
            raise SettingsError(f"{file}: {error}") from None

    @property
    def rows(self) -> list[Row]:
        return [row for page in self.manifest.pages for row in page.rows]

    @property
    def fields(self) -> list[str]:
        return fields_among(dict.fromkeys(name for row in self.rows for name in row))

    def read_again(self, source: Source, shops: Sequence[Shop]) -> list[Sample]:
        pages = [_response(self.folder / page.file, page) for page in self.manifest.pages]
        return list(read_samples(source, shops, pages))

    def write_manifest(self) -> None:
        replace_files({self.folder / ROWS_FILE: _text_of(self.manifest)})


def fixture_folders(fixtures: Path, source: str = "*") -> list[Path]:
    """Each source's oldest first."""
    return sorted(file.parent for file in fixtures.glob(f"{source}/*/{ROWS_FILE}"))


def fixtures_in_force(fixtures: Path, source: str) -> list[Fixture]:
    return [each for each in map(Fixture.load, fixture_folders(fixtures, source)) if not each.manifest.skip]


def save_fixture(
    fixtures: Path,
    source: Source,
    shops: Sequence[Shop],
    samples: Sequence[Sample],
    day: date,
    skip: str = "",
) -> Path:
    """The rows are read from the pages as they are saved, with their tokens masked."""
    chosen = format_of(source)
    pages = [chosen.masked(sample.page, scrubbed) for sample in samples]
    folder = fixtures / source.name / day.isoformat()
    saved, bodies = [], {}
    for number, sample in enumerate(read_samples(source, shops, pages), 1):
        file = f"page-{number}.{chosen.suffix_of(sample.page)}"
        label = sample.page.headers.get("content-type", "") if chosen.keeps_bytes else None
        bodies[folder / file] = sample.page.body
        rows = [each.row for each in sample.readings]
        saved.append(
            SavedPage(file=file, url=sample.page.url, content_type=label, next=sample.next, rows=rows)
        )
    replace_files({**bodies, folder / ROWS_FILE: _text_of(SavedRows(skip=skip, pages=saved))})
    return folder


def _text_of(manifest: SavedRows) -> str:
    return f"{msgspec.json.format(to_json(manifest))}\n"


def _response(file: Path, page: SavedPage) -> Response:
    with reading(f"{_place(file.parent)}/{file.name}"):
        body = file.read_bytes()
    if page.content_type is None:
        return Response.of_html(page.url, body.decode(errors="replace"))
    return Response(page.url, body, headers={"content-type": page.content_type})


def _place(folder: Path) -> str:
    return "/".join(folder.parts[-3:])

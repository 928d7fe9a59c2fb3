"""The sheets of an .xlsx file."""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from itertools import islice
from typing import Any

import msgspec

from scrapewatch.formats.documents import BATCH_ROWS, LONG_FILE_BYTES, Batch
from scrapewatch.formats.markup import entity_error
from scrapewatch.formats.sheets import Line, Sheet
from scrapewatch.model.errors import DriftError
from scrapewatch.model.web import Response
from scrapewatch.model.wording import clipped

MAX_UNPACKED_BYTES = 200_000_000
NOT_CALCULATED = "#NOT CALCULATED!"
_PROLOG_BYTES = 65_536
_ROOT_RELATIONS = """<Relationships><Relationship Id="1" Target="xl/workbook.xml"
    Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument"/></Relationships>"""
_FORMULA = re.compile(
    rb"<((?:\w+:)?)c\b([^<>]*)>\s*<\1f\b[^<>]*(?:/>|>[^<]*</\1f>)\s*(?:<\1v>(0?)</\1v>|<\1v ?/>)?\s*</\1c>"
)


def workbook_sheets(response: Response) -> list[Sheet]:
    """Those that are not hidden."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum  # noqa: PLC0415 - few sources need it

    url = response.url
    with _reading(url):
        archive = zipfile.ZipFile(io.BytesIO(response.body))
        if "xl/workbook.xml" not in archive.namelist():
            raise DriftError(f"{url} is a ZIP file, but no .xlsx workbook", "ask for it as .xlsx or CSV")
        if (size := sum(member.file_size for member in archive.infolist())) > MAX_UNPACKED_BYTES:
            raise DriftError(
                f"the workbook at {url} unpacks to {size // 10**6:,} MB; the limit is {MAX_UNPACKED_BYTES // 10**6} MB",
                "ask for it as CSV",
            )
        settings = archive.read("xl/workbook.xml")
        book = CalamineWorkbook.from_filelike(
            _checked_copy(archive, url, _is_set("fullCalcOnLoad", settings))
        )
    cells_of = cache(partial(book.get_sheet_by_name, load_merged_cells=False))

    def line(first: int, rows: list[list[Any]], place: int) -> Line:
        return Line.of_values(first + place, rows[place])

    def batches(name: str) -> Iterator[Batch]:
        with _reading(url):
            rest, first = cells_of(name).iter_rows(), 1
            while rows := list(islice(rest, BATCH_ROWS)):
                yield Batch(list(map(msgspec.json.encode, rows)), partial(line, first, rows))
                first += len(rows)

    return [
        Sheet(
            partial(batches, each.name), size > LONG_FILE_BYTES, "", each.name, _is_set("date1904", settings)
        )
        for each in book.sheets_metadata
        if each.visible == SheetVisibleEnum.Visible and each.typ == SheetTypeEnum.WorkSheet
    ]


def _is_set(name: str, settings: bytes) -> bool:
    return bool(re.search(rf"""{name}=["'](1|true)""".encode(), settings))


def _checked_copy(archive: zipfile.ZipFile, url: str, awaits_calculation: bool) -> io.BytesIO:
    """A copy in which errors, and formulas that were never calculated, are texts that say so.

    calamine would give nothing or 0 for them. Nor does it stop at the size that a member states, as zipfile does.
    """

    def marked(formula: re.Match[Any]) -> Any:
        prefix, attributes, zero = formula.groups()
        has_value = not awaits_calculation if zero else b't="str"' in attributes and not awaits_calculation
        if has_value:
            return formula[0]
        attributes = re.sub(rb' t="\w+"', b"", attributes)
        return b'<%bc%b t="str"><%bv>%b</%bv></%bc>' % (
            prefix,
            attributes,
            prefix,
            NOT_CALCULATED.encode(),
            prefix,
            prefix,
        )

    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as copy:
        if "_rels/.rels" not in archive.namelist():
            copy.writestr("_rels/.rels", _ROOT_RELATIONS)
        for name in dict.fromkeys(archive.namelist()):
            if name.endswith((".xml", ".rels")):
                xml = archive.read(name)
                if b"<!ENTITY" in xml[:_PROLOG_BYTES]:
                    raise entity_error(url)
                if b"f>" in xml and "sheets/" in name:
                    xml = _FORMULA.sub(marked, xml)
                copy.writestr(name, xml.replace(b' t="e"', b' t="str"') if "sheets/" in name else xml)
    file.seek(0)
    return file


@contextmanager
def _reading(url: str) -> Iterator[None]:
    try:
        yield
    except (DriftError, KeyboardInterrupt, GeneratorExit):
        raise
    except BaseException as error:  # noqa: BLE001 - a damaged file can fail in any way, and Rust's panic is no Exception
        raise DriftError(
            f"the workbook at {url} is damaged ({clipped(str(error), 100)})",
            "open it, and tell the site's owner",
        ) from None

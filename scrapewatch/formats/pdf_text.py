"""A PDF's lines as a viewer shows them, without what moves whenever a page breaks elsewhere."""

import logging
import re
import zlib
from collections import Counter
from collections.abc import Iterator
from io import BytesIO
from itertools import pairwise
from typing import Any

import pypdf
from pypdf.errors import LimitReachedError
from pypdf.generic import (
    ArrayObject,
    ContentStream,
    DictionaryObject,
    IndirectObject,
    NameObject,
    StreamObject,
    create_string_object,
)

from scrapewatch.model.errors import DriftError
from scrapewatch.model.web import Response
from scrapewatch.model.wording import clipped

MAX_PAGES = 1000
MAX_UNPACKED_BYTES = 20_000_000
_MARGIN_LINES = 2
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_HIDDEN = 0b100010
_PAGE = r"(?:page|seite|p[aá]gina|strona|sida|side|p\.)"
_OF = r"(?:/|of|von|sur|de|di|van|av|af|z)"

logging.getLogger("pypdf").setLevel(logging.CRITICAL)


def pdf_lines(response: Response) -> list[str]:
    url = response.url
    try:
        # Left to itself, pypdf salvages what it can of a damaged page, and the rest would seem to be deleted.
        with pypdf.apply_configuration(
            zlib_maximum_output_length=MAX_UNPACKED_BYTES, zlib_maximum_recovery_input_length=1
        ):
            pages = _pages(response)
            texts = [_Text(page).read().translate(_LIGATURES) for page in pages]
            notes = [line for page in pages for line in _typed_on(page)]
    except DriftError:
        raise
    except Exception as error:  # noqa: BLE001 - a damaged file can fail in any way
        if isinstance(error, LimitReachedError) and "Recovery" not in str(error):
            raise _too_large(url) from None
        raise DriftError(
            f"the PDF at {url} is damaged ({clipped(str(error), 100)})", "open it, and tell the site's owner"
        ) from None
    return [
        *_without_margins([list(filter(None, map(str.strip, text.splitlines()))) for text in texts]),
        *notes,
    ]


def _pages(response: Response) -> list[pypdf.PageObject]:
    url, reader = response.url, pypdf.PdfReader(BytesIO(response.body))
    # A file that only forbids printing or copying opens with the empty password.
    if reader.is_encrypted and not reader.decrypt(""):
        raise DriftError(
            f"the PDF at {url} is locked with a password", "ask for a copy that opens without one"
        )
    if len(reader.pages) > MAX_PAGES:
        raise DriftError(
            f"the PDF at {url} has {len(reader.pages):,} pages; the limit is {MAX_PAGES:,}",
            "watch a shorter one",
        )
    if len(reader.pages) < reader.root_object["/Pages"].get("/Count", 0):  # type: ignore[attr-defined]
        raise ValueError("some of its pages are missing")
    size, seen = 0, set[int]()
    for page in reader.pages:
        for stream in _streams_of(page, seen):
            size += len(_whole_data(stream))
            if size > MAX_UNPACKED_BYTES:
                raise _too_large(url)
    return list(reader.pages)


def _streams_of(holder: Any, seen: set[int]) -> Iterator[Any]:
    """All that the text of a page depends on: its own content, its fonts' tables, and the forms that it draws."""
    if holder.get("/Contents") is not None:
        contents = holder["/Contents"]
        yield from (each.get_object() for each in contents) if isinstance(contents, list) else [contents]
    for kind in ("/Font", "/XObject"):
        for each in (reference.get_object() for reference in _resources(holder, kind).values()):
            if id(each) not in seen:
                seen.add(id(each))
                if isinstance(each.get("/ToUnicode"), IndirectObject):
                    yield each["/ToUnicode"]
                if each.get("/Subtype") == "/Form":
                    yield each
                    yield from _streams_of(each, seen)


def _resources(holder: Any, kind: str) -> Any:
    resources = holder.get("/Resources", DictionaryObject()).get_object()
    return resources.get(kind, DictionaryObject()).get_object() or {}


def _whole_data(stream: Any) -> bytes:
    """pypdf reads a stream as far as it goes. Some programs write no checksum, so only a wrong one counts."""
    if not isinstance(stream, StreamObject):
        raise ValueError("a part of a page is missing")
    data = stream.get_data()
    if stream.get("/Filter") in ("/FlateDecode", ["/FlateDecode"]) and stream._data.strip():
        inflater = zlib.decompressobj(-zlib.MAX_WBITS)
        unpacked = inflater.decompress(stream._data[2:], MAX_UNPACKED_BYTES)
        checksum = inflater.unused_data[:4]
        if not inflater.eof or (len(checksum) == 4 and int.from_bytes(checksum) != zlib.adler32(unpacked)):
            raise ValueError("a part of a page breaks off")
    return data


class _Text:
    """A page's text, in which a raised digit does not join the number beside it: 120¹, and not 1201."""

    def __init__(self, page: pypdf.PageObject) -> None:
        self._page = page
        self._pieces: list[tuple[str, float, float]] = []
        """Each with its baseline and its height."""
        self._rise = self._baseline = self._scale = 0.0

    def read(self) -> str:
        if (contents := self._page.get_contents()) is None:
            return ""
        self._page[NameObject("/Contents")] = _in_pieces(contents, self._page)
        self._page.extract_text(visitor_operand_after=self._operation, visitor_text=self._piece)
        texts = [text for text, _, _ in self._pieces]
        for place, (before, after) in enumerate(pairwise(self._pieces)):
            step = (after[1] - before[1]) / (max(before[2], after[2]) or 1)
            if 0.15 < abs(step) < 0.7 and re.search(r"\d[.,]?$", before[0]) and after[0][0].isdigit():
                raised, digits = (place + 1, r"^[\d,]+") if step > 0 else (place, r"\d+[.,]?$")
                texts[raised] = re.sub(digits, lambda found: found[0].translate(_RAISED), texts[raised])
        return "".join(texts)

    def _operation(self, operator: bytes, operands: list[Any], cm: list[float], tm: list[float]) -> None:
        if operator == b"Ts" and operands:
            self._rise = float(operands[0])
        elif operator in (b"Tj", b"TJ", b"'", b'"'):
            upward = tm[2] * cm[1] + tm[3] * cm[3]
            self._baseline, self._scale = (
                tm[4] * cm[1] + tm[5] * cm[3] + cm[5] + self._rise * upward,
                abs(upward),
            )

    def _piece(self, text: str, _cm: object, _tm: object, _font: object, size: float) -> None:
        if text:
            self._pieces.append((text, self._baseline, size * self._scale))


def _in_pieces(content: Any, holder: Any) -> ContentStream:
    """pypdf hands its text over at each `cm`, so one that moves nothing is put wherever the baseline may move."""
    stream = ContentStream(content, holder.indirect_reference.pdf, "bytes")
    operations = []
    for operation in stream.operations:
        operations += [([1, 0, 0, 1, 0, 0], b"cm")] * (operation[1] in (b"Tm", b"Ts")) + [operation]
    stream.operations = operations
    forms = _resources(holder, "/XObject")
    for name in list(forms):
        if (form := forms[name]).get("/Subtype") == "/Form" and not isinstance(form, ContentStream):
            forms[name] = ContentStream(None, None)  # A form may draw itself.
            forms[name] = _in_pieces(form, form)
            forms[name].update(form)
    return stream


def _typed_on(page: Any) -> Iterator[str]:
    """Filled form fields and typed notes, from the top. A viewer draws them over the page."""
    annotations = [each.get_object() for each in page.get("/Annots", ArrayObject()).get_object() or ()]
    shown: list[Any] = [
        each for each in annotations if isinstance(each, DictionaryObject) and not each.get("/F", 0) & _HIDDEN
    ]
    for each in sorted(
        (each for each in shown if "/Rect" in each), key=lambda each: (-each["/Rect"][3], each["/Rect"][0])
    ):
        if each.get("/Subtype") == "/FreeText":
            yield from _said(each.get("/Contents")).splitlines()
        elif each.get("/Subtype") == "/Widget":
            is_a_button = each.get_inherited("/FT") == "/Btn"
            value = _said(each.get("/AS") if is_a_button else each.get_inherited("/V"))
            if value and not (is_a_button and value == "Off"):
                yield f"{_said(each.get_inherited('/TU') or each.get_inherited('/T'))}: {value}"


def _said(value: Any) -> str:
    value = value.get_object() if value is not None else ""
    if isinstance(value, list):
        return ", ".join(map(_said, value))
    if isinstance(value, StreamObject):
        value = create_string_object(value.get_data())
    if isinstance(value, NameObject):
        return value[1:]
    return value if isinstance(value, str) else ""


def _too_large(url: str) -> DriftError:
    return DriftError(
        f"the pages of the PDF at {url} are too large to read",
        f"the limit is {MAX_UNPACKED_BYTES // 10**6} MB unpacked, pictures aside; watch a shorter one",
    )


def _without_margins(pages: list[list[str]]) -> Iterator[str]:
    """Page numbers are left out. A header or footer that repeats comes once, at the end."""
    pages = [_unnumbered(lines, number) for number, lines in enumerate(pages, 1)]
    times = Counter(line for lines in pages for line in {lines[place] for place in _margins(lines)})
    running = {line for line, count in times.items() if count >= max(2, len(pages) - 1)}
    for lines in pages:
        margins = _margins(lines)
        yield from (line for place, line in enumerate(lines) if place not in margins or line not in running)
    yield from sorted(running)


def _margins(lines: list[str]) -> set[int]:
    places = range(len(lines))
    return {*places[:_MARGIN_LINES], *places[-_MARGIN_LINES:]}


def _unnumbered(lines: list[str], number: int) -> list[str]:
    mark = re.compile(
        rf"\b{_PAGE} ?{number}( ?{_OF} ?\d+)?$|^{_PAGE} ?{number} ?{_OF} ?\d+\b"
        rf"|^[-–— ]*{number}( ?{_OF} ?\d+)?[-–— ]*$",
        re.IGNORECASE,
    )
    margins = _margins(lines)
    bare = (mark.sub("", line).strip() if place in margins else line for place, line in enumerate(lines))
    return list(filter(None, bare))

"""`format = "pdf"`: a file's text, whatever its pages, and plain words for a file that has none to give."""

import io
import re
import zlib

import pypdf
import pytest
from pypdf.generic import read_object
from support.files import pdf, pdf_stream
from support.site import html

FEES = [f"Service {name} costs {number}.50 a month." for number, name in enumerate("ABCDEFGHIJKL")]


def locked(password):
    writer, file = pypdf.PdfWriter(io.BytesIO(pdf(FEES))), io.BytesIO()
    writer.encrypt(password, "owner", algorithm="AES-128")
    writer.write(file)
    return file.getvalue()


def paged(size, footer="Tariff of May"):
    parts = [FEES[start : start + size] for start in range(0, len(FEES), size)]
    return pdf(
        *(["Harbour Bank", *part, f"{footer} Page {n} of {len(parts)}"] for n, part in enumerate(parts, 1))
    )


def test_add_knows_a_pdf_by_its_content_and_an_edit_is_a_change(watched, scratch):
    assert watched.add(pdf(FEES), label="text/html").status == 0
    assert [file.read_bytes() for file in scratch.root.glob("fixtures/shop/*/*.pdf")] == [pdf(FEES)]
    watched.night(pdf(FEES))
    edited = [*FEES[:-1], "Service L is withdrawn."]
    assert watched.changes(pdf(edited)) == [
        (watched.url, "changed", "text", "\n".join(FEES), "\n".join(edited))
    ]


def test_pages_that_break_elsewhere_are_no_change_but_a_new_footer_is(watched):
    watched.define("pdf")
    watched.night(paged(6))
    assert watched.changes(paged(4)) == []
    assert watched.changes(paged(4, "Tariff of June"))
    assert watched.text.splitlines() == [*FEES, "Harbour Bank", "Tariff of June"]


def test_lines_can_be_ignored(watched):
    watched.define("pdf", "ignore = '^Printed'")
    watched.night(pdf(["Printed on Monday", *FEES]))
    assert watched.changes(pdf(["Printed on Friday", *FEES])) == []


def test_a_file_that_only_forbids_copying_is_read(watched):
    watched.define("pdf")
    watched.night(locked(""))
    assert watched.text.splitlines() == FEES


def annotated(*annotations):
    writer, file = pypdf.PdfWriter(io.BytesIO(pdf(FEES))), io.BytesIO()
    for each in annotations:
        writer.add_annotation(0, read_object(io.BytesIO(f"<</Rect[0 0 9 9]{each}>>".encode()), None))
    writer.write(file)
    return file.getvalue()


@pytest.mark.parametrize(
    ("annotation", "lines"),
    [
        ("/Subtype/Widget/FT/Tx/T(f1)/TU(Fee)/V(18.00)", ["Fee: 18.00"]),
        ("/Subtype/Widget/Parent<</FT/Ch/T(Days)/V[(Mon)(Tue)]>>", ["Days: Mon, Tue"]),
        ("/Subtype/Widget/FT/Btn/T(Open)/AS/Yes", ["Open: Yes"]),
        ("/Subtype/Widget/FT/Btn/T(Open)/AS/Off", []),
        ("/Subtype/Widget/FT/Tx/T(Serial)/V(81)/F 2", []),
        ("/Subtype/FreeText/Contents(Closed in May)", ["Closed in May"]),
        ("/Subtype/Link/Contents(Home)", []),
    ],
)
def test_what_is_typed_onto_a_page_is_text(watched, annotation, lines):
    watched.define("pdf")
    watched.night(annotated(annotation))
    assert watched.text.splitlines() == FEES + lines


@pytest.mark.parametrize(
    ("drawn", "text"),
    [
        ("/F1 12 Tf 72 700 Td (120) Tj /F1 7 Tf 20 4 Td (1) Tj", "120¹"),
        ("/F1 12 Tf 72 700 Td (120) Tj 4 Ts (12) Tj 0 Ts ( a day) Tj", "120¹² a day"),
        ("/F1 1 Tf 12 0 0 12 72 700 Tm (9.50) Tj 7 0 0 7 95 704 Tm [(2)] TJ", "9.50²"),
        ("/F1 7 Tf 72 704 Td (3) Tj /F1 12 Tf 3.9 -4 Td (40 days) Tj", "³40 days"),
        ("/F1 12 Tf 72 700 Td (12) Tj /F1 11 Tf (0) Tj", "120"),
    ],
)
def test_raised_digits_do_not_join_a_number(watched, drawn, text):
    watched.define("pdf")
    watched.night(pdf(zlib.compress(f"BT {drawn} ET".encode())))
    assert watched.text == text


def with_form(stream):
    """The last fees are drawn by a form, which is an object of its own."""
    body = pdf(zlib.compress(zlib.decompress(pdf_stream(FEES[:10])) + b" /X Do"), stream)
    body = body.replace(b"/Kids[4 0 R 6 0 R]/Count 2", b"/Kids[4 0 R]/Count 1")
    body = body.replace(b"/Resources<<", b"/Resources<</XObject<</X 7 0 R>>", 1)
    return body.replace(b"7 0 obj\n<<", b"7 0 obj\n<</Subtype/Form/Resources<</Font<</F1 3 0 R>>>>")


def test_a_form_is_read_with_its_page(watched):
    watched.define("pdf")
    watched.night(with_form(pdf_stream(FEES[10:])))
    assert watched.text.splitlines() == FEES


FAULTS = {
    "damaged .*breaks off": lambda: pdf(pdf_stream(FEES)[:-30]),
    "PDF .* is damaged": lambda: with_form(b"\xff" * 8 + pdf_stream(FEES[10:])[8:]),
    "damaged .*missing": lambda: pdf(FEES[:10], FEES[10:]).replace(b"/Contents 7", b"/Contents 9"),
    "locked with a password": lambda: locked("sesame"),
    "may be a scan": lambda: pdf([]),
    "infra: .*cut short": lambda: pdf(FEES)[:-200],
    "was cut short": lambda: pdf(FEES) + b"9 0 obj\n<</Length 12",
    "is damaged": lambda: pdf(FEES[:10], b"\xff" * 8 + pdf_stream(FEES[10:])[8:]),
    "infra: .*maintenance page": lambda: html("<h1>Down for maintenance</h1>"),
    "is not a PDF": lambda: "Moved.",
    "1,001 pages; the limit is 1,000": lambda: pdf(*[["a"]] * 1001),
    "limit is 20 MB unpacked": lambda: pdf(zlib.compress(b" " * 21_000_000)),
    "too large to read": lambda: pdf(*[zlib.compress(b" " * 8_000_000)] * 3),
}


@pytest.mark.parametrize("message", FAULTS)
def test_a_fault_is_named_and_is_no_edit(watched, message):
    watched.define("pdf")
    watched.night(pdf(FEES))
    assert re.search(message, watched.failure(FAULTS[message]()))


def test_add_writes_no_source_for_a_scan(watched, scratch):
    outcome = watched.add(pdf([]))
    assert (outcome.status, "scan" in outcome.text, list(scratch.root.iterdir())) == (1, True, [])

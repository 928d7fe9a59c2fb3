"""Files that people saved, in whichever encoding their program chose."""

import codecs
import gzip
import io
import logging
import re
import zlib
from dataclasses import replace

from w3lib.encoding import html_encoding, http_content_type_encoding, read_bom

from scrapewatch.model.errors import DriftError, InfraError
from scrapewatch.model.web import Response

GZIP_ERRORS = (EOFError, gzip.BadGzipFile, zlib.error)
_SAMPLE = re.compile(rb"[\x80-\xff].{0,65536}[^\r\n]{0,65536}", re.DOTALL)
_POUND_SIGN = re.compile(rb"(?<![A-Za-z\x80-\xff])\xa3(?![A-Za-z\x80-\xff])")
_MEGABYTE = 1_000_000

logging.getLogger("bs4.dammit").setLevel(logging.ERROR)


def saved_text(data: bytes, *encodings: str, is_html: bool = False) -> str:
    """By its byte order mark; else in UTF-8, or the first of `encodings` that fits, or as the page declares."""
    from bs4 import UnicodeDammit  # noqa: PLC0415 - it takes 80 ms to load, and is seldom needed

    return UnicodeDammit(data, user_encodings=["utf-8", *encodings], is_html=is_html).unicode_markup or ""


def file_encoding(response: Response) -> str:
    """Servers label all their files alike, so the label counts only for what is not UTF-8."""
    if marked := read_bom(response.body)[0]:
        return "utf-8-sig" if marked == "utf-8" else marked[:6]
    sample = None if response.body.isascii() else _SAMPLE.search(response.body)
    # The byte of £ is a letter in Polish, which would decide for a list that has no other.
    found = html_encoding(None, _POUND_SIGN.sub(b"\x80", sample[0])) if sample else "utf-8"
    named = [http_content_type_encoding(response.headers.get("content-type")), response.assumed_encoding]
    if found == "utf-8":
        return found
    return next((each for each in named if each and codecs.lookup(each).name != "utf-8"), found)


def file_text(response: Response) -> str:
    return response.body.decode(file_encoding(response), "replace")


def unpacked(response: Response, max_megabytes: float) -> Response:
    """Large feeds are often published as .gz files."""
    try:
        body = gunzipped(response.body, max_megabytes * _MEGABYTE)
    except GZIP_ERRORS as error:
        raise InfraError(f"{response.url} was cut short ({error})", "try again later") from None
    if body is None:
        raise DriftError(
            f"{response.url} unpacks to more than {max_megabytes:g} MB", "if it should, raise `max_megabytes`"
        )
    return response if body is response.body else replace(response, body=body)


def gunzipped(data: bytes, most_bytes: float) -> bytes | None:
    """What is not gzip comes back as it is. None if it unpacks to more than `most_bytes`."""
    if not data.startswith(b"\x1f\x8b"):
        return data
    body = io.BytesIO()
    with gzip.open(io.BytesIO(data)) as file:
        while body.write(file.read(_MEGABYTE)):
            if body.tell() > most_bytes:
                return None
    return body.getvalue()

"""Unpacking a body as leniently as a browser does, in pieces small enough to be counted."""

import zlib
from collections.abc import Iterator
from itertools import chain

MEGABYTE = 1_000_000
_GZIP_START = b"\x1f\x8b"
_GZIP_OR_ZLIB = zlib.MAX_WBITS | 32
_BARE_DEFLATE = -zlib.MAX_WBITS
_SAMPLE_BYTES = 512


def inflated(chunks: Iterator[bytes], label: str) -> Iterator[bytes]:
    """Undoes one layer. Its first bytes say what it is, since servers get the label wrong.

    An HTTP library would inflate a whole chunk before it can be counted, and overlook a stream that stops early.
    """
    start = _at_least(_SAMPLE_BYTES, b"", chunks)
    window = _window_of(start, label)
    if window is None:
        yield from chain([start], chunks)
        return
    while True:
        inflater = zlib.decompressobj(window)
        for chunk in chain([start], chunks):
            while not inflater.eof and (piece := inflater.decompress(chunk, MEGABYTE)):
                yield piece
                chunk = inflater.unconsumed_tail
            if inflater.eof:
                break
        else:
            raise zlib.error("the compressed stream does not end")
        # A further gzip member is more of the body. Anything else, such as a cache's comment, is not.
        start = _at_least(len(_GZIP_START), inflater.unused_data, chunks)
        if not start.startswith(_GZIP_START):
            return


def _at_least(size: int, start: bytes, chunks: Iterator[bytes]) -> bytes:
    while len(start) < size and (chunk := next(chunks, None)) is not None:
        start += chunk
    return start


def _window_of(start: bytes, label: str) -> int | None:
    """zlib's name for the format, or None if this is not compressed."""
    if start.startswith(_GZIP_START):
        return _GZIP_OR_ZLIB
    for window in (_GZIP_OR_ZLIB, _BARE_DEFLATE) if label == "deflate" else (_GZIP_OR_ZLIB,):
        try:
            zlib.decompressobj(window).decompress(start[:_SAMPLE_BYTES])
        except zlib.error:
            continue
        return window if start else None
    return None

"""Searching every output for planted secrets."""

import io
import sqlite3
import zipfile
import zlib
from contextlib import closing


def leaks(root, secrets):
    """The files under `root` that hold one of the secrets, be it inside a zip or a packed column."""
    return [
        (str(file.relative_to(root)), secret)
        for file in sorted(root.rglob("*"))
        if file.is_file()
        for content in [b"\n".join(_contents(file))]
        for secret in secrets
        if secret.encode() in content
    ]


def _contents(file):
    yield (data := file.read_bytes())
    if zipfile.is_zipfile(io.BytesIO(data)):
        with zipfile.ZipFile(file) as archive:
            yield from map(archive.read, archive.namelist())
    if file.suffix == ".sqlite3":
        with closing(sqlite3.connect(file)) as db:
            packed = db.execute("SELECT facts FROM pages UNION ALL SELECT facts FROM held_pages")
            yield from (zlib.decompress(facts) for (facts,) in packed)

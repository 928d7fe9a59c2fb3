"""A throwaway PostgreSQL server on a free loopback port. The benchmarks use it too."""

import os
import shutil
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import psycopg


class PostgreSQL:
    def __init__(self, programs: Path, folder: str, options: str) -> None:
        self._programs = programs
        self._folder = folder
        self._options = options
        self._numbers = count()
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self._run(
            "initdb", "--username=postgres", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync"
        )

    @property
    def pid(self) -> int:
        return int(Path(self._folder, "data", "postmaster.pid").read_text().split()[0])

    def start(self) -> None:
        options = f"-h 127.0.0.1 -p {self.port} -k '' -c max_connections=200 {self._options}"
        self._run("pg_ctl", "start", "--wait", "--log=log", "-o", options)

    def stop(self) -> None:
        self._run("pg_ctl", "stop", "--wait", "--mode=immediate")

    @contextmanager
    def crashed(self) -> Iterator[None]:
        self.stop()
        try:
            yield
        finally:
            self.start()

    def url(self, name: str) -> str:
        return f"postgresql://postgres@127.0.0.1:{self.port}/{name}"

    @contextmanager
    def database(self, like: str = "template0") -> Iterator[str]:
        """Gives the URL of a new database, a copy of the one that `like` names."""
        name = f"test_{next(self._numbers)}"
        self._execute(f"CREATE DATABASE {name} TEMPLATE {like}")
        yield self.url(name)
        self._execute(f"DROP DATABASE {name} WITH (FORCE)")

    def _execute(self, statement: str) -> None:
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(statement)

    def _run(self, program: str, *arguments: str) -> None:
        done = subprocess.run(
            [self._programs / program, "-D", "data", *arguments],
            cwd=self._folder,
            user=_owner(),
            capture_output=True,
            text=True,
            check=False,
        )
        assert done.returncode == 0, done.stdout + done.stderr


@contextmanager
def postgresql_server(programs: Path, options: str) -> Iterator[PostgreSQL]:
    with tempfile.TemporaryDirectory(prefix="scrapewatch-postgresql-") as folder:
        if owner := _owner():
            shutil.chown(folder, owner)
        server = PostgreSQL(programs, folder, options)
        server.start()
        try:
            yield server
        finally:
            server.stop()


def postgresql_programs() -> Path | None:
    found = [*sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), reverse=True), shutil.which("initdb")]
    return Path(found[0]).resolve().parent if found[0] else None


def _owner() -> str | None:
    """PostgreSQL refuses to run as root."""
    return "nobody" if os.name == "posix" and os.geteuid() == 0 else None

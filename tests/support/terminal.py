"""The command line, run inside the test's own process."""

from typing import NamedTuple

import pytest

from scrapewatch.cli import main


class Outcome(NamedTuple):
    status: int
    text: str
    """Both streams, with each run of spaces as one."""


def run_command(project, capsys, *args):
    with pytest.raises(SystemExit) as ended:
        main(["-C", str(project.root), *args])
    lines = "".join(capsys.readouterr()).splitlines()
    return Outcome(ended.value.code, "\n".join(" ".join(line.split()) for line in lines))

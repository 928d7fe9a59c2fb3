"""Thirty nights in one process: python -m benchmarks.nights PROJECT CHANGES_A_NIGHT NIGHT.csv..."""

import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

from benchmarks.measuring import require
from scrapewatch import nightly
from scrapewatch.project import Project


def main(folder: Path, changes: int, nights: list[Path]) -> None:
    project = Project.open(folder)
    for night, rows in enumerate(nights):
        (folder / "items.csv").unlink(missing_ok=True)
        (folder / "items.csv").hardlink_to(rows)
        now = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(night)
        (check,) = nightly.scrape(project, project.sources(), now).checks
        require(check.changes == (check.records if check.baseline else changes) > 0, f"{rows} gave {check}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]), list(map(Path, sys.argv[3:])))

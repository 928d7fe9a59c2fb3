"""What a command costs, and the environment that the peers run in."""

import json
import subprocess
import sys
import venv
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import NamedTuple

HERE = Path(__file__).parent
SCRAPEWATCH = (sys.executable, "-P", "-m", "scrapewatch")


class Cost(NamedTuple):
    cpu: float
    wall: float
    megabytes: float
    output: str = ""

    def __str__(self) -> str:
        return f"{self.cpu:.2f} CPU s, {self.megabytes:.0f} MB"


class Figure(NamedTuple):
    work: str
    measured: str
    goal: str = ""
    is_met: bool = True


def ratio(work: str, ours: Cost, theirs: Cost, of_what: str, goal: float) -> Figure:
    share = ours.cpu / theirs.cpu
    return Figure(work, f"{ours}; {share:.3g}× {of_what}", f"{goal}×", share <= goal)


def measure(*command: object, folder: Path = HERE.parent, status: int = 0) -> Cost:
    metered = [sys.executable, "-ISB", str(HERE / "meter.py"), *map(str, command)]
    run = subprocess.run(metered, cwd=folder, capture_output=True, text=True, check=False)
    require(run.returncode == status, f"{command} ended with {run.returncode}:\n{run.stderr[-2000:]}")
    cpu, wall, megabytes = json.loads(run.stdout)
    return Cost(cpu, wall, megabytes, run.stderr)


def medians(*jobs: Callable[[], Cost], times: int = 3) -> list[Cost]:
    """The jobs take turns, so that a busy moment falls on all of them."""
    rounds = [[job() for job in jobs] for _ in range(times)]
    return [_median(costs) for costs in zip(*rounds, strict=True)]


def _median(costs: tuple[Cost, ...]) -> Cost:
    cpu, wall, megabytes, _ = zip(*costs, strict=True)
    return Cost(median(cpu), median(wall), median(megabytes))


def require(condition: object, complaint: str) -> None:
    """A figure counts only if the work was really done."""
    if not condition:
        sys.exit(f"The benchmark is void: {complaint}")


def peer(program: str) -> Path:
    environment = Path(sys.prefix, "peers")
    if not (environment / "bin" / program).exists():
        venv.create(environment, with_pip=True)
        pip = [str(environment / "bin/pip"), "install", "-q", "--disable-pip-version-check"]
        subprocess.run([*pip, "-r", HERE / "peers.txt"], check=True)
    return environment / "bin" / program

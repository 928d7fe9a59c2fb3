import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from scrapewatch.project.starter import starter_files, write_new_files
from scrapewatch.project.workflow import WORKFLOW

ROOT = Path(__file__).parents[2]
OURS = sorted((ROOT / ".github/workflows").iterdir())


def written_by_init(package="git+https://git.example/scrapewatch.git@v1"):
    return starter_files(package)[WORKFLOW]


@pytest.mark.parametrize(
    "linter", [["actionlint"], ["zizmor", "--offline", "--strict-collection", "--pedantic"]]
)
def test_the_linters_pass_our_workflows_and_the_one_that_init_writes(linter, tmp_path):
    name, *options = linter
    program = shutil.which(name) or shutil.which(name, path=Path(sys.executable).parent)
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
    write_new_files(tmp_path, {WORKFLOW: written_by_init()})
    done = subprocess.run(
        [program, *options, *OURS, WORKFLOW], cwd=tmp_path, capture_output=True, check=False
    )
    assert done.returncode == 0, (done.stdout + done.stderr).decode()


def test_our_night_is_the_one_that_init_writes_but_for_what_it_installs():
    ours, theirs = yaml.safe_load((ROOT / WORKFLOW).read_text("utf-8")), yaml.safe_load(written_by_init())
    assert theirs["env"] == {"SCRAPEWATCH_PACKAGE": "git+https://git.example/scrapewatch.git@v1"}
    assert ours | {"env": None} == theirs | {"env": None}


def test_with_no_git_url_the_night_says_where_to_put_one_and_installs_nothing(tmp_path):
    workflow = yaml.safe_load(written_by_init(package=""))
    (install,) = (step for step in workflow["jobs"]["night"]["steps"] if step.get("id") == "install")
    env = workflow["env"] | {"RUNNER_TEMP": str(tmp_path)}
    done = subprocess.run(
        ["bash", "-ec", install["run"]], env=env, capture_output=True, text=True, check=False
    )
    assert (done.returncode != 0, list(tmp_path.iterdir())) == (True, [])
    assert f"SCRAPEWATCH_PACKAGE: set it at the top of {WORKFLOW}" in done.stderr


def test_a_job_with_secrets_keeps_its_browser_in_the_sandbox_and_cannot_write():
    jobs = yaml.safe_load(written_by_init())["jobs"]
    with_secrets = {name: job for name, job in jobs.items() if "toJSON(secrets)" in str(job)}
    assert with_secrets.keys() == {"request", "night"}
    for job in with_secrets.values():
        assert (job["env"]["SCRAPEWATCH_SANDBOX"], set(job["permissions"].values())) == ("required", {"read"})

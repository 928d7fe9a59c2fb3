"""The Dockerfile and the compose file, as far as they can be checked without a Docker engine."""

import json
import os
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest

from scrapewatch.cli.commands.tracker import tracker

ROOT = Path(__file__).parents[2]


def linted(name, *arguments, **environ):
    program = shutil.which(name) or shutil.which(name, path=ROOT / "node_modules" / ".bin")
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
    command = [program, *arguments]
    done = subprocess.run(
        command, cwd=ROOT, env=os.environ | environ, capture_output=True, text=True, check=False
    )
    assert (done.returncode, done.stderr) == (0, ""), done.stdout
    return done.stdout


def test_the_dockerfile_passes_its_linter():
    assert linted("dockerfile-utils", "lint", "Dockerfile") == ""


def test_the_compose_file_is_valid_and_runs_commands_that_exist():
    services = json.loads(linted("docker-compose", "config", "--format=json", POSTGRES_PASSWORD="x"))[
        "services"
    ]
    default = (ROOT / "Dockerfile").read_text().rpartition("\nCMD ")[2]
    for name, *arguments in (json.loads(default), services["web"]["command"], services["worker"]["command"]):
        assert tracker.commands[name].make_context(name, arguments).args == []


def test_the_image_is_given_all_that_the_package_is_built_from():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    needed = {*project["tool"]["setuptools"]["package-dir"].values(), project["project"]["readme"]}
    given = {line[1:] for line in (ROOT / ".dockerignore").read_text().splitlines() if line.startswith("!")}
    assert given == needed | {"pyproject.toml", "constraints.txt"}

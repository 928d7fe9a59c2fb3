"""Plays a workflow as GitHub's runner would, each job in an empty folder, against the stand-in for GitHub.

Every `run:` step is run as written, but for `install`: the Python that runs the tests takes its place.
The repository is a real one of git's, which each job clones.
"""

import io
import json
import os
import re
import subprocess
import sys
import zipfile
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import mkdtemp

import yaml
from support.github import REPOSITORY, TOKEN, files_in, zipped

_TOKEN = re.compile(r"'[^']*'|&&|\|\||!(?!=)|[a-z][\w.-]*\(?")
_OPERATORS = {"&&": " and ", "||": " or ", "!": " not "}
_NAMES_A_STATUS = re.compile(r"\b(?:always|cancelled|failure|success)\(\)")
_ENV_ENTRY = re.compile(r"(\w+)<<(\w+)\n(.*?)\n\2\n", re.DOTALL)
_BASH = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c"]


class _KilledError(Exception):
    pass


class _Attempt(str):
    """GitHub gives the attempt as text, and takes it for a number when it is compared with one."""

    def __gt__(self, number):
        return int(self) > number

    def __repr__(self):
        return f"_Attempt({int(self)})"


def evaluate(expression, values, failed=False):
    """`values` are by dotted name. As on GitHub, a name that has none is empty."""

    def in_python(found):
        token = found[0]
        is_name = token[0].isalpha() and not token.endswith("(")
        return repr(values.get(token, "")) if is_name else _OPERATORS.get(token, token)

    functions = {"always": lambda: True, "cancelled": lambda: False, "failure": lambda: failed}
    return eval(
        _TOKEN.sub(in_python, expression).strip(),
        functions | {"format": str.format, "toJSON": json.dumps, "_Attempt": _Attempt},
    )


def filled(texts, values):
    def fill(text):
        return re.sub(r"\$\{\{(.*?)\}\}", lambda found: str(evaluate(found[1], values)), str(text))

    return {name: fill(text) for name, text in texts.items()}


def is_due(job_or_step, values, failed):
    condition = job_or_step.get("if", "'yes'").removeprefix("${{").removesuffix("}}")
    return (not failed or _NAMES_A_STATUS.search(condition)) and evaluate(condition, values, failed)


def git(folder, *arguments):
    command = ["git", "-c", "user.name=owner", "-c", "user.email=owner@example.org", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", check=True).stdout


@dataclass
class Played:
    failed: list = field(default_factory=list)
    """The names of the steps that turned the run red."""
    summary: str = ""
    log: str = field(default="", repr=False)


class Runner:
    def __init__(self, repository, github, folder):
        self.repository, self.github, self.folder = repository, github, folder
        self.uploaded = set()
        """The names of the current run's artifacts. A later attempt belongs to the same run."""
        self.is_protected = False
        git(repository, "init", "--initial-branch=main")
        git(repository, "config", "receive.denyCurrentBranch", "updateInstead")

    def refuse_pushes(self, refuses):
        hook = self.repository / ".git/hooks/pre-receive"
        hook.parent.mkdir(exist_ok=True)
        hook.write_text("#!/bin/sh\n" + "echo 'Protected branch update failed'; exit 1\n" * refuses)
        hook.chmod(0o755)

    def play(self, *, killed_before=None, attempt=1, branch="main", waits=False, **inputs):
        """A run that `waits` never starts, since the next one displaces it."""
        if git(self.repository, "status", "--porcelain"):
            git(self.repository, "add", "--all")
            git(self.repository, "commit", "--message", "Edit the project")
        workflow = yaml.safe_load((self.repository / ".github/workflows/nightly.yml").read_text("utf-8"))
        # YAML reads the key `on` as true.
        assert inputs.keys() <= workflow[True]["workflow_dispatch"]["inputs"].keys()
        values = {f"inputs.{name}": value for name, value in inputs.items()} | {
            "github.event_name": "workflow_dispatch" if inputs or branch != "main" else "schedule",
            "github.event.repository.default_branch": "main",
            "github.ref": f"refs/heads/{branch}",
            "github.ref_name": branch,
            "github.run_attempt": _Attempt(attempt),
            "github.token": TOKEN,
            "secrets": self.github.secrets | {"github_token": TOKEN},
        }
        title = filled({"title": workflow.get("run-name", workflow["name"])}, values)["title"]
        values["github.run_id"] = self.github.add_run(title, values["github.event_name"], waits)["id"]
        played = Played()
        if waits:
            return played
        if attempt == 1:
            self.uploaded.clear()
        try:
            for name, job in workflow["jobs"].items():
                if is_due(job, values, bool(played.failed)):
                    self.refuse_pushes(self.is_protected or job["permissions"].get("contents") != "write")
                    outputs = _Job(self, workflow["env"], job, values, played).play(killed_before)
                    values |= {f"needs.{name}.outputs.{key}": value for key, value in outputs.items()}
        except _KilledError:
            pass
        print(played.log)
        return played


class _Job:
    def __init__(self, runner, env, job, values, played):
        self.repository, self.github, self.job, self.played = runner.repository, runner.github, job, played
        self.workspace, self.temp = Path(mkdtemp(dir=runner.folder)), Path(mkdtemp(dir=runner.folder))
        self.values = values | {"runner.temp": str(self.temp)}
        self.env = filled(env | job.get("env", {}), self.values)
        self.values |= {f"env.{name}": value for name, value in self.env.items()}
        self.uploaded = runner.uploaded

    def play(self, killed_before):
        self.github.permissions, failed = self.job["permissions"], False
        for step in self.job["steps"]:
            if killed_before and step.get("name") == killed_before:
                raise _KilledError
            outcome, outputs = self._step(step) if is_due(step, self.values, failed) else ("skipped", {})
            self.values[f"steps.{step.get('id')}.outcome"] = outcome
            self.values |= {f"steps.{step.get('id')}.outputs.{key}": value for key, value in outputs.items()}
            if outcome == "failure":
                failed = True
                self.played.failed.append(step["name"])
        return filled(self.job.get("outputs", {}), self.values)

    def _step(self, step):
        if "run" in step:
            return ("success", {}) if step.get("id") == "install" else self._run(step)
        # A method for each action, whose parameters are its inputs, so that a misspelt one is an error.
        action = getattr(self, re.fullmatch(r"actions/([\w-]+)@\w{40}", step["uses"])[1].replace("-", "_"))
        inputs = {name.replace("-", "_"): text for name, text in filled(step["with"], self.values).items()}
        return "success", action(**inputs) or {}

    def _run(self, step):
        output, summary, variables = (self.temp / name for name in ("output", "summary", "variables"))
        for file in (output, summary, variables):
            file.write_text("")
        env = {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.defpath}",
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
            "RUNNER_TEMP": str(self.temp),
            "GITHUB_API_URL": self.github.urls["api"],
            "GITHUB_REPOSITORY": REPOSITORY,
            "GITHUB_ACTIONS": "true",
            "GITHUB_REF_NAME": self.values["github.ref_name"],
            "GITHUB_RUN_ID": str(self.values["github.run_id"]),
            "GITHUB_ENV": str(variables),
            "GITHUB_OUTPUT": str(output),
            "GITHUB_STEP_SUMMARY": str(summary),
        }
        env |= self.env | filled(step.get("env", {}), self.values)
        done = subprocess.run(
            [*_BASH, step["run"]],
            cwd=self.workspace,
            env=env,
            capture_output=True,
            encoding="utf-8",
            check=False,
        )
        self.played.log += f"== {step['name']}\n{done.stdout}{done.stderr}"
        self.played.summary += summary.read_text("utf-8")
        self.env |= {name: value for name, _, value in _ENV_ENTRY.findall(variables.read_text("utf-8"))}
        outputs = dict(line.split("=", 1) for line in output.read_text("utf-8").splitlines())
        return "failure" if done.returncode else "success", outputs

    def checkout(self, persist_credentials, ref=None):
        git(self.workspace, "clone", self.repository, ".")

    def upload_artifact(self, name, path, if_no_files_found, retention_days=90):
        files = files_in(self.workspace / path)
        assert files or if_no_files_found == "ignore"
        assert name not in self.uploaded, "the run already has an artifact of that name"
        assert 1 <= int(retention_days) <= 90
        self.uploaded.add(name)
        return files and {
            "artifact-id": self.github.add_artifact(zipped(files), name, days=int(retention_days))["id"]
        }

    def upload_pages_artifact(self, name, path, retention_days=1):
        self.upload_artifact(name, path, "error", retention_days)

    def download_artifact(self, artifact_ids, path):
        zipfile.ZipFile(io.BytesIO(self.github.blobs[int(artifact_ids)])).extractall(self.workspace / path)

    def deploy_pages(self, artifact_name):
        assert self.github.has_pages, "there is no site to deploy to"
        assert (self.github.permissions["pages"], self.github.permissions["id-token"]) == ("write", "write")
        self.github.site = self.github.unpacked(artifact_name)

"""Keeping a private repository's report off a Pages site that anyone can read."""

import shutil
from pathlib import Path
from typing import TYPE_CHECKING

from scrapewatch.ci.runner import set_outputs
from scrapewatch.project import Project
from scrapewatch.project.files import replace_files
from scrapewatch.project.workflow import Workflow
from scrapewatch.report.swap import replacing

if TYPE_CHECKING:
    from scrapewatch.restore.survey import Hosting

_EMPTY_SITE = '<!doctype html>\n<html lang="en"><title>Private</title><p>This report is private.</p></html>\n'


def announce(project: Project, hosting: "Hosting") -> None:
    """Tells the workflow's later steps where the report goes. They upload it as an artifact on `none`."""
    if not project.environ.get("GITHUB_OUTPUT"):
        return
    if hosting == "withheld":
        replace_files({_notice_file(project): _notice(Workflow.of(project))})
    else:
        _notice_file(project).unlink(missing_ok=True)
    set_outputs(project.environ, hosting="none" if hosting == "withheld" else hosting)


def withheld_notice(project: Project) -> str | None:
    """Why this night's report is not on Pages, as Markdown."""
    file = _notice_file(project)
    return file.read_text("utf-8") if file.exists() else None


def withhold_report(project: Project) -> None:
    """A workflow that never asks where the report may go deploys public/, so that must hold nothing."""
    if not (withheld_notice(project) and _deploys_regardless(Workflow.of(project))):
        return
    with replacing(project.public) as site:
        (site / "index.html").write_text(_EMPTY_SITE, "utf-8")
        if temporary := project.environ.get("RUNNER_TEMP"):
            # The one folder that such a workflow uploads afterwards, apart from the history.
            shutil.copytree(project.public, Path(temporary, "fixtures", "report"), dirs_exist_ok=True)


def _deploys_regardless(workflow: Workflow) -> bool:
    return "pages" in workflow.text and "outputs.hosting" not in workflow.text


def _notice_file(project: Project) -> Path:
    return project.history_file.with_name("withheld.md")


def _notice(workflow: Workflow) -> str:
    lines = [
        "**The report was kept off Pages.** This repository is private, but its Pages site is public, "
        "or GitHub did not say. The report holds the whole history.",
        "- What was deployed before stays public until you take it down: choose “Unpublish site” in "
        f"[Settings > Pages]({workflow.repository_url}/settings/pages).",
        "- To publish the report to everyone, put `public_report = true` at the top of scrapewatch.toml.",
    ]
    if _deploys_regardless(workflow):
        lines.append(
            "- This workflow deploys in any case, so it was given an empty page. The report is in the artifact "
            f"`fixtures`. For today's workflow, delete {workflow.path} and run `scrapewatch init`."
        )
    return "".join(f"> {line}\n" for line in lines)

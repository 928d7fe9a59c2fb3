"""Runs that GitHub cancelled for a later one. It lets only one wait, and tells nobody of the others."""

from collections.abc import Sequence

from scrapewatch.ci.runner import add_to_summary, as_block
from scrapewatch.fetch import Client
from scrapewatch.model.errors import FailureError
from scrapewatch.model.urls import with_public_urls
from scrapewatch.project import Project
from scrapewatch.project.workflow import Workflow
from scrapewatch.restore.github import GitHub, ListedRun


def report_displaced(project: Project, client: Client) -> int:
    """Names in the summary the runs whose place this one took, and returns their number."""
    workflow = Workflow.of(project)
    try:
        runs = GitHub(client, project.environ).latest_runs(workflow.file_name, workflow.branch)
    except FailureError:
        add_to_summary(
            project.environ,
            f"GitHub did not list [the runs]({workflow.url}), so look there for any that this one displaced.",
        )
        return 0
    displaced = displaced_by(project.environ.get("GITHUB_RUN_ID", ""), runs)
    if displaced:
        add_to_summary(
            project.environ,
            "## Not done",
            "GitHub lets one run wait at a time, and cancels it when another comes. "
            f"Unless you cancelled these yourself, [start them again]({workflow.url}), one by one.",
        )
    for run in displaced:
        link = f"[Run {run.id}]({workflow.repository_url}/actions/runs/{run.id}):"
        add_to_summary(project.environ, link, as_block(" ".join(with_public_urls(run.display_title).split())))
    return len(displaced)


def displaced_by(run_id: str, runs: Sequence[ListedRun]) -> list[ListedRun]:
    """The unbroken line of runs before this one, each cancelled after the next had come. The oldest first."""
    line = sorted(runs, key=lambda run: (run.run_started_at, run.id))
    while line and str(line[-1].id) != run_id:
        line.pop()
    if not line:
        return []
    this = later = line.pop()
    displaced = []
    while line and line[-1].conclusion == "cancelled" and line[-1].updated_at >= later.run_started_at:
        later = line.pop()
        # One scheduled night does all that another would have done.
        if not later.event == this.event == "schedule":
            displaced.append(later)
    return displaced[::-1]

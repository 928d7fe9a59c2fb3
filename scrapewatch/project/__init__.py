"""A project: a folder with settings, sources, a history and a report."""

from scrapewatch.project.folder import Project

__all__ = ["Project"]

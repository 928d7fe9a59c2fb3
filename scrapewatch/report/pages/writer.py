"""Filling templates into a folder. A project's templates/ comes before ours."""

import re
import shutil
import traceback
from collections.abc import Mapping
from pathlib import Path

from jinja2 import (
    ChoiceLoader,
    Environment,
    FileSystemBytecodeCache,
    FileSystemLoader,
    PackageLoader,
    PrefixLoader,
    StrictUndefined,
)

from scrapewatch.display import day, day_and_time, duration, key_in_words, percentage, size
from scrapewatch.model.clock import timestamp
from scrapewatch.model.errors import SettingsError
from scrapewatch.model.urls import is_web_url
from scrapewatch.model.wording import clipped, counted
from scrapewatch.report.pages.links import broken_links, item_link, run_link, source_link

_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_FILTERS = (clipped, counted, day, day_and_time, duration, key_in_words, percentage, size, timestamp)


class PageWriter:
    def __init__(self, folder: Path, project_templates: Path, shared: Mapping[str, object]) -> None:
        """`shared` is what every template can use."""
        self.folder = folder
        self._pages: list[str] = []
        self._templates = _environment(project_templates)
        self._templates.globals.update(shared)

    def write(self, path: str, template: str, /, **values: object) -> None:
        text = self._fill(template, root="../" * path.count("/"), path=path, **values)
        self._new_file(path).write_text(_NOT_IN_XML.sub("\ufffd", text), "utf-8", newline="")
        if path.endswith(".html"):
            self._pages.append(path)

    def copy(self, path: str, file: Path) -> None:
        shutil.copyfile(file, self._new_file(path))

    def check_links(self) -> None:
        if broken := broken_links(self.folder, self._pages):
            raise SettingsError(*broken)

    def _new_file(self, path: str) -> Path:
        file = self.folder / path
        if file.exists():
            raise SettingsError(
                f"site/: the report has its own {path}", advice="rename your file, or override a template"
            )
        file.parent.mkdir(parents=True, exist_ok=True)
        return file

    def _fill(self, template: str, /, **values: object) -> str:
        try:
            return self._templates.get_template(template).render(values)
        except Exception as error:  # A project's own template can raise anything.
            frames = [f for f in traceback.extract_tb(error.__traceback__) if not f.filename.endswith(".py")]
            place = f"{frames[-1].filename}: line {frames[-1].lineno}" if frames else f"templates/{template}"
            raise SettingsError(f"{place}: {error}") from error


def _environment(project_templates: Path) -> Environment:
    ours = PackageLoader("scrapewatch.templates", ".")
    # Under the prefix, an override can extend the very template that it replaces.
    loaders = [FileSystemLoader(project_templates, "utf-8-sig"), ours, PrefixLoader({"scrapewatch": ours})]
    environment = Environment(
        loader=ChoiceLoader(loaders),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        bytecode_cache=FileSystemBytecodeCache(pattern="scrapewatch-%s.cache"),
    )
    environment.filters |= {function.__name__: function for function in _FILTERS} | {"number": "{:,}".format}
    environment.tests["web_url"] = is_web_url
    environment.globals |= {link.__name__: link for link in (item_link, run_link, source_link)}
    environment.policies["json.dumps_kwargs"] = {"sort_keys": False}
    return environment

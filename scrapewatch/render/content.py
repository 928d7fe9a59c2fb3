"""The files of site/: ours, with the project's own laid over them."""

import posixpath
import re
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from markdown import markdown
from selectolax.lexbor import LexborHTMLParser

_OURS = Path(str(files("scrapewatch.site")))
_LINK_TO_MARKDOWN = re.compile(r'(<a href="[^":#]+)\.md(?=[#"])')


@dataclass(frozen=True)
class Article:
    path: str
    title: str
    html: str
    sections: dict[str, str]
    """Its second-level headings, by their ids."""


def site_files(project_site: Path) -> dict[str, Path]:
    """By the path that each is published under."""
    return {
        name: file
        for folder in (_OURS, project_site)
        for file in sorted(folder.rglob("*"))
        if file.is_file() and _is_published(name := file.relative_to(folder).as_posix())
    }


def _is_published(name: str) -> bool:
    hidden = any(
        part.startswith(".") and part not in (".well-known", ".nojekyll") for part in name.split("/")
    )
    return not hidden and not name.endswith((".py", ".pyc"))


def article_of(name: str, text: str) -> Article:
    html = _LINK_TO_MARKDOWN.sub(r"\1.html", markdown(text, extensions=["fenced_code", "tables", "toc"]))
    document = LexborHTMLParser(html)
    title = heading.text() if (heading := document.css_first("h1")) else Path(name).stem
    sections = {each.id: each.text() for each in document.css("h2") if each.id}
    return Article(f"{posixpath.splitext(name)[0]}.html", title, html, sections)

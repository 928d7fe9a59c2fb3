"""A chain of urlwatch's or webchanges' filters, as the selectors and patterns of one source."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from scrapewatch.assist.importing.jobs import ForeignJob, UnfitJobError, literally
from scrapewatch.assist.importing.selectors import from_css, from_json_path, from_xpath
from scrapewatch.model.wording import clipped
from scrapewatch.sources.types import xpath_in

MAX_FILTERS = 200
_SELECTING = re.compile(r"css|xpath|element-by-(id|class|style|tag)")
_KEEPING = ("grep", "keep_lines_containing")
_DELETING = ("grepi", "delete_lines_containing")
_REWRITING = ("re.sub", "re.findall")
_LAYOUT = ("strip", "striplines", "beautify", "absolute_links", "pretty-xml", "format-xml")
_REORDERING = ("reverse", "remove-duplicate-lines", "remove_repeated")
_GROUP = re.compile(r"(\\.|\[.+?\])|\((?!\?)|\(\?P<\w+>")
_GIVES_TEXT = re.compile(r".*(text\(\)|/@[\w:-]+)\)?(\[[^\]]*\])*|xpath:[\w-]+\(.*|json:.*", re.DOTALL)
_SHOWS_NO_TEXT = re.compile(r"(?<![\w.#-])(img|meta|link|input|iframe|source)([.#][\w-]+|\[[^\]]*\])*$")


class Filter(NamedTuple):
    kind: str
    options: dict[str, Any]
    """A value that is given alone stands under the empty name."""

    def option(self, name: str) -> str:
        value = self.options.get(name, "")
        if not isinstance(value, str):
            raise UnfitJobError(f"its filter `{self.kind}` has a list or table where one value belongs")
        return value

    def argument(self, name: str) -> str:
        """The option that may also be given alone."""
        return self.option(name) or self.option("")


class UnfitFilterError(ValueError):
    """It is left out, so the source watches more than the job did."""


def apply_filters(job: ForeignJob, given: Any) -> None:
    steps, is_text, is_rewritten = list(filters_in(given)), False, False
    last_selector = max((at for at, step in enumerate(steps) if _SELECTING.fullmatch(step.kind)), default=-1)
    for place, step in enumerate(steps):
        try:
            if step.kind in (*_KEEPING, *_DELETING, *_REWRITING):
                if is_rewritten or place < last_selector:
                    raise UnfitFilterError("a source would see other lines than it did")
                _filter_lines(job, step)
                job.markup |= not is_text and not (job.select and _GIVES_TEXT.fullmatch(job.select[0]))
            elif _SELECTING.fullmatch(step.kind):
                _select(job, step)
            else:
                is_text |= _convert(job, step)
        except UnfitFilterError as error:
            job.lose(f"the filter `{clipped(step.kind, 40)}`", str(error))
            is_rewritten |= place > last_selector and step.kind not in (*_REORDERING, *_KEEPING, *_DELETING)
    # These tools know nothing of styles, so they read what a page has folded away too.
    job.hidden = not job.markup and not "".join(job.select).startswith("json:")
    if is_text or job.markup:
        return
    if not job.select:
        job.notes.append("of a web page, the text is compared; to compare its source, add `markup = true`")
    elif _SHOWS_NO_TEXT.search(job.select[0]):
        job.markup = True
    elif not _GIVES_TEXT.fullmatch(job.select[0]):
        job.lose("the comparison of markup", "the text is compared, unless you add `markup = true`")


def filters_in(given: Any) -> Iterator[Filter]:
    if isinstance(given, str):
        given = [dict([part.strip().partition(":")[::2]]) for part in given.split(",")]
    if not isinstance(given, list) or len(given) > MAX_FILTERS:
        raise UnfitJobError(f"its filters should be a list of at most {MAX_FILTERS}")
    for entry in given:
        if not isinstance(entry, str | dict):
            raise UnfitJobError("one of its filters is a list")
        for kind, options in (entry if isinstance(entry, dict) else {entry: ""}).items():
            yield Filter(kind, options if isinstance(options, dict) else {"": options})


def lines_kept_by(diff_filter: Any) -> str | None:
    """`added` or `removed`, if all that the filter does is to choose one side of a diff."""
    match list(filters_in(diff_filter)):
        case [step] if step.kind in (*_KEEPING, *_DELETING):
            if found := re.fullmatch(
                r"\^(?:\\?([+-])|\[@?\\?([+-])@?\])(?:\[\^[+-]\]|\.[*+])?", step.argument("re")
            ):
                return "added" if ("+" in found.groups()) == (step.kind in _KEEPING) else "removed"
    return None


def _convert(job: ForeignJob, step: Filter) -> bool:
    """Whether the filter turns markup into something else."""
    if step.kind == "html2text":
        if job.markup:
            job.replace.setdefault("<[^>]*>", " ")
    elif step.kind in ("pdf2text", "pypdf"):
        if step.option("password"):
            raise UnfitJobError("its PDF is locked with a password")
        job.format = "pdf"
    elif step.kind in ("format-json", "jsontoyaml", "jq"):
        _select_json(job, step)
    elif step.kind == "ocr":
        raise UnfitJobError("it reads the text of a picture")
    elif step.kind == "sort" and not step.argument("separator"):
        job.sort = True
    elif step.kind not in _LAYOUT:
        raise UnfitFilterError("it runs a program" if step.kind in ("shellpipe", "execute") else "")
    return step.kind not in (*_LAYOUT, "sort")


def _select_json(job: ForeignJob, step: Filter) -> None:
    if job.markup or (job.select and not job.select[0].startswith("json:")):
        raise UnfitFilterError("it reads JSON within a page")
    job.select = job.select or ["json:@"]
    if step.kind == "jq":
        if job.select != ["json:@"] or not (path := from_json_path(step.argument("query"))):
            raise UnfitFilterError("it is more than a plain path")
        job.select = [path]


def _select(job: ForeignJob, step: Filter) -> None:
    """A second selector searches within what the first one found."""
    if not (selector := _selector_of(step)):
        raise UnfitFilterError("it has no selector")
    if excluded := step.option("exclude").strip():
        job.exclude += job.usable_selectors([(from_xpath if step.kind == "xpath" else from_css)(excluded)])
    for name in ["sort"] if step.kind == "xpath" else ["skip", "maxitems", "sort"]:
        if name in step.options:
            job.lose(f"`{name}` of the filter `{step.kind}`")
    if not job.usable_selectors([selector]):
        return
    if job.select in ([], ["body"], ["html"]):
        job.select = [selector]
        return
    outer, inner = xpath_in(job.select[0]), xpath_in(selector)
    if not outer and not inner and not job.select[0].startswith("json:"):
        job.select = [" ".join(f":is({css})" if "," in css else css for css in (job.select[0], selector))]
    elif outer and inner and inner.startswith("//") and "|" not in inner:
        job.select = [f"({outer})/descendant-or-self::{inner[2:]}"]
    else:
        raise UnfitFilterError("it cannot be joined with the selector before it")


def _selector_of(step: Filter) -> str:
    name = {"css": "selector", "xpath": "path"}.get(step.kind, step.kind.removeprefix("element-by-"))
    value = step.argument(name).strip()
    if not value or name in ("selector", "tag"):
        return from_css(value)
    if name != "path":
        return f"[{name}={json.dumps(value, ensure_ascii=False)}]"
    bounds = {">": step.option("skip"), "<=": step.option("maxitems")}
    tests = "".join(
        f"[position() {sign} {limit}]" for sign, limit in bounds.items() if limit not in ("", "0")
    )
    return from_xpath(f"({value}){tests}" if tests else value)


def _filter_lines(job: ForeignJob, step: Filter) -> None:
    """A source chooses lines, then replaces, then extracts."""
    is_rewriting = step.kind in _REWRITING
    pattern = step.argument("pattern" if is_rewriting else "re")
    if step.kind.endswith("_containing") and "re" not in step.options:
        pattern = literally(step.argument("text"))
    if job.extract or (job.replace and not is_rewriting):
        raise UnfitFilterError("it searches what an earlier filter has rewritten")
    if step.kind == "re.findall" and not re.search(r"\\(g<)?[1-9]", step.option("repl")):
        # It keeps the whole match, where a source would keep the groups.
        pattern = _GROUP.sub(lambda found: found[1] or "(?:", pattern)
    if not pattern or not job.usable_patterns([pattern], must_match=step.kind in (*_KEEPING, "re.findall")):
        raise UnfitFilterError("it has no pattern that we can use")
    if step.kind == "re.sub":
        job.replace[pattern] = step.option("repl")
    elif step.kind == "re.findall":
        job.extract = [pattern]
    elif step.kind in _DELETING:
        job.ignore.append(pattern)
    else:
        both = "^" + "".join(f"(?=.*(?:{each}))" for each in [*job.only, pattern])
        job.only = (job.usable_patterns([both]) or job.only) if job.only else [pattern]

"""Renaming and removing a source: its file, its fixtures and its history together."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, count
from pathlib import Path

from scrapewatch.history import History, catalogue
from scrapewatch.history.past import Past
from scrapewatch.history.safeguards import protect_published_copy
from scrapewatch.model.errors import SettingsError
from scrapewatch.model.file_errors import writing
from scrapewatch.project import Project
from scrapewatch.project.comparison_edits import renamed_in_comparisons
from scrapewatch.project.files import replace_files
from scrapewatch.project.former import former_file, read_former
from scrapewatch.project.loading import name_mistake
from scrapewatch.reading.urls import Same, is_same_address
from scrapewatch.sources.base import nearest
from scrapewatch.sources.shape import shown_url


def follow_former_sources(project: Project, history: History) -> None:
    """Makes in the history the renames and removals that the project's files record, if it lacks them."""
    former, files = read_former(project.root), project.source_files()
    for old, new in former.renamed.items():
        stored = catalogue.source_names(history)
        if old in stored and old not in files and new not in stored:
            catalogue.rename(history, old, new)
    for name in set(former.removed) & set(files):
        _take_up_name(project, history, name)
    catalogue.mark_removed(history, set(former.removed) - set(files))


def _take_up_name(project: Project, history: History, name: str) -> None:
    """A source that has a removed one's name continues its history only if they share an address."""
    if (address := catalogue.last_address(history, name)) is None:
        return
    try:
        (source,) = project.sources([name])
    except SettingsError:
        return  # It will not run either.
    urls = set(map(shown_url, source.start_urls))
    has_known_page = any(visit.url in urls for visit in Past(history, name).walk())
    if has_known_page or any(is_same_address(address, url, Same.PAGE) for url in urls):
        catalogue.resume(history, name)
    else:
        catalogue.free_name(history, name)


def rename(project: Project, old: str, new: str) -> None:
    """It also mends a rename that was begun by hand, of the file alone."""
    if mistake := name_mistake(new):
        raise SettingsError(mistake.partition(";")[0], advice="choose another name")
    with _changing(project) as history:
        files, stored = project.source_files(), catalogue.source_names(history) if history else set()
        _require_known(old, {*files, *stored})
        if old in files and (new == old or new.lower() in (name.lower() for name in files if name != old)):
            raise SettingsError(f"there is a source `{new}` already", advice="choose another name")
        if new in stored:
            raise SettingsError(
                f"the history has another source named `{new}`",
                advice=f"choose another name, or delete that one with `scrapewatch remove {new} --forget`",
            )
        moves = [(folder / old, folder / new) for folder in (project.fixtures, project.recordings)]
        moves += [(file, file.with_name(new + file.suffix)) for name, file in files.items() if name == old]
        moves, texts = _possible(moves), renamed_in_comparisons(project, old, new)
        replace_files(texts | former_file(project.root, read_former(project.root).with_rename(old, new)))
        _move(moves)


def remove(project: Project, name: str, forget: bool) -> Path | None:
    """Returns the folder that now holds its file and fixtures, if it had any. `forget` deletes its history."""
    with _changing(project) as history:
        files = project.source_files()
        _require_known(name, {*files, *(catalogue.source_names(history) if history else ())})
        spellings = chain([name], (f"{name}-{number}" for number in count(2)))
        folder = next(path for each in spellings if not (path := project.removed / each).exists())
        moves = [(project.fixtures / name, folder / "fixtures")]
        moves = _possible(
            moves + [(file, folder / file.name) for each, file in files.items() if each == name]
        )
        replace_files(former_file(project.root, read_former(project.root).with_removal(name)))
        _move(moves)
        shutil.rmtree(project.recordings / name, ignore_errors=True)
        if forget and history:
            catalogue.delete(history, name)
    return folder if moves else None


@contextmanager
def _changing(project: Project) -> Iterator[History | None]:
    """Keeps runs out while the files move, and then brings the history, if there is one, in line."""
    protect_published_copy(project.history_file, project.public)
    if not project.history_file.exists():
        yield None
        return
    with History.for_writing(project.history_file, may_start=False) as history, history.transaction():
        follow_former_sources(project, history)
        yield history
        follow_former_sources(project, history)


def _require_known(name: str, known: set[str]) -> None:
    if name not in known:
        raise SettingsError(f"there is no source `{name}`{nearest(name, sorted(known))}")


def _possible(moves: list[tuple[Path, Path]]) -> list[tuple[Path, Path]]:
    """Those that have something to move. Nothing is overwritten."""
    moves = [(origin, target) for origin, target in moves if origin.exists()]
    for origin, target in moves:
        if target.exists() and not target.samefile(origin):
            raise SettingsError(f"{target} is in the way", advice="move it away, or choose another name")
    return moves


def _move(moves: list[tuple[Path, Path]]) -> None:
    for origin, target in moves:
        with writing(target):
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(origin, target)

"""Giving a source its new name in each `[[compare]]` and in the files of pairs."""

import re
from pathlib import Path

from scrapewatch.project.files import read_text
from scrapewatch.project.folder import SETTINGS_FILE, Project


def renamed_in_comparisons(project: Project, old: str, new: str) -> dict[Path, str]:
    """The new text of each file that names the source. Comments and layout stay."""
    affected = [each for each in project.settings.compare if old in each.all_sources]
    if not affected:
        return {}
    import tomlkit  # noqa: PLC0415 - every night loads this module, and only a rename needs it

    settings = tomlkit.parse(read_text(project.root / SETTINGS_FILE, SETTINGS_FILE))
    for table in settings.get("compare", []):
        if old in table["sources"]:
            table["sources"][table["sources"].index(old)] = new
        for key in ("mine", "rates"):
            if table.get(key) == old:
                table[key] = new
        if old in table.get("shipping", {}):
            table["shipping"][new] = table["shipping"].pop(old)
    texts = {project.root / SETTINGS_FILE: tomlkit.dumps(settings)}
    as_a_side = re.compile(rf"((?:^|[=≠])[ \t]*){re.escape(old)}(?=[ \t]*:)", re.MULTILINE | re.IGNORECASE)
    for name in (each.pairs_file for each in affected if (project.root / each.pairs_file).exists()):
        texts[project.root / name] = as_a_side.sub(
            lambda side: side[1] + new, read_text(project.root / name, name)
        )
    return texts

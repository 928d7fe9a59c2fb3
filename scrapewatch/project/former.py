"""former-sources.toml: which sources were renamed or removed.

A project's history may live elsewhere, as it does on GitHub. Each run reads this file and brings it in line.
"""

from pathlib import Path

from pydantic import Field

from scrapewatch.project.files import read_text
from scrapewatch.sources.base import Section, parse_toml, validated

FILE = "former-sources.toml"
_HEADING = "# Written by `scrapewatch rename` and `remove`. Commit it, so that unattended runs follow suit.\n"


class FormerSources(Section):
    removed: tuple[str, ...] = ()
    renamed: dict[str, str] = Field(default_factory=dict)
    """From each earlier name to today's, the latest first."""

    def with_rename(self, old: str, new: str) -> "FormerSources":
        earlier = {
            was: new if now == old else now for was, now in self.renamed.items() if was not in (old, new)
        }
        removed = tuple(name for name in self.removed if name not in (old, new))
        return FormerSources(removed=removed, renamed={old: new} | earlier)

    def with_removal(self, name: str) -> "FormerSources":
        renamed = {was: now for was, now in self.renamed.items() if was != name}
        return FormerSources(removed=tuple(sorted({*self.removed, name})), renamed=renamed)


def read_former(root: Path) -> FormerSources:
    file = root / FILE
    return validated(FormerSources, parse_toml(read_text(file, FILE), FILE) if file.exists() else {}, FILE)


def former_file(root: Path, former: FormerSources) -> dict[Path, str]:
    """The file's place and its new text."""
    import tomlkit  # noqa: PLC0415 - slow to import, and a run only reads

    return {root / FILE: _HEADING + tomlkit.dumps(former.model_dump(mode="json", exclude_defaults=True))}

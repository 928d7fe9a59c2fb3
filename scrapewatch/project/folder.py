"""Where things are in a project's folder, and the loading of its settings and sources."""

import os
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from scrapewatch.model.errors import InfraError, SettingsError
from scrapewatch.model.values import digest
from scrapewatch.project.files import load_source, read_text
from scrapewatch.sources.base import nearest, parse_toml, validated
from scrapewatch.sources.proxy import proxy_url
from scrapewatch.sources.settings import Settings
from scrapewatch.sources.source import Source

SETTINGS_FILE = "scrapewatch.toml"


@dataclass(frozen=True)
class Project:
    root: Path
    settings: Settings
    environ: Mapping[str, str] = field(repr=False)

    @classmethod
    def open(cls, root: Path, environ: Mapping[str, str] = os.environ) -> "Project":
        file = root / SETTINGS_FILE
        given = parse_toml(read_text(file, SETTINGS_FILE), SETTINGS_FILE) if file.exists() else {}
        return cls(root, validated(Settings, given, SETTINGS_FILE), environ)

    @property
    def scrapers(self) -> Path:
        return self.root / "scrapers"

    @property
    def fixtures(self) -> Path:
        return self.root / "fixtures"

    @property
    def removed(self) -> Path:
        """Holds the files of the sources that `remove` took out."""
        return self.root / "removed"

    @property
    def history_file(self) -> Path:
        return self.root / "data" / "scrapewatch.sqlite3"

    @property
    def recordings(self) -> Path:
        """Holds SOURCE/trace.zip and SOURCE/video.mp4, from each recorded source's latest run."""
        return self.root / "data" / "recordings"

    @property
    def public(self) -> Path:
        return self.root / "public"

    @property
    def has_report(self) -> bool:
        return (self.public / "index.html").exists()

    @property
    def contact(self) -> str | None:
        """On GitHub, the repository is where its owner can be reached."""
        repository = self.environ.get("GITHUB_REPOSITORY")
        on_github = (
            repository and f"{self.environ.get('GITHUB_SERVER_URL', 'https://github.com')}/{repository}"
        )
        return self.settings.contact or self.settings.site_url or on_github

    @property
    def browser(self) -> str | None:
        return self.environ.get("SCRAPEWATCH_BROWSER") or self.settings.browser

    @property
    def proxy(self) -> str | None:
        """For webhooks and the history's copies. Where it cannot be filled in, the sources say why."""
        try:
            return proxy_url(self.settings.proxy, self.environ) if self.settings.proxy else None
        except InfraError:
            return None

    def source_files(self) -> dict[str, Path]:
        found = [
            file
            for file in sorted(self.scrapers.glob("*"), key=lambda file: file.stem)
            if file.suffix.lower() in (".toml", ".py") and not file.name.startswith(("_", "."))
        ]
        if twice := [
            name for name, files in Counter(file.stem.lower() for file in found).items() if files > 1
        ]:
            raise SettingsError(
                *(f"scrapers/ has two sources named `{name}`" for name in twice), advice="rename one"
            )
        return {file.stem: file for file in found}

    def sources(self, names: Sequence[str] = ()) -> list[Source]:
        """The named sources, or all. The mistakes of all their files are reported at once."""
        sources, errors = self.loadable_sources(names)
        if errors:
            raise _as_one(errors.values())
        return sources

    def loadable_sources(self, names: Sequence[str] = ()) -> tuple[list[Source], dict[str, SettingsError]]:
        """Those of the named sources, or of all, whose files are right, and what is wrong with each other."""
        files = self.source_files()
        if not files:
            raise SettingsError(
                f"there are no sources in {self.scrapers}",
                advice="start with `scrapewatch init` or `scrapewatch add URL`",
            )
        if unknown := [name for name in names if name not in files]:
            raise SettingsError(
                *(f"there is no source `{name}`{nearest(name, list(files))}" for name in unknown)
            )
        sources, errors = [], {}
        for name in dict.fromkeys(names or files):
            try:
                sources.append(self.load(files[name]))
            except SettingsError as error:
                errors[name] = error
        return sources, errors

    def load(self, file: Path, text: str | None = None) -> Source:
        """One source, checked against the project's settings. `text` stands in for the file's."""
        return self._with_recipes(self._with_known_channels(self._with_rivals(load_source(file, text))))

    def _with_recipes(self, source: Source) -> Source:
        """The recipes say how a product page is read, so changing one is an edit to the source."""
        recipes = [shop.model_dump(mode="json", exclude_defaults=True) for shop in self.settings.shops]
        return (
            source.edited(shops=tuple(self.settings.shops), code_digest=digest(recipes))
            if recipes and source.format == "product"
            else source
        )

    def _with_rivals(self, source: Source) -> Source:
        has_rivals = any(comparison.mine == source.name for comparison in self.settings.compare)
        if not has_rivals and any(rule.when == "undercut" for rule in source.alerts):
            raise SettingsError(
                f'{source.file}: alerts: `when = "undercut"` has no rivals to look at',
                advice=f'add a [[compare]] with `mine = "{source.name}"` to {SETTINGS_FILE}',
            )
        return source

    def _with_known_channels(self, source: Source) -> Source:
        known = list(self.settings.channels)
        if unknown := [name for rule in source.alerts for name in rule.named_channels if name not in known]:
            raise SettingsError(
                *(
                    f"{source.file}: alerts: {SETTINGS_FILE} has no channel `{name}`{nearest(name, known)}"
                    for name in unknown
                )
            )
        return source


def _as_one(errors: Collection[SettingsError]) -> SettingsError:
    if len(errors) == 1:
        return next(iter(errors))
    return SettingsError(*(line for error in errors for line in str(error).splitlines()))

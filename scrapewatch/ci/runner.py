"""The files through which a step speaks to GitHub's runner. Outside a workflow there are none."""

from collections.abc import Mapping
from pathlib import Path
from secrets import token_hex

from scrapewatch.model.errors import SettingsError
from scrapewatch.model.file_errors import writing
from scrapewatch.model.secrets import VARIABLE
from scrapewatch.model.values import from_json
from scrapewatch.model.wording import printable
from scrapewatch.project import Project
from scrapewatch.project.workflow import named_secrets

_MOST_QUOTED = 100_000


def set_outputs(environ: Mapping[str, str], **outputs: object) -> None:
    _append(environ.get("GITHUB_OUTPUT"), "".join(f"{name}={value}\n" for name, value in outputs.items()))


def add_to_summary(environ: Mapping[str, str], *blocks: str) -> None:
    _append(environ.get("GITHUB_STEP_SUMMARY"), "".join(f"{block}\n\n" for block in blocks))


def as_block(text: str) -> str:
    """Markdown that shows the text as it is. Unlike a fence, an indent cannot be closed from inside."""
    return "\n".join(f"    {printable(line)}" for line in text[:_MOST_QUOTED].splitlines())


def pass_secrets_on(project: Project) -> list[str]:
    """Gives the job's later steps those of the repository's secrets that the project names, and no others."""
    environ = project.environ
    try:
        stored = {name.upper(): value for name, value in from_json(environ["SECRETS"]).items()}
    except (KeyError, ValueError, AttributeError):
        raise SettingsError("SECRETS should hold the repository's secrets, as JSON") from None
    # GitHub keeps the names in capitals, and adds its own token, which no source may have.
    stored.pop("GITHUB_TOKEN", None)
    wanted = named_secrets(project) | set(VARIABLE.findall(environ.get("ADD", "")))
    names = sorted(name for name in wanted if name.upper() in stored)
    end = token_hex()
    _append(
        environ.get("GITHUB_ENV"),
        "".join(f"{name}<<{end}\n{stored[name.upper()]}\n{end}\n" for name in names),
    )
    return names


def _append(file: str | None, text: str) -> None:
    if file:
        with writing(file), Path(file).open("a", encoding="utf-8") as stream:
            stream.write(text)

"""What the editor remembers between requests. The project's files are the truth, and are read anew each time."""

import secrets
import threading
import traceback
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

from fastapi import Depends, Request

from scrapewatch import nightly
from scrapewatch.assist.looking import looking_at
from scrapewatch.assist.repair import Repair
from scrapewatch.assist.sketch import Sketch
from scrapewatch.comparing import Comparison
from scrapewatch.crawl.context import Context, open_client
from scrapewatch.editor.guard import Address
from scrapewatch.editor.shown_page import Decoration
from scrapewatch.model.errors import ScrapewatchError
from scrapewatch.project import Project
from scrapewatch.report import publish
from scrapewatch.sources.source import Source

_OPEN_SKETCHES = 12
_UNDOS = 50


class Message(NamedTuple):
    text: str
    tone: Literal["good", "warn", "bad", "info"] = "good"


class OpenSketch:
    """A sketch with its earlier states, and the client that has visited its site."""

    def __init__(self, sketch: Sketch, context: Context, stack: ExitStack) -> None:
        self.states = [sketch]
        self.revision = 0
        self.context = context
        self.lock = threading.Lock()
        look = stack.enter_context(looking_at(sketch.source, context))
        self.decoration = Decoration(look.visitor.session, sketch.page.url)
        self.close = stack.pop_all().close

    @property
    def sketch(self) -> Sketch:
        return self.states[-1]

    def take(self, sketch: Sketch) -> None:
        if sketch is not self.sketch:
            self.states = [*self.states[-_UNDOS:], sketch]
            self.revision += 1

    def undo(self) -> None:
        self.states = self.states[:-1] or self.states
        self.revision += 1


@dataclass
class Run:
    """A scrape and its report, under way in a thread."""

    progress: dict[str, tuple[int, int]]
    """By source, its pages and rows so far."""
    night: nightly.Night | None = None
    error: str = ""
    is_over: bool = False

    def carry_out(self, project: Project, sources: Sequence[Source], now: datetime) -> None:
        try:
            self.night = nightly.scrape(project, sources, now, self._note, even_if_not_due=True)
            publish(project)
        except ScrapewatchError as error:
            self.error = str(error)
        except Exception:  # noqa: BLE001 - or the page would say that all went well
            traceback.print_exc()
            self.error = "the run ended in an unexpected error, which the terminal shows"
        finally:
            self.is_over = True

    def _note(self, source: str, pages: int, rows: int) -> None:
        self.progress[source] = pages, rows


@dataclass
class Editor:
    root: Path
    environ: Mapping[str, str]
    now: Callable[[], datetime]
    address: Address
    outside: Address
    messages: list[Message] = field(default_factory=list)
    """For the next page that is shown."""
    sketches: dict[str, OpenSketch] = field(default_factory=dict)
    repairs: dict[str, Repair] = field(default_factory=dict)
    """By source, the one that was last shown."""
    comparisons: dict[str, Comparison] = field(default_factory=dict)
    run: Run | None = None

    @property
    def project(self) -> Project:
        return Project.open(self.root, self.environ)

    @property
    def is_running(self) -> bool:
        return bool(self.run and not self.run.is_over)

    def visiting(self, source: Source, stack: ExitStack) -> Context:
        project, now = self.project, self.now()
        return Context(project, stack.enter_context(open_client(project, [source], now)), now)

    def open_sketch(self, source: Source, make: Callable[[Context], Sketch]) -> str:
        """Returns its path. `source` says which site will be asked."""
        with ExitStack() as stack:
            context = self.visiting(source, stack)
            key = secrets.token_hex(6)
            self.sketches[key] = OpenSketch(make(context), context, stack)
        for oldest in list(self.sketches)[:-_OPEN_SKETCHES]:
            self.sketches.pop(oldest).close()
        return f"sketches/{key}"

    def start_run(self, sources: Sequence[Source]) -> None:
        self.run = Run({source.name: (0, 0) for source in sources})
        threading.Thread(
            target=self.run.carry_out, args=(self.project, sources, self.now()), daemon=True
        ).start()

    def close(self) -> None:
        while self.sketches:
            self.sketches.popitem()[1].close()


def editor_of(request: Request) -> Editor:
    editor: Editor = request.app.state.editor
    return editor


TheEditor = Annotated[Editor, Depends(editor_of)]

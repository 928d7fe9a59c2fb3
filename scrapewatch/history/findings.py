"""What a crawl of one source found, apart from the rows themselves."""

from dataclasses import dataclass, field
from decimal import Decimal

from scrapewatch.diff.coverage import Coverage
from scrapewatch.diff.edits import Edit
from scrapewatch.diff.items import SpotCheck
from scrapewatch.model.doubts import DoubtRecord
from scrapewatch.model.runs import Check, Problem
from scrapewatch.sources.shape import Shape


@dataclass
class Findings:
    check: Check
    shape: Shape
    edit: Edit = field(default_factory=Edit)
    coverage: Coverage = field(default_factory=lambda: Coverage(0, 0, {}))
    problems: list[Problem] = field(default_factory=list)
    watermark: Decimal | None = None
    doubts: list[DoubtRecord] = field(default_factory=list)
    usual: list[str] = field(default_factory=list)
    """The source's habits that showed again."""
    spot_check: SpotCheck = field(default_factory=SpotCheck)

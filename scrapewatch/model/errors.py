"""Every error that we expect. The command line prints these without a traceback."""

from typing import ClassVar, Literal

FailureClass = Literal["drift", "timeout", "infra", "defect"]


class ScrapewatchError(Exception):
    exit_status: ClassVar[int] = 1


class SettingsError(ScrapewatchError):
    """Wrong usage or settings. Each argument is one mistake, with its place."""

    exit_status = 2

    def __str__(self) -> str:
        return "\n".join(self.args)


class HistoryError(ScrapewatchError):
    """The history could not be opened, restored or written, and is as it was."""

    exit_status = 3


class UnreadableValueError(ScrapewatchError):
    """One value on a page is not what its type says. It costs only its row."""


class FailureError(ScrapewatchError):
    """A source could not be checked. The subclass says who picks it up."""

    failure_class: ClassVar[FailureClass]

    def __init__(self, message: str, *, status: int | None = None, retry_after: float = 0) -> None:
        super().__init__(message)
        self.status = status
        self.retry_after = retry_after


class DriftError(FailureError):
    """The page answers, differently."""

    failure_class = "drift"


class TimedOutError(FailureError):
    """The page does not answer in time."""

    failure_class = "timeout"


class InfraError(FailureError):
    """We could not get there."""

    failure_class = "infra"


class DefectError(FailureError):
    """Our code or the site is wrong."""

    failure_class = "defect"

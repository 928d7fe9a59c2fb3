"""Finding a browser on this machine. The launcher runs this file too, so it needs the standard library only."""

import os
import shutil
import sys
from pathlib import Path

_COMMANDS = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "microsoft-edge",
    "msedge",
)
_MACOS = ("Chromium", "Google Chrome", "Microsoft Edge")
_WINDOWS = (r"Google\Chrome\Application\chrome.exe", r"Microsoft\Edge\Application\msedge.exe")
_WINDOWS_ROOTS = ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")


def has_screen() -> bool:
    return sys.platform in ("darwin", "win32") or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))


def installed_browser() -> str | None:
    return next(iter(installed_browsers()), None)


def installed_browsers() -> list[str]:
    candidates = [
        *_COMMANDS,
        *(f"/Applications/{name}.app/Contents/MacOS/{name}" for name in _MACOS),
        *(
            str(Path(os.environ[root], path))
            for root in _WINDOWS_ROOTS
            if root in os.environ
            for path in _WINDOWS
        ),
    ]
    found = filter(None, map(shutil.which, candidates))
    return list({os.path.realpath(path): path for path in found}.values())

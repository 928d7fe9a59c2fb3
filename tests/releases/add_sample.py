"""Adds the sample of a release: `python tests/releases/add_sample.py COMMIT`, in a checkout with the test tools.

The commit's own code runs `project/` for some nights, starts a tracker, and lists what it offers.
What a sample stored is never edited or made again: it stands for what users have on their disks.
"""

import io
import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import tomllib
from pathlib import Path

HERE = Path(__file__).resolve().parent


def unpack(commit, folder):
    """Lays the commit out as pip would install it, beside its tests' helpers."""
    archive = subprocess.check_output(["git", "archive", commit], cwd=HERE.parents[1])
    with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
        tar.extractall(folder / "checkout")
    settings = tomllib.loads((folder / "checkout/pyproject.toml").read_text("utf-8"))
    for package, path in settings["tool"]["setuptools"]["package-dir"].items():
        shutil.copytree(folder / "checkout" / path, folder.joinpath("installed", *package.split(".")))
    shutil.copytree(folder / "checkout/tests/support", folder / "installed/support")
    return folder / "installed"


def keep_what_the_manual_shows(made, manual):
    """Nothing else is promised, and so nothing else may hold later code back."""
    surface, words = made["surface"], set(re.findall(r"\w+", manual))
    surface["python"] = [name for name in surface["python"] if name.rpartition(".")[2] in words]
    surface["published"] = [path for path in surface["published"] if not path.startswith(".")]
    for view in [view for view in surface["views"] if f"| `{view}` |" not in manual]:
        del surface["views"][view], made["expected"]["stored"][view]


def main(commit):
    sample = HERE / commit
    if sample.exists():
        sys.exit(f"{sample} exists, and a sample is never made again")
    with tempfile.TemporaryDirectory() as temporary:
        installed = unpack(commit, Path(temporary))
        project = shutil.copytree(HERE / "project", Path(temporary, "project"))
        command = [sys.executable, "-B", "-P", HERE / "use_release.py", project]
        made = json.loads(subprocess.check_output(command, env=os.environ | {"PYTHONPATH": str(installed)}))
        assert Path(made.pop("code")).is_relative_to(installed), "another scrapewatch than the commit's ran"
        pages = Path(temporary, "checkout/docs").glob("*.md")
        keep_what_the_manual_shows(made, "\n".join(page.read_text("utf-8") for page in pages))
        shutil.make_archive(sample / "project", "zip", project)
    for name, facts in made.items():
        (sample / f"{name}.json").write_text(json.dumps(facts, indent=1) + "\n", "utf-8")
    print(f"Wrote {sample}")


if __name__ == "__main__":
    main(*sys.argv[1:])

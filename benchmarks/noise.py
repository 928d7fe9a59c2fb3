"""A year of unattended nights on a noisy shop, and on honest sites that move a lot."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measuring import Figure
from tests.support.noisy_nights import simulate, simulate_honest_sites

NIGHTS = 365


def noise(folder: Path) -> Iterator[Figure]:
    tally = simulate(folder / "noisy", NIGHTS, seed=2)
    true, false, missed, holds = (tally[name] for name in ("true", "false", "missed", "needless holds"))
    work = f"{NIGHTS} nights of two sources, {tally['noisy nights']} of them noisy"
    yield Figure(work, f"{false} false changes beside {true:,} true", "at most 0.5%", false <= true / 200)
    yield Figure(
        "Values behind the shop after a night that showed it rightly", str(missed), "none", not missed
    )
    yield Figure("Needless holds and failures", str(holds), "at most one in 50 nights", holds <= NIGHTS / 50)
    yield Figure("Item pages asked for as evidence", f"{tally['item pages'] / NIGHTS / 2:.1f} a run")
    yield from _honest_sites(folder / "honest")


def _honest_sites(folder: Path) -> Iterator[Figure]:
    tallies = simulate_honest_sites(folder, NIGHTS, seed=2)
    tally = sum(tallies.values(), Counter[str]())
    runs, share = NIGHTS * len(tallies), tally["on time"] / tally["changes"]
    work = f"{NIGHTS} nights of {len(tallies)} honest sites, with {tally['changes']:,} changes"
    yield Figure(work, f"{share:.1%} stored on their night", "at least 97%", share >= 0.97)
    yield Figure("Nights with a value three runs behind", str(tally["frozen"]), "none", not tally["frozen"])
    stopped = tally["stopped"]
    yield Figure("Runs held or failed", f"{stopped} of {runs:,}", "at most 1%", stopped <= runs / 100)

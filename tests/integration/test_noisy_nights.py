from collections import Counter

import pytest
from support.noisy_nights import simulate, simulate_honest_sites


@pytest.mark.slow
def test_five_noisy_weeks_give_nothing_false_and_miss_nothing(tmp_path):
    tally = simulate(tmp_path, nights=35, seed=1, noisy_share=0.6)
    assert (tally["false"], tally["missed"], tally["needless holds"]) == (0, 0, 0)
    assert min(tally["true"] // 100, tally["noisy nights"] // 13, tally["item pages"]) > 0


@pytest.mark.slow
def test_a_month_of_honest_sites_is_never_stopped_or_frozen(tmp_path):
    tallies = simulate_honest_sites(tmp_path, nights=30, seed=1)
    assert [name for name, each in tallies.items() if each["stopped"] or each["frozen"]] == []
    assert all(each["on time"] for each in tallies.values())
    total = sum(tallies.values(), Counter())
    assert total["on time"] > 0.85 * total["changes"]

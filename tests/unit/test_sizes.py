import pytest

from scrapewatch.matching.sizes import quantities, size_in


@pytest.mark.parametrize(
    ("names", "unit", "amounts"),
    [
        (["Filters (100 pack)", "Filters, box of 40"], "piece", [100, 40]),
        (["Filters 2 x 50 pack", "Filters 40 pcs"], "piece", [100, 40]),
        (["Coffee 1 kg", "Coffee 250g"], "kg", [1, 0.25]),
        (["Coffee 454 g (1 lb)", "Coffee 2 × 250 g"], "kg", [0.454, 0.5]),
        (["Cola 6 x 330 ml", "Cola 2 l"], "litre", [1.98, 2]),
        (["Cola 6 x 330 ml", "Cola 330ml"], "litre", [1.98, 0.33]),
        (["Cola 6 x 330 ml", "Cola 330ml x 24"], "piece", [6, 24]),
        (["Cola 6 x 250 ml", "Cola 12 x 500 ml"], "litre", [1.5, 6]),
        (["Tea, 80 bags, 250 g", "Tea, 160 bags, 500 g"], "piece", [80, 160]),
        (["Bin liners 50 l, 20 pack", "Bin liners 50 l, 40 pack"], "piece", [20, 40]),
        (["Filters 100 pack", "Filters", "Filters 40 pack"], "piece", [100, None, 40]),
        (["Tea 0.5 kg", "Tea 500 g"], None, [1, 1]),
        (["Kettle 1.7 l", "Kettle"], None, [1, 1]),
        (["Kettle 2000", "Kettle 3000, 1 pc"], None, [1, 1]),
        (["Filters 100 pack", "Filters"], None, [1, None]),
        (["100 paper filters", "Paper filters x40"], None, [1, None]),
        (["Tea, 80 bags, 250 g", "Tea 1 kg"], None, [1, None]),
        (["Honey 340 g", "Honey 500 ml"], None, [1, None]),
        (["Coffee 1 kg", "Coffee"], None, [1, None]),
        (["Olive oil", "Olive oil 1 l", "Olive oil 250 ml"], None, [1, None, None]),
        (["Foil 10 m", "Foil 30 m"], None, [1, None]),
        (["Filters 0 pack", "Filters 40 pack"], None, [1, None]),
    ],
)
def test_packs_are_measured_against_the_first_or_not_at_all(names, unit, amounts):
    found = quantities([size_in(name) for name in names])
    assert (found.unit, [amount and float(amount) for amount in found.amounts]) == (unit, amounts)

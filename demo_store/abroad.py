"""A rival that sells in euros, and a stand-in for the European Central Bank's daily file of rates."""

from datetime import date, timedelta
from decimal import Decimal

from .goods import ABROAD
from .rule import catalogue
from .seed import between

_USUAL_RATES = {"USD": "1.0850", "JPY": "162.40", "GBP": "0.85500", "CHF": "0.9520", "SEK": "11.3200"}
_EUROS_FOR_A_POUND = Decimal("1.1")
_HEAVY = ("kettle", "lamp", "pan", "grinder")


def offers(day: date) -> list[dict[str, object]]:
    """It lists two in three of the goods, at prices of its own that no rate moves."""
    return [
        {
            "sku": product.sku,
            "name": product.title,
            "price": round(product.price * _EUROS_FOR_A_POUND) - Decimal("0.05"),
            "shipping": Decimal("6.90" if product.shape in _HEAVY else "3.90"),
            "in_stock": product.in_stock,
        }
        for product in catalogue(day, ABROAD.id)
        if int(product.sku[-4:]) % 3
    ]


def rates_file(day: date) -> str:
    """At night it holds the rates of the last working day."""
    set_on = day - timedelta(days={0: 3, 6: 2}.get(day.weekday(), 1))
    cubes = ""
    for code, usual in _USUAL_RATES.items():
        rate = Decimal(usual) * between(995, 1005, "rate", code, set_on.toordinal()) / 1000
        cubes += f"<Cube currency='{code}' rate='{rate.quantize(Decimal(usual))}'/>\n"
    return f"""<?xml version="1.0" encoding="UTF-8"?>
<gesmes:Envelope xmlns:gesmes="http://www.gesmes.org/xml/2002-08-01"
 xmlns="http://www.ecb.int/vocabulary/2002-08-01/eurofxref">
<gesmes:subject>Made-up rates</gesmes:subject>
<Cube><Cube time='{set_on}'>
{cubes}</Cube></Cube>
</gesmes:Envelope>
"""

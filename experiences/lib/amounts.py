"""Money and shares in words, never rounded to nothing or to everything."""

import math


def dollars(amount: float) -> str:
    if amount >= 0.1 or amount <= 0:
        return f"${amount:,.2f}"
    # At least two digits that are not leading zeros.
    places = max(4, 1 - math.floor(math.log10(amount)))
    whole, fraction = f"{amount:.{places}f}".split(".")
    return f"${whole}.{fraction.rstrip('0'):0<2}"


def percent(share: float) -> str:
    """Only all is 100%, and only none is 0%."""
    rounded = f"{share:.0%}"
    if rounded in ("0%", "100%") and 1e-9 < share < 1 - 1e-9:
        return f"{min(max(share, 0.001), 0.999):.1%}"
    return rounded

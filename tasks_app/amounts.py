"""Quantities, such as half a tablet or 5 km. They are decimals, so that sums come out exact."""

from decimal import Decimal, InvalidOperation

from django.utils.translation import gettext as _

from amaya_site.errors import InvalidInput

Number = Decimal | float | str

LARGEST = 1_000_000
_SMALLEST = Decimal("0.001")


def checked_amount(number: Number, *, name: str, may_be_zero: bool = False) -> Decimal:
    """`name` is what the error calls it."""
    least = 0 if may_be_zero else _SMALLEST
    try:
        if least <= (amount := Decimal(str(number))) <= LARGEST:
            return abs(amount).quantize(_SMALLEST)
    except InvalidOperation:
        pass
    text = _("%(name)s must be a number from %(least)s to %(most)s. Nothing was changed.")
    raise InvalidInput(text % {"name": name, "least": least, "most": f"{LARGEST:,}"})


def amount_text(amount: Decimal, unit: str = "") -> str:
    return f"{amount.normalize():f} {unit}".strip()


def plain_number(amount: Decimal) -> int | float:
    """For JSON."""
    return int(amount) if amount == int(amount) else float(amount)

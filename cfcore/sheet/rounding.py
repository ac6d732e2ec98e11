"""Numbers and answers as a page prints them."""

import math
from collections.abc import Sequence
from functools import lru_cache

DECIMALS = 2


def rounded(value: float, decimals: int = DECIMALS) -> float:
    """Round as on paper: halves go away from zero, even where the float fell just short of one."""
    unit: int = 10**decimals
    return math.copysign(math.floor(abs(value) * unit + 0.5 + 1e-7), value) / unit + 0.0


def fixed(value: float, decimals: int = DECIMALS) -> str:
    """0.40, −1.00: always that many decimals, and a real minus sign."""
    return f"{rounded(value, decimals):.{decimals}f}".replace("-", "−")


@lru_cache(maxsize=1024)  # every leaf of every formula is printed, and most are ratings
def short(value: float, decimals: int = 6) -> str:
    """5, 3.5: no more decimals than the number has."""
    return fixed(value, decimals).rstrip("0").rstrip(".")


def written(answer: float | str | Sequence[str], decimals: int = DECIMALS) -> str:
    """Any cell's value: a number, a name, or the names that were chosen."""
    if isinstance(answer, str):
        return answer
    return ", ".join(answer) or "none" if isinstance(answer, Sequence) else fixed(answer, decimals)

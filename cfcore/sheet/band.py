"""A number worked by hand: its exact value, and every value that honest rounding can reach."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from math import ceil, floor, inf, sqrt

from cfcore.recommender.arithmetic import EPSILON

HALF_A_HUNDREDTH = 0.005
ANYTHING = 1e6
_NOISE = 1e-7


class Band:
    """Interval arithmetic in which each product, quotient and root may be rounded to two decimals or more."""

    __slots__ = ("high", "low", "value")

    def __init__(self, value: float, low: float, high: float) -> None:
        self.value, self.low, self.high = value, low, high

    @staticmethod
    def around(value: float, margin: float = 0.0) -> Band:
        return Band(value, value - margin, value + margin)

    def __repr__(self) -> str:
        return f"Band({self.value:.4f}, {self.low:.4f}, {self.high:.4f})"

    def __float__(self) -> float:
        return float(self.value)

    @property
    def width(self) -> float:
        return self.high - self.low

    def holds(self, number: float, margin: float = 0.0) -> bool:
        """Both edges count, whichever way the floats fell."""
        return self.low - margin - EPSILON <= number <= self.high + margin + EPSILON

    def meets(self, other: Band, margin: float = 0.0) -> bool:
        return self.low - margin - EPSILON <= other.high and other.low <= self.high + margin + EPSILON

    def widened(self, margin: float) -> Band:
        return Band(self.value, self.low - margin, self.high + margin)

    def joined(self, other: Band) -> Band:
        return Band(self.value, min(self.low, other.low), max(self.high, other.high))

    def maybe_rounded(self) -> Band:
        return _maybe_rounded(self.value, self.low, self.high)

    def __add__(self, other: Band | float) -> Band:
        if isinstance(other, Band):
            return Band(self.value + other.value, self.low + other.low, self.high + other.high)
        return Band(self.value + other, self.low + other, self.high + other)

    __radd__ = __add__

    @staticmethod
    def added(terms: Sequence[Band | float]) -> Band:
        value = low = high = 0.0
        for term in map(as_band, terms):
            value, low, high = value + term.value, low + term.low, high + term.high
        return Band(value, low, high)

    def __neg__(self) -> Band:
        return Band(-self.value, -self.high, -self.low)

    def __sub__(self, other: Band | float) -> Band:
        if isinstance(other, Band):
            return Band(self.value - other.value, self.low - other.high, self.high - other.low)
        return self + -other

    def __rsub__(self, other: float) -> Band:
        return -self + other

    def __abs__(self) -> Band:
        if self.low >= 0:
            return self
        return Band(abs(self.value), max(0.0, -self.high), max(-self.low, self.high))

    def __mul__(self, other: Band | float) -> Band:
        other = as_band(other)
        low, high = self.low * other.low, self.high * other.high
        if self.low < 0 or other.low < 0:
            low, _, _, high = sorted((low, self.low * other.high, self.high * other.low, high))
        return _maybe_rounded(self.value * other.value, low, high)

    __rmul__ = __mul__

    def __pow__(self, power: int) -> Band:
        return _raised(self.value, self.low, self.high, power)

    def __truediv__(self, other: Band | float) -> Band:
        top, bottom = self.maybe_rounded(), as_band(other).maybe_rounded()
        if abs(bottom.value) <= EPSILON:
            # The convention gives 0, but a student whose rounding left something to divide by gets anything.
            return Band.around(0.0, ANYTHING if bottom.width > EPSILON else 0.0)
        if bottom.holds(0):
            return Band(top.value / bottom.value, -ANYTHING, ANYTHING)
        corners = top.low / bottom.low, top.low / bottom.high, top.high / bottom.low, top.high / bottom.high
        return _maybe_rounded(top.value / bottom.value, min(corners), max(corners))

    def __rtruediv__(self, other: float) -> Band:
        return Band.around(other) / self

    def sqrt(self) -> Band:
        square = self.maybe_rounded().clip(0, inf)
        return _maybe_rounded(sqrt(square.value), sqrt(square.low), sqrt(square.high))

    def clip(self, low: float, high: float) -> Band:
        if low <= self.low <= self.value <= self.high <= high:
            return self
        return Band(*(min(max(x, low), high) for x in (self.value, self.low, self.high)))

    def at_least(self, threshold: float, then: float, otherwise: float) -> Band:
        return as_band(then if self.value >= threshold else otherwise)

    def if_zero(self, then: Band, otherwise: Band) -> Band:
        """Either, where rounding decides whether this is 0."""
        if not self.holds(0):
            return otherwise
        if abs(self).high <= EPSILON:
            return then
        return then.joined(otherwise) if abs(self.value) <= EPSILON else otherwise.joined(then)


def as_band(number: Band | float) -> Band:
    return number if isinstance(number, Band) else Band(number, number, number)


@lru_cache(maxsize=4096)  # a value is squared again for every row that its own is compared with
def _raised(value: float, low: float, high: float, power: int) -> Band:
    size = abs(Band(value, low, high))
    return _maybe_rounded(size.value**power, size.low**power, size.high**power)


def _maybe_rounded(value: float, low: float, high: float) -> Band:
    if low == high and low % 0.25 == 0:
        return Band(value, low, high)
    # A half may go either way. Three decimals or more stay between the neighbouring thousandths.
    low_two, low_three = ceil(low * 100 - 0.5 - _NOISE) / 100, floor(low * 1000 + _NOISE) / 1000
    high_two, high_three = floor(high * 100 + 0.5 + _NOISE) / 100, ceil(high * 1000 - _NOISE) / 1000
    # Every step of every band comes through here, and min and max cost more than the arithmetic.
    return Band(
        value,
        low_two if low_two < low_three else low_three,
        high_two if high_two > high_three else high_three,
    )


def narrowed_mean(mean: Band, terms: Sequence[tuple[Band, Band]], damping: float) -> Band:
    """Tighten Σ d·r / Σ|d|, given the (d, r) pairs.

    Plain interval arithmetic lets each d be high above the line and low below it, which would accept
    ±0.15 on a prediction. Measured from the exact mean, each d appears once.
    """
    centre = mean.value
    low = high = -damping * centre
    least_weight = damping
    for d, r in terms:
        ends = (d.low, d.high, 0.0) if d.holds(0) else (d.low, d.high)
        pulls = [weight * value - abs(weight) * centre for weight in ends for value in (r.low, r.high)]
        low, high, least_weight = low + min(pulls), high + max(pulls), least_weight + abs(d).low
    least_weight -= HALF_A_HUNDREDTH
    if least_weight <= EPSILON:
        reach = max((abs(r).high for _, r in terms), default=0.0)
        return mean.clip(-reach, reach).maybe_rounded()
    # Each product may be rounded, and so may the denominator.
    slack = HALF_A_HUNDREDTH * (len(terms) + abs(centre))
    return _maybe_rounded(
        centre,
        max(mean.low, centre + (low - slack) / least_weight),
        min(mean.high, centre + (high + slack) / least_weight),
    )

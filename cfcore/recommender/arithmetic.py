"""The operations that Python has no operator for, on any kind of number.

Floats and NumPy arrays are handled here. Other kinds bring a method of the same name.
"""

import math
from functools import reduce
from operator import add
from typing import Any

import numpy as np

EPSILON = 1e-9
"""Smaller than this is zero: a constant row, once centred, is rarely exactly 0."""

_PLAIN = (float, int)
_BLOCK = (np.ndarray, np.generic)


def added(terms: list[Any]) -> Any:
    """A kind may bring a quicker way than one + after another."""
    if not terms:
        return 0.0
    return terms[0].added(terms) if hasattr(terms[0], "added") else reduce(add, terms)


def sqrt(x: Any) -> Any:
    if isinstance(x, _PLAIN):
        return math.sqrt(max(x, 0))
    return np.sqrt(x) if isinstance(x, _BLOCK) else x.sqrt()


def ratio(top: Any, bottom: Any) -> Any:
    """top / bottom, and 0 where the bottom is 0."""
    if isinstance(bottom, _PLAIN):
        if abs(bottom) > EPSILON:
            return top / bottom
        if isinstance(top, _PLAIN):
            return 0.0
    if isinstance(top, _BLOCK) or isinstance(bottom, _BLOCK):
        return top / np.where(abs(bottom) > EPSILON, bottom, np.inf) + 0.0  # which turns −0 into 0
    return top / bottom


def clip(x: Any, low: float, high: float) -> Any:
    return min(max(x, low), high) if isinstance(x, _PLAIN) else x.clip(low, high)


def at_least(x: Any, threshold: float, then: float, otherwise: float) -> Any:
    """`then` where x reaches the threshold, and `otherwise` below it."""
    if isinstance(x, _PLAIN):
        return then if x >= threshold else otherwise
    if isinstance(x, _BLOCK):
        return np.where(np.greater_equal(x, threshold), then, otherwise)
    return x.at_least(threshold, then, otherwise)


def if_zero(x: Any, then: Any, otherwise: Any) -> Any:
    """`then` where x is 0, and `otherwise` elsewhere."""
    if isinstance(x, _PLAIN):
        return then if abs(x) <= EPSILON else otherwise
    if isinstance(x, _BLOCK):
        return np.where(np.abs(x) <= EPSILON, then, otherwise)
    return x.if_zero(then, otherwise)

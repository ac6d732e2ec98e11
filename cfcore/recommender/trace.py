"""One prediction, taken apart into the amounts that add up to it."""

from collections.abc import Sequence
from dataclasses import dataclass

from cfcore.recommender import formulas
from cfcore.recommender.method import Method

Part = tuple[str, float]
"""A label and an amount."""

_VISIBLE = 1e-4


@dataclass(frozen=True)
class Trace:
    parts: tuple[Part, ...]
    prediction: float

    @staticmethod
    def of(
        method: Method,
        centre: Sequence[Part],
        neighbours: Sequence[tuple[str, float, float]],
        prediction: float,
    ) -> "Trace":
        """From the centre's parts (the mean and biases, say) and each neighbour's name, weight and value."""
        total_weight = sum(abs(weight) for _, weight, _ in neighbours)
        normalised = method.combine != "sum" and method.weights != "learned"
        pushes = [
            (
                name,
                formulas.weighted_mean(weight * value, total_weight, method.damping)
                if normalised
                else weight * value,
            )
            for name, weight, value in neighbours
        ]
        parts = [*centre, *pushes]
        clipped = prediction - sum(amount for _, amount in parts)
        return Trace(
            tuple(parts + [("Clipped to the scale", clipped)] * (abs(clipped) > _VISIBLE)), prediction
        )

"""Why no problem was found, and what to relax."""

from collections import Counter

from cfcore.labs.options import Recipe

_REASONS = {
    "sparse": ("too few ratings are shared", "raise density"),
    "tie": ("the neighbours or scores keep tying", "lower {rows} or neighbours, or raise {columns}"),
    "flat": ("the ratings vary too little", "widen scale or raise {columns}"),
    "signs": (
        "no prediction on the scale mixes similar and opposite neighbours",
        "lower {rows} or widen scale",
    ),
    "unseen": ("a classic mistake changes no answer", "lower density or widen scale"),
    "mistakes": ("mistakes land too near the right answer or each other", "widen scale or raise {columns}"),
    "rounding": ("rounding sways the answers too far", "lower neighbours or raise {columns}"),
    "cells": ("too few cells are sound enough to ask", "lower density or raise {columns}"),
    "repeat": ("the different matrices have run out", "lower count, widen scale or raise {columns}"),
}


def refusal(recipe: Recipe, setbacks: Counter[str], found: int) -> str:
    method = recipe.method
    reason, advice = _REASONS[max(setbacks, key=setbacks.__getitem__, default="sparse")]
    remedies = [advice.format(rows=method.between, columns="users" if method.between == "items" else "items")]
    if method.shrink > recipe.shape[1]:
        reason, remedies = (
            "shrinking leaves the similarities too small to mark to two decimals",
            ["lower shrink"],
        )
    elif len(recipe.kinds) > recipe.asked_range.smallest:
        remedies.append("lower asked")
    if recipe.difficulty == "easy":
        remedies.append("set difficulty to medium")
    what = f"Only {found:,} different fair problems were" if found > 1 else "No fair problem was"
    return f"{what} found with these options: {reason}. To relax them, {', or '.join(remedies)}."

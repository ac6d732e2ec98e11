"""Simulated students, for the demo. What they type goes through the real grader."""

from collections.abc import Iterator
from itertools import groupby
from random import Random
from typing import Any

from cfcore.grading.key import key_of
from cfcore.sheet.cell import Cell
from cfcore.sheet.problem import Problem
from cfcore.sheet.rounding import written

MOST_TRIES = 3


def checks(problem: Problem, skill: float, random: Random) -> Iterator[dict[str, str]]:
    """What one student sends, a step at a time. `skill` is their chance of getting a box right."""
    exact = key_of(problem).exact
    for _, step in groupby(problem.asked, lambda cell: problem.family.topic_of[cell.kind]):
        open_cells = list(step)
        for _ in range(MOST_TRIES):
            missed = [cell for cell in open_cells if random.random() > skill]
            values = {
                cell: _slip(problem, cell, random) if cell in missed else exact[cell] for cell in open_cells
            }
            yield {cell.name: written(value).replace("−", "-") for cell, value in values.items()}
            if not (open_cells := missed):
                break


def _slip(problem: Problem, cell: Cell, random: Random) -> Any:
    """Mostly a classic mistake, the likeliest most often, and sometimes plain arithmetic."""
    key = key_of(problem)
    mistaken = [value for _, value in key.mistaken(cell)]
    if mistaken and (cell.kind.choice or random.random() < 0.8):
        return random.choices(mistaken, [0.45**rank for rank in range(len(mistaken))])[0]
    if choice := cell.kind.choice:
        return (random.choice(choice.among(problem, *cell.names)),)
    return key.exact[cell] + random.choice((-1, 1)) * random.uniform(0.02, 0.12)

"""The nearest matrix that earns a certificate."""

from dataclasses import replace
from itertools import islice
from random import Random

from cfcore.labs.certificate import Examiner
from cfcore.labs.drawing import steps_of
from cfcore.labs.problem import Problem


def nearest_certified(problem: Problem) -> Problem | None:
    """The same names, size and method with as few ratings changed as a bounded search can find."""
    random, steps = Random(0), steps_of(problem.scale)
    for changes in range(6):
        for _ in islice(range(300), 300 if changes else 1):
            ratings = [list(row) for row in problem.ratings]
            for _ in range(changes):
                random.choice(ratings)[random.randrange(len(problem.users))] = random.choice(steps)
            changed = replace(problem, ratings=tuple(map(tuple, ratings)))
            if not any(Examiner(changed).weaknesses()):
                return changed
    return None

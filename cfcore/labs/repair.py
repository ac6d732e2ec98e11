"""The nearest matrix that earns a certificate."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import cycle, islice

import numpy as np

from cfcore.labs.certificate import failures
from cfcore.labs.generating.blocks import Block, BlockExaminer, count_failures, filled, places
from cfcore.labs.generating.conditions import is_lecture, of_blanks
from cfcore.labs.generating.drawing import steps_of
from cfcore.labs.generating.steadiness import likely_widths
from cfcore.labs.problem import Pair, Problem

WORK_ALLOWED = 110_000
"""Counted in ratings and cells handled, not in seconds, so that a slow machine gives the same matrix."""
_BROOD = 512
_PARENTS = 16
_GENERATIONS = 14
_EXAMINED_ALONE = 3
_SINGLE_CHANGES = 160


def nearest_certified(problem: Problem) -> Problem | None:
    """The same names, size, method and questions, with as few ratings changed as a bounded search finds.

    Filling a blank or blanking a rating counts as a change.
    """
    if next(failures(problem), None) is None:
        return problem
    return Repair(problem).nearest()


def changes(before: Problem, after: Problem) -> int:
    rows = zip(before.ratings, after.ratings, strict=True)
    return sum(old != new for pair in rows for old, new in zip(*pair, strict=True))


class Repair:
    def __init__(self, problem: Problem) -> None:
        self.problem, self.cells = problem, list(problem.asked)
        self.random = np.random.default_rng(0)
        given = {rating for row in problem.ratings for rating in row if rating is not None}
        self.steps = np.array(sorted({*steps_of(problem.scale), *given}))
        self.cost = len(problem.items) * len(problem.users) * 3 // 4 + 10 * len(self.cells)
        self.work = 0
        self.best: Problem | None = None
        self.distance = len(problem.items) * len(problem.users) + 1
        self.tried: set[Problem] = set()

    @property
    def is_over(self) -> bool:
        return self.distance == 1 or self.work > WORK_ALLOWED

    def nearest(self) -> Problem | None:
        # Most faults lie in the numbers, but some only another pattern of blanks can mend.
        for toggles in cycle((0, 0, 1, 0, 1, 2)):
            if self.is_over:
                break
            if (outline := self._outline(toggles)) and changes(self.problem, outline) < self.distance:
                self._search(outline)
            self.work += self.cost
        return self.best

    # Blanks

    def _outline(self, toggles: int) -> Problem | None:
        """Fill or blank that many places at random, then fill more until enough ratings are shared."""
        problem = self.problem
        fixed = {*problem.held_out, *(cell[1:] for cell in self.cells if cell[0] in ("predict", "residual"))}
        free = [(user, item) for item in problem.items for user in problem.users if (user, item) not in fixed]
        outline = problem
        for at in self.random.permutation(len(free))[:toggles]:
            outline = self._toggled(outline, free[at])
        if not any(outline.rated.values()):
            return None
        while (faults := self._sparseness(outline)) and not self.is_over:
            blanks = [
                free[at] for at in self.random.permutation(len(free)) if outline.rating(*free[at]) is None
            ]
            if not blanks:
                return None
            outline = min((self._toggled(outline, pair) for pair in blanks[:24]), key=self._sparseness)
        return None if faults else outline

    def _toggled(self, outline: Problem, pair: Pair) -> Problem:
        rows, (user, item) = [list(row) for row in outline.ratings], pair
        rating = float(self.steps[len(self.steps) // 2]) if outline.rating(user, item) is None else None
        rows[outline.position[item]][outline.position[user]] = rating
        return replace(outline, ratings=tuple(map(tuple, rows)))

    def _sparseness(self, outline: Problem) -> int:
        """Roughly how many more ratings are needed."""
        self.work += self.cost // 10 + 1
        empty = sum(not outline.rated[name] for name in outline.rows)
        strangers = sum(cell[0] == "sim" and not outline.overlap(cell[1], cell[2]) for cell in self.cells)
        return len(list(of_blanks(outline, self.cells))) + empty + strangers

    # Numbers

    def _search(self, outline: Problem) -> None:
        """Climb towards fewer faults, and once there are none, towards fewer changes."""
        where = places(outline)
        start = np.array([[outline.ratings[i][u]] for i, u in where], dtype=float)
        original = np.array([[self.problem.ratings[i][u]] for i, u in where], dtype=float)
        blanked = changes(self.problem, outline) - np.isnan(original).sum()
        parents = start
        for generation in range(_GENERATIONS):
            if self.is_over:
                return
            block = self._single_changes(start) if generation == 0 else self._children(parents, start)
            block[:, 0] = parents[:, 0]
            distances = blanked + (block != original).sum(axis=0)
            faults, widths = self._faults(outline, block, cautious=generation > 1 and is_lecture(outline))
            # Past the nearest matrix so far, a change is as bad as a fault.
            scores = faults + 0.2 * distances + np.maximum(0, distances - self.distance + 1) + widths
            order = np.argsort(scores.round(6), kind="stable")
            # One change may mend a ranking, which the block cannot see, so try those regardless.
            lone = generation == 0 and outline is self.problem
            hopeful = order[((faults[order] == 0) | lone) & (distances[order] < self.distance)]
            self._examine(outline, block[:, hopeful], _SINGLE_CHANGES if lone else _EXAMINED_ALONE)
            parents = block[:, order[:_PARENTS]]

    def _single_changes(self, start: Block) -> Block:
        """All of them, or as many as a block holds."""
        count = len(start) * len(self.steps)
        lanes = np.r_[0, np.sort(self.random.permutation(count)[: 2 * _BROOD])]
        block = np.repeat(start, len(lanes), axis=1)
        block[lanes // len(self.steps), np.arange(len(lanes))] = self.steps[lanes % len(self.steps)]
        return block

    def _children(self, parents: Block, start: Block) -> Block:
        block, lanes = parents[:, self.random.integers(parents.shape[1], size=_BROOD)], np.arange(_BROOD)
        block = np.where(self.random.random(block.shape) < 0.12, start, block)
        for changing in (lanes, lanes[::2]):
            block[self.random.integers(len(block), size=len(changing)), changing] = self.random.choice(
                self.steps, len(changing)
            )
        return block

    def _faults(self, outline: Problem, block: Block, cautious: bool) -> tuple[Block, Block]:
        """Supposing that the neighbours and the recommendation are the first matrix's."""
        self.work += 3 * self.cost
        examiner = BlockExaminer(outline, block, {}, cautious)
        faults = count_failures(examiner.checks(self.cells), block).astype(float)
        steadied = [cell for cell in self.cells if cell[0] == "predict" and is_lecture(outline)]
        widths = np.zeros(block.shape[1])
        for width in likely_widths(examiner.sheet, steadied) if steadied else ():
            widths += 40 * np.maximum(width - 0.04, 0)
        return faults, widths

    def _examine(self, outline: Problem, block: Block, most: int) -> None:
        for candidate in islice(self._untried(outline, block), most):
            if self.is_over:
                return
            self.work += self.cost
            distance = changes(self.problem, candidate)
            if distance < self.distance and next(failures(candidate), None) is None:
                self.best, self.distance = candidate, distance

    def _untried(self, outline: Problem, block: Block) -> Iterator[Problem]:
        for ratings in block.T:
            if (candidate := filled(outline, ratings.tolist())) not in self.tried:
                self.tried.add(candidate)
                yield candidate

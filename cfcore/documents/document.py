"""A document, and drawing one student's copy of it."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from math import fsum, inf

from cfcore.background import Lane
from cfcore.documents.drawing import SAMPLE, drawn_together
from cfcore.documents.one_box import ONE_BOX
from cfcore.documents.parts import Part
from cfcore.documents.problem_part import ProblemPart
from cfcore.errors import InputError
from cfcore.sheet.problem import Problem
from cfcore.sheet.rounding import rounded

Copy = Mapping[str, Problem]
"""One student's problems, by part."""

# Apart, so that no student waits for an author's draft.
_FOR_STUDENTS, _FOR_AUTHORS = Lane(niceness=0, most_waiting=inf), Lane()
_A_MOMENT = 0.2  # seconds of a processor


@dataclass(frozen=True, eq=False)
class Document:
    title: str
    parts: tuple[Part, ...]
    ending: str = ""
    """The Markdown after the last part."""
    text: str = ""
    """What it was read from."""

    @cached_property
    def points(self) -> float:
        return rounded(fsum(part.points for part in self.parts))

    def part(self, key: str) -> Part:
        if not (found := next((part for part in self.parts if part.key == key), None)):
            raise InputError("This document has no such part.")
        return found

    @property
    def source(self) -> list[object]:
        return [part.source for part in self.parts]

    @property
    def fixed(self) -> dict[str, Problem]:
        """The problems that everyone has, by part."""
        found = {part.key: part.fixed if isinstance(part, ProblemPart) else ONE_BOX for part in self.parts}
        return {key: problem for key, problem in found.items() if problem}

    @property
    def has_problems(self) -> bool:
        return any(isinstance(part, ProblemPart) for part in self.parts)

    @property
    def drawn_parts(self) -> list[ProblemPart]:
        return [part for part in self.parts if isinstance(part, ProblemPart) and not part.fixed]

    def carried_into(
        self, part: Part, copy: Copy, answers: Mapping[str, Mapping[str, str]]
    ) -> dict[str, str]:
        """Of these answers, given by part: those to earlier parts with this part's givens and method."""
        problem, carried = copy[part.key], dict[str, str]()
        for earlier in self.parts[: int(part.key) - 1] if isinstance(part, ProblemPart) else ():
            other = copy[earlier.key]
            if other.method == problem.method and other.given_fields() == problem.given_fields():
                carried |= {name: text for name, text in answers.get(earlier.key, {}).items() if text.strip()}
        return {name: text for name, text in carried.items() if name not in problem.ask}

    def draw(self, seed: str | None = None, lane: Lane = _FOR_STUDENTS) -> dict[str, Problem]:
        """The problems that are drawn for each student. With no seed, nothing can draw them again."""
        parts = self.drawn_parts
        return lane.run(partial(_draw, parts, seed)) if parts else {}

    def draw_some(self, most: int, lane: Lane) -> list[dict[str, Problem]]:
        """The same for several students: as many as can be drawn in a moment, and at least one."""
        parts = self.drawn_parts
        return lane.run(partial(_draw_some, parts, most)) if parts else [{}] * most

    def sample(self) -> Copy:
        """The author's copy. If this can be drawn, so can every student's."""
        return self.copy(SAMPLE, _FOR_AUTHORS)

    def copy(self, seed: str | None = None, lane: Lane = _FOR_STUDENTS) -> Copy:
        problems = self.fixed | self.draw(seed, lane)
        return {part.key: problems[part.key] for part in self.parts}


def _draw_some(parts: list[ProblemPart], most: int) -> list[dict[str, Problem]]:
    until, copies = time.process_time() + _A_MOMENT, list[dict[str, Problem]]()
    while len(copies) < most and time.process_time() < until:
        copies.append(_draw(parts, None))
    return copies


def _draw(parts: list[ProblemPart], seed: str | None) -> dict[str, Problem]:
    drawn: dict[str, Problem] = {}
    for first in dict.fromkeys(part.drawn_with for part in parts):
        drawn |= drawn_together([part for part in parts if part.drawn_with == first], seed)
    return drawn

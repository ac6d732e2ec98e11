"""Whole classes of students for one problem dict: the honest, the mistaken and those who slip."""

from dataclasses import dataclass

from tests.students.habits import Habit
from tests.students.mistakes import MISTAKES
from tests.students.paper import Paper
from tests.students.student import Student

CLEARLY_WRONG = 0.05
# Nobody could tell two mistakes apart from answers this close.
ALIKE = 0.03


@dataclass(frozen=True)
class Mistaken:
    cell: str
    typed: str
    id: str
    fair_names: frozenset
    """The ids of every mistake that gives much the same answer, its own among them."""


def distance(one, other):
    if isinstance(one, list):
        return float(set(one) != set(other))
    return float(one != other) if isinstance(one, str) else abs(one - other)


def mistaken_answers(problem, habit=None, by=CLEARLY_WRONG):
    """For each asked cell, the answer of each mistake that changes it by more than `by`."""
    paper = Paper(problem)
    exact, student = Student(paper), Student(paper, habit or Habit("end"))
    for cell in paper.ask:
        key = paper.parse(cell)
        made = [(m, value) for m in MISTAKES if (value := m.made_by(exact, *key)) is not None]
        for mistake, value in made:
            answer = mistake.made_by(student, *key)
            if answer is not None and distance(value, exact.work(cell)) > by:
                alike = frozenset(m.id for m, other in made if distance(value, other) <= ALIKE)
                yield Mistaken(cell, student.write(answer), mistake.id, alike)


def slips(problem, cell):
    """Wrong but believable values for a cell."""
    student = Student(problem)
    kind, right = student.paper.parse(cell)[0], student.work(cell)
    if kind == "recommend":
        return [item for item in student.candidates() if item != right][:1]
    if kind == "neighbours":
        standing = student.under(neighbours=None, rank="signed").work(cell)
        return [[*right[:-1], other] for other in standing if other not in right][:2]
    values = [round(right + change, 2) for change in (-0.31, -0.12, 0.12, 0.31)]
    if kind == "sim":
        lowest = 0 if student.method["values"] == "raw" else -1
        return [value for value in values if lowest < value < 1 and value]
    return [value for value in values if value > 0 or (value and kind in ("bias", "residual"))]

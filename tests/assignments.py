"""Assignments, and students' answers to them, made quickly."""

from datetime import timedelta

import cfcore
from cfcore.course.assignments import assignments
from cfcore.course.assignments.assignment import Assignment
from cfcore.course.database.connections import now
from cfcore.course.work import work_store
from tests.people import make_person

DAY = timedelta(days=1)


def make_assignment(problem="item-cosine", actor=None, **settings):
    """Open now. `problem` is a lab's name for its example, a Problem, or None for one each."""
    usual = {"title": "Week 1", "opens_at": now() - 7 * DAY, "due_at": now() + DAY, "points": 7}
    problem = cfcore.example(problem) if isinstance(problem, str) else problem
    return assignments.create(actor or make_person("instructor"), Assignment(**usual | settings), problem)


def opened(person, assignment):
    return work_store.load(person, assignments.open_work(person, assignment.id))


def right_answers(problem):
    return {
        name: ", ".join(value) if isinstance(value, list | tuple) else str(value)
        for name, value in cfcore.solve(problem).items()
    }


def answer(person, assignment, answers=None):
    """Check these answers; by default, all the right ones."""
    mine = opened(person, assignment)
    return work_store.check(person, mine.id, mine.problem.code, answers or right_answers(mine.problem))

"""The next problem that a student gets for practice."""

from functools import cache

from cfcore.course.accounts.people import Person
from cfcore.course.work import fresh_problems, practice
from cfcore.course.work.progress import progress
from cfcore.course.work.work import Work
from cfcore.labs.examples import LABS, example
from cfcore.labs.options import asked_range
from cfcore.sheet.problem import Problem

_asked_range = cache(asked_range)


def expect(lab: str) -> None:
    """Have some ready, since whoever has this lab open may soon ask."""
    _, usual, _ = _asked_range(lab)
    fresh_problems.expect(lab, usual)


def new_problem(person: Person, lab: str) -> Problem:
    """Fewer cells are given as mastery grows."""
    _, usual, most = _asked_range(lab)
    asked = round(usual + (most - usual) * progress(person).mastery_of(lab) ** 2)
    return fresh_problems.new_to(person, lab, asked)


def open_another(person: Person, current: Work, wants_example: bool) -> tuple[int, str]:
    """A new problem on the same page, or else its lab's example: the work's id and the problem's digest."""
    page, method = current.page, practice.origin_of(current).method
    if page not in LABS:
        problem = fresh_problems.new_to(person, method)
    else:
        problem = example(page) if wants_example else new_problem(person, page)
    return practice.open_problem(person, page, problem), problem.digest

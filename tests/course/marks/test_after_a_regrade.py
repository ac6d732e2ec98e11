"""What else follows a regrade or a replaced problem, and that a regrade's short cuts change no verdict."""

from dataclasses import replace
from random import Random

import pytest

import cfcore
from cfcore.course.demo import simulated_students
from cfcore.course.marks import extensions, regrades
from cfcore.course.work import live_view
from cfcore.course.work.progress import progress
from cfcore.grading.marking import grade
from cfcore.labs.examples import LABS
from tests.assignments import answer, make_assignment
from tests.course.reteaching.test_reteaching import OVERLAP_NORMS
from tests.people import make_person


def similarities(student):
    return next(skill for skill in progress(student).skills if skill.name == "Similarities")


def test_an_answer_that_a_regrade_accepts_is_no_longer_held_against_the_student(database):
    assignment, instructor, student = make_assignment(), make_person("instructor"), make_person()
    assert answer(student, assignment, {"sim(M1,M3)": OVERLAP_NORMS}).box("sim(M1,M3)").mistake
    assert similarities(student).mastery == 0
    regrades.apply(instructor, regrades.preview(instructor, replace(assignment, tolerance=0.3)))
    assert similarities(student).mastery == 1
    assert live_view.class_progress(instructor, assignment.id).mistakes == ()


def test_a_replaced_problem_brings_new_first_tries(database):
    assignment, student = make_assignment(None), make_person()
    before = answer(student, assignment).problem
    tries = sum(skill.first_tries for skill in progress(student).skills)
    extensions.replace_problem(make_person("ta"), assignment.id, student.id)
    after = answer(student, assignment).problem
    assert tries == len(before.ask)
    assert sum(skill.first_tries for skill in progress(student).skills) == tries + len(after.ask)


@pytest.mark.parametrize("lab", LABS)
def test_a_status_is_the_same_with_or_without_its_explanation(lab):
    problem, random, answers = cfcore.example(lab), Random(3), {}
    for check in (each for _ in range(3) for each in simulated_students.checks(problem, 0.4, random)):
        answers |= check
        full, bare = (grade(problem, answers, explain=explain) for explain in (True, False))
        assert [(v.status, v.plausible) for v in full.values()] == [
            (v.status, v.plausible) for v in bare.values()
        ]

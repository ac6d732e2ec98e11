"""Marks change only by a confirmed plan, and fall only as it showed."""

from dataclasses import replace
from random import Random

import pytest

import cfcore
from cfcore.course.assignments import assignments
from cfcore.course.database.connections import now
from cfcore.course.demo import simulated_students
from cfcore.course.marks import extensions, gradebook, regrade_requests, regrades
from cfcore.course.work import history, work_store
from cfcore.documents import problem_part
from cfcore.errors import InputError, NotAllowed
from cfcore.grading.verdict import Verdict
from cfcore.labs.examples import LABS
from tests.assignments import DAY, answer, make_assignment, opened
from tests.people import make_person

SIM, OTHER = "sim(M1,M3)", "sim(M1,M5)"
NEAR = "0.85"  # right only under a wide tolerance


@pytest.fixture
def instructor(database):
    return make_person("instructor")


def marks(assignment):
    return [standing.points for standing in gradebook.standings(assignment.id)]


def test_a_wider_tolerance_shows_who_changes_before_anything_does(instructor):
    assignment = make_assignment()
    near, right, _ = (make_person(name=name) for name in "ABC")
    answer(near, assignment, {SIM: NEAR})
    answer(right, assignment, {SIM: "0.81"})
    plan = regrades.preview(instructor, replace(assignment, tolerance=0.05))
    assert [(change.student, change.before, change.after) for change in plan.changes] == [(near, 0, 1)]
    assert (marks(assignment), assignments.get(assignment.id)) == ([0, 1, None], assignment)
    with pytest.raises(NotAllowed):
        regrades.apply(make_person("ta"), plan)
    regrades.apply(instructor, plan)
    assert marks(assignment) == [1, 1, None]
    (attempt,) = history.of_student(near, assignment.id, near)
    assert (attempt.typed, attempt.status, attempt.regraded) == (NEAR, "wrong", "correct")
    assert opened(near, assignment).box(SIM).status == "correct"
    with pytest.raises(InputError, match="meanwhile"):
        regrades.apply(instructor, plan)


@pytest.mark.parametrize(("lower", "expected"), [(False, [1, 2, 1]), (True, [0, 2, 1])])
def test_nobody_drops_unless_the_preview_showed_just_that(instructor, lower, expected):
    assignment = make_assignment(tolerance=0.05)
    shown, busy, newcomer = (make_person(name=name) for name in "ABC")
    for student in (shown, busy):
        answer(student, assignment, {SIM: NEAR})
    plan = regrades.preview(instructor, replace(assignment, tolerance=0.01))
    assert [change.student for change in plan.drops] == [shown, busy]
    answer(busy, assignment, {OTHER: str(cfcore.solve(cfcore.example("item-cosine"))[OTHER])})
    answer(newcomer, assignment, {SIM: NEAR})
    regrades.apply(instructor, plan, lower=lower)
    assert marks(assignment) == expected


def test_a_new_grader_changes_nothing_until_a_regrade_is_confirmed(instructor, monkeypatch):
    assignment, student = make_assignment(), make_person()
    answer(student, assignment, {SIM: NEAR})
    monkeypatch.setattr(
        problem_part, "grade", lambda _, answers, **__: dict.fromkeys(answers, Verdict("correct", 1))
    )
    extensions.extend(instructor, assignment.id, student.id, now() + 5 * DAY)
    edited = replace(assignment, title="Renamed", due_at=assignment.due_at + DAY)
    plan = regrades.preview(make_person("ta"), edited)
    assert not plan.needs_confirming
    regrades.apply(make_person("ta"), plan)
    assert marks(assignment) == [0]
    regrades.apply(instructor, regrades.preview(instructor, edited, regrade=True))
    assert marks(assignment) == [1]


@pytest.mark.parametrize("lab", LABS)
def test_a_regrade_under_the_same_terms_finds_nothing_to_change(lab):
    random, instructor = Random(lab), make_person("instructor")
    assignment = make_assignment(lab, attempts=2, due_at=now() - DAY, late_until=now() + DAY)
    for _ in range(12):
        student = make_person()
        mine, page = opened(student, assignment), {}
        sent = list(simulated_students.checks(mine.problem, 0.4, random))
        random.shuffle(sent)
        for minute, answers in enumerate(sent, -5):
            page |= answers  # a browser sends the boxes that have not changed too
            at = assignment.due_at + minute * DAY / 1440
            work_store.take_help(
                student, mine.id, mine.problem.code, random.choice(mine.problem.ask), 1, at=at
            )
            work_store.check(student, mine.id, mine.problem.code, page if minute % 2 else answers, at=at)
    assert len(set(marks(assignment))) > 3
    assert regrades.preview(instructor, assignment, regrade=True).changes == ()


def test_points_and_dates_weigh_recorded_marks_again(instructor):
    assignment = make_assignment(due_at=now() - DAY, late_until=now() + 2 * DAY, late_worth=0.5)
    late, excused = make_person(name="A"), make_person(name="B")
    answer(late, assignment)
    gradebook.override(instructor, assignment.id, excused.id, 7, "On paper")
    for settings, expected in [({"points": 20}, [10, 20]), ({"due_at": now() + DAY}, [20, 20])]:
        plan = regrades.preview(instructor, replace(assignments.get(assignment.id), **settings))
        assert plan.needs_confirming and not plan.drops
        regrades.apply(instructor, plan)
        assert marks(assignment) == expected


def test_a_date_that_reopens_or_releases_the_solutions_needs_confirming(instructor):
    assignment = make_assignment(due_at=now() - DAY)
    assert regrades.preview(instructor, replace(assignment, due_at=now() + DAY)).reopens
    running = make_assignment()
    assert regrades.preview(instructor, replace(running, due_at=now() - DAY)).releases


def test_problems_can_change_only_until_someone_begins(instructor):
    assignment, student, other = make_assignment(), make_person(), cfcore.example("user-pearson")
    opened(student, assignment)
    regrades.apply(instructor, regrades.preview(instructor, assignment, other))
    mine = opened(student, assignment)
    assert mine.problem == other
    plan = regrades.preview(instructor, replace(assignments.get(assignment.id), problem=None))
    work_store.save_drafts(student, mine.id, other.code, {"mean(U2)": "4."})
    with pytest.raises(InputError, match="have begun"):
        regrades.apply(instructor, plan)
    assert opened(student, assignment).box("mean(U2)").draft == "4."


def test_a_request_waits_until_staff_answer_it_once(instructor):
    assignment, student, ta = make_assignment(), make_person(section="A"), make_person("ta")
    regrade_requests.ask(student, assignment.id, "Look at my first box.")
    with pytest.raises(InputError, match="still waiting"):
        regrade_requests.ask(student, assignment.id, "And again.")
    assert regrade_requests.waiting(ta, "B") == []
    (request,) = regrade_requests.waiting(ta, "A")
    with pytest.raises(NotAllowed):
        regrade_requests.answer(student, request.id, "Granted", 7)
    regrade_requests.answer(ta, request.id, "Half for the method.", 0.5)
    with pytest.raises(InputError, match="already"):
        regrade_requests.answer(instructor, request.id, "No.")
    assert (marks(assignment), regrade_requests.waiting(ta)) == ([0.5], [])
    assert regrade_requests.of_student(student, assignment.id)[0].reply == "Half for the method."

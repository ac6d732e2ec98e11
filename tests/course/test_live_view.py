"""Who the live view counts as working or stuck."""

from cfcore.course.assignments import assignments
from cfcore.course.database.connections import now
from cfcore.course.marks import extensions
from cfcore.course.work import live_view
from tests.assignments import DAY, answer, make_assignment, opened, right_answers
from tests.people import make_person


def fail(student, assignment, cell, *tries):
    for typed in tries or ("0.11", "0.12", "0.13"):
        answer(student, assignment, {cell: typed})


def test_nobody_works_on_what_has_closed_for_them(monkeypatch):
    assignment, ta, late, extended = make_assignment(), make_person("ta"), make_person(), make_person()
    for student in (late, extended):
        fail(student, assignment, "sim(M1,M3)")
    extensions.extend(ta, assignment.id, extended.id, now() + 5 * DAY)
    monkeypatch.setattr(live_view, "now", lambda: now() + 2 * DAY)
    progress = live_view.class_progress(ta, assignment.id)
    assert (progress.working, progress.unfinished) == (1, 1)
    assert [each.student for each in progress.stuck] == [extended]


def test_a_student_is_stuck_only_where_they_now_are(database):
    assignment, ta, student = make_assignment(), make_person("ta"), make_person()
    problem = opened(student, assignment).problem
    old, new = problem.ask[:2]

    def stuck():
        return [each.cell for each in live_view.class_progress(ta, assignment.id).stuck]

    fail(student, assignment, old)
    assert stuck() == [old]
    fail(student, assignment, new, "0.11")
    assert stuck() == []
    fail(student, assignment, new, "0.12", "0.13")
    assert stuck() == [new]
    answer(student, assignment, {problem.ask[-1]: right_answers(problem)[problem.ask[-1]]})
    assert stuck() == []


def test_a_student_whose_exam_clock_runs_has_begun(database):
    exam, ta, sitting, absent = (
        make_assignment(exam=True, minutes=30),
        make_person("ta"),
        make_person(),
        make_person(),
    )
    assignments.start(sitting, exam.id)
    progress = live_view.class_progress(ta, exam.id)
    assert (progress.working, progress.not_begun) == (1, (absent,))

"""The live view, the discussion and the demo."""

from datetime import timedelta

import pytest

from cfcore.course.accounts import people
from cfcore.course.assignments import assignments
from cfcore.course.database.connections import now, transaction
from cfcore.course.demo import demo_course
from cfcore.course.marks import gradebook, regrades
from cfcore.course.work import live_view, reflections, work_store
from cfcore.errors import NotAllowed
from tests.assignments import answer, make_assignment, opened
from tests.people import make_person

SIM, OVERLAP_NORMS = "sim(M1,M3)", "0.96"


def test_the_room_shows_progress_mistakes_and_who_is_stuck(database):
    assignment, ta = make_assignment(), make_person("ta")
    done, spent, quiet, absent = (make_person(name=name, section="Mon") for name in "ABCD")
    for person in (done, ta, make_person(section="Thu")):
        answer(person, assignment, {SIM: OVERLAP_NORMS})
    answer(done, assignment)
    for typed in ("0.11", "0.12", OVERLAP_NORMS):
        answer(spent, assignment, {SIM: typed})
    mine = opened(quiet, assignment)
    work_store.check(quiet, mine.id, mine.problem.code, {SIM: OVERLAP_NORMS}, at=now() - timedelta(minutes=8))
    opened(absent, assignment)

    progress = live_view.class_progress(ta, assignment.id, "Mon")
    assert (progress.students, progress.finished, progress.working, progress.not_begun) == (
        4,
        1,
        2,
        (absent,),
    )
    assert progress.steps[:2] == (
        live_view.StepProgress("Similarities", 1, 2),
        live_view.StepProgress("Scores", 1, 0),
    )
    commonest = progress.mistakes[0]
    assert (commonest.now, commonest.so_far) == (2, 3) and "shared ratings only" in commonest.question
    assert [(each.student, each.why) for each in progress.stuck] == [
        (spent, "Out of attempts"),
        (quiet, "Quiet for 8 min"),
    ]
    with pytest.raises(NotAllowed):
        live_view.class_progress(done, assignment.id)


def test_staff_edit_the_prompts_and_read_students_reflections_only(database):
    ta, student, usual = make_person("ta"), make_person(), reflections.prompts()
    reflections.set_prompts(ta, " Why? \r\n\r\nWhy not?")
    assert reflections.prompts() == ["Why?", "Why not?"]
    reflections.set_prompts(ta, "\n")
    assert reflections.prompts() == usual
    with transaction() as connection:
        guest = people.add(connection, "guest", "Guest")
    for person in (ta, student, guest):
        reflections.save(person.id, f"By a {person.role}")
    assert [each.text for each in reflections.of_students(ta)] == ["By a student"]
    for refused in (reflections.of_students, lambda who: reflections.set_prompts(who, "Mine")):
        with pytest.raises(NotAllowed):
            refused(student)


def test_the_demo_has_something_to_see_in_every_state():
    instructor = demo_course.populate()["Instructor"]
    by_phase = {terms.phase(now()): terms.assignment for terms in assignments.all_terms()}
    assert by_phase.keys() == {"closed", "late", "open", "upcoming", "draft"}
    marks = {standing.points for standing in gradebook.standings(by_phase["closed"].id)}
    assert None in marks and len(marks) > 3
    assert any(standing.is_late(by_phase["late"]) for standing in gradebook.standings(by_phase["late"].id))
    assert live_view.class_progress(instructor, by_phase["open"].id).mistakes
    assert not regrades.preview(instructor, by_phase["late"], regrade=True).changes

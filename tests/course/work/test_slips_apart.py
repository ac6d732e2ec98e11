"""A slip in the working is counted apart from a misconception."""

import cfcore
from cfcore.course.work import live_view, practice, work_store
from cfcore.course.work.progress import progress
from tests.assignments import answer, make_assignment
from tests.people import make_person

SIM = "sim(M1,M3)"
MISCOPIED = "(1*2 + 5*3) / (sqrt(1^2 + 5^2 + 3^2) * sqrt(2^2 + 4^2 + 1^2))"
OVERLAP_NORMS = "(1*2 + 5*4) / (sqrt(1^2 + 5^2) * sqrt(2^2 + 4^2))"


def test_progress_counts_a_slip_once_for_its_box_and_not_as_a_mistake(database):
    person, problem = make_person(), cfcore.example("item-cosine")
    work_id = practice.open_problem(person, "item-cosine", problem)
    for typed in (MISCOPIED, MISCOPIED.replace("5*3", "5*2"), "0.81"):
        work_store.check(person, work_id, problem.code, {SIM: typed})
    standing = progress(person)
    assert (standing.slips, standing.mistakes) == ((("Miscopied a number", 1),), ())


def test_the_live_view_counts_slips_beside_mistakes(database):
    assignment, ta = make_assignment(), make_person("ta")
    slipping, mended, mistaken = (make_person(name=name) for name in "ABC")
    for person, typed in (
        (slipping, MISCOPIED),
        (mended, MISCOPIED),
        (mended, "0.81"),
        (mistaken, OVERLAP_NORMS),
    ):
        answer(person, assignment, {SIM: typed})
    room = live_view.class_progress(ta, assignment.id)
    assert room.slips == (live_view.CommonMistake("Similarities", "Miscopied a number", 1, 2),)
    assert [(each.now, each.so_far) for each in room.mistakes] == [(1, 1)]

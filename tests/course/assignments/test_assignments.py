"""What the server enforces on an assignment."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

import cfcore
from cfcore import background
from cfcore.course.accounts import people
from cfcore.course.assignments import assignments, dates, issuing, issuing_ahead
from cfcore.course.assignments.assignment import SOLVERS, Assignment
from cfcore.course.assignments.terms import Terms
from cfcore.course.database import problems
from cfcore.course.database.connections import now, transaction
from cfcore.course.marks import extensions, gradebook, regrades
from cfcore.course.roster import membership
from cfcore.course.work import history, practice, work_store
from cfcore.documents import document
from cfcore.errors import InputError, NotAllowed
from tests.assignments import DAY, answer, make_assignment, opened, right_answers
from tests.people import make_course, make_person

pytestmark = pytest.mark.usefixtures("database")
SIM = "sim(M1,M3)"
PACIFIC = ZoneInfo("America/Los_Angeles")


def points(student, assignment):
    return gradebook.standing(assignment.id, student).points


def guest():
    with transaction() as connection:
        return people.add(connection, "guest", "Guest")


def test_missing_is_not_zero_and_sixths_make_a_whole():
    six = cfcore.example("item-cosine")
    assignment = make_assignment(six.asking(list(six.asked[:6])), points=10)
    _, typing, wrong, right = (make_person(name=name, section=name[0]) for name in ("A", "B", "C", "D"))
    mine = opened(typing, assignment)
    work_store.save_drafts(typing, mine.id, mine.problem.code, {SIM: "0.81"})
    work_store.check(typing, mine.id, mine.problem.code, {"liked(M3)": "1"})
    answer(wrong, assignment, {SIM: "0.2"})
    answer(right, assignment)
    assert [standing.points for standing in gradebook.standings(assignment.id)] == [None, None, 0, 10]
    assert [standing.person for standing in gradebook.standings(assignment.id, "D")] == [right]
    assert gradebook.all_points() == {assignment.id: {wrong.id: 0, right.id: 10}}


def test_the_time_of_change_moves_only_with_the_points():
    assignment, student, ta = make_assignment(), make_person(), make_person("ta")
    answer(student, assignment, {SIM: "0.81"})
    first = gradebook.standing(assignment.id, student).changed_at
    answer(student, assignment, {"sim(M1,M5)": "0.1"})
    extensions.extend(ta, assignment.id, student.id, now() + 3 * DAY)
    assert gradebook.standing(assignment.id, student).changed_at == first
    answer(student, assignment)
    assert gradebook.standing(assignment.id, student).changed_at > first


def test_help_and_lateness_cost_what_was_set():
    assignment = make_assignment(due_at=now() - DAY, late_until=now() + DAY, help_costs=(0.1, 0.5, 1))
    student = make_person()
    mine = opened(student, assignment)
    for rung in (1, 2):
        work_store.take_help(student, mine.id, mine.problem.code, SIM, rung)
    with pytest.raises(NotAllowed, match="not open to you"):
        work_store.take_help(student, mine.id, mine.problem.code, SIM, 3)
    answer(student, assignment)
    assert points(student, assignment) == 5.2  # 6.5 boxes at 80%
    assert gradebook.standing(assignment.id, student).is_late(assignment)
    extensions.extend(make_person("ta"), assignment.id, student.id, now() + DAY)
    assert points(student, assignment) == 6.5
    extensions.extend(make_person("ta"), assignment.id, student.id, None)
    assert points(student, assignment) == 6.5


def test_tabs_cannot_exceed_the_attempts_and_a_double_click_is_one():
    assignment, student, clicker = make_assignment(attempts=2), make_person(), make_person()
    with ThreadPoolExecutor(8) as tabs:
        list(tabs.map(lambda n: answer(student, assignment, {SIM: f"0.1{n}"}), range(8)))
        list(tabs.map(lambda _: answer(clicker, assignment, {SIM: "0.11"}), range(8)))
    assert len(history.of_student(student, assignment.id, student)) == 2
    assert opened(clicker, assignment).attempts_left(SIM) == 1
    assert not answer(student, assignment, {SIM: "0.81"}).box(SIM).earned
    extensions.extend(make_person("ta"), assignment.id, student.id, None, extra_attempts=1)
    assert answer(student, assignment, {SIM: "0.81"}).box(SIM).earned


def test_an_override_outlasts_checks_made_at_the_same_moment():
    assignment, ta = make_assignment(), make_person("ta")
    students = [make_person() for _ in range(6)]
    with ThreadPoolExecutor(8) as pool:
        jobs = [
            job
            for student in students
            for job in (
                pool.submit(answer, student, assignment),
                pool.submit(gradebook.override, ta, assignment.id, student.id, 2, "Copied"),
            )
        ]
    assert not any(job.exception() for job in jobs)
    assert {(standing.points, standing.earned) for standing in gradebook.standings(assignment.id)} == {(2, 1)}
    gradebook.override(ta, assignment.id, students[0].id, None, "")
    assert points(students[0], assignment) == 7
    assert [action for _, _, action, _ in history.staff_actions(ta, students[0])] == [
        "Removed an override",
        "Overrode a mark",
    ]
    with pytest.raises(InputError, match="reason"):
        gradebook.override(ta, assignment.id, students[0].id, 3, " ")
    with pytest.raises(NotAllowed):
        gradebook.override(students[0], assignment.id, students[0].id, 7, "Mine")


@pytest.mark.parametrize("settings", [{"opens_at": now() + DAY / 2}, {"published": False}])
def test_nothing_is_shown_before_it_opens_even_to_a_guessed_address(settings):
    assignment, student = make_assignment(None, **settings), make_person()
    (issued_ahead,) = issuing.issue(assignment, student.id)
    with pytest.raises(NotAllowed):
        work_store.load(student, issued_ahead)
    with pytest.raises((PermissionError, ValueError)):
        assignments.open_work(student, assignment.id)
    assert not assignments.closed_pages(student)


def test_work_is_its_owners_and_only_while_they_are_enrolled():
    assignment, student = make_assignment(), make_person()
    mine = answer(student, assignment)
    for other in (make_person(), guest(), replace(student, active=False)):
        with pytest.raises(NotAllowed):
            work_store.load(other, mine.id)
        with pytest.raises(NotAllowed):
            history.of_student(other, assignment.id, student)
    with pytest.raises(NotAllowed):
        practice.start_over(student, mine.id)
    membership.set_active(None, student.id, False)
    assert student.id not in [standing.person.id for standing in gradebook.standings(assignment.id)]
    assert history.works_of(make_person("ta"), assignment.id, gradebook.student(student.id))[0].mark == 1
    membership.set_active(None, student.id, True)
    assert points(student, assignment) == 7


@pytest.mark.parametrize("problem", ["item-cosine", None])
def test_solutions_wait_for_whoever_can_still_use_them(problem):
    assignment = make_assignment(problem, due_at=now() - DAY)
    extended, classmate, ta = make_person(), make_person(), make_person("ta")
    assert opened(extended, assignment).rules.solutions
    with pytest.raises(NotAllowed, match="closed"):
        answer(extended, assignment)
    with pytest.raises(InputError, match="read the solutions already"):
        extensions.extend(ta, assignment.id, extended.id, now() + DAY)
    seen = opened(extended, assignment).problem
    extensions.extend(
        ta, assignment.id, extended.id, now() + DAY, new_problem=extensions.draw(ta, assignment.id)
    )
    done = answer(extended, assignment)
    assert (done.problem != seen, done.rules.solutions, points(extended, assignment)) == (True, False, 7)
    assert opened(classmate, assignment).rules.solutions
    extensions.extend(ta, assignment.id, make_person().id, now() + DAY, despite_solutions=True)
    assert opened(classmate, assignment).rules.solutions == (problem is None)


def test_no_instant_both_takes_answers_and_shows_solutions():
    due = now()
    terms = Terms(Assignment("A", due - DAY, due, late_until=due + DAY), extended_until=due + 2 * DAY)
    for days in range(4):
        for nudge in (-1, 0, 1):
            rules = terms.rules(due + days * DAY + timedelta(microseconds=nudge))
            assert rules.solutions == bool(rules.closed) == ((days, nudge) > (2, 0))


def test_closed_pages_close_their_routes_for_all_but_staff(client_for):
    student, extended, ta, visitor = make_person(), make_person(), make_person("ta"), guest()
    example = cfcore.example("item-cosine")
    works = {person: practice.open_problem(person, "problem", example) for person in (student, ta, visitor)}
    assignment = make_assignment(due_at=now() - DAY, solutions=False)
    assert work_store.load(visitor, works[visitor]).rules.practice
    extensions.extend(ta, assignment.id, extended.id, now() + DAY)
    closed = [assignments.closed_pages(person) for person in (student, extended, visitor, ta)]
    assert closed == [set(), set(SOLVERS), set(SOLVERS), set()]
    with pytest.raises(NotAllowed, match="closed"):
        work_store.take_help(visitor, works[visitor], example.code, SIM, 1)
    make_assignment()
    assert client_for(student).get(f"/api/work/{works[student]}").status_code == 403
    assert client_for(ta).get(f"/api/work/{works[ta]}").status_code == 200
    assert work_store.load(student, practice.open_problem(student, "item-cosine", example)).rules.practice


def test_each_student_gets_a_problem_that_no_link_opens():
    students = [make_person() for _ in range(4)]
    assignment = make_assignment(None, options={"scale": (1, 7)})
    assert assignments.get(assignment.id) == assignment
    issuing_ahead.issue_ahead()
    issued = [history.works_of(student, assignment.id, student)[0].problem for student in students]
    assert len(set(issued)) == 4 and issued[0].scale == (1, 7)
    assert opened(students[0], assignment).problem == issued[0]
    practice.open_problem(make_person("ta"), "problem", issued[0])
    for link in (issued[0].digest, issued[1].digest, issued[1].code):
        with pytest.raises(InputError, match="no problem here"):
            problems.load_shared(link)


def test_drawing_ahead_goes_in_batches_and_leaves_alone_whoever_came_meanwhile(monkeypatch):
    students, assignment = [make_person() for _ in range(7)], make_assignment(None)
    draw_some, early = document.Document.draw_some, []

    def while_one_comes(self, most, lane):
        early.append(opened(students[0], assignment))
        return draw_some(self, min(most, 4), lane)

    monkeypatch.setattr(document.Document, "draw_some", while_one_comes)
    issuing_ahead.issue_ahead()
    issued = [history.works_of(student, assignment.id, student) for student in students]
    assert len({work.problem for (work,) in issued}) == 7
    assert issued[0][0].problem == early[0].problem
    assert not issuing.hand_out(replace(assignment, method="jaccard"), {make_person().id: {}})


def test_problems_are_drawn_ahead_in_another_process(monkeypatch):
    monkeypatch.setattr(background, "is_serving", True)
    monkeypatch.setattr(document, "drawn_together", None)  # so this process can draw nothing
    student, assignment = make_person(), make_assignment(None)
    assert history.works_of(student, assignment.id, student) == []
    issuing_ahead.issue_ahead()
    assert history.works_of(student, assignment.id, student)
    assert (assignments.begun(assignment.id), points(student, assignment)) == (0, None)
    assert assignments.open_work(make_person(), assignment.id)  # one who comes before their turn


@pytest.mark.parametrize(("keep_mark", "meanwhile"), [(True, 7), (False, None)])
def test_a_replaced_problem_leaves_old_attempts_with_the_old_matrix(keep_mark, meanwhile):
    assignment, student, ta = make_assignment(), make_person(), make_person("ta")
    old = answer(student, assignment)
    extensions.replace_problem(ta, assignment.id, student.id, keep_mark=keep_mark)
    assert points(student, assignment) == meanwhile
    with pytest.raises(work_store.ProblemChanged):
        work_store.check(student, old.id, old.problem.code, {SIM: "0.81"})
    new = opened(student, assignment).problem
    answer(student, assignment, dict([right_answers(new).popitem()]))
    assert points(student, assignment) == (meanwhile or 1)
    made = history.of_student(ta, assignment.id, student)
    assert [problems.load(attempt.problem) for attempt in made] == [old.problem] * 7 + [new]
    assert not regrades.preview(ta, assignment, regrade=True).changes


def test_a_preview_follows_the_rules_but_not_the_dates_and_leaves_no_mark():
    assignment, ta = make_assignment(published=False, attempts=1), make_person("ta")
    answer(ta, assignment, {SIM: "0.1"})
    assert answer(ta, assignment).mark == pytest.approx(6 / 7)
    assert (gradebook.all_points(), assignments.begun(assignment.id)) == ({}, 0)
    with pytest.raises(NotAllowed):
        work_store.load(replace(ta, role="student"), opened(ta, assignment).id)
    assignments.reset_preview(ta, assignment.id)
    assert not opened(ta, assignment).boxes


def test_only_the_instructor_deletes_work_and_only_on_purpose():
    assignment, instructor = make_assignment(), make_person("instructor")
    answer(make_person(), assignment)
    with pytest.raises(NotAllowed):
        assignments.delete(make_person("ta"), assignment.id, with_work=True)
    with pytest.raises(InputError, match="Confirm"):
        assignments.delete(instructor, assignment.id)
    assignments.delete(instructor, assignment.id, with_work=True)
    assert (assignments.listed(), gradebook.all_points()) == ([], {})


def test_settings_that_make_no_sense_are_refused():
    instructor = make_person("instructor")
    for settings, advice in [
        ({"title": " "}, "title"),
        ({"points": float("nan")}, "Points"),
        ({"points": 1.005}, "Points"),
        ({"attempts": 0}, "attempts"),
        ({"help_costs": (0.5, 0.2, 1)}, "no less"),
        ({"opens_at": now() + 2 * DAY}, "open before"),
        ({"late_until": now()}, "after the due date"),
        ({"late_until": now() + 3 * DAY, "solutions_at": now() + 2 * DAY}, "still taken"),
        ({"closes": ("gradebook",)}, "can be closed"),
        ({"options": {"users": 99}}, "users"),
    ]:
        with pytest.raises(InputError, match=advice):
            make_assignment(None, instructor, **settings)
    with pytest.raises(NotAllowed):
        make_assignment(actor=make_person())
    assert assignments.listed(drafts=True) == []


def test_dates_keep_to_the_wall_clock_across_daylight_saving():
    course, due = make_course(), datetime(2026, 10, 28, 23, 59, tzinfo=PACIFIC)
    stored = assignments.get(make_assignment(opens_at=due - DAY, due_at=due).id)
    assert course.when(stored.due_at) == "Wed 28 Oct 2026, 23:59 PDT"
    assert course.when(dates.moved(stored, 7).due_at) == "Wed 4 Nov 2026, 23:59 PST"
    twice = dates.instant(datetime.fromisoformat("2026-11-01 01:30"), PACIFIC)
    assert twice == datetime(2026, 11, 1, 9, 30, tzinfo=UTC)
    with pytest.raises(InputError, match="clocks skip 02:30"):
        dates.instant(datetime.fromisoformat("2026-03-08 02:30"), PACIFIC)

"""Where features meet: exams with rosters and extensions, rubrics with replies, rooms with records."""

import io
from datetime import timedelta

import pytest

from cfcore.course.accounts import people, sign_ins
from cfcore.course.assignments import assignments
from cfcore.course.database.connections import now, transaction
from cfcore.course.marks import exams, extensions, gradebook, writing
from cfcore.course.records import backup, grade_files, next_term
from cfcore.course.reteaching import follow_ups
from cfcore.course.rooms import credit, downloads, rooms, seats
from cfcore.course.roster import membership
from cfcore.course.roster.reading import Entry
from cfcore.course.upkeep import downtime
from cfcore.documents.parts import RubricItem
from cfcore.errors import InputError
from cfcore.grading.key import key_of
from tests.assignments import DAY, answer, make_assignment, opened, right_answers
from tests.documents.setting import give, points, set_document
from tests.documents.test_exams import HOUR, set_exam, started
from tests.people import make_person
from tests.term import every_row


def promote(student):
    membership.edit(None, student.id, "ta", Entry(name=student.name, email=student.email))


def test_a_student_who_becomes_a_ta_does_not_stop_an_exam_being_marked(sit, wait):
    exam = set_exam()
    leaver, ann = started(sit(exam)), started(sit(exam))
    for each in (leaver, ann):
        each.send(2, "B")
    promote(leaver.student)
    wait(hours=2)
    exams.mark_closed()
    assert points(ann.student, exam) == 2


@pytest.mark.parametrize("leave", [promote, lambda student: membership.set_active(None, student.id, False)])
def test_nobody_waits_for_a_student_who_has_left(sit, wait, leave):
    exam, ta = set_exam(), make_person("ta")
    leaver, ann = started(sit(exam)), started(sit(exam))
    leaver.send(4, "Words.", "drafts"), ann.send(2, "B")
    extensions.extend(ta, exam.id, leaver.student.id, now() + 30 * DAY)
    extensions.allow_extra_time(ta, leaver.student.id, 3)
    wait(minutes=62)
    assert assignments.closed_pages(ann.student) and writing.unmarked(exam.id) == {"4": 1}
    leave(leaver.student)
    exams.mark_closed()
    assert points(ann.student, exam) == 2 and assignments.terms(exam.id, ann.student.id).released(now())
    assert not assignments.closed_pages(ann.student) and not writing.unmarked(exam.id)


def test_replacing_a_problem_in_an_exam_keeps_what_was_typed_as_a_minimum(sit, wait):
    exam, ta = make_assignment(exam=True, due_at=now() + HOUR), make_person("ta")
    ann = sit(exam)
    ann.send(1, right_answers(opened(ann.student, exam).problem), "drafts")
    extensions.replace_problem(ta, exam.id, ann.student.id)
    assert points(ann.student, exam) is None and opened(ann.student, exam).mark == 0
    wait(hours=2)
    exams.mark_closed()
    assert points(ann.student, exam) == 7


def test_a_resit_on_a_new_problem_has_a_fresh_time_limit(sit, wait):
    exam, ta = make_assignment(None, exam=True, minutes=30, due_at=now() + HOUR), make_person("ta")
    ann = started(sit(exam))
    wait(hours=2)
    extensions.extend(ta, exam.id, ann.student.id, now() + DAY, new_problem=extensions.draw(ta, exam.id))
    assert ann.document().json()["stage"] == "ready"
    assert started(ann).document("/clock").json()["seconds_left"] > 29 * 60


def test_extra_minutes_that_the_due_date_would_cut_off_are_refused(sit, wait):
    exam, ta = set_exam(minutes=60), make_person("ta")
    ann, absent = started(sit(exam)), make_person()
    wait(minutes=50)
    for student in (ann.student, absent):
        with pytest.raises(InputError, match="later date too"):
            extensions.extend(ta, exam.id, student.id, None, extra_minutes=15)
    extensions.extend(ta, exam.id, ann.student.id, now() + HOUR, extra_minutes=15)
    assert ann.document("/clock").json()["seconds_left"] > 24 * 60


def test_extending_an_early_section_leaves_a_later_extension(database):
    early = [(now() - DAY).isoformat(), (now() + HOUR).isoformat()]
    homework, ta = make_assignment(sections={"Mon": early}), make_person("ta")
    ill, well, later = make_person(section="Mon"), make_person(section="Mon"), now() + 9 * DAY
    extensions.extend(ta, homework.id, ill.id, later)
    assert extensions.extend_many(ta, homework.id, [ill.id, well.id], now() + 2 * HOUR) == 1
    assert gradebook.standing(homework.id, ill).extended_until == later


def test_a_changed_rubric_does_not_give_again_what_a_reply_gave(sit):
    quiz, ta = set_document(), make_person("ta")
    asked, silent = sit(quiz), sit(quiz)
    for each in (asked, silent):
        each.send(4, "Words.", "drafts")
        give(ta, quiz, each.student, 1)
    gradebook.adjust(ta, quiz.id, asked.student.id, 2.5)
    writing.save_item(ta, quiz.id, "4", writing.rubric(quiz.id, "4")[1], RubricItem(2, "An example"))
    assert [points(each.student, quiz) for each in (asked, silent)] == [2.5, 2]


def test_follow_up_practice_never_shows_a_problem_that_is_still_being_answered(database, wait, monkeypatch):
    homework, ta, student = make_assignment(None), make_person("ta"), make_person()
    key = key_of(problem := opened(student, homework).problem)
    cell = next(cell for cell in problem.asked if key.mistaken(cell))
    answer(student, homework, {cell.name: f"{key.mistaken(cell)[0][1]:.2f}"})
    extensions.extend(ta, homework.id, student.id, now() + 5 * DAY)
    monkeypatch.setattr(follow_ups, "problem_showing", lambda *_: None)  # as for a rare misconception
    wait(days=2)
    with pytest.raises(InputError, match="No practice"):
        follow_ups.set_practice(ta, homework.id)
    wait(days=4)
    assert follow_ups.set_practice(ta, homework.id) == []


def test_next_term_leaves_behind_marks_for_taking_part_and_an_exams_history(database):
    instructor = make_person("instructor")
    exam = set_exam(opens_at=now() - HOUR)
    writing.begin(instructor, exam.id, "4")
    downtime.note_serving()
    credit.count_anew(instructor, rooms.open_room("```written\n```", instructor)[0], 2)
    (column,) = credit.columns()
    next_term.write(instructor, file := io.BytesIO(), "Spring", next_term.first_day() + 100 * DAY)
    backup.restore(file, replace=True)
    assert [(row["id"], row["served_at"]) for row in every_row()["assignments"]] == [(exam.id, None)]
    assert len(writing.rubric(exam.id, "4")) == 3
    assert make_assignment().id > column.id  # an LMS may still link to that one


def test_a_guests_seat_lasts_as_long_as_a_courses_room(database, wait):
    room, _ = rooms.open_room("```written\n```", make_person("ta"))
    seats.join(room, guest := sign_ins.identify(None, "cookie"), "Kit Vale", "1")
    wait(days=121)
    sign_ins.tidy()
    assert b"Kit Vale" in downloads.attendance(room, with_roster=False)
    with transaction() as connection, pytest.raises(InputError):
        people.get(connection, guest.id)


def test_namesakes_keep_their_own_columns_in_separate_grade_files(database):
    make_person()
    first, second = make_assignment(), make_assignment(due_at=now() + timedelta(days=8))
    assert [grade_files.marks(None, [each.id]).titles for each in (first, second)] == [
        ["Week 1"],
        ["Week 1 no. 2"],
    ]

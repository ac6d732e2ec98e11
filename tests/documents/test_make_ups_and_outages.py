"""An exam when one student sits it late, and when the server is down as time ends."""

import pytest

from cfcore.course.accounts.people import Person
from cfcore.course.assignments import assignments
from cfcore.course.database.connections import now
from cfcore.course.marks import exams, extensions, gradebook, regrades, writing
from cfcore.course.upkeep import downtime
from cfcore.documents.parts import RubricItem
from cfcore.errors import InputError, NotAllowed
from tests.documents.setting import give, points
from tests.documents.test_exams import HOUR, set_exam, started
from tests.people import make_person


def test_marks_go_early_only_to_those_who_have_finished(sit, wait):
    exam, instructor, ta = set_exam(), make_person("instructor"), make_person("ta")
    ann, late, absent = started(sit(exam)), sit(exam), sit(exam)
    ann.send(2, "B"), ann.send(4, "Words.", "drafts")
    extensions.extend(ta, exam.id, late.student.id, now() + 7 * 24 * HOUR)
    with pytest.raises(InputError, match="Nobody"):
        exams.release(instructor, exam.id)
    wait(hours=2)
    exams.mark_closed()
    assert exams.sitting(ta, exam.id) == ([ann.student], [late.student])
    assert exams.marks_so_far(ta, exam.id) == [(ann.student, 2, True)]
    give(ta, exam, ann.student, 0)
    assert exams.marks_so_far(ta, exam.id) == [(ann.student, 4, False)]
    assert points(ann.student, exam) is None and ann.page(2)["status"] == "blank"
    assert assignments.closed_pages(ann.student)
    with pytest.raises(NotAllowed):
        exams.marks_so_far(ann.student, exam.id)
    with pytest.raises(NotAllowed):
        exams.release(ta, exam.id)

    exams.release(instructor, exam.id)
    exams.mark_closed()
    assert points(ann.student, exam) == 4 and ann.page(2)["status"] == "correct"
    assert "SOLUTION-OF" not in "".join(ann.heard)
    assert "Which?" not in absent.document().text + late.document().text
    assert not any(assignments.closed_pages(each.student) for each in (ann, late, absent))
    assert assignments.closed_pages(Person(**vars(ann.student) | {"id": 0, "role": "guest"}))

    wait(hours=3)
    assert started(late).send(2, "B").json()["status"] == "blank"
    assert assignments.closed_pages(late.student) and not assignments.closed_pages(ann.student)
    wait(hours=1)
    exams.mark_closed()
    assert points(late.student, exam) is None
    exams.release(instructor, exam.id)
    exams.mark_closed()
    assert points(late.student, exam) == 2


def test_typing_counts_when_the_server_was_down_as_time_ended(sit, wait):
    exam = set_exam(due_at=now() + HOUR, late_until=now() + 2 * HOUR, minutes=30)
    early = started(sit(exam))
    wait(minutes=20)
    ann = started(sit(exam))
    wait(minutes=25)
    downtime.note_serving()
    for _ in range(2):  # it comes back, and fails again at once
        wait(hours=2)
        downtime.note_restart()
        downtime.note_serving()
        exams.mark_closed()
    assert ann.document("/clock").json()["seconds_left"] < 0
    assert ann.send(2, "B", "drafts").status_code == 200
    assert early.send(2, "B", "drafts").status_code == 403
    wait(seconds=40)
    downtime.note_serving()
    downtime.note_restart()
    assert ann.send(3, "7654.25", "drafts").status_code == 403
    exams.mark_closed()
    assert points(ann.student, exam) == 2 and not gradebook.standing(exam.id, ann.student).is_late(exam)


def test_a_make_up_granted_after_the_close_takes_no_marks_back(sit, wait):
    exam, instructor = set_exam(), make_person("instructor")
    ann, bo, late = started(sit(exam)), started(sit(exam)), sit(exam)
    for each in (ann, bo):
        each.send(2, "B"), each.send(4, "Words.", "drafts")
    wait(hours=2)
    exams.mark_closed()
    give(instructor, exam, ann.student, 0)
    extensions.extend(instructor, exam.id, late.student.id, now() + 7 * 24 * HOUR, despite_solutions=True)
    assert not assignments.closed_pages(ann.student) and ann.page(2)["status"] == "correct"
    writing.save_item(instructor, exam.id, "4", writing.rubric(exam.id, "4")[0], RubricItem(3, "Good"))
    give(instructor, exam, bo.student, 1)
    regrades.apply(instructor, regrades.preview(instructor, exam, regrade=True))
    assert [points(each.student, exam) for each in (ann, bo)] == [5, 3]

    assert started(late).send(2, "B").json()["status"] == "blank" and assignments.closed_pages(late.student)
    exams.mark_closed()
    assert points(late.student, exam) is None
    wait(days=8)
    exams.mark_closed()
    assert points(late.student, exam) == 2

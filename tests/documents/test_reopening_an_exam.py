"""Staff are asked before they reopen an exam for somebody who has seen its verdicts."""

from dataclasses import replace

import pytest

from cfcore.course.assignments import assignments
from cfcore.course.database.connections import now
from cfcore.course.marks import exams, extensions, regrades
from cfcore.errors import InputError
from tests.documents.test_exams import HOUR, set_exam, started
from tests.people import make_person

SEEN = "can see which answers were right"


def test_an_extension_asks_first_although_no_solution_is_out(sit, wait):
    exam, ta = set_exam(solutions=False, minutes=None), make_person("ta")
    ann, absent = sit(exam), sit(exam)
    ann.send(2, "B"), absent.document()
    wait(hours=2)
    exams.mark_closed()
    assert regrades.preview(ta, replace(exam, due_at=now() + HOUR)).reopens
    assert not regrades.preview(ta, replace(exam, title="Renamed")).reopens
    with pytest.raises(InputError, match=SEEN):
        extensions.extend(ta, exam.id, ann.student.id, now() + HOUR)
    with pytest.raises(InputError, match=f"{ann.student.name}.*{SEEN}"):
        extensions.extend_many(ta, exam.id, [absent.student.id, ann.student.id], now() + HOUR)
    extensions.extend(ta, exam.id, absent.student.id, now() + HOUR)
    extensions.extend(ta, exam.id, ann.student.id, now() + HOUR, despite_solutions=True)
    assert assignments.terms(exam.id, ann.student.id).phase(now()) == "open"


def test_extra_minutes_ask_first_once_marks_are_released_early(sit, wait):
    exam, instructor = set_exam(due_at=now() + 5 * HOUR), make_person("instructor")
    ann = started(sit(exam))
    ann.send(2, "B")
    wait(hours=1)
    assert not extensions.seen(ann.student, assignments.terms(exam.id, ann.student.id))
    exams.release(instructor, exam.id)
    with pytest.raises(InputError, match=SEEN):
        extensions.extend(instructor, exam.id, ann.student.id, None, extra_minutes=60)
    assert regrades.preview(instructor, replace(exam, minutes=90)).reopens

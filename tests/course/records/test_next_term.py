from dataclasses import replace
from datetime import date, datetime
from io import BytesIO
from zoneinfo import ZoneInfo

import pytest

from cfcore.course import course
from cfcore.course.assignments import assignments
from cfcore.course.assignments.assignment import DATES
from cfcore.course.records import backup, next_term
from cfcore.course.work import reflections
from cfcore.errors import InputError
from tests.assignments import answer, make_assignment
from tests.people import make_person
from tests.term import every_row, mid_term

PACIFIC = ZoneInfo("America/Los_Angeles")


def test_dates_keep_their_time_of_day_across_a_change_of_clocks():
    opens, due, late = (datetime(2026, 10, day, 23, 59, tzinfo=PACIFIC) for day in (21, 28, 30))
    make_assignment(opens_at=opens, due_at=due, late_until=late)
    assert next_term.first_day() == date(2026, 10, 21)
    (moved,) = next_term.planned(date(2026, 10, 28))
    assert [course.current().when(at) for at in (moved.opens_at, moved.due_at, moved.late_until)] == [
        "Wed 28 Oct 2026, 23:59 PDT",
        "Wed 4 Nov 2026, 23:59 PST",
        "Fri 6 Nov 2026, 23:59 PST",
    ]
    assert moved.solutions_at is None
    with pytest.raises(InputError, match="Check the year"):
        next_term.planned(date(27, 1, 1))


def test_next_term_has_the_assignments_and_nothing_of_the_students(database):
    term = mid_term()
    before, starts = every_row(), next_term.first_day() + date.resolution
    moved = next_term.write(term.ada, file := BytesIO(), "Networks, spring", starts)
    assert every_row() | {"staff_log": []} == before | {"staff_log": []}

    backup.restore(file, replace=True)
    assert course.current() == course.Course("Networks, spring", "America/Los_Angeles")
    assert assignments.listed() == moved
    undated = dict.fromkeys(DATES)
    assert [replace(each, **undated) for each in moved] == [
        replace(a, **undated) for a in (term.shared, term.own)
    ]
    assert reflections.prompts() == ["Why centre first?"]
    after = every_row()
    assert [person["name"] for person in after["people"]] == ["Ada Quill"]
    assert [problem["digest"] for problem in after["problems"]] == [term.shared.problem]
    assert not any(after[name] for name in ("works", "standings", "lti_contexts", "sign_ins", "invitations"))
    assert answer(make_person(), term.shared).mark == 1


def test_a_course_with_no_assignments_has_no_next_term():
    with pytest.raises(InputError, match="no assignments"):
        next_term.write(make_person("instructor"), BytesIO(), "Spring", date(2027, 1, 1))

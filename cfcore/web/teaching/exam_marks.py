"""An exam that some have yet to sit: the marks so far, and releasing them early."""

from functools import partial

import streamlit as st

from cfcore.background import Job, Lane
from cfcore.course.accounts.people import Person
from cfcore.course.assignments import assignments, dates
from cfcore.course.assignments.assignment import Assignment
from cfcore.course.database.connections import now
from cfcore.course.marks import exams
from cfcore.web.teaching import parts
from cfcore.web.ui import tables, widgets
from cfcore.web.ui.waiting import wait_for

_NAMES_SHOWN = 20
_LANE = Lane()


def show(staff: Person, exam: Assignment) -> None:
    everyones, when = assignments.terms(exam.id), dates.calendar().when
    if not everyones.open_to_some(now()):
        st.write("Everyone has finished, so the marks are out and the labs are open.")
        return
    st.write(f"Marks come out by themselves once everyone has finished: {when(everyones.ends_for_all_at)}.")
    if everyones.some_marks_are_out:
        st.write("Some have their marks already, and the labs are open to students who are not sitting it.")
    sitting = exams.sitting(staff, exam.id)
    if not sitting.finished:
        st.info("Nobody who has finished is waiting for marks.")
        return
    finished = parts.counted(len(sitting.finished), "student")
    if st.button(f"Show me the marks of the {finished} who finished"):
        job: Job[list[exams.MarkSoFar]] = _LANE.submit(partial(exams.marks_so_far, staff, exam.id))
        rows = [
            (student.label, "–" if points is None else f"{points:g}", "Writing to mark" if unmarked else "")
            for student, points, unmarked in wait_for(job, "Marking")
        ]
        tables.table("Marks so far", ["Student", "Points", "Note"], rows)
        st.caption("Students see none of this, and nothing is recorded.")
    if sitting.to_sit:
        names = ", ".join(student.name for student in sitting.to_sit[:_NAMES_SHOWN])
        more = len(sitting.to_sit) - _NAMES_SHOWN
        st.warning(
            f"**{parts.counted(len(sitting.to_sit), 'student')} can still sit this exam:** "
            f"{widgets.plain(names)}{f' and {more:,} more' if more > 0 else ''}. "
            "Those who get their marks see which answers were right, and could tell them."
        )
    st.caption(
        "Releasing also opens the labs to every student who is not sitting the exam at that moment. "
        "Worked solutions, and the labs for guests, still wait for the last student."
    )
    if staff.role != "instructor":
        st.write("Only the instructor can release marks early.")
        return
    sure = st.checkbox(f"Give the {finished} their marks now. This cannot be undone.")
    if st.button("Release their marks", type="primary", disabled=not sure) and sure:
        exams.release(staff, exam.id)
        widgets.done("Released. The marks reach the gradebook over the next minute or so.")

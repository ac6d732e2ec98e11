"""One extension for many students at once."""

import streamlit as st

from cfcore.course.accounts import people
from cfcore.course.accounts.people import Person
from cfcore.course.assignments import assignments, dates
from cfcore.course.assignments.assignment import Assignment
from cfcore.course.database.connections import now
from cfcore.course.marks import extensions
from cfcore.errors import InputError
from cfcore.web.teaching import parts
from cfcore.web.ui import typed, widgets


def show(staff: Person, assignment: Assignment) -> None:
    students, course = people.students(), dates.calendar()
    labels = {student.id: student.label for student in students}
    sections = sorted({section for student in students for section in student.sections})
    with st.form(f"extend-many-{assignment.id}", border=False):
        due = course.when(assignment.due_at)
        st.write(f"The class's due date is {due}. A student who already has a later extension keeps it.")
        chosen = st.multiselect("Students", list(labels), format_func=labels.__getitem__)
        whole = st.multiselect("Whole sections", sections) if sections else []
        label = f"Their due date ({course.time_zone.replace('_', ' ')})"
        until = st.text_input(label, placeholder="YYYY-MM-DD HH:MM", autocomplete="off", width=280)
        anyway = assignments.terms(assignment.id).released(now()) and st.checkbox(
            "Extend it, although they can read the solutions already"
        )
        if not st.form_submit_button("Extend for them all", type="primary"):
            return
        everyone = {*chosen, *(student.id for student in students if set(student.sections) & set(whole))}
        if not everyone:
            raise InputError("Choose the students first.")
        due_at = dates.instant(typed.clock(until).replace(second=59), course.zone)
        count = extensions.extend_many(staff, assignment.id, everyone, due_at, despite_solutions=anyway)
        widgets.done(f"Extended to {course.when(due_at)} for {parts.counted(count, 'student')}.")

"""One extension for many students at once."""

from dataclasses import replace

import streamlit as st

from cfcore.course.accounts import people
from cfcore.course.accounts.people import Person
from cfcore.course.assignments import assignments
from cfcore.course.assignments.assignment import Assignment
from cfcore.course.database.connections import now
from cfcore.course.marks import extensions
from cfcore.errors import InputError
from cfcore.web.teaching import parts
from cfcore.web.ui import editing


def show(staff: Person, assignment: Assignment) -> None:
    students = people.students()
    sections = sorted({section for student in students for section in student.sections})
    blank: editing.Fields = {"students": [], "sections": [], "until": None}
    with editing.form(f"extend-many-{assignment.id}", lambda: blank) as form:
        course = form.calendar
        due = course.when(assignment.due_at)
        st.write(f"The class's due date is {due}. A student who already has a later extension keeps it.")
        form.several("students", "Students", {student.id: student.label for student in students})
        if sections:
            form.several("sections", "Whole sections", {section: section for section in sections})
        form.instant("until", f"Their due date ({course.time_zone.replace('_', ' ')})", width=280)
        seen = "see which answers were right" if assignment.exam else "read the solutions"
        anyway = _some_have_seen_answers(assignment) and st.checkbox(
            f"Extend it even for those who can {seen} already", **form.state("anyway")
        )
        if not form.submit("Extend for them all"):
            return
        values = form.over(blank)
        in_sections = [each.id for each in students if set(each.sections) & set(values["sections"])]
        if not (everyone := {*values["students"], *in_sections}):
            raise InputError("Choose the students first.")
        if not (until := values["until"]):
            raise InputError("Give their due date.")
        if not (
            count := extensions.extend_many(staff, assignment.id, everyone, until, despite_solutions=anyway)
        ):
            raise InputError(f"Nobody was extended, since they all have until {course.when(until)} or later.")
        form.done(f"Extended to {course.when(until)} for {parts.counted(count, 'student')}.")


def _some_have_seen_answers(assignment: Assignment) -> bool:
    everyones, at = assignments.terms(assignment.id), now()
    if assignment.exam:
        return everyones.some_marks_are_out or not everyones.held(at)
    return any(replace(everyones, section=name).released(at) for name in assignment.dates)

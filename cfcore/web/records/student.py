"""One student's data, to hand over or to erase."""

import streamlit as st

from cfcore.course.accounts import people
from cfcore.course.accounts.people import Person
from cfcore.course.database.connections import reading
from cfcore.course.records import personal
from cfcore.errors import InputError
from cfcore.web.ui import widgets
from cfcore.web.ui.widgets import plain


def show_student(instructor: Person) -> None:
    with reading() as connection:
        students = {student.id: student for student in people.members(connection, "student", dropped=True)}
    if not students:
        st.caption("There are no students yet. Import a roster on the People page.")
        return
    labels = {each.id: each.label + ("" if each.active else ", dropped") for each in students.values()}
    chosen = widgets.choice_in_address("student", "Student", labels, placeholder="Type a name")
    if chosen is None:
        st.caption("Choose a student to give them a copy of their data, or to erase it.")
        return
    student = students[chosen]
    st.write(
        "A copy has their details, every answer and mark, their reflection, and the log's lines on them."
    )
    widgets.download_button("Their data", f"/download/student/{student.id}")
    with (
        st.expander("Erase this student"),
        st.form(f"erase-{student.id}", border=False),
        widgets.errors_here(),
    ):
        st.write(
            "This deletes their account, work and marks, and takes their name out of the log. "
            "**It cannot be undone.** Backups and your LMS keep their own copies. "
            "To keep their work, drop them on the People page instead."
        )
        word = student.login or student.name
        typed = st.text_input(f"Type {plain(word)} to confirm", autocomplete="off")
        if st.form_submit_button("Erase for good"):
            if typed.strip().casefold() != word.casefold():
                raise InputError(f"That is not “{word}”, so nothing was erased.")
            personal.erase(instructor, student.id)
            widgets.done("The student has been erased.")

"""One student's page in the gradebook."""

import streamlit as st

from cfcore.course.accounts.people import Person
from cfcore.course.assignments import assignments, dates
from cfcore.course.assignments.terms import Terms
from cfcore.course.database.connections import now
from cfcore.course.marks import gradebook, regrade_requests
from cfcore.course.marks.gradebook import Standing
from cfcore.course.work import history
from cfcore.web import sitemap
from cfcore.web.teaching import marks, parts, student_forms
from cfcore.web.ui import editing, tables
from cfcore.web.ui.widgets import plain


def show(staff: Person, student_id: int) -> None:
    sitemap.back_to("gradebook", "Gradebook")
    student = gradebook.student(student_id)
    st.title(plain(student.name), anchor=False)
    details = [student.login, student.section, "" if student.active else "Dropped from the course"]
    st.caption(plain(" · ".join(filter(None, details))))
    with st.expander("Extra time in every exam", width=760):
        student_forms.allowance(staff, student)
    everything = {
        own.assignment.id: (own, standing)
        for own in assignments.all_terms(student.id)
        if (standing := gradebook.standing(own.assignment.id, student)).points is not None
        or own.assignment.published
    }
    if not everything:
        st.info("No assignment has been published yet.")
        return
    when = dates.calendar().when
    rows = [
        (
            own.assignment.title,
            "None yet"
            if standing.points is None and not standing.waiting and now() <= own.due_at
            else parts.mark_of(standing, own.assignment),
            when(own.due_at),
            _notes(own, standing),
        )
        for own, standing in everything.values()
    ]
    tables.table("Their assignments", ["Assignment", "Mark", "Due", "Notes"], rows)
    listed = [own.assignment for own, _ in everything.values()]
    opened = [each for each in listed if each.opens_at <= now()] or listed[:1]
    own, standing = everything[parts.pick_assignment(listed, opened[-1]).id]
    with editing.above_form():
        for request in regrade_requests.of_student(student, own.assignment.id):
            with st.container(border=True, gap="xsmall", width=760):
                with editing.above_form(gap="xsmall"):
                    st.markdown("**Regrade request**")
                    marks.show_request(request)
                student_forms.reply(staff, own, standing, request)
        marks.show_mark(staff, own, standing)
    names = ["Attempts", "Extend", "Override", "Replace the problem", "Staff log"]
    tabs = st.tabs(names, key=f"tabs-{student.id}-{own.assignment.id}")
    with tabs[0]:
        marks.show_attempts(staff, own.assignment.id, student)
    actions = student_forms.extend, student_forms.override, student_forms.replace_problem
    for tab, action in zip(tabs[1:4], actions, strict=True):
        with tab, st.container(width=760):
            action(staff, own, standing)
    with tabs[4]:
        _log(staff, student)


def _log(staff: Person, student: Person) -> None:
    when = dates.calendar().when
    if rows := [(when(at), *rest) for at, *rest in history.staff_actions(staff, student)]:
        tables.table("What staff did for this student", ["When", "Who", "Did", "Detail"], rows)
    else:
        st.write("Staff have changed nothing for this student.")


def _notes(own: Terms, standing: Standing) -> str:
    notes = {
        "late": standing.is_late(own.assignment, own.extra_time),
        "extended": standing.extended_until,
        "extra attempts": standing.extra_attempts,
        "overridden": standing.override is not None,
        "adjusted": standing.adjustment and standing.override is None,
    }
    return ", ".join(note for note, applies in notes.items() if applies).capitalize()

"""One student's history, and what staff can do about it."""

import streamlit as st

from cfcore.course import assignments, dates, extensions, gradebook, history, regrade_requests
from cfcore.course.database import now
from cfcore.course.gradebook import Standing
from cfcore.course.people import Person
from cfcore.course.regrade_requests import Request
from cfcore.course.terms import LONGEST_TEXT, MOST_ATTEMPTS, Terms
from cfcore.web import tables, widgets
from cfcore.web.teaching import marks, parts
from cfcore.web.teaching.clocks import clock_input, instant_of
from cfcore.web.widgets import plain


def show(staff: Person, student_id: int) -> None:
    parts.back_to("gradebook", "Gradebook")
    student = gradebook.student(student_id)
    st.title(plain(student.name), anchor=False)
    details = [student.login, student.section, "" if student.active else "Dropped from the course"]
    st.caption(plain(" · ".join(filter(None, details))))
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
            if standing.points is None and now() <= own.due_at
            else parts.out_of(standing.points, own.assignment),
            when(own.due_at),
            _notes(own, standing),
        )
        for own, standing in everything.values()
    ]
    tables.table("Their assignments", ["Assignment", "Mark", "Due", "Notes"], rows)
    listed = [own.assignment for own, _ in everything.values()]
    opened = [each for each in listed if each.opens_at <= now()] or listed[:1]
    own, standing = everything[parts.pick_assignment(listed, opened[-1]).id]
    key = f"{student.id}-{own.assignment.id}"
    for request in regrade_requests.of_student(student, own.assignment.id):
        with st.container(border=True, gap="xsmall", width=760):
            st.markdown("**Regrade request**")
            marks.show_request(request)
            if not request.answered_at:
                _reply(staff, own, request)
    marks.show_mark(staff, own, standing)
    tabs = st.tabs(["Attempts", "Extend", "Override", "Replace the problem", "Staff log"], key=f"tabs-{key}")
    with tabs[0]:
        marks.show_attempts(staff, own.assignment.id, student)
    for tab, action in zip(tabs[1:4], (_extend, _override, _replace), strict=True):
        with tab, st.form(f"{action.__name__}-{key}", border=False, width=760), widgets.errors_here():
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
        "late": standing.is_late(own.assignment),
        "extended": standing.extended_until,
        "extra attempts": standing.extra_attempts,
        "overridden": standing.override is not None,
    }
    return ", ".join(note for note, applies in notes.items() if applies).capitalize()


def _points_input(label: str, own: Terms, start: float | None) -> float | None:
    return st.number_input(
        f"{label}, out of {own.assignment.points:g}", 0.0, None, start, 0.5, "%g", width=300
    )


def _reply(staff: Person, own: Terms, request: Request) -> None:
    with st.form(f"reply-{request.id}", border=False), widgets.errors_here():
        reply = st.text_area("Your reply", max_chars=LONGEST_TEXT)
        points = _points_input("New mark, if it changes", own, None)
        if st.form_submit_button("Send the reply", type="primary"):
            regrade_requests.answer(staff, request.id, reply, points)
            widgets.done("Replied.")


def _extend(staff: Person, own: Terms, standing: Standing) -> None:
    assignment, student, course = own.assignment, standing.person, dates.calendar()
    st.write(
        f"The class's due date is {course.when(assignment.due_at)}. "
        "Answers up to the new one are not late, even those already given."
    )
    with st.container(horizontal=True):
        clock = clock_input(f"Their due date ({course.time_zone.replace('_', ' ')})", own.due_at)
        extra = st.number_input(
            "Extra attempts for each box", 0, MOST_ATTEMPTS, standing.extra_attempts,
            disabled=assignment.attempts is None, width=220,
        )  # fmt: skip
    released = own.released(now())
    new_problem = released and st.checkbox(
        "They can read the solutions already, so give them a new problem", True
    )
    row = st.container(horizontal=True)
    if row.form_submit_button("Save the extension", type="primary"):
        until = instant_of(clock, own.due_at)
        extended = None if until == assignment.due_at else until
        if new_problem and until > now():
            extensions.extend_with_new_problem(staff, assignment.id, student.id, extended, extra)
        else:
            extensions.extend(staff, assignment.id, student.id, extended, extra, despite_solutions=released)
        widgets.done(f"{student.name} has until {course.when(until)}.")
    if (standing.extended_until or standing.extra_attempts) and row.form_submit_button(
        "Remove the extension"
    ):
        extensions.extend(staff, assignment.id, student.id, None)
        widgets.done("The extension is removed.")


def _override(staff: Person, own: Terms, standing: Standing) -> None:
    st.write("An override stands, whatever they answer afterwards, until you remove it.")
    points = _points_input("Points", own, standing.points)
    reason = st.text_input("Reason, which the student sees", standing.reason, max_chars=LONGEST_TEXT)
    row = st.container(horizontal=True)
    if row.form_submit_button("Override the mark", type="primary"):
        if points is None:
            raise ValueError("Give the points.")
        gradebook.override(staff, own.assignment.id, standing.person.id, points, reason)
        widgets.done("The mark is overridden.")
    if standing.override is not None and row.form_submit_button("Remove the override"):
        gradebook.override(staff, own.assignment.id, standing.person.id, None, "")
        widgets.done("Their own mark is back.")


def _replace(staff: Person, own: Terms, standing: Standing) -> None:
    st.write(
        "They get a new problem, with empty boxes and fresh attempts. "
        "Their old attempts stay on record with the old matrix."
    )
    keep = st.checkbox("Keep their mark so far as a minimum", True)
    if own.phase(now()) == "closed":
        st.caption("This has closed for them, so they will need an extension too.")
    if st.form_submit_button("Give them a new problem"):
        extensions.replace_problem(staff, own.assignment.id, standing.person.id, keep_mark=keep)
        widgets.done("They have a new problem.")

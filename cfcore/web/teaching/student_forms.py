"""What staff can do for one student: reply, extend, override, or replace the problem."""

from dataclasses import replace

import streamlit as st

from cfcore.course.accounts.people import Person
from cfcore.course.assignments import assignments, dates
from cfcore.course.assignments.assignment import MOST_ATTEMPTS, MOST_MINUTES
from cfcore.course.assignments.terms import MOST_EXTRA_TIME, Terms
from cfcore.course.database.connections import now
from cfcore.course.marks import extensions, gradebook, regrade_requests
from cfcore.course.marks.gradebook import Standing
from cfcore.course.marks.regrade_requests import Request
from cfcore.errors import InputError
from cfcore.sheet.rounding import short
from cfcore.web.teaching import parts
from cfcore.web.ui import editing, widgets
from cfcore.web.ui.editing import Editor, Fields

_ONLY_DRAWN_PARTS = (
    "Only the problems that are drawn for each student change. The other questions stay the same."
)


def reply(staff: Person, own: Terms, standing: Standing, request: Request) -> None:
    name, assignment = f"reply-{request.id}", own.assignment
    # If a colleague replies first, the form stays, so that what was typed here is not lost.
    if request.answered_at and not editing.is_open(name):
        return

    def stored() -> Fields:
        mark = gradebook.standing(assignment.id, standing.person).points
        return {"reply": "", "new_mark": None, "mark": mark}

    with editing.form(name, stored, together=True) as form:
        form.text("reply", "Your reply", height=100)
        label = f"New mark, if it changes, out of {assignment.points:g}"
        form.number("new_mark", label, 0, assignment.points, width=300)
        replaced = "" if standing.override is None else " A new mark takes the place of the override."
        st.caption(f"What they earn afterwards is added to it, up to full marks.{replaced}")
        if form.submit("Send the reply"):
            if request.answered_at:
                raise InputError(regrade_requests.ANSWERED)
            if (points := form.touched.get("new_mark")) is not None:
                form.give("mark", "Their mark", points, short)
            with form.saving() as values:
                regrade_requests.answer(staff, request.id, values["reply"], points)
            if points is not None:
                editing.forget(f"override-{standing.person.id}-{assignment.id}")
            form.done("Replied.")


def extend(staff: Person, own: Terms, standing: Standing) -> None:
    assignment, student = own.assignment, standing.person

    def stored() -> Fields:
        terms = assignments.terms(assignment.id, student.id)
        return {"until": terms.due_date, "extra": terms.extra_attempts, "minutes": terms.extra_minutes}

    def save(new_problem: bool | None = None) -> None:
        problem = extensions.draw(staff, assignment.id) if new_problem else None
        with form.saving() as values:
            until = None if values["until"] == own.dates.due_at else values["until"]
            extensions.extend(
                staff, assignment.id, student.id, until, values["extra"],
                despite_solutions=new_problem is not None, new_problem=problem,
                extra_minutes=values["minutes"],
            )  # fmt: skip

    with editing.form(f"extend-{student.id}-{assignment.id}", stored) as form:
        _extension_boxes(form, own)
        new_problem = _ask_about_reopening(form, student, own)
        with st.container(horizontal=True):
            saves = form.submit("Save the extension")
            extended = standing.extended_until or standing.extra_attempts or own.extra_minutes
            removes = extended and st.button("Remove the extension")
        if saves:
            if not form.touched:
                raise InputError("Nothing was saved, because no box was changed.")
            save(new_problem)
            form.done(_extended(own, student))
        if removes:
            form.disregard_typing(until=own.dates.due_at, extra=0, minutes=0)
            save()
            form.done("The extension is removed.")


def _extension_boxes(form: Editor, own: Terms) -> None:
    assignment, course = own.assignment, form.calendar
    st.write(
        f"The class's due date is {course.when(own.dates.due_at)}. "
        "Any answer that comes before their own date is on time, including those given already."
    )
    with st.container(horizontal=True):
        form.instant("until", f"Their due date ({course.time_zone.replace('_', ' ')})", width=280)
        if assignment.minutes:
            form.number("minutes", "Extra minutes on the time limit", 0, MOST_MINUTES, whole=True)
        if assignment.attempts and not assignment.exam:
            form.number("extra", "Extra attempts for each box", 0, MOST_ATTEMPTS, whole=True)


def _ask_about_reopening(form: Editor, student: Person, own: Terms) -> bool | None:
    """Whether to give a new problem. None if that was not asked before this press of a button."""
    shared = own.assignment.is_shared and own.assignment.solutions
    if not (seen := extensions.seen(student, own)):
        if shared:
            st.caption("The class's solutions wait until everyone who has the shared problem has finished.")
        return None
    document, box = own.assignment.document, form.state("until", "new problem")
    asked = box["key"] in st.session_state
    if not document.drawn_parts:
        return False if st.checkbox(f"Extend it, although they {seen}", **box) else None
    wanted = st.checkbox(f"They {seen}, so give them a new problem", True, **box)
    if len(document.drawn_parts) < len(document.parts):
        st.caption(_ONLY_DRAWN_PARTS)
    if shared and own.released(now()):
        st.caption("If they keep the shared problem, the whole class loses its solutions until the new date.")
    return wanted if asked else None


def _extended(before: Terms, student: Person) -> str:
    assignment, at, when = before.assignment, now(), dates.calendar().when
    own, everyone = assignments.terms(assignment.id, student.id), assignments.terms(assignment.id)
    if own.extra_minutes != before.extra_minutes:
        return f"{student.name} has {parts.counted(own.extra_minutes, 'extra minute')}."
    if own.due_at == before.due_at:
        return f"{student.name} has {parts.counted(own.extra_attempts, 'extra attempt')} for each box."
    if own.due_at < at:
        return (
            f"That date has passed, so it gives no more time. Answers up to {when(own.due_at)} are not late."
        )
    held = everyone.released_at == own.ends_at > everyone.ends_at
    return f"{student.name} has until {when(own.due_at)}." + (
        " The class cannot read the solutions until then." if held else ""
    )


def allowance(staff: Person, student: Person) -> None:
    with editing.form(
        f"allowance-{student.id}", lambda: {"share": extensions.extra_time(student.id)}
    ) as form:
        st.write("It applies to every timed exam, even those set later. With 50%, an hour is 90 minutes.")
        form.percentage("share", "Extra time (%)", most=100 * MOST_EXTRA_TIME)
        if form.submit("Save the allowance", primary=False):
            with form.saving() as values:
                extensions.allow_extra_time(staff, student.id, values["share"])
            form.done("The allowance is saved.")


def override(staff: Person, own: Terms, standing: Standing) -> None:
    assignment, student = own.assignment, standing.person

    def stored() -> Fields:
        current = gradebook.standing(assignment.id, student)
        points = None if current.override is None else current.points
        return {"points": points, "reason": current.reason, "out_of": assignments.get(assignment.id).points}

    with editing.form(f"override-{student.id}-{assignment.id}", stored, together=True) as form:
        st.write("An override stands, whatever they answer afterwards, until you remove it.")
        form.number("points", f"Points, out of {assignment.points:g}", 0, 2 * assignment.points, width=300)
        form.text("reason", "Reason, which the student sees")
        with st.container(horizontal=True):
            saves = form.submit("Override the mark")
            removes = standing.override is not None and st.button("Remove the override")
            undoes = standing.adjustment and st.button("Undo the reply's change to the mark")
        if saves:
            form.give("out_of", "Full marks", form.opened["out_of"], short)
            with form.saving() as values:
                if values["points"] is None:
                    raise InputError("Give the points.")
                gradebook.override(staff, assignment.id, student.id, values["points"], values["reason"])
            mark = parts.out_of(gradebook.standing(assignment.id, student).points, assignment)
            form.done(f"The mark is overridden, and is now {mark}.")
        if removes:
            form.disregard_typing(points=None, reason="")
            with form.saving():
                gradebook.override(staff, assignment.id, student.id, None, "")
            form.done("Their own mark is back.")
        if undoes:
            gradebook.adjust(staff, assignment.id, student.id, None)
            widgets.done("The reply's change is undone.")


def replace_problem(staff: Person, own: Terms, standing: Standing) -> None:
    document = own.assignment.document
    if not document.drawn_parts:
        st.write("This document draws no problem, so there is no other to give them.")
        return
    st.write(
        "They get a new problem, with empty boxes and fresh attempts. "
        "Their old attempts stay on record with the old matrix."
    )
    if len(document.drawn_parts) < len(document.parts) and (seen := extensions.seen(standing.person, own)):
        st.warning(f"They {seen}. {_ONLY_DRAWN_PARTS}")
    keep = st.checkbox("Keep their mark so far as a minimum", True)
    if replace(own, started_at=None).phase(now()) == "closed":  # a time limit starts afresh
        st.caption("This has closed for them, so they will need an extension too.")
    if st.button("Give them a new problem"):
        with widgets.errors_here():
            extensions.replace_problem(staff, own.assignment.id, standing.person.id, keep_mark=keep)
            widgets.done("They have a new problem.")

"""Entering marks from paper: a table is uploaded, looked over, and confirmed."""

import streamlit as st

from cfcore.course.accounts.people import Person
from cfcore.course.assignments.assignment import Assignment
from cfcore.course.marks import from_paper
from cfcore.web.teaching import parts
from cfcore.web.ui import tables, uploads, widgets

_NOTES_SHOWN = 50


def show(staff: Person, assignment: Assignment) -> None:
    st.write(
        "Upload a table with a column headed Mark, and one with each student's name, email or id. "
        "Marking a table of answers, in the studio or under Write a document, makes one. "
        f"Marks are out of {assignment.points:g}, unless a column headed Out of says otherwise."
    )
    turn = st.session_state.setdefault("papers entered", 0)  # a new key empties the box
    if not (file := uploads.file("The marks, as CSV or Excel", key=f"paper-marks-{assignment.id}-{turn}")):
        return
    entries, notes = from_paper.read(staff, assignment.id, uploads.read(from_paper.rows_in, file))
    if notes:
        heading = f"{parts.counted(len(notes), 'row')} will be left out."
        st.warning(widgets.plain("\n".join([heading, *notes[:_NOTES_SHOWN]])))
    if not entries:
        return
    if doubts := [f"{each.student.name}: {each.note}" for each in entries if each.note]:
        heading = f"Look at the notes on {parts.counted(len(doubts), 'paper')} before you enter the marks."
        st.warning(widgets.plain("\n".join([heading, *doubts[:_NOTES_SHOWN]])))
    rows = [{"Student": each.student.label, "Now": each.before, "After": each.points} for each in entries]
    tables.records("Marks before and after", rows)
    st.caption("Each is entered as an override, which students see at once.")
    if widgets.accepted(f"Enter {parts.counted(len(entries), 'mark')}", "enter-marks", entries):
        from_paper.enter(staff, assignment.id, entries)
        st.session_state["papers entered"] += 1
        widgets.done(f"{parts.counted(len(entries), 'mark')} entered.")

"""Marking a section's papers from a table of their answers."""

import streamlit as st

from cfcore.course.csv_files import inert
from cfcore.course.people import Person
from cfcore.export.marks import Table
from cfcore.web import tables, widgets
from cfcore.web.studio import jobs
from cfcore.web.studio.running import file_url, pick_tolerance, result_of
from cfcore.web.studio.shelves import SETS

_ROWS_SHOWN = 100
_EXAMPLE = "Student, Code, Q1, Q2, Q3\nSam Okoro, K7QD-M2XA, 0.81, 0.77, M1"


def show_marking(person: Person) -> None:
    st.write(
        "Type each student's answers beside the code on their sheet, in the answer table that came with "
        "the worksheets or one like it. "
        "An answer that follows from their own earlier slip still earns its mark."
    )
    left, right = st.columns(2, gap="large")
    table = left.file_uploader("The answers: Excel or CSV", key="studio-answers", max_upload_size=10)
    pasted = left.text_area(
        "Or paste them", key="studio-pasted", placeholder=_EXAMPLE, max_chars=500_000, persist_state="session"
    )
    files = right.file_uploader(
        "The set: its zip or problem files", accept_multiple_files=True, key="studio-set"
    )
    remembered = bool(SETS.batches(person.id))
    if remembered:
        right.caption("No need, if you made the worksheets here: your recent sets are remembered.")
    with right:
        tolerance = pick_tolerance("studio-marking-tolerance")
    answers = table.getvalue() if table else pasted
    sets = [(file.name, file.getvalue()) for file in files]
    clicked = st.button("Mark the papers", type="primary")
    if clicked and not (answers.strip() and (sets or remembered)):
        st.error(
            "Add the set that the worksheets came from." if answers.strip() else "Add the answers first."
        )
    elif marked := result_of(clicked, jobs.mark, person.id, answers, sets, tolerance):
        _show_marks(marked)


def _show_marks(marked: jobs.Marked) -> None:
    (st.warning if any(row[-1] for row in marked.marks[1:]) else st.success)(marked.summary)
    with st.container(horizontal=True):
        widgets.download_button(
            "Marks and feedback (Excel)", file_url(marked.token, "marks.xlsx"), primary=True
        )
        widgets.download_button("Marks (CSV)", file_url(marked.token, "marks.csv"))
    _show_table("Marks", marked.marks)
    if marked.mistakes[1:]:
        st.subheader("Worth going over in class", anchor=False)
        _show_table("Common mistakes", marked.mistakes)


def _show_table(label: str, table: Table) -> None:
    """A table on the page can be copied into a spreadsheet too."""
    headings, *rows = (["" if cell is None else inert(cell) for cell in row] for row in table)
    tables.table(label, headings, rows[:_ROWS_SHOWN])
    if len(rows) > _ROWS_SHOWN:
        st.caption(f"The first {_ROWS_SHOWN} of {len(rows):,}. The downloads have them all.")

"""Marking a section's papers from a table of their answers."""

import streamlit as st

from cfcore.course.accounts.people import Person
from cfcore.export.marks import Table
from cfcore.tables.csv_files import inert
from cfcore.web.studio import jobs
from cfcore.web.studio.exports import pick_tolerance
from cfcore.web.studio.job_button import file_url, result_of, start_button
from cfcore.web.ui import editing, tables, widgets
from cfcore.web.ui.uploads import kept_files
from cfcore.web.uploaded import Content

_ROWS_SHOWN = 100
_FILE, _PASTED = "The file", "The pasted answers"
_EXAMPLE = "Student, Code, Q1, Q2, Q3\nSam Okoro, K7QD-M2XA, 0.81, 0.77, M1"


def show_marking(person: Person) -> None:
    st.write(
        "Type each student's answers beside the code on their sheet, in the answer table that came with "
        "the papers or one like it. "
        "An answer that follows from their own earlier slip still earns its mark."
    )
    left, right = st.columns(2, gap="large")
    with left:
        answers = _answers()
    with right:
        files = kept_files("The set: its zip or problem files", "studio-set", accept_multiple_files=True)
        st.caption("No need, if it is one of your saved sets.")
        tolerance = pick_tolerance("studio-marking-tolerance", None)
    start_button("mark", "Mark the papers", type="primary")
    if marked := result_of("mark", jobs.mark, person.id, answers, files, tolerance):
        _show_marks(marked)


def _answers() -> Content | str:
    """Where there are both a file and pasted answers, those given last are chosen to begin with."""
    files = kept_files("The answers: Excel or CSV", "studio-answers", max_upload_size=10)
    pasted = editing.sent_at_pauses("answers").text_area(
        "Or paste them", key="studio-pasted", placeholder=_EXAMPLE, max_chars=500_000, persist_state="session"
    )
    files_before, pasted_before = st.session_state.get("studio-answers-before", ([], ""))
    if (files, pasted) != (files_before, pasted_before):
        st.session_state["studio-answers-before"] = files, pasted
        st.session_state["studio-answers-chosen"] = _FILE if pasted == pasted_before else _PASTED
    if files and pasted.strip():
        question = "There are two sets of answers. Mark"
        chosen = st.radio(
            question, (_FILE, _PASTED), key="studio-answers-chosen", horizontal=True, persist_state="session"
        )
        return files[0].content if chosen == _FILE else pasted
    return files[0].content if files else pasted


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
    """Show the marks as a table, which can also be copied into a spreadsheet."""
    headings, *rows = (["" if cell is None else inert(cell) for cell in row] for row in table)
    tables.table(label, headings, rows[:_ROWS_SHOWN])
    if len(rows) > _ROWS_SHOWN:
        st.caption(f"The first {_ROWS_SHOWN} of {len(rows):,}. The downloads have them all.")

"""Importing a roster, with a preview of what it changes."""

from dataclasses import replace

import streamlit as st

from cfcore.course.accounts.people import Person
from cfcore.course.database.connections import reading, transaction
from cfcore.course.roster import changes
from cfcore.course.roster.changes import Plan
from cfcore.course.roster.headings import FIELDS
from cfcore.course.roster.layout import IDENTIFIERS, Layout, read_layout
from cfcore.course.roster.reading import students_in
from cfcore.web.ui import editing, tables, uploads, widgets
from cfcore.web.ui.widgets import plain

_NOTES_SHOWN = 30
_ROWS_SHOWN = 4
_EXAMPLE = "Sam Okoro, sam@example.edu\nAda Quill, ada@example.edu"


def show_import(actor: Person) -> None:
    with editing.form("roster", lambda: {"pasted": ""}) as form:
        left, right = st.columns(2)
        with right:
            pasted = form.text("pasted", "Or paste a list", height=122, placeholder=_EXAMPLE)
        with left:
            label = "A file from Canvas, Moodle, Blackboard, Brightspace or Gradescope"
            # A new key empties the box after an import.
            file = uploads.file(label, key=f"file-{st.session_state['imports']}", max_upload_size=20)
        if file is None and not pasted.strip():
            st.caption("Use the gradebook or participants download as it was saved. You see a preview first.")
            return
        if file and pasted.strip():
            st.caption("This is the file's preview. Remove the file to import the pasted list instead.")
        layout = uploads.read(read_layout, file or pasted)
        if len(layout.sheets) > 1 and (
            sheet := st.selectbox("Sheet", layout.sheets, None, placeholder="Work it out")
        ):
            layout = uploads.read(read_layout, file or pasted, sheet)
        roster = students_in(_choose_columns(layout))
        drop = st.checkbox(
            "Drop students who are not in this list (their work is kept)", value=file is not None
        )
        with reading() as connection:
            plan = changes.plan(connection, roster.students, drop=drop, unidentified=roster.unidentified)
        if confirmed(plan, roster.notes, key="roster"):
            with transaction() as connection:
                changes.apply(connection, actor, plan)
            st.session_state["imports"] += 1
            form.done(f"Roster imported: {plan}.")


def _choose_columns(layout: Layout) -> Layout:
    if layout.doubt:
        st.warning(f"{layout.doubt} Check which column is which.")
    with st.expander(
        "Which column is which", expanded=bool(layout.doubt) or not layout.columns.keys() & IDENTIFIERS
    ):
        tables.sample("The first rows", layout.headings, layout.rows[:_ROWS_SHOWN])
        if not layout.has_headings and st.checkbox("The first row holds headings"):
            layout = layout.headed()
        places = st.columns(3)
        chosen = {
            field: places[number * 3 // len(FIELDS)].selectbox(
                label,
                range(-1, len(layout.headings)),
                layout.columns.get(field, -1) + 1,
                format_func=lambda at: f"{at + 1}. {layout.headings[at]}" if at >= 0 else "Not in the file",
            )
            for number, (field, label) in enumerate(FIELDS.items())
        }
    return replace(layout, columns={field: at for field, at in chosen.items() if at >= 0})


def confirmed(plan: Plan, notes: list[str], *, key: str, even_if_unchanged: bool = False) -> bool:
    """Preview a plan. True once staff have accepted exactly what they were shown."""
    st.header("Preview", anchor=False)
    st.write(f"{plan}.")
    for show, sentences in ((st.warning, plan.flagged), (st.caption, notes)):
        lines = [f"- {plain(sentence)}" for sentence in sentences]
        if lines:
            show("\n".join(lines[:_NOTES_SHOWN]))
        if more := lines[_NOTES_SHOWN:]:
            st.expander(f"And {len(more):,} more").markdown("\n".join(more))
    rows = [
        *(("Drop", person.name, person.login, person.section) for person in plan.dropped),
        *(("Change", match.before.name, match.before.login, str(match)) for match in plan.changed),
        *(("Add", entry.full_name, entry.login, entry.section) for entry in plan.added),
    ]
    if rows:
        tables.listing("Who changes", ("Action", "Name", "Signs in as", "Section or change"), rows)
    return widgets.accepted("Apply these changes", key, plan, disabled=not (rows or even_if_unchanged))

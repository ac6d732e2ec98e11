"""Making a set's files, and the links to them."""

import streamlit as st

from cfcore.course.accounts.people import Person
from cfcore.export.archives import with_tolerance
from cfcore.sheet.problem import Problem
from cfcore.web.studio import jobs
from cfcore.web.studio.job_button import file_url, result_of, start_button
from cfcore.web.studio.sources import Chosen
from cfcore.web.ui import widgets

# For each format: its name, what one problem becomes, and what to do next.
_FORMATS = {
    "worksheet": (
        "Worksheets and keys",
        "worksheet",
        "Print on one side, so that no two students share a sheet. To mark them later, type the answers "
        "into the answer table and bring it to Mark papers.",
    ),
    "xlsx": (
        "Spreadsheet workbooks",
        "workbook",
        "Hand out the follow-along workbooks. The solutions have every formula in place.",
    ),
    "moodle": (
        "Moodle question bank",
        "Moodle question",
        "In Moodle's question bank, import it as Moodle XML. Then add a random question from its category.",
    ),
    "qti": (
        "Canvas quiz (QTI)",
        "Canvas variant",
        "In Canvas, go to Settings, Import Course Content, QTI .zip file, and choose canvas-qti.zip.",
    ),
    "json": ("Problem files (JSON)", "problem file", "The studio and Open a problem both open these."),
}
_LABELS = {
    "answer-table": "Answer table",
    "follow-along": "Follow-along workbook",
    "solutions": "Solutions workbook",
    "moodle.xml": "Moodle XML",
    "canvas-qti": "Canvas package",
}


def show_export(person: Person, chosen: Chosen, source: str) -> Problem:
    """Show the export's controls, and return the problem to preview as it will be exported."""
    own = chosen.shown.tolerance
    with st.container(horizontal=True, vertical_alignment="bottom"):
        form = pick_format("Export as", "studio-form")
        typed = pick_tolerance(f"studio-tolerance-{source}-{own}", own)
        noun = _FORMATS[form][1]
        what = f"the {noun}" if chosen.count == 1 else f"{chosen.count:,} {noun}s"
        start_button("export", f"Make {what}", type="primary", width="stretch")
    tolerance = None if typed == own else typed  # left alone, each problem keeps its own
    shown = with_tolerance(chosen.shown, tolerance)  # first, so that a bad one is refused only once
    show_files("export", person, chosen.source, form, tolerance)
    return shown


def pick_format(label: str, key: str) -> str:
    return st.selectbox(
        label,
        list(_FORMATS),
        format_func=lambda form: _FORMATS[form][0],
        key=key,
        width=205,
        persist_state="session",
    )


def pick_tolerance(key: str, usual: float | None) -> float | None:
    """The box has no bounds: with them, it would show a number out of range and give the one before."""
    typed = st.number_input(
        "Tolerance",
        value=usual,
        step=0.005,
        format="%g",
        key=key,
        help="Honest rounding is always accepted. This much more is allowed on each side.",
        placeholder="As printed",
        width=125 if usual is not None else 190,
        persist_state="session",
    )
    return None if typed is None else round(typed, 6)


def show_files(
    name: str, person: Person, source: jobs.Source, form: str, tolerance: float | None = None
) -> None:
    """The progress of the job with this name, and then the links to its files."""
    if made := result_of(name, jobs.export, person.id, source, form, tolerance):
        show_links(made)
        st.success(f"Ready. {_FORMATS[form][2]}")
        if form in jobs.SAVED_FORMATS and not made.is_saved:
            st.warning(
                "This set is not saved: the room for guests' sets is full. You will need its zip to mark it."
            )
        later = (
            "After that, make them again under Saved sets."
            if made.is_saved or isinstance(source, jobs.Saved)
            else "The zip holds the problems too: keep it to use them again."
        )
        st.caption(f"The links last an hour. {later}")


def show_links(made: jobs.Made, sheets: str = "worksheets") -> None:
    """`sheets` is what the students' copies are called."""
    with st.container(horizontal=True):
        for name in made.names:
            _link(made, name, sheets)


def _link(made: jobs.Made, name: str, sheets: str) -> None:
    url, first = file_url(made.token, name), name == made.names[0]
    if name.endswith(".html"):
        what = "keys" if name == "keys.html" else sheets
        widgets.link_button(f"Print {what}", f"{url}?print", primary=first, new_tab=True)
        return
    other = "Everything (zip)" if name.endswith(".zip") else "Problem file"
    label = next((label for start, label in _LABELS.items() if name.startswith(start)), other)
    widgets.download_button(label, url, primary=first)

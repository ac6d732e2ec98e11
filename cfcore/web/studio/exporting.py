"""Making a set's files, and the links to them."""

import streamlit as st

from cfcore.course.people import Person
from cfcore.web import widgets
from cfcore.web.studio import jobs
from cfcore.web.studio.running import file_url, pick_tolerance, result_of
from cfcore.web.studio.sources import Chosen

# For each format: its name, what one problem becomes, and what to do next.
_FORMATS = {
    "worksheet": (
        "Worksheets and keys",
        "worksheet",
        "Print on one side, so that each problem has a sheet. To mark them later, type the answers into "
        "the answer table and bring it to Mark papers.",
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


def show_export(person: Person, chosen: Chosen) -> float:
    """Gives the tolerance chosen."""
    row = st.container(horizontal=True, vertical_alignment="bottom")
    form = row.selectbox(
        "Export as",
        list(_FORMATS),
        format_func=lambda form: _FORMATS[form][0],
        key="studio-form",
        width=205,
        persist_state="session",
    )
    with row:
        tolerance = pick_tolerance("studio-tolerance")
    _, noun, advice = _FORMATS[form]
    what = f"the {noun}" if chosen.count == 1 else f"{chosen.count:,} {noun}s"
    clicked = row.button(f"Make {what}", type="primary", width="stretch")
    if made := result_of(clicked, jobs.export, person.id, chosen.source, form, tolerance):
        with st.container(horizontal=True):
            for name in made.names:
                _link(made, name)
        st.success(f"Ready. {advice}")
        st.caption("The links last an hour. The zip holds the problems too: keep it to use them again.")
    return tolerance


def _link(made: jobs.Made, name: str) -> None:
    url, first = file_url(made.token, name), name == made.names[0]
    if name.endswith(".html"):
        widgets.link_button(
            f"Print {name.removesuffix('.html')}", f"{url}?print", primary=first, new_tab=True
        )
        return
    other = "Everything (zip)" if name.endswith(".zip") else "Problem file"
    label = next((label for start, label in _LABELS.items() if name.startswith(start)), other)
    widgets.download_button(label, url, primary=first)

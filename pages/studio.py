import streamlit as st

from cfcore.web import widgets
from cfcore.web.identity import visitor
from cfcore.web.studio import sources
from cfcore.web.studio.access import admitted
from cfcore.web.studio.exporting import show_export
from cfcore.web.studio.marking import show_marking
from cfcore.web.studio.preview import show_preview

SOURCES = {
    "Random": sources.drawn,
    "Your own matrix": sources.own_matrix,
    "Saved files": sources.problem_files,
}

person = admitted(visitor())
st.title("Problem studio", anchor=False)
making, marking = st.tabs(["Make problems", "Mark papers"], key="studio-tab")
with making:
    controls, preview = st.columns([2, 3], gap="large")
    with controls, widgets.errors_here():
        source = st.segmented_control(
            "Problems", list(SOURCES), default="Random", required=True, label_visibility="collapsed"
        )
        if chosen := SOURCES[source]():
            with st.container(border=True):
                tolerance = show_export(person, chosen)
            with preview:
                show_preview(chosen.shown, tolerance)
with marking:
    show_marking(person)

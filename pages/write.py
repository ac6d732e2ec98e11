import secrets

import streamlit as st

from cfcore.course import course
from cfcore.documents.reading import read_document
from cfcore.export.papers import MOST_PAPERS
from cfcore.web.documents import editor
from cfcore.web.identity import visitor
from cfcore.web.rooms.opening import open_and_show
from cfcore.web.studio import jobs
from cfcore.web.studio.access import admitted
from cfcore.web.studio.exports import show_links
from cfcore.web.studio.job_button import result_of, start_button
from cfcore.web.studio.marking import show_marking
from cfcore.web.teaching import staff_assignments
from cfcore.web.ui import widgets

person = admitted(visitor())
st.title("Write a document", anchor=False)
st.write("A lab, a homework or an exam, in your own words. This browser keeps your text as you type.")
text = editor.show("write", editor.START)

with widgets.errors_here():
    if course.current() and st.button("Set it as an assignment", type="primary"):
        read_document(text)
        staff_assignments.begin_with(text)
    if st.button("Open a room for it"):
        open_and_show(text, person)

st.header("Print it", anchor=False)
with widgets.errors_here():
    with st.container(horizontal=True, vertical_alignment="bottom"):
        count = int(widgets.number_box("How many papers", 1, 1, MOST_PAPERS, whole=True, width=160))
        start_button("papers", "Make the papers")
    seed = st.session_state.setdefault("papers-seed", secrets.token_hex(16))
    if made := result_of("papers", jobs.print_document, person.id, text, count, seed):
        show_links(made, "papers")
        st.caption("The links last an hour. Keep the zip, since marking needs it.")

with st.expander("Mark printed papers"):
    show_marking(person)

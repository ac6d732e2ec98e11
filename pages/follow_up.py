import streamlit as st

from cfcore.course.accounts.people import MEMBERS
from cfcore.course.assignments.assignment import FOLLOW_UP
from cfcore.web import sitemap
from cfcore.web.identity import require
from cfcore.web.lab.page import show_practice

require(*MEMBERS)
sitemap.back_to("assignments", "Assignments")
st.title("Follow-up practice", anchor=False)
st.write("Staff set this practice, under an assignment, on what the class found hard. It carries no marks.")
show_practice(FOLLOW_UP)

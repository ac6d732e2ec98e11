import streamlit as st

from cfcore.course.people import STAFF
from cfcore.web.identity import require

staff = require(*STAFF)
st.title("People")

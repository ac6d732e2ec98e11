import streamlit as st

from cfcore.course.people import STAFF
from cfcore.web.identity import require
from cfcore.web.teaching import parts, setting

staff = require(*STAFF)
if st.query_params.get("id") == "new":
    setting.show_new(staff)
elif (assignment_id := parts.number_in_address("id")) is None:
    setting.show_list(staff)
else:
    setting.show_one(staff, assignment_id)

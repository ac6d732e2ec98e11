import streamlit as st

from cfcore.course.accounts.people import STAFF
from cfcore.web.documents import editor
from cfcore.web.identity import require
from cfcore.web.teaching import parts, staff_assignments

staff = require(*STAFF)
if st.query_params.get("id") == "new":
    staff_assignments.show_new(staff)
elif (assignment_id := parts.number_in_address("id")) is None:
    staff_assignments.show_list(staff)
else:
    staff_assignments.show_one(staff, assignment_id)
editor.drop_forgotten()

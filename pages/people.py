import streamlit as st

from cfcore.course.accounts import people
from cfcore.course.accounts.people import STAFF
from cfcore.course.assignments import dates
from cfcore.course.course import time_zones
from cfcore.course.roster import membership
from cfcore.web.identity import require
from cfcore.web.lms.waiting_accounts import show_waiting
from cfcore.web.people.importing import show_import
from cfcore.web.people.members import show_adding, show_people
from cfcore.web.ui import editing, widgets

staff = require(*STAFF)
st.title("People", anchor=False)
show_waiting(staff)

if staff.role == "ta":
    show_people(staff)
    st.stop()

# A new course starts at its roster, and each import leads on to the invitations.
imports = st.session_state.setdefault("imports", 0)
is_new = st.session_state.setdefault("new-course", not people.students(dropped=True))
everyone, roster, adding, details = st.tabs(
    ["Everyone", "Import a roster", "Add someone", "Course"],
    default="Import a roster" if is_new and not imports else "Everyone",
    key=f"people-{imports}",
)
with everyone, widgets.errors_here():
    show_people(staff)
with roster:
    show_import(staff)
with adding:
    show_adding(staff)
with details, editing.form("course", lambda: vars(dates.calendar()), border=True) as form:
    form.text("name", "Course name")
    form.choice("time_zone", "Time zone", {zone: zone for zone in time_zones()})
    st.caption("A new zone changes how dates are shown and typed. Deadlines stay at the same instant.")
    if form.submit("Save", primary=False):
        with form.saving() as course:
            membership.rename_course(staff, course["name"], course["time_zone"])
        form.done("Saved." if form.touched else "There was no change to save.")

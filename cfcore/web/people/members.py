"""Who is in the course, and what staff can do for one of them."""

import streamlit as st

from cfcore.course.accounts import invitations, people
from cfcore.course.accounts.people import MEMBERS, ROLE_NAMES, Person
from cfcore.course.database.connections import reading
from cfcore.course.lms import registration
from cfcore.course.mail import letters, smtp
from cfcore.course.roster import membership
from cfcore.course.roster.reading import Entry
from cfcore.web.people import mail
from cfcore.web.ui import editing, tables, widgets
from cfcore.web.ui.editing import Editor, Fields
from cfcore.web.ui.section_picker import pick_section
from cfcore.web.ui.widgets import plain


def show_people(actor: Person) -> None:
    with reading() as connection:
        everyone = people.members(connection, dropped=True)
        waiting, invitable = invitations.waiting(connection), invitations.invitable(connection)
    with editing.above_form():
        _listing(actor, everyone, waiting, invitable)
    st.header("Help one person", anchor=False)
    within_reach = {
        person.id: person for person in everyone if actor.role == "instructor" or person.role == "student"
    }
    labels = {person.id: person.label for person in within_reach.values()}
    chosen = widgets.choice_in_address(
        "person", "Person", labels, placeholder="Type a name, email or username", width=480
    )
    if chosen is None:
        return
    with editing.above_form(), widgets.errors_here():
        _actions(actor, within_reach[chosen], chosen in invitable)
    if actor.role == "instructor":
        _edit(actor, chosen)


def _listing(actor: Person, everyone: list[Person], waiting: set[int], invitable: set[int]) -> None:
    def account(person: Person) -> str:
        return "Dropped" if not person.active else "Not used yet" if person.id in waiting else "In use"

    section = pick_section(actor)
    shown = [person for person in everyone if not section or section in person.sections]
    if students := [person for person in shown if person.role == "student" and person.active]:
        arrived = sum(student.id not in waiting for student in students)
        st.write(f"**{arrived} of {len(students)}** students have signed in.")
        if absent := sum(student.id in invitable for student in students):
            _invitations(actor, absent, section)
    else:
        st.info("There are no students yet. The instructor adds them from a roster, or one at a time.")
    mail.show_outcomes(actor, section)
    rows = [
        {
            "Name": person.name,
            "Role": ROLE_NAMES[person.role],
            "Account": account(person),
            "Section": person.section,
            "Email": person.email,
            "Username": person.username,
            "Student id": person.student_id,
        }
        for person in shown
    ]
    tables.records("The course's people", rows)


def _invitations(actor: Person, absent: int, section: str | None) -> None:
    if smtp.is_on():
        mail.offer_invitations(actor, section)
    widgets.download_button(
        f"Invitation links ({absent})",
        "/download/invitations.csv",
        primary=not smtp.is_on(),
        section=section or "",
    )
    st.caption(
        "A CSV file for a mail merge. Send each student only their own link. "
        "Links last 30 days, and a new download does not cancel them."
    )


def _actions(actor: Person, person: Person, never_used: bool) -> None:
    is_instructor, is_self = actor.role == "instructor", person.id == actor.id
    reset = "Make a new link" if never_used else "Reset their password"
    with st.container(horizontal=True):
        if smtp.is_on() and person.active and person.email and st.button("Email them a link"):
            letters.send_link(actor, person.id)
            widgets.done(f"A link is on its way to {person.email}.")
        if person.active and not is_self and st.button(reset):
            _keep_link(person.id, person, invitations.reset(actor, person.id))
        if (
            is_instructor
            and not is_self
            and st.button("Drop from the course" if person.active else "Restore")
        ):
            membership.set_active(actor, person.id, not person.active)
            widgets.done(f"{person.name} is {'dropped' if person.active else 'back'}.")
    if not person.active:
        st.caption("They were dropped. Their work is kept, and the instructor can restore them.")
    elif not _show_link(person.id) and not is_self:
        st.caption(f"“{reset}” ends their earlier links, password and sign-ins. Their work is untouched.")
    if registration.platform() and not is_self:
        st.caption("If the wrong LMS account opens their work, the instructor can unlink it on the LMS page.")


def _edit(actor: Person, person_id: int) -> None:
    def stored() -> Fields:
        with reading() as connection:
            return vars(people.get(connection, person_id))

    with editing.form(f"person-{person_id}", stored, border=True) as form:
        _details(form)
        if form.submit("Save changes", primary=False):
            with form.saving() as details:
                membership.edit(actor, person_id, details["role"], _entry(details))
            form.done("Saved." if form.touched else "There was no change to save.")


def show_adding(actor: Person) -> None:
    st.write("Add a TA, another instructor, or a student who is not in your roster file.")
    with editing.form("new-person", lambda: vars(Person(0, "student", "")), border=True) as form:
        _details(form)
        if form.submit("Add and make their link"):
            with form.saving() as details:
                added, path = membership.add(actor, details["role"], _entry(details))
            _keep_link("added", added, path)
            form.done(f"{added.name} is added.")
    _show_link("added")


def _details(form: Editor) -> None:
    first, second = st.columns(3), st.columns(3)
    with first[0]:
        form.text("name", "Name")
    with first[1]:
        form.text("email", "Email")
    with first[2]:
        form.choice("role", "Role", {role: ROLE_NAMES[role] for role in MEMBERS})
    with second[0]:
        form.text("username", "Username")
    with second[1]:
        form.text("student_id", "Student id")
    with second[2]:
        form.text("section", "Sections", placeholder="Lab A; Lab B")


def _entry(details: Fields) -> Entry:
    return Entry(**{name: details[name] for name in ("name", "email", "username", "student_id", "section")})


def _keep_link(place: object, person: Person, path: str) -> None:
    """A link cannot be read again from the database, so it stays in view until they leave the page."""
    st.session_state[editing.key_within("links", str(place))] = person, path


def _show_link(place: object) -> bool:
    if kept := st.session_state.get(editing.key_within("links", str(place))):
        person, path = kept
        lasts = "It works once, for 30 days, and is shown only now."
        st.success(f"Send this link to {plain(person.label)}. {lasts}")
        st.code(widgets.base_url() + path, language=None, wrap_lines=True)
    return bool(kept)

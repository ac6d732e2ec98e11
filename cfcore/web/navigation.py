"""The entry to every page: it draws the menu, checks access, and runs the page asked for."""

import json
from functools import lru_cache, partial
from pathlib import Path

import streamlit as st

from cfcore import hosting
from cfcore.course import course
from cfcore.course.accounts.people import Person, Role
from cfcore.course.assignments import assignments
from cfcore.course.assignments.assignment import CLOSABLE
from cfcore.course.database.outages import DatabaseDown
from cfcore.errors import NotAllowed
from cfcore.web import failures, page_runs, sitemap
from cfcore.web.http.addresses import address
from cfcore.web.http.responses import sign_in_url
from cfcore.web.identity import visitor
from cfcore.web.sitemap import EVERYONE, LEARNERS, Entry
from cfcore.web.ui import editing, widgets

_HERE = Path(__file__).parent
_STYLE = _HERE / "shell.css"
_LOGO = (_HERE / "logo.svg").read_text(encoding="utf-8")
_NOBODY = Person(0, "guest", "Guest")


@page_runs.turn()
def main() -> None:
    # Set before the menu, or Streamlit fetches each page's icon from Google for the browser's tab.
    st.set_page_config(page_icon=_LOGO, layout="wide")
    person, in_course = _NOBODY, False
    trouble: Exception | None = None
    try:
        in_course = course.current() is not None
        person = visitor()
    except (NotAllowed, DatabaseDown) as error:
        trouble = error  # the menu is still drawn, so that the address stays as it is

    entries = sitemap.entries() | _plain_pages(person.role, in_course)
    menus: dict[str, list[st.Page]] = {}
    for path, entry in entries.items():
        heading = widgets.plain(person.name) if path in ("account", "sign-out") else ""
        in_menu = person.role in entry.in_menu_of and not entry.objection(person, in_course)
        menus.setdefault(heading, []).append(entry.page(in_menu))
    page = st.navigation(menus, position="top")

    st.set_page_config(page_title=f"{page.title} · CF Lab")
    st.logo(_LOGO)
    widgets.style(_STYLE)
    if message := st.session_state.pop("_done", None):
        st.toast(widgets.plain(message), icon=":material/check_circle:")
    if not hosting.keeps_data():
        _warn_of_wiping(in_course, at_home=not page.url_path)
    if page.url_path != "sign-in":
        if st.session_state.get("_came_from") != widgets.here():
            editing.forget()
        st.session_state["_came_from"] = widgets.here()
        if refusal := trouble or _refusal(entries[page.url_path], person, in_course):
            st.title(page.title, anchor=False)
            failures.show(refusal)
            return
    if card := entries[page.url_path].card:
        sitemap.back_to(card.group.shown_on)
    try:
        page.run()
    except failures.EXPECTED as error:
        failures.show(error)


def _refusal(entry: Entry, person: Person, in_course: bool) -> Exception | None:
    try:
        closed = assignments.closed_pages(person) if in_course and entry.path in CLOSABLE else ()
    except DatabaseDown as down:
        return down
    return entry.objection(person, in_course, closed)


def _warn_of_wiping(in_course: bool, at_home: bool) -> None:
    if in_course:
        st.error(widgets.plain(f"{hosting.WIPED} The instructor should take a backup now, under Records."))
    elif at_home:
        st.caption(
            "This host wipes its disk whenever it restarts, so practice lasts only until then. "
            "A course here needs PostgreSQL."
        )


@lru_cache(maxsize=16)
def _plain_pages(role: Role, in_course: bool) -> dict[str, Entry]:
    """The menu's entries that lead out of Streamlit, since only a plain route can set a cookie."""
    listed = [Entry("join", "Join a room", "qr_code", in_menu_of=LEARNERS, draw=partial(_leave_for, "/join"))]
    if in_course and role == "guest":
        listed.append(Entry("sign-in", "Sign in", "login", in_menu_of=EVERYONE, draw=_sign_in))
    elif in_course:
        listed += [
            Entry("account", "Account", "person", in_menu_of=EVERYONE, draw=partial(_leave_for, "/account")),
            Entry("sign-out", "Sign out", "logout", in_menu_of=EVERYONE, draw=_sign_out),
        ]
    return {entry.path: entry for entry in listed}


def _sign_in() -> None:
    _leave_for(sign_in_url(st.session_state.get("_came_from", "/")))


def _sign_out() -> None:
    post = f'fetch("{address("/sign-out")}", {{method: "POST"}})'
    _run_script(f'{post}.then(() => location.replace("{address("/")}"))')


def _leave_for(url: str) -> None:
    # The menu may have put this very address in the bar. Going to it would be a reload, which breaks Back.
    step_aside = f"history.replaceState(null, '', {json.dumps(address('/'))})"
    _run_script(f"{step_aside}; location.replace({json.dumps(address(url))})")


def _run_script(script: str) -> None:
    st.html(f"<script>{script}</script>", unsafe_allow_javascript=True)

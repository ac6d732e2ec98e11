"""Every page: its address, who may open it, and where they find it.

The menu has only a few places. Every other page has a card on Labs or on Teach, so a new page adds nothing
to the menu.
"""

from collections.abc import Callable, Collection
from copy import copy
from dataclasses import dataclass
from enum import Enum
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import NamedTuple

import streamlit as st

from cfcore.course import course
from cfcore.course.accounts.people import MEMBERS, STAFF, Person, Role
from cfcore.course.assignments import assignments
from cfcore.course.assignments.assignment import FOLLOW_UP
from cfcore.errors import NotAllowed
from cfcore.labs.examples import LABS
from cfcore.web.lab.page import show_lab

_PACKAGE = Path(__file__).parents[1]
# A checkout has app.py beside the package; a wheel has it inside.
SITE = _PACKAGE / "site" if (_PACKAGE / "site").is_dir() else _PACKAGE.parent

EVERYONE: tuple[Role, ...] = ("guest", *MEMBERS)
LEARNERS: tuple[Role, ...] = ("guest", "student")
INSTRUCTOR: tuple[Role, ...] = ("instructor",)


class Group(Enum):
    """A row of cards: its heading, and the path of the page that shows it."""

    LABS = "Labs", ""
    EXPLORE = "Explore", ""
    CLASS = "Prepare and run a class", "teach"
    RESULTS = "See what students did", "teach"
    COURSE = "Look after the course", "teach"

    def __init__(self, heading: str, shown_on: str) -> None:
        self.heading, self.shown_on = heading, shown_on


class Card(NamedTuple):
    group: Group
    summary: str


@dataclass(frozen=True)
class Entry:
    path: str
    title: str
    icon: str
    roles: tuple[Role, ...] = EVERYONE  # who may open it in a course
    needs_course: bool = False
    in_menu_of: tuple[Role, ...] = ()
    card: Card | None = None
    draw: Callable[[], None] | None = None  # otherwise the script in pages/ of the same name

    @property
    def script(self) -> Path:
        return SITE / "pages" / f"{self.path.replace('-', '_') or 'home'}.py"

    def objection(self, person: Person, in_course: bool, closed: Collection[str] = ()) -> NotAllowed | None:
        """Why this person may not open it, if they may not."""
        if not in_course:
            return NotAllowed(course.NO_COURSE) if self.needs_course else None
        if self.path in closed:
            return NotAllowed(assignments.PAGE_CLOSED)
        try:
            person.require(*self.roles)
        except NotAllowed as refusal:
            return refusal
        return None

    def page(self, in_menu: bool = False) -> st.Page:
        return copy(_page(self, in_menu))  # since a run marks the page that it draws


@lru_cache(maxsize=128)  # making all pages afresh is a sixth of a run
def _page(entry: Entry, in_menu: bool) -> st.Page:
    return st.Page(
        entry.draw or entry.script,
        title=entry.title,
        icon=f":material/{entry.icon}:",
        url_path=entry.path or None,
        default=not entry.path,
        visibility="visible" if in_menu else "hidden",
    )


_PLACES = (
    Entry("", "Labs", "home", in_menu_of=EVERYONE),
    Entry("assignments", "Assignments", "assignment", MEMBERS, needs_course=True, in_menu_of=LEARNERS),
    Entry("progress", "Your progress", "trending_up", in_menu_of=LEARNERS),
    Entry("manage", "Set assignments", "edit_calendar", STAFF, needs_course=True, in_menu_of=STAFF),
    Entry("gradebook", "Gradebook", "table_chart", STAFF, needs_course=True, in_menu_of=STAFF),
    Entry("people", "People", "group", STAFF, needs_course=True, in_menu_of=STAFF),
    Entry("teach", "Teach", "co_present", STAFF, in_menu_of=EVERYONE),
)
_EXPLORING = (
    Entry(
        "pipeline", "The whole pipeline", "account_tree",
        card=Card(Group.EXPLORE, "Play with the neighbourhood predictor, and trace any prediction."),
    ),
    Entry(
        "real-data", "Real ratings", "movie",
        card=Card(Group.EXPLORE, "See the same methods recommend real movies, and where they break."),
    ),
    Entry(
        "discussion", "Discussion", "forum",
        card=Card(Group.EXPLORE, "Weigh three stances on AI tools in a course, and write a policy."),
    ),
    Entry(
        "problem", "Open a problem", "file_open",
        card=Card(Group.EXPLORE, "Work a problem file from your TA as a whole lab."),
    ),
)  # fmt: skip
_TEACHING = (
    Entry(
        "rooms", "Rooms", "groups", STAFF,
        card=Card(Group.CLASS, "Run a class in groups, with a join code and no accounts."),
    ),
    Entry(
        "studio", "Problem studio", "design_services", STAFF,
        card=Card(Group.CLASS, "Make worksheets, keys and question banks, and mark paper in bulk."),
    ),
    Entry(
        "write", "Write a document", "edit_document", STAFF,
        card=Card(Group.CLASS, "Write a lab, a homework or an exam in your own words."),
    ),
    Entry(
        "live", "Live class", "monitoring", STAFF, needs_course=True,
        card=Card(Group.CLASS, "Follow an assignment while students work, and see who is stuck."),
    ),
    Entry(
        "marking", "Mark writing", "grading", STAFF, needs_course=True,
        card=Card(Group.RESULTS, "Mark written answers with a rubric, one question at a time."),
    ),
    Entry(
        "reteach", "What to reteach", "school", STAFF, needs_course=True,
        card=Card(Group.RESULTS, "See what the class found hard, and set practice on it."),
    ),
    Entry(
        "reflections", "Reflections", "rate_review", STAFF, needs_course=True,
        card=Card(Group.RESULTS, "Read what students wrote after the discussion, or change its prompts."),
    ),
    Entry(
        "lms", "LMS and campus sign-in", "link", INSTRUCTOR, needs_course=True,
        card=Card(Group.COURSE, "Let students arrive from your LMS, and send their scores back."),
    ),
    Entry(
        "records", "Records", "inventory_2", INSTRUCTOR, needs_course=True,
        card=Card(Group.COURSE, "Read the staff log, take a backup, erase a student, or start next term."),
    ),
)  # fmt: skip


@cache
def entries() -> dict[str, Entry]:
    labs = [
        Entry(
            name,
            lab.title,
            f"counter_{number}" if number <= 9 else "calculate",  # the numbered icons end at 9
            card=Card(Group.LABS, lab.summary),
            draw=partial(show_lab, name),
        )
        for number, (name, lab) in enumerate(LABS.items(), start=1)
    ]
    follow_up = Entry(FOLLOW_UP, "Follow-up practice", "replay", MEMBERS, needs_course=True)
    return {entry.path: entry for entry in (*_PLACES, *labs, *_EXPLORING, *_TEACHING, follow_up)}


def page(path: str) -> st.Page:
    """The page at a path such as "real-data", for `st.page_link` and `st.switch_page`."""
    return entries()[path.strip("/")].page()


def back_to(path: str, label: str | None = None) -> None:
    """Draw a link to the page that this one belongs to."""
    with st.container(key="back"):
        st.page_link(page(path), label=label, icon=":material/arrow_back:")

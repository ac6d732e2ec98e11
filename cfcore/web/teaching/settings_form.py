"""The boxes in which staff describe an assignment."""

import secrets
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

import streamlit as st

from cfcore.course import assignments, dates, problems
from cfcore.course.terms import CLOSABLE, LONGEST_TEXT, LONGEST_TITLE, MOST_ATTEMPTS, MOST_POINTS, Assignment
from cfcore.labs.examples import LABS, example
from cfcore.labs.generator import generate
from cfcore.labs.hints import SOLUTION
from cfcore.labs.problem import Problem
from cfcore.web import sitemap, widgets
from cfcore.web.method_picker import pick_method, pick_options
from cfcore.web.studio import sources
from cfcore.web.teaching import parts, wording
from cfcore.web.teaching.clocks import clock_input, instant_of

_EACH, _RANDOM, _EXAMPLE, _OWN, _FILE = _SOURCES = (
    "A different problem for each student",
    "One random problem for everyone",
    "A lab's own example",
    "Your own matrix",
    "A problem file from the studio",
)
_HELP = ("None", "Hints", "Hints and breakdowns", "Hints, breakdowns and solutions")
_RELEASES = ("When it closes", "On a later date", "Never")


@dataclass(frozen=True)
class Form:
    """Dates are as typed, since one may not exist in the course's zone."""

    assignment: Assignment
    clocks: dict[str, datetime | None]
    problem: Problem | None
    has_problems: bool

    def filled(self) -> tuple[Assignment, Problem | None]:
        if not self.has_problems:
            raise ValueError("Choose the problem first.")
        instants: dict[str, Any] = {
            name: clock and instant_of(clock, getattr(self.assignment, name), deadline=name != "opens_at")
            for name, clock in self.clocks.items()
        }
        return replace(self.assignment, **instants), self.problem


def show(start: Assignment, begun: int) -> Form:
    title = st.text_input("Title", start.title, max_chars=LONGEST_TITLE, placeholder="Week 9 lab")
    instructions = st.text_area(
        "Instructions (optional)", start.instructions, height=68, max_chars=LONGEST_TEXT
    )
    st.header("Problems", anchor=False)
    source, problem = _problems(start, begun)
    _warn_of_reuse(start, problem.digest if problem else None if source else start.problem)
    st.header("Dates", anchor=False)
    timing, clocks = _dates(start)
    st.header("Marks and help", anchor=False)
    marking = _marking(start)
    closes = _closes(start, problem)
    chosen = replace(
        start, title=title, instructions=instructions, closes=closes, **(source or {}), **timing, **marking
    )
    return Form(chosen, clocks, problem, source is not None)


def _problems(start: Assignment, begun: int) -> tuple[dict[str, Any] | None, Problem | None]:
    if start.title:
        st.write(f"{wording.problems_in_words(start)}.")
        if begun:
            st.caption(
                f"{parts.counted(begun, 'student')} began, so the problems are fixed. "
                "To replace one student's, open them in the gradebook."
            )
        if begun or not st.toggle("Choose other problems"):
            if start.problem:
                parts.problem_in_brief(problems.load(start.problem), key="ratings")
            return {}, None
    kind = st.radio("Students get", _SOURCES, label_visibility="collapsed")
    problem, options = None, {}
    with widgets.errors_here():
        if kind in (_EACH, _RANDOM):
            method = pick_method("assignment", start.method)
            with st.expander("Size, difficulty and names"):
                options = pick_options("assignment", method)
            if kind == _EACH:
                return {"method": method.to_spec(), "options": options, "problem": None}, None
            if st.button("Draw another", icon=":material/casino:") or st.session_state.get("drawn-for") != (
                method,
                options,
            ):
                st.session_state["drawn"] = generate(method, secrets.token_hex(16), **options)
                st.session_state["drawn-for"] = method, options
            problem = st.session_state["drawn"]
        elif kind == _EXAMPLE:
            problem = example(st.selectbox("Lab", list(LABS), format_func=lambda name: LABS[name].title))
            st.caption("Students may have practised this very problem, and read its solutions.")
        elif chosen := sources.own_matrix() if kind == _OWN else sources.problem_files():
            problem = chosen.shown
            if chosen.count > 1:
                st.info(f"Everyone gets the one shown below. For one each, choose “{_EACH}” above.")
    if problem:
        parts.problem_in_brief(problem, key="ratings")
    return {"options": options} if problem else None, problem


def _warn_of_reuse(start: Assignment, digest: str | None) -> None:
    if others := [
        each for each in assignments.listed() if digest and each.problem == digest and each.id != start.id
    ]:
        st.warning(
            f"“{widgets.plain(others[0].title)}” has this same problem, so its solutions give this one away."
        )


def _dates(start: Assignment) -> tuple[dict[str, Any], dict[str, datetime | None]]:
    st.caption(
        f"Times are in {dates.calendar().time_zone.replace('_', ' ')}. A deadline includes its last minute."
    )
    clocks: dict[str, datetime | None] = {"late_until": None, "solutions_at": None}
    settings: dict[str, Any] = {}
    with st.container(horizontal=True):
        clocks["opens_at"] = clock_input("Opens", start.opens_at)
        clocks["due_at"] = clock_input("Due", start.due_at)
    soon_after = dates.shifted(start.due_at, 2, dates.calendar().zone)
    if st.checkbox("Take late answers", bool(start.late_until)):
        with st.container(horizontal=True):
            clocks["late_until"] = clock_input("Until", start.late_until or soon_after)
            settings["late_worth"] = _percentage("Late answers earn (%)", start.late_worth)
    with st.container(horizontal=True):
        usual = 2 if not start.solutions else 1 if start.solutions_at else 0
        advice = "Never to a student who can still answer. A shared problem's wait for the last extension."
        release = _RELEASES.index(st.selectbox("Release solutions", _RELEASES, usual, help=advice, width=220))
        if release == 1:
            clocks["solutions_at"] = clock_input("On", start.solutions_at or soon_after)
    return settings | {"solutions": release != 2}, clocks


def _marking(start: Assignment) -> dict[str, Any]:
    with st.container(horizontal=True):
        points = st.number_input(
            "Points", 0.01, float(MOST_POINTS), float(start.points), 1.0, "%g", width=220
        )
        attempts = st.selectbox(
            "Attempts for each box", range(MOST_ATTEMPTS + 1), start.attempts or 0,
            lambda count: str(count or "Any number"), width=220,
        )  # fmt: skip
        advice = "Honest rounding is always accepted. This much more is allowed on each side."
        tolerance = st.number_input(
            "Tolerance", 0.0, 1.0, float(start.tolerance), 0.005, "%g", help=advice, width=220
        )
    rung = _HELP.index(st.selectbox("Help allowed", _HELP, start.help, width=456))
    costs = list(start.help_costs)
    with st.container(horizontal=True):
        for at in range(rung):
            costs[at] = _percentage(f"{wording.HELP[at + 1]} costs (% of the box)", costs[at])
    costs[rung:] = [max(cost, *costs[:rung], 0) for cost in costs[rung:]]  # these are never charged
    if rung == SOLUTION:
        st.caption("A student who pays for a solution sees that answer before the release.")
    return {
        "points": round(points, 6),
        "attempts": attempts or None,
        "tolerance": round(tolerance, 6),
        "help": rung,
        "help_costs": tuple(costs),
    }


def _percentage(label: str, share: float) -> float:
    shown = round(100.0 * share, 4)
    typed = st.number_input(label, 0.0, 100.0, shown, 5.0, "%g", width=220)
    return share if typed == shown else typed / 100


def _closes(start: Assignment, problem: Problem | None) -> tuple[str, ...]:
    own_lab = [name for name in LABS if problem == example(name)]
    pages = {path: entry.title for path, entry in sitemap.entries().items() if path in CLOSABLE}
    chosen = st.multiselect(
        "Pages to close while it is open",
        list(pages),
        [path for path in pages if path in (*start.closes, *own_lab)],
        pages.__getitem__,
        placeholder="None",
    )
    st.caption(
        "They close for students and guests, not for staff. "
        "Open a problem, The whole pipeline and Real ratings can work out any matrix."
    )
    return tuple(chosen)

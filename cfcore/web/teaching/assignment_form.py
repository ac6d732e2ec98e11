"""The boxes in which staff describe an assignment."""

import secrets
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, fields
from datetime import datetime
from functools import partial
from typing import Any

import streamlit as st

from cfcore.course.accounts import people
from cfcore.course.assignments import assignments, dates
from cfcore.course.assignments.assignment import (
    CLOSABLE,
    MOST_ATTEMPTS,
    MOST_MINUTES,
    MOST_POINTS,
    Assignment,
)
from cfcore.course.database import problems
from cfcore.documents.reading import read_document
from cfcore.errors import InputError
from cfcore.explain.hints import SOLUTION
from cfcore.labs.examples import LABS, example
from cfcore.sheet.problem import Problem
from cfcore.sheet.problem_file import TOLERANCE
from cfcore.web import sitemap
from cfcore.web.documents import editor as document_editor
from cfcore.web.identity import visitor
from cfcore.web.studio import desk, sources
from cfcore.web.teaching import parts, wording
from cfcore.web.ui import editing, typed, widgets
from cfcore.web.ui.editing import Editor
from cfcore.web.ui.method_picker import pick_method, pick_options
from cfcore.web.ui.waiting import generated

_EACH, _RANDOM, _EXAMPLE, _OWN, _FILE = _SOURCES = (
    "A different problem for each student",
    "One random problem for everyone",
    "A lab's own example",
    "Your own matrix",
    "A problem file from the studio",
)
_HELP = ("None", "Hints", "Hints and breakdowns", "Hints, breakdowns and solutions")
_AT_CLOSE, _LATER, _NEVER = _RELEASES = ("When it closes", "On a later date", "Never")
_COSTS = ("hint_cost", "breakdown_cost", "solution_cost")
_SHORT, _DOCUMENT = _FORMS = ("One problem", "A document, with your own words and parts")
_SOURCE = ("method", "options", "problem")


@dataclass(frozen=True)
class Form:
    editor: Editor
    problem: Problem | None
    has_problems: bool

    def over(self, stored: Assignment, published: bool) -> Assignment:
        """The stored assignment with this form's changes."""
        if not self.has_problems:
            raise InputError("Choose the problem first.")
        self.editor.give("published", "Published", published)
        settings = self.editor.over(_fields(stored))
        costs, rung = [settings.pop(name) for name in _COSTS], settings["help"]
        costs[rung:] = [max(cost, *costs[:rung], 0) for cost in costs[rung:]]  # these are never charged
        settings["solutions"], later = settings.pop("release") != _NEVER, settings["solutions_at"]
        settings["solutions_at"] = later if settings["solutions"] else None
        settings |= zip(_SOURCE, settings.pop("source"), strict=True)
        settings |= {"help_costs": tuple(costs), "attempts": settings["attempts"] or None}
        return Assignment(**settings)


def _fields(assignment: Assignment) -> dict[str, Any]:
    """Settings that only make sense together are one field, and those typed apart are several."""
    release = _NEVER if not assignment.solutions else _LATER if assignment.solutions_at else _AT_CLOSE
    costs = dict(zip(_COSTS, assignment.help_costs, strict=True))
    return (
        {field.name: getattr(assignment, field.name) for field in fields(Assignment)}
        | costs
        | {"source": tuple(getattr(assignment, name) for name in _SOURCE)}
        | {"release": release, "attempts": assignment.attempts or 0}
    )


def name_of(assignment_id: int) -> str:
    """The form's name in the session. A new assignment's id is 0."""
    return f"assignment-{assignment_id}"


def opened(
    assignment_id: int, read: Callable[[], Assignment], resumes: bool = True
) -> AbstractContextManager[Editor]:
    name = name_of(assignment_id)
    return editing.form(
        name, lambda: _fields(read()), resumes=resumes, on_close=partial(document_editor.forget, name)
    )


def show(editor: Editor, stored: Assignment, begun: int) -> Form:
    source: dict[str, Any] | None = {}
    problem = None
    with st.container(width=760):
        editor.text("title", "Title", placeholder="Week 9 lab")
        is_document = bool(editor.opened["text"])
        if not stored.id:
            chosen = st.segmented_control(
                "Students work on",
                _FORMS,
                default=_DOCUMENT if is_document else _SHORT,
                required=True,
                **editor.state("text", "form"),
            )
            is_document = chosen == _DOCUMENT
    if is_document:
        if begun:
            st.caption(
                "Students have begun. Wording, points and keys can change, but not the problems or the parts."
            )
        text = document_editor.show(name_of(stored.id), editor.opened["text"] or document_editor.START)
        editor.give("text", "The document", text or "\n")  # with no text at all it would be a short form
    with st.container(width=760):
        if not is_document:
            editor.give("text", "The document", "")
            editor.text(
                "instructions", "Instructions (optional)", height=68, help="In Markdown, with $maths$."
            )
            st.header("Problems", anchor=False)
            source, problem = _problems(editor, stored, begun)
            if source:
                editor.give("source", "Problems", tuple(source[name] for name in _SOURCE))
            _warn_of_reuse(stored, source["problem"] if source else stored.problem)
        st.header("Dates", anchor=False)
        _dates(editor)
        _section_dates(editor)
        st.header("Marks and help", anchor=False)
        exam = _exam(editor)
        _marking(editor, problem, is_document, exam, not is_document or _has_problem_part(text))
        _closes(editor, problem, exam)
    editor.is_copy = not stored.id and bool(stored.title or stored.text)
    return Form(editor, problem, source is not None)


def _problems(editor: Editor, start: Assignment, begun: int) -> tuple[dict[str, Any] | None, Problem | None]:
    if start.title:
        st.write(f"{wording.problems_in_words(start)}.")
        if begun:
            st.caption(
                f"{parts.counted(begun, 'student')} began, so the problems are fixed. "
                "To replace one student's, open them in the gradebook."
            )
        # If a student begins meanwhile, the choice stays in view and the save says why it is refused.
        switch = editor.state("source")
        if (begun and not st.session_state.get(switch["key"])) or not st.toggle(
            "Choose other problems", **switch
        ):
            if start.problem:
                parts.problem_in_brief(problems.load(start.problem), key="ratings")
            return {}, None
    kind = st.radio("Students get", _SOURCES, label_visibility="collapsed", **editor.state("source", "kind"))
    problem, options, key = None, {}, editor.key("source", "choice")
    with widgets.errors_here():
        if kind in (_EACH, _RANDOM):
            method = pick_method(key, start.method)
            with st.expander("Size, difficulty and names"):
                options = pick_options(key, method)
            if kind == _EACH:
                return {"method": method.to_spec(), "options": options, "problem": None}, None
            problem = _drawn(f"{key}-drawn", method, options)
        elif kind == _EXAMPLE:
            problem = example(
                st.selectbox(
                    "Lab", list(LABS), format_func=lambda name: LABS[name].title, key=f"{key}-example"
                )
            )
            st.caption("Students may have practised this very problem, and read its solutions.")
        elif chosen := _from_studio(sources.own_matrix if kind == _OWN else sources.problem_files):
            problem = chosen.shown
            if chosen.count > 1:
                st.info(f"Everyone gets the one shown below. For one each, choose “{_EACH}” above.")
    if not problem:
        return None, None
    parts.problem_in_brief(problem, key="ratings")
    return {"method": problem.method.to_spec(), "options": options, "problem": problem.digest}, problem


def _drawn(key: str, method: Any, options: dict[str, Any]) -> Problem:
    """The same random problem at each run, until the choices change or another is asked for."""
    drawn_for, _ = st.session_state.get(key, (None, None))
    if st.button("Draw another", icon=":material/casino:") or drawn_for != (method, options):
        st.session_state[key] = (method, options), generated(method, secrets.token_hex(16), options)
    problem: Problem = st.session_state[key][1]
    return problem


def _from_studio(choose: Callable[[], sources.Chosen | None]) -> sources.Chosen | None:
    """These boxes are the studio's own, so its desk carries them over a reload."""
    desk.restore(visitor())
    try:
        return choose()
    finally:
        desk.keep(visitor())


def _warn_of_reuse(start: Assignment, digest: str | None) -> None:
    if others := [
        each for each in assignments.listed() if digest and each.problem == digest and each.id != start.id
    ]:
        st.warning(
            f"“{widgets.plain(others[0].title)}” has this same problem, so its solutions give this one away."
        )


def _dates(editor: Editor) -> None:
    course, opened = editor.calendar, editor.opened
    st.caption(f"Times are in {course.time_zone.replace('_', ' ')}. A deadline includes its last minute.")
    with st.container(horizontal=True):
        _date(editor, "opens_at", "Opens", deadline=False)
        _date(editor, "due_at", "Due")
    soon_after = dates.shifted(opened["due_at"], 2, course.zone)
    if st.checkbox("Take late answers", bool(opened["late_until"]), **editor.state("late_until", "taken")):
        with st.container(horizontal=True):
            _date(editor, "late_until", "Until", suggested=soon_after)
            editor.percentage("late_worth", "Late answers earn (%)")
    else:
        editor.give("late_until", "Take late answers", None)
    with st.container(horizontal=True):
        advice = (
            "A student who can still answer never sees them. "
            "If the class shares a problem, nobody sees them until the last extension ends."
        )
        choices = {release: release for release in _RELEASES}
        if editor.choice("release", "Release solutions", choices, help=advice, width=220) == _LATER:
            _date(editor, "solutions_at", "On", suggested=soon_after)
        else:
            editor.give("solutions_at", "The solutions' date", None)


def _date(editor: Editor, name: str, label: str, **options: Any) -> None:
    with st.container(width=220, gap="xxsmall"):
        editor.instant(name, label, **options)
        st.caption(editor.in_full(name))


def _section_dates(editor: Editor) -> None:
    stored = editor.opened["sections"]
    names = sorted({*stored, *people.sections()})
    if not names:
        return
    chosen = st.multiselect(
        "Sections with dates of their own",
        names,
        list(stored),
        placeholder="None",
        **editor.state("sections"),
    )
    sections = {}
    for name in chosen:
        start = [datetime.fromisoformat(at) for at in stored.get(name, ())]
        with st.container(horizontal=True):
            sections[name] = [
                editor.instant_within(
                    "sections", f"{widgets.plain(name)}: {word}", at, word == "due"
                ).isoformat()
                for word, at in zip(
                    ("opens", "due"),
                    start or (editor.opened["opens_at"], editor.opened["due_at"]),
                    strict=True,
                )
            ]
    editor.give("sections", "The sections' dates", sections)


def _exam(editor: Editor) -> bool:
    label = "An exam: it can be timed, and shows no verdicts or help until everyone has finished"
    exam = st.checkbox(label, editor.opened["exam"], **editor.state("exam"))
    editor.give("exam", "Exam", exam)
    if not exam:
        editor.give("minutes", "Time limit", None)
        return False

    def read(text: str) -> int | None:
        return int(typed.number(text, 1, MOST_MINUTES, whole=True)) if text.strip() else None

    advice = "From when each student starts. It ends at the due date if that comes sooner."
    editor.parsed("minutes", "Time limit (minutes)", read, str, placeholder="None", help=advice)
    return True


def _has_problem_part(text: str) -> bool:
    try:
        return read_document(text).has_problems
    except InputError:  # the editor shows the fault, and the settings stay put meanwhile
        return True


def _marking(editor: Editor, problem: Problem | None, is_document: bool, exam: bool, worked: bool) -> None:
    """The tolerance and help apply only to problems that are `worked` by the engine."""
    with st.container(horizontal=True):
        if not is_document:
            editor.number("points", "Points", 0.01, MOST_POINTS)
        counts = {count: str(count or "Any number") for count in range(MOST_ATTEMPTS + 1)}
        if not exam:
            editor.choice("attempts", "Attempts for each box", counts, width=220)
        advice = "Honest rounding is always accepted. This much more is allowed on each side."
        own = problem.tolerance if problem and problem.tolerance != TOLERANCE else None
        if worked:
            editor.number("tolerance", "Tolerance", 0, 1, help=advice, proposed=own)
    if exam or not worked:
        return
    rung = editor.choice("help", "Help allowed", dict(enumerate(_HELP)), width=456)
    with st.container(horizontal=True):
        for name, kind in zip(_COSTS[:rung], wording.HELP[1:], strict=False):
            editor.percentage(name, f"{kind} costs (% of the box)")
    if rung == SOLUTION:
        st.caption("A student who pays for a solution sees that answer before the release.")


def _closes(editor: Editor, problem: Problem | None, exam: bool) -> None:
    if exam:
        st.caption(
            "An exam closes the labs, and every page that can work out a matrix. "
            "They open again once everyone has finished, or when you release the marks."
        )
        return
    own_lab = [name for name in LABS if problem == example(name)]
    pages = {path: entry.title for path, entry in sitemap.entries().items() if path in CLOSABLE}
    # Choosing a lab's example adds that lab to the pages that were chosen so far.
    so_far = editor.key("closes", "so far")
    start = [
        path for path in pages if path in (*st.session_state.get(so_far, editor.opened["closes"]), *own_lab)
    ]
    label = "Pages to close while it is open"
    chosen = st.multiselect(
        label,
        list(pages),
        start,
        pages.__getitem__,
        placeholder="None",
        **editor.state("closes", str(own_lab)),
    )
    st.session_state[so_far] = [path for path in chosen if path not in own_lab]
    editor.give("closes", label, tuple(path for path in CLOSABLE if path in chosen))
    st.caption(
        "They close for students and guests, not for staff. "
        "Open a problem, The whole pipeline and Real ratings can work out any matrix."
    )

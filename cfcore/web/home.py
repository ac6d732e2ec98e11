"""The parts of the first page. Each link shows only if its page is open to the visitor."""

from collections.abc import Sequence
from pathlib import Path

import streamlit as st

from cfcore.course import course
from cfcore.course.assignments.assignment import CLOSABLE
from cfcore.course.work.begun import Begun
from cfcore.labs.examples import LABS, example
from cfcore.web import sitemap
from cfcore.web.ui import widgets

_PICTURE = Path(__file__).with_name("home_picture.html").read_text(encoding="utf-8")
_HALF_DONE_SHOWN = 3


def course_name() -> None:
    if current := course.current():
        st.caption(widgets.plain(current.name))


def picture() -> None:
    st.html(_PICTURE)


def _next_lab(open_paths: list[str], practice: Sequence[Begun]) -> str | None:
    """The first lab in which no problem has been finished."""
    finished = {each.page for each in practice if each.is_finished}
    return next((name for name in LABS if name in open_paths and name not in finished), None)


def main_button(open_paths: list[str], practice: Sequence[Begun]) -> None:
    """It leads to the first of these that is open. Progress always is."""
    ways: list[tuple[str, str, dict[str, str]]] = [
        ("manage", "Set assignments", {}),
        ("assignments", "See your assignments", {}),
    ]
    if practice and not (last := practice[0]).is_finished:
        ways.append((last.page, "Carry on where you left off", {"problem": last.origin}))
    if lab := _next_lab(open_paths, practice):
        ways.append((lab, "Start the first lab" if lab == next(iter(LABS)) else "Start the next lab", {}))
    ways.append(("progress", "See your progress", {}))
    path, label, query = next(way for way in ways if way[0] in open_paths)
    if st.button(label, type="primary"):
        st.switch_page(sitemap.page(path), query_params=query)


def half_done(practice: Sequence[Begun]) -> None:
    if not (unfinished := [each for each in practice if not each.is_finished]):
        return
    st.subheader("Half done", anchor=False)
    _links(unfinished[:_HALF_DONE_SHOWN])
    if older := unfinished[_HALF_DONE_SHOWN:]:
        with st.expander(f"{len(older)} more"):
            _links(older)


def _links(problems: Sequence[Begun]) -> None:
    with st.container(gap=None):
        for each in problems:
            is_example = each.page in LABS and each.origin == example(each.page).digest
            which = "the example" if is_example else f"problem {each.code}"
            title = sitemap.entries()[each.page].title
            st.page_link(
                sitemap.page(each.page),
                label=f"**{title}**, {which}: {each.right} of {each.asked} right",
                query_params={"problem": each.origin},
            )


def badges(open_paths: list[str], practice: Sequence[Begun]) -> dict[str, str]:
    """For each lab's card, how far the visitor has come."""
    marks = {each.page: ":blue-badge[Begun]" for each in practice}
    marks |= {each.page: ":green-badge[✓ Finished]" for each in practice if each.is_finished}
    if lab := _next_lab(open_paths, practice):
        marks.setdefault(lab, ":violet-badge[Next]" if practice else ":violet-badge[Begin here]")
    return marks


def note_of_closed(open_paths: list[str]) -> None:
    closed = [path for path in CLOSABLE if path not in open_paths and sitemap.entries()[path].card]
    if not set(LABS) & set(open_paths):
        st.info("The labs are closed while an assignment is open.")
    elif closed:
        titles = ", ".join(sitemap.entries()[path].title for path in closed)
        st.caption(f"Closed while an assignment is open: {titles}.")

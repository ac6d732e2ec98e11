"""Where the studio's problems come from: drawn at random, someone's own matrix, or files."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import streamlit as st

from cfcore.errors import InputError
from cfcore.export.archives import MOST_PROBLEMS, read_problems
from cfcore.families.neighbourhood import FAMILY
from cfcore.families.neighbourhood import problem as neighbourhood
from cfcore.families.neighbourhood.conventions import recommends
from cfcore.families.neighbourhood.predictions import PREDICT
from cfcore.families.neighbourhood.similarities import every_similarity
from cfcore.labs.matrix import ReadMatrix
from cfcore.recommender.method import Method
from cfcore.sheet.problem import Problem
from cfcore.web.matrix_input import matrix_input
from cfcore.web.studio.jobs import Draw
from cfcore.web.ui.editing import sent_at_pauses
from cfcore.web.ui.method_picker import pick_method, pick_options
from cfcore.web.ui.uploads import kept_files, read
from cfcore.web.ui.waiting import generated
from cfcore.web.ui.widgets import number_box


@dataclass(frozen=True)
class Chosen:
    source: Draw | Sequence[Problem]
    count: int
    shown: Problem


def drawn() -> Chosen:
    method = pick_method("studio", kept=True)
    row = st.container(horizontal=True, vertical_alignment="bottom")
    with row:
        box: dict[str, Any] = {"key": "studio-count", "width": 125, "persist_state": "session"}
        count = int(number_box("Problems", 30, 1, MOST_PROBLEMS, whole=True, **box))
    if "studio-seed" not in st.session_state:
        _new_seed()
    advice = "The same seed and options give the same set."
    seed = row.text_input(
        "Seed", key="studio-seed", max_chars=40, help=advice, width=125, persist_state="session"
    )
    row.button("Shuffle", icon=":material/casino:", on_click=_new_seed)
    with st.expander("Size, difficulty and names"):
        options = pick_options("studio", method)
    seed = seed.strip()
    return Chosen(Draw(method, count, seed, options), count, generated(method, seed, options))


def _new_seed() -> None:
    st.session_state["studio-seed"] = str(secrets.randbelow(10**8))


def own_matrix() -> Chosen | None:
    method = pick_method("studio", kept=True, labs=FAMILY.labs)
    with sent_at_pauses("matrix"):
        matrix = matrix_input("studio-matrix")
    if matrix is None:
        return None
    problem = _asking(matrix, method)
    return Chosen([problem], 1, problem)


def _kept(name: str, *offer: Sequence[str]) -> dict[str, Any]:
    """A choice outlasts a visit to another page, but not a change in what is offered."""
    return {"key": f"studio-{name}-{hash(tuple(map(tuple, offer)))}", "persist_state": "session"}


def _asking(matrix: ReadMatrix, method: Method) -> Problem:
    profile: dict[str, int] = {}
    if recommends(method):
        likes = st.multiselect(
            "The new user likes",
            matrix.items,
            matrix.usual_likes,
            **_kept("likes", matrix.items, matrix.usual_likes),
        )
        rest = [item for item in matrix.items if item not in likes]
        dislikes = st.multiselect("And dislikes", rest, placeholder="None", **_kept("dislikes", rest))
        if not likes and not dislikes:
            raise InputError("Choose a movie that the new user likes.")
        profile = dict.fromkeys(likes, 1) | dict.fromkeys(dislikes, -1)
    problem = matrix.problem(method, profile)
    assert isinstance(problem, neighbourhood.Problem)
    others = [cell.name for cell in every_similarity(problem)]
    if not profile:
        others += [PREDICT(*pair).name for pair in problem.blanks]
    offered = list(dict.fromkeys([*problem.ask, *others]))
    ask = st.multiselect(
        "Ask for",
        offered,
        problem.ask,
        accept_new_options=True,
        wrap=True,
        placeholder="The usual cells",
        **_kept("ask", offered, problem.ask),
    )
    return matrix.problem(method, profile, ask=ask or None)


def problem_files() -> Chosen | None:
    files = kept_files("Problem files (JSON), or a set's zip", "studio-files", accept_multiple_files=True)
    if not files:
        st.caption("These are the files that the studio saves with every export.")
        return None
    problems = read(read_problems, files)
    at = 0
    if len(problems) > 1:
        codes = [problem.code for problem in problems]
        at = st.selectbox(
            "Problem",
            range(len(codes)),
            format_func=lambda at: f"{at + 1}. {codes[at]}",
            **_kept("shown", codes),
        )
    return Chosen(problems, len(problems), problems[at])

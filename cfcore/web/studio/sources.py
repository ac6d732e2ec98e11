"""Where the studio's problems come from: drawn at random, someone's own matrix, or files."""

import json
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import streamlit as st

from cfcore.export.archives import MOST_PROBLEMS, read_problems
from cfcore.labs.asking import every_similarity, recommends
from cfcore.labs.cells import name_of
from cfcore.labs.certificate import weaknesses
from cfcore.labs.generator import generate
from cfcore.labs.matrix import NO_MENDING, ReadMatrix, differences
from cfcore.labs.problem import Problem
from cfcore.recommender.method import Method
from cfcore.web.matrix_input import matrix_input
from cfcore.web.method_picker import pick_method, pick_options
from cfcore.web.studio import jobs
from cfcore.web.studio.jobs import Draw
from cfcore.web.studio.running import result_of
from cfcore.web.widgets import plain

_WEAKNESSES_SHOWN = 8
_weaknesses = lru_cache(maxsize=64)(weaknesses)


@dataclass(frozen=True)
class Chosen:
    source: Draw | Sequence[Problem]
    count: int
    shown: Problem


def drawn() -> Chosen:
    method = pick_method("studio", "item-cosine")
    row = st.container(horizontal=True, vertical_alignment="bottom")
    count = row.number_input(
        "How many problems", 1, MOST_PROBLEMS, 30, key="studio-count", width=160, persist_state="session"
    )
    if "studio-seed" not in st.session_state:
        _new_seed()
    advice = "The same seed and options give the same set."
    seed = row.text_input(
        "Seed", key="studio-seed", max_chars=40, help=advice, width=130, persist_state="session"
    )
    row.button("Shuffle", icon=":material/casino:", on_click=_new_seed)
    with st.expander("Size, difficulty and names"):
        options = pick_options("studio", method)
    seed = seed.strip()
    return Chosen(Draw(method, count, seed, options), count, _first(method, seed, json.dumps(options)))


def _new_seed() -> None:
    st.session_state["studio-seed"] = str(secrets.randbelow(10**9))


@lru_cache(maxsize=64)
def _first(method: Method, seed: str, options: str) -> Problem:
    return generate(method, seed, **json.loads(options))


def own_matrix() -> Chosen | None:
    method = pick_method("studio", "item-cosine")
    matrix = matrix_input("studio-matrix")
    if matrix is None:
        return None
    problem = _certified(_asking(matrix, method))
    return Chosen([problem], 1, problem)


def _asking(matrix: ReadMatrix, method: Method) -> Problem:
    profile: dict[str, int] = {}
    if recommends(method):
        likes = st.multiselect("The new user likes", matrix.items, matrix.usual_likes)
        dislikes = st.multiselect("And dislikes", [item for item in matrix.items if item not in likes])
        profile = dict.fromkeys(likes, 1) | dict.fromkeys(dislikes, -1)
    problem = matrix.problem(method, profile)
    others = [name_of(cell) for cell in every_similarity(problem)]
    if not profile:
        blanks = [(u, m) for m in problem.items for u in problem.users if m not in problem.rated[u]]
        others += [name_of(("predict", *pair)) for pair in blanks]
    offered = list(dict.fromkeys([*problem.ask, *others]))
    ask = st.multiselect(
        "Ask for", offered, problem.ask, accept_new_options=True, placeholder="The usual cells"
    )
    return matrix.problem(method, profile, ask=ask or None)


def problem_files() -> Chosen | None:
    files = st.file_uploader(
        "Problem files (JSON), or a set's zip", accept_multiple_files=True, key="studio-files"
    )
    if not files:
        st.caption("Open problems that you saved earlier, to look them over or export them in another form.")
        return None
    ids = [file.file_id for file in files]
    if st.session_state.get("studio-opened", [None])[0] != ids:
        st.session_state["studio-opened"] = ids, read_problems((file.name, file.getvalue()) for file in files)
    problems: list[Problem] = list(st.session_state["studio-opened"][1])
    at = 0
    if len(problems) > 1:
        at = st.selectbox(
            "Look at", range(len(problems)), format_func=lambda at: f"{at + 1}. {problems[at].code}"
        )
    problems = [*problems[:at], _certified(problems[at]), *problems[at + 1 :]]
    problems = [st.session_state.get("studio-mended", {}).get(each.digest, each) for each in problems]
    return Chosen(problems, len(problems), problems[at])


def _certified(problem: Problem) -> Problem:
    """Show the certificate. The result is the problem itself, or the mended one that was taken instead."""
    taken: dict[str, Problem] = st.session_state.setdefault("studio-mended", {})
    if mended := taken.get(problem.digest):
        st.success(_listing("**Certified, with these changes.**", differences(problem, mended)))
        if st.button("Undo the changes"):
            del taken[problem.digest]
            st.rerun()
        return mended
    if not (weak := _weaknesses(problem)):
        st.success("**Certified.** Honest rounding is accepted, and the classic mistakes are told apart.")
        return problem
    st.warning(_listing("**Not certified.** You can still export it.", weak))
    clicked = st.button("Find the nearest matrix that passes", icon=":material/build:")
    if nearest := result_of(clicked, jobs.mend, problem):
        st.info(_listing("**This would pass.**", differences(problem, nearest), most=100))
        st.button("Use it", type="primary", on_click=taken.update, args=({problem.digest: nearest},))
    elif clicked:
        st.error(NO_MENDING)
    return problem


def _listing(heading: str, sentences: list[str], most: int = _WEAKNESSES_SHOWN) -> str:
    more = [f"And {len(sentences) - most} more."] * (len(sentences) > most)
    return "\n".join([heading, *(f"- {plain(sentence)}" for sentence in sentences[:most] + more)])

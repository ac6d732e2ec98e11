"""Recommendations, predicted ratings and similar movies."""

import weakref
from collections.abc import Callable, Iterable
from html import escape
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st

from cfcore.course.assignments import assignments
from cfcore.explain import charts
from cfcore.recommender.likes import LIKED_SHARE
from cfcore.recommender.profiles import Pick
from cfcore.sheet.rounding import fixed
from cfcore.web.identity import visitor
from cfcore.web.real_data.catalogue import Catalogue
from cfcore.web.ui import plotting, tables, widgets
from cfcore.web.ui.widgets import errors_here, plain

SHOWN = 10
MOST_CHOSEN = 30
_LIST = "recommendations"
_STYLE = Path(__file__).with_name("films.css")
_MEASURES = {
    "damped": ("Improved", "Cosines of residuals, trusted less when few people rated both movies."),
    "item-cosine": (
        "Stanford CS124's",
        "Cosines of raw ratings. They mostly say who watched what, liked or not.",
    ),
    "ease": (
        "Fitted",
        "Weights fitted to predict who likes what (EASE). They take the place of similarities.",
    ),
    "neighbourhood": ("Chiang's", "Cosines of residuals as they come. One co-rater is enough for ±1."),
}
_RANKERS = {
    "damped": "A movie's score is the sum of its positive similarities to those you like. Negative ones are "
    "left out.",
    "item-cosine": "As in the first lab, a movie's score is the sum of its similarities to those you like.",
    "ease": "A movie's score is the sum of its weights from those you like. A weight can be negative.",
}


def show_recommendations(catalogue: Catalogue) -> None:
    asking, answer = st.columns([2, 3], gap="medium")
    with asking:
        # Drawing thousands of titles costs more than recommending, so a pick redraws only the list.
        _choose_films(catalogue, "Movies that you like", "likes", 2, on_change=lambda: st.rerun(_LIST))
        st.caption(_RANKERS[_choose_measure("recommend", list(_RANKERS))])
        widgets.style(_STYLE)
    with answer:
        _redraw_list(weakref.ref(catalogue))


@st.fragment(key=_LIST)
def _redraw_list(reference: "weakref.ref[Catalogue]") -> None:
    """The reference is weak because a fragment keeps its arguments, and an expired upload must be freed."""
    catalogue = reference()
    if not catalogue or "real-data" in assignments.closed_pages(visitor()):
        st.rerun()
    with errors_here():
        _show_list(catalogue, _found(catalogue, st.session_state[_key(catalogue, "likes")]))


def _show_list(catalogue: Catalogue, liked: list[str]) -> None:
    if not liked:
        st.info("Choose a movie or two that you like.")
        return
    name = st.session_state.get("real_measure_recommend", next(iter(_RANKERS)))
    best = [
        pick for pick in catalogue.ranker(name).explained(dict.fromkeys(liked, 1), SHOWN) if pick.score > 0
    ]
    if not best:
        st.info("Too few people rated these along with anything else. Add a better-known movie.")
        return
    colours = {item: charts.PALETTE[at % len(charts.PALETTE)] for at, item in enumerate(liked)}
    top = max(sum(part for part in pick.parts.values() if part > 0) for pick in best)
    entries = "".join(_recommendation(catalogue, pick, colours, top) for pick in best)
    st.html(f'<ol class="cf-films" aria-label="Recommendations">{entries}</ol>')


def _recommendation(catalogue: Catalogue, pick: Pick, colours: dict[str, str], top: float) -> str:
    item, score, amounts = pick
    parts = sorted(((liked, part) for liked, part in amounts.items() if part), key=lambda each: -each[1])
    bar = "".join(
        f'<i style="width:{part / top:.1%};background:{colours[liked]}"></i>'
        for liked, part in parts
        if part > 0
    )
    because = [
        f'<i style="background:{colours[liked]}"></i>{escape(catalogue.titles[liked])} {fixed(part, 3)}'
        for liked, part in parts[:3]
    ]
    if rest := parts[3:]:
        because.append(f"{len(rest)} more {fixed(sum(part for _, part in rest), 3)}")
    return (
        f"<li><p><b>{escape(catalogue.titles[item])}</b><span>{fixed(score, 3)}</span></p>"
        f'<div aria-hidden="true">{bar}</div><small>because you liked {" + ".join(because)}</small></li>'
    )


def show_predictions(catalogue: Catalogue) -> None:
    model, titles = catalogue.model("damped"), catalogue.titles
    asking, answer = st.columns([2, 3], gap="medium")
    with asking:
        seen = _found(catalogue, _choose_films(catalogue, "Movies that you have seen", "seen", 3))
        st.caption("Move each slider to your own rating.")
        ratings = {item: _rate(catalogue, item, model.scale) for item in seen}
    with answer:
        predicted = model.predict_for(ratings) if ratings else pd.DataFrame()
        if predicted.empty:
            st.info("Rate a few movies, and leave at least one to predict.")
            return
        best = predicted[:SHOWN]
        other = st.selectbox(
            "Trace the prediction for",
            index=None,
            placeholder="Your top prediction, or type a title",
            **_search(catalogue, "traced"),
        )
        item = next(iter(_found(catalogue, [other])), best["item"][0])
        trace = model.trace(ratings, item, titles)
        st.markdown(
            f"**{plain(titles[item])}**: we predict that you would give it **{fixed(trace.prediction)}**."
        )
        plotting.show_chart(charts.waterfall(trace), charts.trace_in_words(trace))
        st.caption(
            "The mean and two biases make the baseline. Each similar movie that you rated then pushes it."
        )
        rows = [
            (titles[item], fixed(centre), fixed(value))
            for item, centre, value in best.itertuples(index=False)
        ]
        tables.figures("Your best predictions", ["Movie", "Baseline", "Predicted"], rows)


def _rate(catalogue: Catalogue, item: str, scale: tuple[float, float]) -> float:
    """Every movie starts as a mild like: 4 stars of 5."""
    low, high = scale[0], max(scale[1], scale[0] + 1)
    step = 0.5 if 2 <= high - low <= 20 else (high - low) / 20
    return st.slider(
        plain(catalogue.titles[item]),
        low,
        high,
        low + step * round(LIKED_SHARE * (high - low) / step),
        step=step,
        format="%g",
        key=f"real_rating_{catalogue.key}_{item}",
        persist_state="session",
    )


def show_similar(catalogue: Catalogue) -> None:
    film, measure = st.columns(2, gap="medium")
    with film:
        found = _found(catalogue, [st.selectbox("Movie", **_search(catalogue, "film"))])
    with measure:
        preset = _choose_measure("similar", ["damped", "item-cosine", "neighbourhood"])
    if not found:
        return
    others = catalogue.model(preset).similar(found[0])
    ends = {
        "Most similar": others.query("similarity > 0"),
        "Most opposite": others.query("similarity < 0")[::-1],
    }
    for column, (name, films) in zip(st.columns(2, gap="medium"), ends.items(), strict=True):
        with column:
            rows = [
                (catalogue.titles[other], fixed(d, 3), f"{n:,}") for other, d, n in films[:SHOWN].to_numpy()
            ]
            if rows:
                tables.figures(name, ["Movie", "d", "Co-raters"], rows)
            elif preset == "item-cosine" and name == "Most opposite":
                st.info("No movie is opposite: positive ratings never have a negative cosine.")
            else:
                st.info(f"{name}: none. Too few people rated this movie along with others.")


def _choose_films(
    catalogue: Catalogue, label: str, key: str, to_start: int, on_change: Callable[[], None] | None = None
) -> list[str]:
    return st.multiselect(
        label,
        default=list(islice(catalogue.searchable, min(to_start, len(catalogue.searchable) - 1))),
        max_selections=MOST_CHOSEN,
        placeholder="Type a title",
        select_all=False,
        wrap=True,
        on_change=on_change,
        **_search(catalogue, key),
    )


def _key(catalogue: Catalogue, box: str) -> str:
    return f"real_{box}_{catalogue.key}"


def _search(catalogue: Catalogue, key: str) -> dict[str, Any]:
    """For a box that lists the most rated titles, and also takes any title as it is typed."""
    return {
        "options": list(catalogue.searchable),
        "format_func": lambda item: catalogue.searchable.get(item, item),
        "accept_new_options": True,
        "key": _key(catalogue, key),
        "persist_state": "session",
    }


def _found(catalogue: Catalogue, chosen: Iterable[str | None]) -> list[str]:
    items = []
    for text in filter(None, chosen):
        with errors_here():
            items += [text] if text in catalogue.searchable else catalogue.find(text)
    return list(dict.fromkeys(items))


def _choose_measure(key: str, presets: list[str]) -> str:
    preset = st.segmented_control(
        "Similarity",
        presets,
        default=presets[0],
        required=True,
        format_func=lambda preset: _MEASURES[preset][0],
        key=f"real_measure_{key}",
        persist_state="session",
    )
    st.caption(_MEASURES[preset][1])
    return preset

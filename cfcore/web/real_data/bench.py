"""The experiment bench: where the lecture's predictor breaks, and what mends it."""

import pandas as pd
import streamlit as st

from cfcore.explain import charts
from cfcore.recommender import experiments
from cfcore.recommender.experiments import SIZES, STEPS, USUAL_SIZE, Curve
from cfcore.recommender.method import PRESETS, Method
from cfcore.recommender.top_lists import LENGTH
from cfcore.sheet.rounding import fixed
from cfcore.web.real_data.catalogue import Catalogue
from cfcore.web.ui import plotting, tables

FEWEST_RATINGS = 100
FEW_CO_RATERS = 2
LABS = {
    "Centred cosine": PRESETS["centred-cosine"],
    "User-user Pearson": PRESETS["user-pearson"],
    "Raw cosine, averaged": Method(combine="mean"),
}
_LISTS = {
    "most_popular": "Most popular",
    "item-cosine": "Stanford CS124's cosines",
    "damped": "Improved cosines (step 5)",
    "ease": "Fitted weights (EASE)",
}
_COLOURS = (charts.RED, charts.ORANGE, charts.PINK, charts.SKY, charts.BLUE, charts.GREEN)
_MARKERS = (
    "circle",
    "square",
    "diamond",
    "triangle-up",
    "x",
    "star",
    "circle-open",
    "square-open",
    "diamond-open",
)


def show_bench(catalogue: Catalogue) -> None:
    """Each part is drawn as soon as its figures are in, so there is something to read meanwhile."""
    if len(catalogue.ratings) < FEWEST_RATINGS:
        st.info(f"An experiment needs at least {FEWEST_RATINGS} ratings, so that some can be held out.")
        return
    st.caption("A fifth of the ratings is hidden and then predicted. The lower the RMSE, the better.")
    _show_failure(catalogue)
    _show_mending(catalogue)
    _show_lists(catalogue)
    _show_commands(catalogue)


def _show_failure(catalogue: Catalogue) -> None:
    st.header("Does Chiang's predictor work?", anchor=False)
    lecture = catalogue.curve(STEPS[0].method, "Predicting the hidden ratings", 0.1)
    error = lecture.by_size[USUAL_SIZE]
    verdict = (
        "**Not here: the neighbours make it worse.**" if error > lecture.baseline else "**Here it holds up.**"
    )
    st.markdown(
        f"{verdict} The baseline alone has an RMSE of **{fixed(lecture.baseline, 3)}**. "
        f"With {USUAL_SIZE} neighbours it is **{fixed(error, 3)}**."
    )
    pairs = catalogue.experiment(experiments.sample_pairs, "Sampling pairs of movies", 0.2)
    if pairs.empty:
        st.info("No two of the sampled movies share a rater, so there are no neighbours to look at.")
        return
    chosen = pairs.loc[pairs["chosen"], "co_raters"]
    sampled = f"{len(chosen):,} neighbours chosen for a sample of these movies"
    if thin := int((chosen <= FEW_CO_RATERS).sum()):
        lead = "Choosing the largest |d| seeks out such accidents"
        share = "every one" if thin == len(chosen) else f"{thin:,}"
        finding = f"of the {sampled}, {share} had {FEW_CO_RATERS} co-raters or fewer"
    else:
        lead = "These ratings are dense enough to escape that"
        finding = f"each of the {sampled} has at least {chosen.min():,} co-raters"
    st.markdown(
        "If just one person rated both movies, their cosine is +1 or −1 whatever that person thought. "
        f"{lead}: **{finding}**."
    )
    plotting.show_chart(_scatter(pairs), f"|d| against co-raters: {finding}.")


def _show_mending(catalogue: Catalogue) -> None:
    st.header("Mending it, one step at a time", anchor=False)
    curves = {
        step.name: catalogue.curve(step.method, f"Measuring: {step.name}", (2 + at) / (2 + len(STEPS)))
        for at, step in enumerate(STEPS)
    }
    story, plot = st.columns([2, 3], gap="medium")
    with story:
        st.markdown(
            "\n".join(
                f"1. **{step.name}: {fixed(curves[step.name].by_size[USUAL_SIZE], 3)}**  \n   {step.reason}"
                for step in STEPS
            )
        )
        st.caption(f"RMSE with L = {USUAL_SIZE}. Each step keeps those before it. The other tabs use step 5.")
    with plot:
        picture = st.container()
        for name in st.pills(
            "Compare with other labs' methods", list(LABS), selection_mode="multi", wrap=True
        ):
            curves[name] = catalogue.curve(LABS[name], f"Measuring: {name}", 0.5)
        with picture:
            plotting.show_chart(_lines(curves), "RMSE against L. A table follows.")
    with st.expander("All the figures"):
        rows = [
            [name, *(fixed(error, 3) for error in (curve.baseline, *curve.by_size.values()))]
            for name, curve in curves.items()
        ]
        tables.figures(
            "RMSE on held-out ratings", ["Method", "Baseline", *(f"L = {size}" for size in SIZES)], rows
        )


def _show_lists(catalogue: Catalogue) -> None:
    st.header("Are the recommendations any good?", anchor=False)
    found = catalogue.experiment(experiments.top_tens, "Ranking the movies for each user", 0.9)
    if not found.by_name:
        st.info("Nobody likes a movie both in the hidden fifth and in the rest, so no list can be judged.")
        return
    st.markdown(
        f"A recommender only has to put the right movies first, and RMSE cannot judge that. So each of "
        f"{found.users:,} users gets a top {LENGTH}, made from the movies that they rated "
        f"{found.liked_from:g} or more. **Precision** is the share of a list that turns out to be liked in "
        "the hidden fifth. **NDCG** also rewards putting those movies near the top. Higher is better."
    )
    rows = [
        (_LISTS[name], fixed(top.precision, 3), fixed(top.ndcg, 3)) for name, top in found.by_name.items()
    ]
    tables.figures(f"The top {LENGTH}, on held-out ratings", ["List", "Precision", "NDCG"], rows)
    st.caption(
        "The most-popular list is the one to beat, since it knows nothing of your taste. EASE fits "
        "a weight for each pair of movies, in place of a similarity. Try it under Recommend."
    )


def _show_commands(catalogue: Catalogue) -> None:
    st.header("The same figures, from the command line", anchor=False)
    st.markdown(
        "This page hides the first of five folds. Without `--fold 1`, the command averages all five, so its "
        "figures differ a little."
    )
    run = f"cflab evaluate {catalogue.file} --fold 1"
    lines = [
        f"# {STEPS[0].name}\n{run} --method neighbourhood --set neighbours={USUAL_SIZE}",
        f"# Step 5, with its top {LENGTH}\n{run} --method damped",
        f"# {_LISTS['item-cosine']}\n{run} --method item-cosine",
    ]
    st.code("\n".join(lines), language="sh", wrap_lines=True)
    if catalogue.key == "simulated":
        st.download_button(
            f"Download {catalogue.file}",
            lambda: catalogue.ratings.to_csv(index=False),
            catalogue.file,
            "text/csv",
            on_click="ignore",
        )
    elif catalogue.layout:
        st.caption("If you changed how your table is read, give the command those choices too: see `--help`.")


def _scatter(pairs: pd.DataFrame) -> charts.Figure:
    kinds = {
        False: ("Other pairs", {"color": charts.BLUE, "size": 5, "opacity": 0.5}),
        True: ("Chosen as neighbours", {"color": charts.RED, "size": 9, "symbol": "diamond", "opacity": 0.8}),
    }
    data = [
        {
            "type": "scatter",
            "mode": "markers",
            "name": kinds[bool(chosen)][0],
            "x": points["co_raters"].tolist(),
            "y": points["strength"].tolist(),
            "marker": kinds[bool(chosen)][1],
            "hovertemplate": "|d| = %{y} from %{x} co-raters<extra></extra>",
        }
        for chosen, points in pairs.round(3).drop_duplicates().groupby("chosen")
    ]
    ticks = [step * 10**power for power in range(5) for step in (1, 2, 5)]
    xaxis = {"type": "log", "tickvals": ticks, "title": {"text": "People who rated both movies"}}
    return charts.figure(data, 340, showlegend=True, xaxis=xaxis, yaxis={"title": {"text": "|d|"}})


def _lines(curves: dict[str, Curve]) -> charts.Figure:
    data: list[dict[str, object]] = [
        {
            "type": "scatter",
            "mode": "lines+markers",
            "name": name,
            "x": SIZES,
            "y": list(curve.by_size.values()),
            "line": {"color": _COLOURS[at] if at < len(_COLOURS) else charts.GREY},
            "marker": {"symbol": _MARKERS[at], "size": 9},
            "hovertemplate": "L = %{x}: %{y:.3f}",
        }
        for at, (name, curve) in enumerate(curves.items())
    ]
    data.append(
        {
            "type": "scatter",
            "mode": "lines",
            "name": "Chiang's baseline",
            "x": SIZES,
            "y": [curves[STEPS[0].name].baseline] * len(SIZES),
            "line": {"color": charts.GREY, "dash": "dash"},
            "hovertemplate": "%{y:.3f}",
        }
    )
    xaxis = {"type": "log", "tickvals": SIZES, "title": {"text": "Neighbours, L"}}
    return charts.figure(data, 460, showlegend=True, xaxis=xaxis, yaxis={"title": {"text": "RMSE"}})

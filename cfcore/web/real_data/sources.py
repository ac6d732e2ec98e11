"""Choosing the ratings: simulated, MovieLens, the operator's file, or the visitor's own."""

import logging
import os
from functools import cache, partial
from pathlib import Path
from typing import Any

import streamlit as st

from cfcore.background import Job, report
from cfcore.errors import InputError
from cfcore.recommender.scale import likely_scale
from cfcore.recommender.simulated import simulate, simulated_titles
from cfcore.tables import movielens
from cfcore.tables.choices import Choices
from cfcore.tables.layout import Layout
from cfcore.tables.ratings import load_ratings, read_upload
from cfcore.tables.titles import Titles
from cfcore.web.real_data.catalogue import Catalogue, uploads
from cfcore.web.real_data.jobs import FITTING, HEAVY, NETWORK, Jobs
from cfcore.web.table_reading import read_and_show
from cfcore.web.ui.uploads import files as upload_box
from cfcore.web.ui.uploads import size_of
from cfcore.web.ui.widgets import errors_here, plain
from cfcore.web.uploaded import File

MOST_UPLOADED = 1_100_000
CREDIT = (
    "MovieLens latest-small is by GroupLens Research at the University of Minnesota, which does not endorse "
    "this site. F. M. Harper and J. A. Konstan, 2015, "
    "[The MovieLens Datasets: History and Context](https://doi.org/10.1145/2827872)."
)
TERMS = (
    "Its terms allow research use, with credit. Commercial use needs GroupLens's permission, copies must "
    "carry the same terms, and there is no warranty."
)

_READING = "Reading the ratings"

log = logging.getLogger("cflab")
_shared = Jobs()


def choose_catalogue() -> Catalogue | None:
    """Draw the choice of ratings, and give them once they are ready."""
    sources = {"Simulated": _simulated, "MovieLens": _movielens, "Your own": _own}
    if os.environ.get("CFLAB_RATINGS"):
        sources = {"This site's": _operators, **sources}
    elif movielens.cache_file().exists():
        sources = {"MovieLens": _movielens, **sources}
    elif st.session_state.get("real_source", "Simulated") == "Simulated":
        _offer_movielens()
    if st.session_state.pop("_real_downloaded", False):
        st.session_state["real_source"] = "MovieLens"
    st.session_state.setdefault("real_source", next(iter(sources)))
    source = st.segmented_control(
        "Ratings",
        list(sources),
        required=True,
        key="real_source",
        persist_state="session",
        label_visibility="collapsed",
    )
    with st.container(gap="small"):
        catalogue = sources[source or next(iter(sources))]()
        if catalogue and catalogue.notes:
            st.info("  \n".join(map(plain, catalogue.notes)))
    return catalogue


def _described(catalogue: Catalogue, origin: str) -> Catalogue:
    size = (
        f"{len(catalogue.ratings):,} ratings of {len(catalogue.titles):,} movies by {catalogue.users:,} users"
    )
    st.caption(f"{size}. {origin}")
    return catalogue


def prepare() -> None:
    """Start the experiment that the page will open on, so that its first visitor need not wait for it.

    The operator's own ratings are left until they are wanted, since they may take many minutes.
    """
    if os.environ.get("CFLAB_RATINGS"):
        return
    if movielens.cache_file().exists():
        _shared.started("movielens", _read_movielens)
    else:
        _simulated_catalogue().measured_ahead()


@cache
def _simulated_catalogue() -> Catalogue:
    """Making them up is ten times as quick as starting a worker to do it."""
    ratings = simulate(users=1200, items=1200, ratings=45_000)
    ratings.attrs["titles"] = Titles(simulated_titles(1200))
    return Catalogue("simulated", ratings)


def _simulated() -> Catalogue:
    origin = "**Simulated:** the movies and the people are made up. MovieLens has real ones."
    return _described(_simulated_catalogue(), origin)


def _operators() -> Catalogue:
    read = partial(load_ratings, Path(os.environ["CFLAB_RATINGS"]))
    try:
        catalogue = _shared.result("site", partial(HEAVY.submit, read, partial(Catalogue, "site")), _READING)
    except (OSError, ValueError) as error:
        log.error("CFLAB_RATINGS cannot be used: %s", error)
        raise InputError("This site's ratings cannot be read; its log says why. The others work.") from error
    return _described(
        catalogue, plain(os.environ.get("CFLAB_RATINGS_CREDIT", "Provided by whoever runs this site."))
    )


def _offer_movielens() -> None:
    """Once the download is done, the page starts again on the real ratings."""
    with st.container(border=True):
        st.markdown(
            "**Get real movies.** MovieLens has about 100,000 real ratings of 9,700 movies. This site "
            "downloads them once (1 MB)."
        )
        wanted = st.button("Download from GroupLens", type="primary", icon=":material/download:")
        st.caption(f"{CREDIT} {TERMS}")
        if wanted:
            with errors_here():
                # A job of its own each time: it ends at once if another visitor's has filled the cache.
                doing = "Downloading from GroupLens"
                download = partial(movielens.download, partial(report, doing))
                Jobs().result("download", lambda: NETWORK.submit(download), doing)
                st.session_state["_real_downloaded"] = True
                st.rerun()


def _movielens() -> Catalogue | None:
    if not movielens.cache_file().exists():
        _offer_movielens()
        return None
    return _described(_shared.result("movielens", _read_movielens, _READING), f"{CREDIT} {TERMS}")


def _read_movielens() -> Job[Catalogue]:
    read = partial(load_ratings, movielens.cache_file())
    return FITTING.submit(read, lambda ratings: Catalogue("movielens", ratings).measured_ahead())


def _own() -> Catalogue | None:
    files = upload_box(
        "A CSV or Excel table of user, item and rating, or a grid of ratings. A MovieLens zip works too.",
        accept_multiple_files=True,
        key="real_files",
        on_change=_forget_upload,
    )
    if files:
        upload = "-".join(file.content.id for file in files)
        catalogue = read_and_show(f"real-{upload}", partial(_read_own, upload, files), folded=True)
    else:  # the uploader comes back empty after a look at other ratings
        catalogue = uploads.get(st.session_state.get("_real_upload", ""))
    if not catalogue:
        st.caption(f"Up to {MOST_UPLOADED:,} ratings. Nobody else sees them, and they are not saved.")
        return None
    return _described(catalogue, "Nobody else sees them, and they are not saved.")


def _read_own(upload: str, files: list[File], choices: Choices) -> tuple[Catalogue, Layout, str]:
    key = f"{upload}-{hash(repr(choices))}"
    if st.session_state.get("_real_upload") != key:
        _forget_upload()
        st.session_state["_real_upload"] = key
    if not (catalogue := uploads.get(key)):
        contents: dict[str, Any] = dict(files)
        jobs = st.session_state.setdefault("_real_reading", Jobs())
        lane = FITTING if size_of(files) < 2**18 else HEAVY
        read = partial(read_upload, contents, choices, MOST_UPLOADED)
        start = partial(lane.submit, read, lambda found: uploads.keep(key, Catalogue(key, *found)))
        catalogue = jobs.result(key, start, "Reading your ratings")
        del st.session_state["_real_reading"]  # or the job would hold the ratings after they expire
    assert catalogue and catalogue.layout
    scale = choices.scale or likely_scale(catalogue.ratings["rating"].to_numpy())
    return catalogue, catalogue.layout, "The scale is {:g} to {:g}.".format(*scale)


def _forget_upload() -> None:
    uploads.forget(st.session_state.pop("_real_upload", ""))
    st.session_state.pop("_real_reading", None)

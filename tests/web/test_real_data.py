import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from operator import truediv

import pytest
from streamlit.testing.v1 import AppTest

from cfcore.background import Lane
from cfcore.course.accounts.people import Person
from cfcore.memory import Memory
from cfcore.web.real_data import films, jobs, sources


def test_visitors_share_one_job_and_a_failure_is_tried_again():
    shared, calls = jobs.Jobs(), []

    def start():
        calls.append(1)
        return jobs.FITTING.submit(partial(truediv, 1, len(calls) - 1))

    with pytest.raises(ZeroDivisionError):
        shared.result("key", start, "Working")
    with ThreadPoolExecutor(8) as visitors:
        assert list(visitors.map(lambda _: shared.result("key", start, "Working"), range(8))) == [1] * 8
    assert len(calls) == 2


def opening_experiment():
    from cfcore.web.real_data import bench, sources

    bench.show_bench(sources.choose_catalogue())


def test_the_first_visitor_starts_no_job_once_the_server_has_prepared(monkeypatch):
    sources.prepare()
    monkeypatch.setattr(Lane, "submit", None)
    app = AppTest.from_function(opening_experiment, default_timeout=60).run()
    assert not app.exception and "--method damped" in app.code[0].value


def test_what_is_held_for_visitors_is_bounded_in_size_and_age():
    memory = Memory(most=4, seconds=3600, size=len)
    for key in "abc":
        memory.keep(key, "xx")
        memory.get("a")
    assert [memory.get(key) for key in "abc"] == ["xx", None, "xx"]
    memory.keep("a", "too large")
    assert [memory.get(key) for key in "abc"] == [None, None, "xx"]
    brief = Memory(most=4, seconds=0.01, size=len)
    brief.keep("a", "xx")
    time.sleep(0.02)
    assert brief.get("a") is None


@pytest.fixture(autouse=True)
def a_guest(monkeypatch):
    """AppTest has no cookies."""
    monkeypatch.setattr(films, "visitor", lambda: Person(0, "guest", "Guest"))


def every_part(text):
    from cfcore.tables.ratings import read_upload
    from cfcore.web.real_data import bench, films
    from cfcore.web.real_data.catalogue import Catalogue

    own = Catalogue("own", *read_upload({"any": text.encode()}))
    for show in (films.show_recommendations, films.show_predictions, films.show_similar, bench.show_bench):
        show(own)


@pytest.mark.parametrize(
    "cells",
    [
        [("a", "x", 3)],
        [(user, item, 1) for user in range(20) for item in range(9)],
        [(user, user, user % 5) for user in range(150)],
        [(user, "x", user % 5) for user in range(150)],
        [(user, item, (user * item) % 19 - 9.5) for user in range(20) for item in range(9)],
    ],
    ids=["one rating", "all alike", "nothing shared", "one item", "negative"],
)
def test_odd_uploads_get_an_answer_in_every_part(cells):
    text = "user,item,rating\n" + "".join(f"{user},{item},{rating}\n" for user, item, rating in cells)
    app = AppTest.from_function(every_part, args=[text], default_timeout=60).run()
    assert not app.exception
    assert app.info or any("data-figure" in str(part.proto) for part in app.get("bidi_component"))


def test_dense_ratings_are_not_told_of_accidents_and_no_film_starts_disliked():
    rows = (f"{user},{item},{1 + (user * item + user // 3) % 5}\n" for user in range(30) for item in range(9))
    app = AppTest.from_function(
        every_part, args=["user,item,rating\n" + "".join(rows)], default_timeout=60
    ).run()
    text = " ".join(each.value for each in (*app.markdown, *app.caption))
    assert "has at least 30 co-raters" in text and "0 rest on" not in text
    assert "Negative ones are left out" in text
    assert [slider.value for slider in app.slider] == [4, 4, 4]

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cfcore.grading.names import LONGEST_LIST, read_names
from cfcore.grading.typed import Unreadable

MOVIES = [f"M{n}" for n in range(1, 13)]
TITLES = [
    "Alien",
    "Alien 3",
    "Aliens",
    "Love",
    "Death",
    "Love and Death",
    "Monsters, Inc.",
    "Toy Story (1995)",
    "Star Trek: Nemesis",
    "Up",
    "UP",
    "Amélie",
    "300",
    "Airplane",
    "Airplane!",
    "None",
    "千と千尋",
]


@pytest.mark.parametrize(
    "text",
    [
        *["M2, M3", "m2 m3", "M2,M3", "M2M3", "M2 and M3", "M2, and M3.", "M2 & M3", "M2\nM3", "M2, M3, m2"],
        *["{M2; M3}", "['M2', 'M3']", "(M2, M3)", "“M2”, “M3”", "M 2, M 3", "M₂, M₃", r"$\{M_2, M_{3}\}$"],
        *["2, 3", "2,3", "movie 2 and movie 3", "movies 2 and 3", "Ｍ２、Ｍ３", "\u200eM٢, M٣"],
        *[
            "L = {M2, M3}",
            "N(M1) = M2, M3",
            "neighbours: M2 M3",
            "M1: {M2, M3}",
            "The neighbours are M2 and M3",
        ],
    ],
)
def test_lists_of_labels(text):
    assert read_names(text, MOVIES) == ("M2", "M3")


@pytest.mark.parametrize("text", ["M1", "m1.", " 1 ", "Movie M1", "I recommend M1!", "recommend: M1", "M-1"])
def test_one_label(text):
    assert read_names(text, MOVIES) == ("M1",)


def test_a_label_is_not_cut_short_and_order_is_kept():
    assert read_names("m12 m1", MOVIES) == ("M12", "M1")


@pytest.mark.parametrize(
    "text", ["none", "None.", "{}", "{ }", "[]", "∅", "L = ∅", r"$\emptyset$", "no neighbours"]
)
def test_the_empty_list(text):
    assert read_names(text, MOVIES) == ()


@pytest.mark.parametrize(
    "text",
    [
        *[
            "",
            ",",
            "and",
            "M",
            "M13",
            "U2",
            "user 2",
            "M2 or M3",
            "not M2",
            "M2-M4",
            "1.5",
            "M2 = M3",
            "M2, X",
        ],
        *["M1: 2", "1. M4, 2. M5", "M1 (2)", "score(M1) = 2", "M2 != M3", "M1 " * LONGEST_LIST],
    ],
    ids=lambda text: text[:20],
)
def test_unknown_text_is_refused(text):
    with pytest.raises(Unreadable):
        read_names(text, MOVIES)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("alien 3", ["Alien 3"]),
        ("Alien, Alien 3, aliens", ["Alien", "Alien 3", "Aliens"]),
        ("Alien 300", ["Alien", "300"]),
        ("Love and Death", ["Love and Death"]),
        ("Love, Death", ["Love", "Death"]),
        ("Love and Death and Love", ["Love and Death", "Love"]),
        ("Monsters, Inc., Up", ["Monsters, Inc.", "Up"]),
        ("monsters inc and toy story", ["Monsters, Inc.", "Toy Story (1995)"]),
        ("L = {Star Trek: Nemesis, UP}", ["Star Trek: Nemesis", "UP"]),
        ("amelie, Up", ["Amélie", "Up"]),
        ("airplane!", ["Airplane!"]),
        ("Airplane.", ["Airplane"]),
        ("None", ["None"]),
        ("千と千尋、Up", ["千と千尋", "Up"]),
    ],
)
def test_titles(text, names):
    assert list(read_names(text, TITLES)) == names


@pytest.mark.parametrize(
    ("text", "names"),
    [("up", TITLES), ("2", ["M2", "U2"]), ("3", TITLES), ("Dune", ["Dune (1984)", "Dune (2021)"])],
)
def test_ambiguous_text_is_refused(text, names):
    with pytest.raises(Unreadable):
        read_names(text, names)


def test_users_by_number():
    assert read_names("users 1 and 3", ["U1", "U2", "U3"]) == ("U1", "U3")


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(st.lists(st.sampled_from(TITLES), min_size=1, unique=True), st.sampled_from([", ", "; ", ","]))
def test_any_list_reads_back(chosen, separator):
    assert list(read_names(separator.join(chosen), TITLES)) == chosen


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(
    st.lists(st.text("aAb12²,:=() .&é", min_size=1, max_size=5).filter(str.strip), min_size=1, unique=True)
)
def test_any_name_typed_as_shown_is_that_name(names):
    for name in names:
        assert read_names(name, names) == (name,)

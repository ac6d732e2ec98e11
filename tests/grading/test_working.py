"""Reading a student's working: the smallest wrong piece is pointed at, and no value is given away."""

import json
import random
import re
from pathlib import Path

import pytest

import cfcore

HANDOUT, LECTURE = cfcore.example("item-cosine"), cfcore.example("neighbourhood")
PUBLISHED = {
    case["name"]: case for case in json.loads((Path(__file__).parents[1] / "cases/working.json").read_text())
}


def verdict(text, cell="sim(M1,M3)", problem=HANDOUT, **options):
    return cfcore.grade(problem, {cell: text}, **options)[cell]


def published(name):
    case = PUBLISHED[name]
    problem = cfcore.Problem.from_dict(case["problem"])
    return verdict(case["working"], case["cell"], problem, earlier=case["earlier"])


@pytest.mark.parametrize(
    ("text", "piece", "slip"),
    [
        ("22/(sqrt(35)*sqrt(20))", "20", "arithmetic"),
        ("22/(√35 × √20) ≈ 0,83", "20", "arithmetic"),
        (r"\frac{22}{\sqrt{35}\cdot\sqrt{20}}", "20", "arithmetic"),
        ("sim(M1, M3) = 22/√853 = 0.75", "853", "arithmetic"),
        ("22/√(35*29)", "29", "arithmetic"),
        ("(1×2 + 5×3)/(√(1²+5²+3²)·√(2²+4²+1²))", "3", "miscopied"),
        ("(4*5 + 2*1 + 0*3 + 1*0)/(sqrt(4+16+1)*sqrt(9+1+35))", "35", "arithmetic"),
        ("(5*4)/(sqrt(35)*sqrt(21))", "(5*4)", "dropped"),
        ("(1*2+5*4+3*1)/sqrt(735)", "3*1", "added"),
        ("(1*2 - 5*4)/sqrt(735)", "- 5*4", "sign"),
        ("22/(sqrt(1^2+5+3^2)*sqrt(21))", "5", "square"),
        ("22/(35*sqrt(21))", "35", "root"),
        ("22/sqrt(35)*sqrt(21)", "sqrt(35)*sqrt(21)", "bracket"),
        ("2+20/sqrt(735)", "2+20", "bracket"),
        ("22/sqrt(35*21) = 22/27.11 = 0.71", "= 0.71", "arithmetic"),
        ("22/sqrt(35*21) = 22/29.11 = 0.76", "29.11", "arithmetic"),
    ],
)
def test_the_smallest_wrong_piece_is_underlined(text, piece, slip):
    marked = verdict(text)
    assert (marked.status, marked.mistake, marked.slip) == ("wrong", None, slip)
    assert text[slice(*marked.span)] == piece
    assert not re.search(r"(?<![MU\d])\d", marked.message)


def test_what_is_right_so_far_is_said_and_the_ratings_to_look_at_are_given():
    marked = verdict("22/(sqrt(35)*sqrt(20))")
    assert marked.message.endswith("These are right: the dot product of M1 and M3; the norm of M1.")
    assert marked.sources == ("rating(U1,M3)", "rating(U2,M3)", "rating(U4,M3)")
    assert verdict("(1*2+5*3)/sqrt(735)").sources == ("rating(U2,M3)",)


def test_working_is_read_against_the_students_own_earlier_answers():
    marked = verdict("0.71+0.67", "score(M1)", earlier={"sim(M1,M3)": "0.71"})
    assert (marked.span, marked.sources) == ((5, 9), ("sim(M1,M5)",))


@pytest.mark.parametrize(
    ("text", "mistake"),
    [
        ("22/(√26·√20)", "overlap-norms"),
        ("22/(35*21)", "no-root"),
        ("22/(√35+√21)", "norms-added"),
        ("1-22/√735", "distance"),
    ],
)
def test_a_misconception_is_still_named_from_its_working(text, mistake):
    assert (verdict(text).mistake, verdict(text).slip) == (mistake, None)


@pytest.mark.parametrize(
    ("lab", "cell", "text", "mistake"),
    [
        ("centred-cosine", "norm(M1,M3)", "√(1+25+16)", "not-centred"),
        ("centred-cosine", "norm(M1,M3)", "8.72", "not-centred"),
        ("centred-cosine", "dot(M1,M3)", "42", "not-centred"),
        ("centred-cosine", "count(M1)", "12", "zeros-in-mean"),
        ("item-cosine", "norm(M1)", "5.10", "overlap-norms"),
        ("neighbourhood", "count", "40", "test-in-mean"),
    ],
)
def test_a_misconception_is_named_in_a_part(lab, cell, text, mistake):
    assert verdict(text, cell, cfcore.example(lab)).mistake == mistake


def test_a_bare_slip_is_asked_for_its_working():
    marked = verdict("0.71")
    assert (marked.status, marked.span) == ("wrong", None) and "working" in marked.message


@pytest.mark.parametrize("name", PUBLISHED)
def test_published_answers_are_marked_as_their_final_numbers_deserve(name):
    assert published(name).status == ("correct" if PUBLISHED[name]["truth"] == "right" else "wrong")


def test_published_wrong_answers_get_their_real_causes():
    assert published("notes1-2").slip == "dropped" and published("notes1-2").sources == ("rating(U12,M5)",)
    assert [published(name).mistake for name in ("student5-4", "student6-3", "notes1-6")] == [
        "wrong-mean",
        "zeros-in-mean",
        "no-root",
    ]


@pytest.mark.parametrize(
    "text", ["M1 (1.58)", "M1 (score 1.58)", "M1 = 1.58", "m1: 1.58", "M1 with a score of 1.58"]
)
def test_a_recommendation_may_bring_its_score(text):
    assert verdict(text, "recommend").status == "correct"


def test_a_long_line_is_read():
    text = "(" + "0*0 + " * 130 + "1*2 + 5*3)/sqrt(735)"
    assert len(text) > 800 and text[slice(*verdict(text).span)] == "3"


def test_any_arithmetic_in_any_box_gets_a_verdict_whose_span_is_in_the_text():
    generator = random.Random(0)

    def arithmetic(depth):
        if not depth or generator.random() < 0.2:
            return generator.choice(["0", "1", "2", "5", "0.73", "0,9", "2.78", "1e30", "½"])
        form = generator.choice(
            ["{}+{}", "({}-{})", "{}*{}", "{}/({})", "√({})", "({})²", "-({})", "|{}|", "({})^9"]
        )
        return form.format(arithmetic(depth - 1), arithmetic(depth - 1))

    for _ in range(600):
        problem = generator.choice([HANDOUT, LECTURE])
        text = " = ".join(arithmetic(generator.randrange(5)) for _ in range(generator.randint(1, 3)))
        marked = verdict(text, generator.choice(problem.ask), problem)
        assert marked.message and (marked.span is None or 0 <= marked.span[0] < marked.span[1] <= len(text))


@pytest.mark.parametrize("text", ["2 + 0.94/1.83*1.2 + 0.89/1.83*2.5", "2 + 0.51*1.2 + 0.49*2.5"])
def test_a_slip_is_found_where_the_weights_were_scaled_first(text):
    found = verdict(text, "predict(U3,M1)", cfcore.example("user-pearson"))
    assert text[slice(*found.span)] == "2.5"


@pytest.mark.parametrize(
    ("lab", "cell", "text", "words"),
    [
        ("gradient-descent", "predict(U3,M2)", "0.3*1.2 + 1.5*0.5", "It should be factor 1 of U3."),
        ("ranking", "dcg(5)", "2/1.58 + 1/2.58", "It should be the relevance of M10."),
        ("ranking", "dcg(5)", "1/1.58 + 1/2.58 + 1/2.81", "does not belong here"),
    ],
)
def test_a_slip_in_a_factor_or_a_gain_is_named(lab, cell, text, words):
    assert words in cfcore.grade(cfcore.example(lab), {cell: text})[cell].message

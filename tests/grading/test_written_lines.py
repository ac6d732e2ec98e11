"""Lines as people write them on paper: in several steps, with words, and with brackets left out."""

import random

import pytest

import cfcore

HANDOUT, CENTRED, LECTURE = map(cfcore.example, ("item-cosine", "centred-cosine", "neighbourhood"))


def verdict(text, cell="sim(M1,M3)", problem=HANDOUT):
    return cfcore.grade(problem, {cell: text})[cell]


def underlined(marked_text, cell="sim(M1,M3)", problem=HANDOUT):
    """The verdict on a text whose slip is between « and », after checking that just that is underlined."""
    marked = verdict(marked_text.replace("«", "").replace("»", ""), cell, problem)
    assert (marked.status, marked.span) == ("wrong", (marked_text.index("«"), marked_text.index("»") - 1))
    return marked


@pytest.mark.parametrize(
    "text",
    [
        "22/(5.92*4.58) = 0.81 so they are similar",
        "dot = 22, norms = 5.92 and 4.58, sim = 0.81",
        "dot = 22; n = 27.11; cos = 22/27.11",
        "dot = 22\nnorms = 27.11\n22/27.11 = 0.81",
        "5.92*4.58 = 27.11; 22/27.11",
        "5.92*4.58 = 27.11, then divide 22 by that = 0.81",
        ">>> 22/math.sqrt(735)\n0.8114822",
        "22/27.11, so 0.81",
        "22/27.11 gives 0.81 (very alike)",
        "sim = 22/27.11 = 0.81, where 27.11 = 5.92*4.58",
        "0.81 because the dot product is 22",
        "I got 0.81 ✓",
        "dot = 22 norms = 27.11 d = 0.81",
        "sim(M1,M5) = 0.77, sim(M1,M3) = 0.81",
        "sim = 22/27.11 = 0.8115, so 0.81",
    ],
)
def test_the_answer_is_found_among_steps_and_words(text):
    assert verdict(text).status == "correct"


@pytest.mark.parametrize(
    "text",
    [
        "sim = 0.81, dot = 22",
        "22/27.11 = 0.81, 5.92*4.58 = 27.11",
        "0.81, so the angle is 36",
        "22/27.11 = 0.81, norm = √735 = 27.11",
        "sim(M1,M3) = 0.81, sim(M1,M5) = 0.77",
        "22/27.11 = 0.81 or 20/27.11 = 0.74",
        "22/27.11 = 0.81, 20/26 = 0.77",
        "22/27.11 = 0.81\n20/26 = 0.77",
        "0.81, sim(M1,M5) = 0.77",
        "cos = 0.81, sim(M1,M5) = 0.77",
        "cos = 0.81, distance = 1 - 0.81 = 0.19",
        "22/27.11 = 0.81, check: 0.81*27.11 = 22",
        "0.81 but sim(M1,M5) = 0.77",
        "0.81 with dot = 22",
        "0.81 so the score is 1.58",
        "0.81 -> angle = 36",
        "0.81 - my friend got 0.77",
        "M3: 0.81 M5: 0.77",
        "0.81 (negative)",
        "3, and a half",
        "I don't get 0.81",
    ],
)
def test_a_second_answer_or_an_aside_is_never_taken_for_the_answer(text):
    assert verdict(text).status == "unreadable"


@pytest.mark.parametrize(
    "text",
    [
        "√35 = 5.92, √«20» = 4.47, 22/(5.92*4.47) = 0.83",
        "dot = 1*2 + 5*«3» = 17, so sim = 17/27.11 = 0.63",
        "(1*2 + 5*«3»)/√35 = 2.87; √21 = 4.58; 2.87/4.58 = 0.63",
        "5.92*4.58 «= 29.11», 22/29.11 = 0.76",
        "«20» divided by 27.11 = 0.74",
        "the cosine «20»/(5.92*4.58) = 0.74, which is high",
        "«20» : 27,11 = 0,74",
        "22/√35√«20» = 0.83",
        "22/sqrt(35)*sqrt(«20») = 0.83",
    ],
)
def test_a_slip_is_found_however_the_line_is_laid_out(text):
    assert underlined(text).mistake is None


@pytest.mark.parametrize(
    "text", ["1+3+5+«6»+4 = 19/5 = 3.8", "1+3+5+«6»+4/5 = 3.80", "1/5(1+3+5+«6»+4) = 3.80"]
)
def test_a_slip_is_found_in_a_running_mean(text):
    assert underlined(text, "mean(M1)", CENTRED).sources == ("rating(U9,M1)",)


def ranking(relevance, ask):
    items = [f"M{n}" for n in range(1, 8)]
    return cfcore.Problem.from_dict(
        {"format": 2, "method": "ranking", "items": items, "relevance": relevance, "ask": [ask]}
    )


@pytest.mark.parametrize(
    ("relevance", "cell", "text"),
    [({"M2": 3}, "dcg(2)", "«4»/log2(3)"), ({"M1": 1, "M3": 1, "M6": 1}, "auc", "(4 + «2» + 1)/(3*4)")],
)
def test_a_slip_is_found_in_a_lone_term_and_in_a_count(relevance, cell, text):
    underlined(text, cell, ranking(relevance, cell))


def test_a_miscopied_number_is_shown_even_where_freak_rounding_could_give_its_result():
    assert verdict("0.61", "sim(M2,M5)", LECTURE).status == "imprecise"
    dot, *norms = cfcore.solve(LECTURE, ["dot(M2,M5)", "norm(M2,M5)", "norm(M5,M2)"]).values()
    marked = verdict(f"({dot:.3f} + 0.022)/({norms[0]:.3f}*{norms[1]:.3f})", "sim(M2,M5)", LECTURE)
    assert marked.status == "wrong" and marked.span


def test_on_paper_only_what_peoples_rounding_gives_earns_the_mark():
    earns = {
        text: verdict(text, "sim(M2,M5)", LECTURE).earns_mark_if_final
        for text in ("0.45", "0.53", "0.36", "0.66")
    }
    assert earns == {"0.45": True, "0.53": True, "0.36": False, "0.66": False}


def test_a_plain_average_of_the_neighbours_is_named():
    assert verdict("(2+3)/2", "predict(U5,M1)", CENTRED).mistake == "plain-average"
    assert verdict("5", "numerator(U5,M1)", CENTRED).mistake == "plain-average"


@pytest.mark.parametrize("text", ["0/(0*1.41)", "undefined", "NaN"])
def test_whoever_finds_that_a_cosine_has_no_value_is_told_the_convention(text):
    ratings = {"items": ["M1", "M2"], "users": ["U1", "U2", "U3"], "ratings": [[3, 3, None], [2, 4, 3]]}
    flat = cfcore.Problem.from_dict({"format": 1, "method": "centred-cosine", **ratings})
    marked = verdict(text, "sim(M1,M2)", flat)
    assert not marked.costs_attempt and "counts as 0" in marked.message
    assert "counts as" not in verdict(text).message


@pytest.mark.parametrize(
    "text",
    ["M1 because 1.58 > 1.09", "M1 has the highest score", "M1, score 1.58", "so M1 (0.81+0.77 = 1.58)"],
)
def test_a_recommendation_may_bring_its_reason(text):
    assert verdict(text, "recommend").status == "correct"


def test_any_mixture_of_words_and_arithmetic_gets_a_verdict():
    generator = random.Random(0)
    pieces = [
        *"=,;:()\n√/*+",
        *2 * ["22", "0.83", "5.92*4.47", "26.46", "√35√20", " = "],
        ", ",
        " so ",
        "sim ",
        " over ",
    ]
    for _ in range(1500):
        text = "".join(generator.choices(pieces, k=generator.randint(1, 12)))
        marked = verdict(text)
        assert marked.message and (marked.span is None or 0 <= marked.span[0] < marked.span[1] <= len(text))

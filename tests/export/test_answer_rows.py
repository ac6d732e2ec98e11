import pytest

import cfcore
from cfcore.export.marks import mark_papers
from cfcore.export.papers import worksheets
from cfcore.export.questions import answer_key
from cfcore.labs.examples import LABS
from cfcore.sheet.rounding import written

HANDOUT = cfcore.example("item-cosine")


def right_answers(problem):
    return [written(solved.value) for solved in answer_key(problem).values()]


def paper(problem, answers, between=",", more=()):
    headings = ["Student", "Code", *(solved.label for solved in answer_key(problem).values()), *more]
    text = f"{between.join(headings)}\n{between.join(['Ada', problem.code, *answers])}"
    return mark_papers(text, worksheets([problem])).papers[0]


@pytest.mark.parametrize("ending", [[""], []], ids=["a last comma", "no last comma"])
@pytest.mark.parametrize("lab", LABS)
def test_an_answer_cut_at_its_comma_never_shifts_the_marks(lab, ending):
    problem = cfcore.generate(lab, seed=3)
    *answers, _ = right_answers(problem)
    for at, answer in enumerate(answers):
        with_comma = answer.replace(".", ",")
        if "," not in with_comma:
            continue
        cut = paper(problem, [*answers[:at], with_comma, *answers[at + 1 :], *ending])
        assert cut.mark is None and "quotation marks" in cut.notes[0]
        quoted = [f'"{text}"' for text in (*answers[:at], with_comma, *answers[at + 1 :])]
        assert paper(problem, quoted + ending).mark == len(answers)


@pytest.mark.parametrize(
    "answers",
    [["0,71", "0,77"], ["0,71", "0.77", "0.44"], ["0.81", "0.77", "0.44", "1.58", "1.09", "0,58", "M1"]],
    ids=["all with commas", "a wrong one", "into the remarks"],
)
def test_other_cut_answers_are_noticed(answers):
    cut = paper(HANDOUT, answers, more=["Remark"])
    assert cut.mark is None and "cut in two" in cut.notes[0]


def test_a_long_table_loses_no_decimals_to_its_remarks():
    text = f"Student,Code,Question,Answer,Remark\nAda,{HANDOUT.code},Q1,0,81\nAda,{HANDOUT.code},Q2,0.77"
    (cut,) = mark_papers(text, worksheets([HANDOUT])).papers
    assert cut.mark is None and "“0,81”" in cut.notes[0]


def test_whole_numbers_side_by_side_are_marked_as_they_stand():
    assert paper(HANDOUT, ["22", "29", "0.44", "", "", "", "M1"]).mark == 2
    assert paper(HANDOUT, ["0", "81", "0.44"], between="\t").mark == 1


def test_a_row_with_no_answers_has_no_mark_and_stays_out_of_the_mean():
    rows = [
        ["Ada", HANDOUT.code, *right_answers(HANDOUT)],
        ["Absent", HANDOUT.code],
        ["Bo", HANDOUT.code, "-"],
    ]
    marks = mark_papers(
        "\n".join(map(",".join, [["Student", "Code", *"1234567"], *rows])), worksheets([HANDOUT])
    )
    assert [paper.mark for paper in marks.papers] == [7, None, 0]
    assert marks.summary == "Marked 2 of 3 papers, with a mean of 50%. 1 needs a look: see the notes."

import io
import json
import zipfile

import openpyxl
import pytest

import cfcore
from cfcore.errors import InputError
from cfcore.export import archives
from cfcore.export.answer_table import MOST_PAPERS, read_answers
from cfcore.export.codes import Codes
from cfcore.export.formats import FORMATS, export
from cfcore.export.marks import mark_papers
from cfcore.export.papers import worksheets
from cfcore.export.spreadsheet import tables_xlsx
from tests.export.samples import awkward, examples

HANDOUT = cfcore.example("item-cosine")
CODE = HANDOUT.code
RIGHT = ["0.81", "0.77", "0.44", "1.58", "1.09", "0.58", "M1"]
SLIPPED = ["0.71", "0.77", "0.44", "1.48", "1.09", "", "M1"]
NUMBERED = [f"Q{number}" for number in range(1, 8)]


def table(*rows, between="\t"):
    return "\n".join(between.join(row) for row in rows)


def marked(*rows, headings=NUMBERED):
    return mark_papers(table(["Student", "Code", *headings], *rows), worksheets(examples())).papers


def long_rows(name, answers, questions=NUMBERED):
    return [[name, CODE, *pair] for pair in zip(questions, answers, strict=True)]


WIDE = [["Ada", CODE, *RIGHT], ["Sam", CODE, *SLIPPED]]
LONG = long_rows("Ada", RIGHT) + long_rows("Sam", SLIPPED, HANDOUT.ask)
LAYOUTS = {
    "numbered": table(["Student", "Code", *NUMBERED], *WIDE),
    "bare numbers": table(["Name", "Sheet", *"1234567"], *WIDE),
    "cells": table(["Student", "Problem code", *HANDOUT.ask], *WIDE),
    "cells, loosely": table(["Student", "Code", "Sim(m3, m1)", *map(str.upper, HANDOUT.ask[1:])], *WIDE),
    "title and decimal commas": table(
        ["Section 2"], ["Student", "Code", *NUMBERED], *WIDE, between=";"
    ).replace(".", ","),
    "long": table(["Student", "Code", "Question", "Answer"], *LONG),
    "cells, unquoted": table(["Student", "Code", *HANDOUT.ask], *WIDE, between=","),
    "long, unquoted": table(["Student", "Code", "Cell", "Answer"], *LONG, between=","),
    "long, with a remark": table(["Student", "Code", "Q", "Answer", "Remark"], [*LONG[0], "neat"], *LONG[1:]),
    "long, named once": table(
        ["Student", "Code", "Cell", "Answer"],
        *(row if at % 7 == 0 else ["", "", *row[2:]] for at, row in enumerate(LONG)),
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_marks(layout):
    ada, sam = mark_papers(LAYOUTS[layout], worksheets(examples())).papers
    assert (ada.who, ada.mark, ada.notes) == (("Ada",), 7, ())
    assert (sam.who, sam.mark, sam.diagnosis) == (("Sam",), 5, "Q1 wrong; Q4 carried; Q6 blank")


def test_the_blank_table_comes_back_filled_in_and_mistakes_are_named():
    book = openpyxl.load_workbook(io.BytesIO(export(examples(), "worksheet")["answer-table.xlsx"]))
    assert book.active["B2"].value == CODE
    for column, text in zip("ACD", ("Ada", "22/√735", "29/(35*41)"), strict=True):
        book.active[f"{column}2"] = text
    book.save(saved := io.BytesIO())
    marks = mark_papers(saved.getvalue(), worksheets(examples()))
    assert [paper.mark for paper in marks.papers] == [1]
    assert marks.tables()["Mistakes"][1][:2] == ["leaving out the square roots", 1]
    assert marks.papers[0].diagnosis == "Q2 (leaving out the square roots); Q3, Q4, Q5, Q6, Q7 blank"


def test_a_movie_may_be_called_blank():
    data = HANDOUT.to_dict()
    problem = cfcore.Problem.from_dict(json.loads(json.dumps(data).replace("M1", "Blank")))
    rows = [[name, problem.code, *RIGHT[:-1], best] for name, best in (("Ada", "blank"), ("Sam", "-"))]
    ada, sam = mark_papers(table(["Student", "Code", *NUMBERED], *rows), worksheets([problem])).papers
    assert (ada.mark, sam.mark, sam.diagnosis) == (7, 6, "Q7 blank")


def test_codes_are_found_as_people_copy_them():
    papers = worksheets(examples())
    codes = Codes(papers)
    for paper in papers:
        code = paper.code
        lookalikes = code.translate(str.maketrans("OISB", "0158"))
        slips = (code[:-1], f"{code[:6]}9{code[7:]}", code[1] + code[0] + code[2:])
        for typed in (code.lower(), code.replace("-", " – "), f"Code: {code}", lookalikes, *slips):
            assert codes.find(typed) is paper
    assert [codes.find(text) for text in ("", "Ada", CODE[:4], "AAAA-AAAA")] == [None] * 4


def test_a_paper_that_cannot_be_marked_has_a_note_and_no_mark():
    papers = marked(
        ["Ada", CODE[:-1], *RIGHT], ["Bo", "AAAA-AAAA", *RIGHT], ["Cy", "", *RIGHT], ["Di", CODE, *RIGHT, "9"]
    )
    assert [paper.mark for paper in papers] == [7, None, None, None]
    for paper, words in zip(papers, ("was read as", "AAAA-AAAA", "missing", "more cells"), strict=True):
        assert words in paper.notes[0]


def test_doubtful_answers_and_repeats_are_flagged():
    first, _ = marked(["Ada", CODE, "2027-03-04", "what", "0.4"], ["Ada", CODE, *RIGHT])
    assert [answer.verdict.status for answer in first.answers[:3]] == [
        "unreadable",
        "unreadable",
        "imprecise",
    ]
    assert len(first.notes) == 4
    (twice,) = marked(["Ada", CODE, "Q1", "0.81"], ["Ada", CODE, "1", "0.5"], headings=["Question", "Answer"])
    assert (twice.mark, twice.notes) == (None, ("Q1 has two different answers. Keep one.",))


def test_a_cell_that_was_not_asked_carries_nothing():
    (paper,) = marked(["Ada", CODE, "0.1", "0.80"], headings=["sim(M3,M4)", "score(M4)"])
    assert paper.mark == 0
    assert "does not ask “sim(M3,M4)”" in paper.notes[0]


def test_a_real_minus_sign_is_read_from_utf_8_without_a_mark():
    text = 'Student,Code,1,2,3\r\n=Ada,cuv5-csx7,3.40,−0.67,"M1, M2"\r\nSam,cgic-pfsd,2.00,0.5,−0.31\r\n'
    assert read_answers(text.encode(), Codes(worksheets([HANDOUT]))).papers[0].answers[1] == ("2", "−0.67")


@pytest.mark.parametrize("form", FORMATS)
def test_a_prediction_with_no_neighbour_is_exported(form):
    names = {"items": ["A", "B", "C"], "users": ["X", "Y"], "ask": ["predict(X,C)"]}
    data = {"format": 1, "method": "user-pearson", "ratings": [[1, 2], [4, 5], [None, None]]}
    problems = [cfcore.Problem.from_dict(data | names)]
    assert archives.read_problems([("set.zip", archives.zipped(export(problems, form)))]) == problems


def test_one_problem_needs_no_code():
    marks = mark_papers(table(["Name", *NUMBERED], ["Ada", *RIGHT]), worksheets([HANDOUT]))
    assert marks.summary == "Marked 1 of 1 papers, with a mean of 100%."


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "row of headings"),
        (table(["Student", "Code", "Q1"]), "no answers"),
        (table(["Student", "Q1"], ["Ada", "0.81"]), "headed Code"),
        (table(["Code", "Q1"], ["AAAA-AAAA", "0.81"]), "None of the codes"),
        (table(["Code", "Q1"], *[[CODE, "0.81"]] * (MOST_PAPERS + 1)), "limit is 2,000 papers"),
    ],
    ids=range(5),
)
def test_a_bad_table_is_explained(text, words):
    with pytest.raises(InputError, match=words):
        mark_papers(text, worksheets(examples()))


def test_results_hold_no_formula():
    marks = mark_papers(
        table(["=Name", "Code", "Q1"], ["=1+1", CODE, "=22/SQRT(735)"]), worksheets(examples())
    )
    book = openpyxl.load_workbook(io.BytesIO(tables_xlsx(marks.tables())))
    assert (book["Marks"]["A2"].value, book["Marks"]["C2"].value) == ("=1+1", 1)
    assert not [cell for sheet in book for row in sheet.iter_rows() for cell in row if cell.data_type == "f"]


@pytest.mark.parametrize("form", FORMATS)
def test_every_export_holds_its_problems_and_comes_out_the_same_twice(form):
    problems = [awkward(), HANDOUT]
    files = export(problems, form)
    assert files == export(problems, form)
    with_litter = files | {"__MACOSX/._001.json": b"\0"}
    assert archives.read_problems([("set.zip", archives.zipped(with_litter))]) == problems


def test_bad_and_oversized_sets_are_refused():
    swollen = io.BytesIO()
    with zipfile.ZipFile(swollen, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("a.json", b" " * (archives.LARGEST_ZIP + 1))
    whole = archives.zipped(export([HANDOUT], "json"))
    cases = {
        swollen.getvalue(): "past the limit",
        whole[:-30]: "damaged",
        b"{}": "set.zip: format is missing",
    }
    for content, words in cases.items():
        with pytest.raises(InputError, match=words):
            archives.read_problems([("set.zip", content)])
    with pytest.raises(InputError, match="1,000 problems"):
        export([HANDOUT] * 1001, "moodle")

"""A document on paper, and what the other exports say that they leave out."""

import csv
import json

import pytest
from click.testing import CliRunner

import cfcore
from cfcore.cli import cflab
from cfcore.documents import shipped
from cfcore.errors import InputError
from cfcore.export import archives
from cfcore.export.marks import mark_papers
from cfcore.export.paper_formats import export_papers
from cfcore.export.papers import draw_papers, read_papers
from tests.documents.setting import QUIZ


def run(*arguments):
    return CliRunner().invoke(cflab, list(map(str, arguments)), catch_exceptions=False).output


def test_each_paper_differs_and_is_marked_against_its_own_key(tmp_path):
    run("export", "sample-exam", "--out", tmp_path, "--format", "worksheet", "--count", 3, "--seed", 1)
    papers = read_papers([("papers (1).json", (tmp_path / "papers.json").read_bytes())])
    sheets, keys = ((tmp_path / f"{name}.html").read_text("utf-8") for name in ("worksheets", "keys"))
    assert len({paper.copy["1"].ratings for paper in papers}) == 3
    assert all(paper.code in sheets and paper.code in keys for paper in papers)
    assert "Confuses a new movie" in keys and "Confuses" not in sheets and "points nowhere" not in sheets
    assert "On the way." in sheets

    def right(paper):
        labels, solution = paper.labels(paper.document.parts[0]), cfcore.solve(paper.copy["1"])
        return {label: f"{solution[cell.name]:.2f}" for cell, label in labels.items()}

    rows = [
        {"Student": "Ann", "Code": papers[0].code, **right(papers[0]), "Q2": "b", "Q3": "3/4", "Q4": "2.5"},
        {"Student": "Bo", "Code": papers[1].code.lower(), **right(papers[1]), "Q2": "A", "Q3": "", "Q4": "-"},
        {"Student": "Cy", "Code": papers[2].code, **right(papers[2]), "Q2": "B", "Q3": "0.75", "Q4": ""},
    ]
    with (table := tmp_path / "typed.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, list({name: None for row in rows for name in row}))
        writer.writeheader()
        writer.writerows(rows)
    marked = json.loads(run("mark", table, tmp_path, "--json"))["papers"]
    assert [paper["mark"] for paper in marked] == [12.5, 6, None] and "Q4 needs" in marked[2]["notes"][0]


def test_on_paper_a_slip_in_one_part_is_carried_into_the_next_on_the_same_sheet():
    files, _ = export_papers(draw_papers(shipped.texts()["sample-homework"], 1, "seed"), "worksheet")
    (paper,) = read_papers([("papers.zip", archives.zipped(files))])
    with pytest.raises(InputError, match="Export the document itself"):
        archives.read_problems([("papers.zip", archives.zipped(files))])
    # A's mean is 3.33. The similarity of A and B is 0.58 with that, and 0.41 with a mean of 2.5.
    table = f"Name,Code,5a,Q6(a),Q6.b,Q4.a,Q7\nAnn,{paper.code},2.5,0.41,,0.41,1.5\nBo,{paper.code},,0.41,,,-"
    marks = mark_papers(table, [paper])
    ann, bo = marks.papers
    verdicts = {answer.label: answer.verdict.status for answer in ann.answers if answer.typed}
    assert verdicts == {"Q4.a": "wrong", "Q5.a": "wrong", "Q6.a": "carried"}
    assert (ann.mark, bo.mark, bo.notes) == (2.5, 0, ("The table has nothing for question 1, 2 and 3.",))
    assert marks.tables()["Marks"][1][2:11] == [0, 0, 0, 0, 0, 1, 1.5, 2.5, 20]


def test_a_labs_name_prints_its_document_with_a_problem_for_each_paper(tmp_path):
    run("export", "item-cosine", "--out", tmp_path, "--format", "worksheet", "--count", 2)
    first, second = read_papers([("papers.json", (tmp_path / "papers.json").read_bytes())])
    assert first.copy != second.copy and "Blade Runner" in (tmp_path / "worksheets.html").read_text("utf-8")


def test_an_export_names_the_parts_that_it_cannot_carry():
    with pytest.raises(InputError, match=r"questions 2, 3 and 4.*question 1, as it would show.*other_steps"):
        export_papers(draw_papers(QUIZ, 1, "seed"), "moodle")
    text = shipped.texts()["item-cosine"] + "\n```written\n```"
    files, notes = export_papers(draw_papers(text, 1, "seed"), "moodle")
    assert "question-1/moodle.xml" in files and "leaves out question 2" in notes[0]


@pytest.mark.parametrize(("values", "printed"), [("item-centred", True), ("pair-centred", False)])
def test_a_step_of_values_can_be_given(values, printed):
    text = f"""```problem
example = "centred-cosine"
method = {{ preset = "centred-cosine", values = "{values}" }}
ask = ["sim(M1,M3)"]
steps.values = "given"
```"""
    sheet = export_papers(draw_papers(text, 1, "seed"), "worksheet")[0]["worksheets.html"].decode()
    # U1 gave M1 a 1, and M1's mean is 3.6. Pair-centred values exist only for a pair, so have no table.
    assert ("<caption>Values</caption>" in sheet, "<td>−2.60</td>" in sheet) == (printed, printed)

import json
import subprocess

import pytest

import cfcore
from tests import warm


def cflab(*arguments, stdin=None):
    return subprocess.run(
        [warm.PYTHON, "-m", "cfcore", *map(str, arguments)], input=stdin, capture_output=True, text=True
    )


@pytest.fixture
def problem(tmp_path):
    path = tmp_path / "problem.json"
    path.write_text(json.dumps(cfcore.example("item-cosine").to_dict()))
    return path


def test_solve_prints_the_asked_cells(problem):
    values = json.loads(cflab("solve", problem, "--json").stdout)
    assert values["recommend"] == "M1" and values["sim(M1,M3)"] == pytest.approx(22 / 735**0.5)
    assert "0.14 + 0.76 = 0.90" in cflab("solve", "item-cosine", "--cell", "score(M2)", "--worked").stdout


def test_grade_reads_answers_as_typed(problem):
    answers = json.dumps({"sim(M1,M3)": "22/√735", "sim(M1,M5)": "0.99", "score(M1)": 1.8})
    verdicts = json.loads(cflab("grade", problem, "-", "--json", stdin=answers).stdout)
    assert [(verdict["status"], verdict["mistake"]) for verdict in verdicts.values()] == [
        ("correct", None),
        ("wrong", "overlap-norms"),
        ("carried", None),
    ]


@pytest.mark.parametrize(
    ("arguments", "stdin", "words"),
    [
        (["solve", "nowhere.json"], None, "nowhere.json"),
        (["key", "itemcosine"], None, "The labs are item-cosine"),
        (["solve", "-"], '{"format": 1}', "method is missing"),
        (["grade", "item-cosine", "-"], "[1]", "answers must be"),
        (["grade", "item-cosine", "-"], '{"sim(M1,M9)": "1"}', "sim(M1,M9)"),
        (["grade", "item-cosine"], None, "ANSWERS"),
    ],
)
def test_bad_input_gets_one_line(arguments, stdin, words):
    result = cflab(*arguments, stdin=stdin)
    assert result.returncode and not result.stdout
    assert result.stderr.count("\n") == 1 and words in result.stderr


def test_a_name_cannot_steer_the_terminal(problem):
    problem.write_text(problem.read_text().replace("M1", "M\\u009b2J"))
    for command in ("solve", "key"):
        printed = cflab(command, problem).stdout
        assert "sim(M 2J,M3)" in printed and "\x9b" not in printed


def test_a_document_is_not_taken_for_a_broken_problem_file(tmp_path):
    (tmp_path / "homework.md").write_text("# Homework")
    assert "give the folder" in cflab("mark", "-", tmp_path / "homework.md", stdin="Code,Q1").stderr

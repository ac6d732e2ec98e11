import csv
import json
from pathlib import Path

import pytest
from click.testing import CliRunner

import cfcore
from cfcore.cli import cflab
from cfcore.export.archives import with_tolerance
from cfcore.export.questions import answer_key
from cfcore.labs.certificate import weaknesses
from cfcore.sheet.rounding import written


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(line):
    result = CliRunner().invoke(cflab, line.split(), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def problems_in(folder):
    return [cfcore.Problem.from_json(path.read_bytes()) for path in sorted(Path(folder).iterdir())]


def test_generate_writes_one_file_a_problem():
    run("generate item-cosine --count 3 --seed 7 --out set")
    problems = problems_in("set")
    assert len(set(problems)) == 3
    assert problems[0] == cfcore.generate("item-cosine", seed=7)


def test_options_and_a_method_file_reach_the_generator():
    Path("own.json").write_text('{"preset": "centred-cosine", "rank": "absolute"}')
    run("generate own.json --seed 1 --out set --items 7 --users 8 --scale 1 7 --neighbours 3 --labels titles")
    (problem,) = problems_in("set")
    assert (len(problem.items), len(problem.users), problem.scale) == (7, 8, (1, 7))
    assert (problem.method.rank, problem.method.neighbours) == ("absolute", 3)
    assert "M1" not in problem.items


def test_different_files_are_never_replaced_unasked():
    line = "generate item-cosine --out set --format moodle --seed"
    run(f"{line} 1")
    run(f"{line} 1")
    before = {path: path.read_bytes() for path in Path("set").rglob("*.*")}
    with pytest.raises(ValueError, match="--force"):
        run(f"{line} 2")
    assert {path: path.read_bytes() for path in Path("set").rglob("*.*")} == before
    run(f"{line} 2 --force")
    assert Path("set/moodle.xml").read_bytes() != before[Path("set/moodle.xml")]


def test_a_matrix_is_read_mended_saved_and_exported():
    Path("own.csv").write_text("Movie,U1,U2,U3,U4\nM1,1,5,3,\nM2,1,5,3,\nM3,2,4,,1\nM4,,2,4,5\nM5,3,4,3,4")
    report = json.loads(run("matrix own.csv --like M3 --like M5 --json"))
    assert not report["certified"] and any("M1" in line and "M2" in line for line in report["weaknesses"])
    assert "becomes" in run("matrix own.csv --like M3 --like M5 --mend --out own.json")
    assert weaknesses(cfcore.Problem.from_json(Path("own.json").read_bytes())) == []
    assert "is certified" in run("certify own.json")
    files = json.loads(run("export own.json --out set --format qti --format xlsx --json"))["files"]
    assert sorted(Path(name).suffix for name in files) == [".json", ".xlsx", ".xlsx", ".zip"]


def test_key_gives_ranges_and_mistakes():
    entry = json.loads(run("key item-cosine --json"))["sim(M1,M3)"]
    ((low, high),) = entry["ranges"]
    assert low < 0.81 < high < 0.83
    assert {slip["id"]: slip["value"] for slip in entry["slips"]}["no-root"] == pytest.approx(22 / 735)


def test_from_worksheets_to_marks():
    run("generate centred-cosine --count 2 --seed 5 --out set --format worksheet")
    rows = [
        [name, problem.code.lower(), *(written(solved.value) for solved in answer_key(problem).values())]
        for name, problem in zip(("=Ada", "Sam"), problems_in("set/problems"), strict=True)
    ]
    with Path("answers.csv").open("w", newline="", encoding="utf-8-sig") as file:
        csv.writer(file).writerows([["Student", "Code", *range(1, len(rows[0]) - 1)], *rows])
    assert "2 of 2 papers, with a mean of 100%" in run("mark answers.csv set --out marks.csv")
    assert Path("marks.csv").read_text(encoding="utf-8-sig").splitlines()[1].startswith("'=Ada,")


def near_the_edge(problem):
    """Answers that lie just inside the key's ranges."""
    key = answer_key(problem).values()
    return {s.name: f"{s.ranges[-1][1] - 0.001:.4f}" if s.ranges else written(s.value) for s in key}


def write_paper(code, answers):
    with Path("answers.csv").open("w", newline="") as file:
        csv.writer(file).writerows([["Student", "Code", *answers], ["Ada", code, *answers.values()]])


def test_a_set_keeps_the_tolerance_that_it_was_printed_with():
    run("export item-cosine --out set --format worksheet --format moodle --tolerance 0.05")
    (problem,), (file,) = problems_in("set/problems"), Path("set/problems").iterdir()
    answers = near_the_edge(problem)
    assert float(answers["sim(M1,M3)"]) > 22 / 735**0.5 + 0.045
    for name in ("worksheets.html", "moodle.xml"):
        assert "0.05" in Path("set", name).read_text() and problem.code in Path("set", name).read_text()
    write_paper(problem.code, answers)
    assert "mean of 100%" in run("mark answers.csv set")
    Path("answers.json").write_text(json.dumps(answers))
    assert "7 of 7" in run(f"grade {file} answers.json")
    assert "7 of 7" not in run(f"grade {file} answers.json --tolerance 0.01")
    assert run(f"key {file}") == run("key item-cosine --tolerance 0.05") != run("key item-cosine")
    assert json.loads(run("export set --out again --json"))["codes"] == [problem.code]


def test_a_set_that_recorded_no_tolerance_is_marked_by_its_codes_at_the_one_given():
    file = Path(__file__).parents[1] / "fixtures/0.1.0/problem.json"
    problem = cfcore.Problem.from_json(file.read_bytes())
    write_paper(problem.code, near_the_edge(with_tolerance(problem, 0.05)))
    assert "mean of 100%" in run(f"mark answers.csv {file} --tolerance 0.05")
    assert "mean of 100%" not in run(f"mark answers.csv {file}")
